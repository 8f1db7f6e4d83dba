import { isRecord } from "../../base/guards.ts";
import { messageOf } from "../../base/tool-error.ts";
import { decodeJson } from "../../text/decode-json.ts";
import { readStdin, refuse } from "./stdin.ts";

function parse(text: string): unknown {
  if (text.trim() === "") throw refuse("Give the operations as JSON on stdin.");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuse(`Stdin is not valid JSON: ${messageOf(error)}`);
  }
}

/** The edit tool's arguments but `path`, from stdin: bare operations, or a call of Pi's or MCP's edit tool. */
export async function readEditArguments(isTarget: (path: string) => boolean): Promise<Record<string, unknown>> {
  const json = parse(await readStdin(decodeJson));
  if (!isRecord(json)) return { edits: json };
  const { path, ops, edits, ...rest } = json;
  if (typeof path === "string" && !isTarget(path))
    throw refuse('The "path" on stdin is not the file on the command line. Remove it, or name the same file.');
  if (ops != null && edits != null) throw refuse('Stdin has both "ops" and "edits". Put every operation in one.');
  if (rest.retry)
    throw refuse('"retry" needs the refused call, which one invocation does not have. Send it all again.');
  // Whatever else stands beside the operations goes to the tool, which names what it does not know.
  return (ops ?? edits) == null ? { edits: rest } : { ...rest, edits: ops ?? edits };
}
