import { ToolError } from "../base/tool-error.ts";
import { escapeLine } from "../text/escape.ts";
import { ripgrepPath } from "./binaries.ts";
import { streamProcess } from "./process.ts";

export interface FileMatches {
  path: string;
  count: number;
  /** The first matches. `column` counts UTF-8 bytes from 0. */
  hits: { line: number; column: number }[];
}

export interface MatchRun {
  files: Map<string, FileMatches>;
  /** What ripgrep could not search. */
  problems: string[];
  timedOut: boolean;
}

export const SEARCH_SECONDS = 30;
const MAX_KEPT_HITS = 200_000;

// Places only: the rows come from the very bytes that the ledger remembers.
const OUTPUT = [
  "--null",
  "--no-heading",
  "--with-filename",
  "--line-number",
  "--column",
  "--max-columns=1",
  "--color=never",
];
const BINARY_NOTICE = /: (?:WARNING: stopped searching binary file|binary file matches).*$/;

export const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);

function invalidPattern(stderr: string): ToolError {
  const cause = /^error: (.*)/m.exec(stderr)?.[1] ?? stderr.trim().slice(0, 200);
  return new ToolError("invalid-pattern", `The pattern is not a valid regex: ${escapeLine(cause)}.`, {
    hint: "Escape the special characters, or set literal:true.",
  });
}

/** Runs ripgrep, counts every matching line, and keeps the places of at least the first `limit` in path order. */
export async function countMatches(
  args: string[],
  limit: number,
  signal: AbortSignal | undefined,
  keep: (path: string) => boolean,
): Promise<MatchRun> {
  const run: MatchRun = { files: new Map(), problems: [], timedOut: false };
  let current: FileMatches | undefined;
  let [currentName, kept, pathSoFar] = ["", 0, ""];

  function dropLateHits(): void {
    kept = 0;
    for (const file of [...run.files.values()].sort(byPath)) {
      if (kept >= limit) file.hits = [];
      kept += file.hits.length;
    }
  }

  function onRecord(record: Buffer): void {
    const text = record.toString("latin1");
    const split = text.indexOf("\0");
    if (split === -1) {
      // Else a line break in a file's name.
      if (BINARY_NOTICE.test(text))
        run.problems.push(`${record.toString().replace(BINARY_NOTICE, "")}: stopped at a NUL byte`);
      else pathSoFar += `${text}\n`;
      return;
    }
    const name = pathSoFar + text.slice(0, split);
    pathSoFar = "";
    if (!current || name !== currentName) {
      if (kept > MAX_KEPT_HITS) dropLateHits();
      [current, currentName] = [{ path: Buffer.from(name, "latin1").toString(), count: 0, hits: [] }, name];
      if (keep(current.path)) run.files.set(current.path, current);
    }
    if (current.count++ >= limit) return;
    const [line, column] = text.slice(split + 1).split(":", 2);
    current.hits.push({ line: Number(line), column: Number(column) - 1 || 0 });
    kept++;
  }

  try {
    const options = {
      command: ripgrepPath(),
      args: [...OUTPUT, ...args],
      timeoutMs: SEARCH_SECONDS * 1000,
      signal,
      onRecord,
    };
    const { exitCode, stderr } = await streamProcess(options);
    if (
      exitCode === 2 &&
      run.files.size === 0 &&
      /^rg: (?:regex |the literal |compiled regex|PCRE2: error compiling|pattern contains)/.test(stderr)
    )
      throw invalidPattern(stderr);
    if (exitCode === null) run.problems.push("ripgrep was ended by a signal");
    run.problems.push(
      ...stderr.split("\n").flatMap((line) => /^rg: (?!No files were searched)(.+)/.exec(line)?.[1] ?? []),
    );
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== "timeout") throw error;
    run.timedOut = true;
  }
  return run;
}
