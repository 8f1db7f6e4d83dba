import { fileURLToPath } from "node:url";
import { astGrepPath } from "./binaries.ts";
import { type StreamOptions, type StreamResult, streamProcess } from "./process.ts";

const CONFIG = fileURLToPath(new URL("ast-grep.yml", import.meta.url));
/** A match carries its whole lines, so the output for a minified file grows with the square of its size. */
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Both count from 0. A column counts code points. */
export interface Position {
  line: number;
  column: number;
}

export interface AstNode {
  text: string;
  range: { start: Position; end: Position };
}

export interface AstMatch extends AstNode {
  file: string;
  ruleId?: string;
  metaVariables?: { single: Record<string, AstNode | undefined> };
}

/** Runs one ast-grep command. `stopped` in the result means that the output passed its limit. */
export function runAstGrep(
  [subcommand, ...args]: [string, ...string[]],
  options: Pick<StreamOptions, "input" | "signal" | "timeoutMs">,
  onMatch: (match: AstMatch) => void,
): Promise<StreamResult> {
  let bytes = 0;
  return streamProcess({
    ...options,
    command: astGrepPath(),
    args: [subcommand, "--config", CONFIG, "--json=stream", ...args],
    onRecord(record) {
      if (record.length > 0) onMatch(JSON.parse(record.toString()));
      bytes += record.length;
      return bytes <= MAX_OUTPUT_BYTES;
    },
  });
}
