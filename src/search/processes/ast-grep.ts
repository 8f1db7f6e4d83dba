import { fileURLToPath } from "node:url";
import { ToolError } from "../../base/tool-error.ts";
import { astGrepPath } from "./binaries.ts";
import { type MemoryWatch, watchMemory } from "./memory-watch.ts";
import { type StreamOptions, type StreamResult, streamProcess } from "./process.ts";

const CONFIG = fileURLToPath(new URL("ast-grep.yml", import.meta.url));
/** A match carries its own text, so matches within matches can print far more than the file holds. */
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_RESIDENT_BYTES = 1024 * 1024 * 1024;

/** Both count from 0. A column counts code points. */
export interface Position {
  line: number;
  column: number;
}

export interface AstNode {
  range: { start: Position; end: Position; byteOffset: { start: number; end: number } };
}

export interface AstMatch extends AstNode {
  file: string;
  ruleId: string;
  metaVariables?: { single: Record<string, AstNode>; multi: Record<string, AstNode[]> };
}

let command: string | undefined;

/** Runs one ast-grep command. Throws `file-too-large` if its output or its memory passes the limit. */
export async function runAstGrep(
  [subcommand, ...args]: [string, ...string[]],
  options: Pick<StreamOptions, "input" | "signal" | "timeoutMs">,
  onMatch: (match: AstMatch) => void,
): Promise<StreamResult> {
  let bytes = 0;
  let watch: MemoryWatch | undefined;
  command ??= astGrepPath();
  const run = await streamProcess({
    ...options,
    command,
    args: [subcommand, "--config", CONFIG, "--json=stream", ...args],
    onStart(child) {
      watch = watchMemory(child, MAX_RESIDENT_BYTES);
    },
    onRecord(record) {
      if (record.length > 0) onMatch(JSON.parse(record.toString()));
      bytes += record.length;
      return bytes <= MAX_OUTPUT_BYTES;
    },
  }).catch((error: unknown) => {
    // The last record of a process that was ended is cut short.
    if (!watch?.exceeded) throw error;
  });
  if (!run || watch?.exceeded) throw new ToolError("file-too-large", "parsing it takes over 1 GiB of memory");
  if (run.stopped) throw new ToolError("file-too-large", "its parser gives over 256 MiB of matches");
  return run;
}
