import { UsageError } from "../../base/command-line.ts";
import { isRecord } from "../../base/guards.ts";
import { messageOf, NOTHING_WRITTEN } from "../../base/tool-error.ts";
import { decodeJson } from "../../text/decode-json.ts";
import { formatSize, MAX_FILE_BYTES } from "../../text/disk.ts";

const NO_INPUT = "Give the operations as JSON on stdin.";

const refuse = (reason: string) => new UsageError(`${NOTHING_WRITTEN} ${reason}`);

async function readStdin(): Promise<Buffer> {
  if (process.stdin.isTTY) throw refuse(NO_INPUT);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw refuse(`Stdin is over ${formatSize(MAX_FILE_BYTES)}. Split the operations.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** PowerShell and Notepad save UTF-16, or add a byte order mark. A legacy encoding could only be guessed. */
function decode(bytes: Buffer): string {
  try {
    return decodeJson(bytes);
  } catch {
    throw refuse("Stdin is neither UTF-8 nor UTF-16. Save the operations as UTF-8.");
  }
}

function parse(text: string): unknown {
  if (text.trim() === "") throw refuse(NO_INPUT);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuse(`Stdin is not valid JSON: ${messageOf(error)}`);
  }
}

/** The operations on stdin: bare, or within the arguments of Pi's or MCP's edit tool. The tool checks their shape. */
export async function readOperations(isTarget: (path: string) => boolean): Promise<unknown> {
  const json = parse(decode(await readStdin()));
  if (!isRecord(json)) return json;
  const { path, ops, edits } = json;
  if (typeof path === "string" && !isTarget(path))
    throw refuse('The "path" on stdin is not the file on the command line. Remove it, or name the same file.');
  if (ops != null && edits != null) throw refuse('Stdin has both "ops" and "edits". Put every operation in one.');
  return ops ?? edits ?? json;
}
