import { UsageError } from "../../base/command-line.ts";
import { NOTHING_WRITTEN } from "../../base/tool-error.ts";
import { formatSize, MAX_FILE_BYTES } from "../../text/disk.ts";

export const refuse = (reason: string) => new UsageError(`${NOTHING_WRITTEN} ${reason}`);

/** Stdin as text, or "" if it is a terminal. A legacy encoding could only be guessed, so `decode` throws on it. */
export async function readStdin(decode: (bytes: Buffer) => string): Promise<string> {
  if (process.stdin.isTTY) return "";
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw refuse(`Stdin is over ${formatSize(MAX_FILE_BYTES)}.`);
    chunks.push(chunk);
  }
  try {
    return decode(Buffer.concat(chunks));
  } catch {
    throw refuse("Stdin is neither UTF-8 nor UTF-16. Save it as UTF-8.");
  }
}
