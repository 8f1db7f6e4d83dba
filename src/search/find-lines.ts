import { isUtf8 } from "node:buffer";
import { UTF8 } from "../text/encoding.ts";
import { TextFile } from "../text/text-file.ts";
import { runRipgrep } from "./ripgrep.ts";
import { assertValidPattern, type CompiledPattern } from "./text-pattern.ts";

export interface Hit {
  /** From 1. */
  line: number;
  /** Where the line's first match starts, in UTF-8 bytes from 0. */
  column: number;
}

export interface LineMatches {
  /** All the lines that match. */
  count: number;
  /** The first of them. */
  hits: Hit[];
}

export interface LineSearch {
  pattern: CompiledPattern;
  /** How many hits to keep for each text. */
  limit: number;
  signal: AbortSignal | undefined;
  /** Takes what could not be searched. */
  problems: string[];
}

const LINE_FEED = Buffer.from("\n");
const PLACES = ["--text", "--no-filename", "--line-number", "--column", "--max-columns=1", "--color=never"];

function asUtf8(file: TextFile): TextFile {
  return file.encoding.name === "utf-8" && isUtf8(file.bytes) ? file : new TextFile(Buffer.from(file.decode()), UTF8);
}

function findNeedle(file: TextFile, needle: Buffer, limit: number): LineMatches {
  const found: LineMatches = { count: 0, hits: [] };
  for (let at = file.bytes.indexOf(needle, file.start(0)); at !== -1; ) {
    const index = file.lineAt(at);
    if (found.count++ < limit) found.hits.push({ line: index + 1, column: at - file.start(index) });
    at = file.bytes.indexOf(needle, file.start(index + 1));
  }
  return found;
}

async function findPlaces(
  source: string[],
  input: Promise<Buffer> | undefined,
  search: LineSearch,
  take: (hit: Hit) => void,
) {
  const run = await runRipgrep([...PLACES, ...search.pattern.args, ...source], {
    input,
    signal: search.signal,
    onRecord(record) {
      const [line, column] = record.toString("latin1", 0, 40).split(":", 2);
      take({ line: Number(line), column: Number(column) - 1 || 0 });
    },
  });
  assertValidPattern(run);
  search.problems.push(...run.problems);
}

/**
 * Gives a function, to be called exactly once, that searches the texts themselves and not the disk, so a hit holds for
 * its text whatever has become of the file. If that takes ripgrep, it starts now and waits for them.
 */
export function startLineFinder(search: LineSearch): (files: TextFile[]) => Promise<LineMatches[]> {
  const { needle } = search.pattern;
  if (needle) return async (files) => files.map((file) => findNeedle(asUtf8(file), needle, search.limit));

  // One run for all: the texts follow one another, and their line counts tell whose a hit is.
  const input = Promise.withResolvers<Buffer>();
  let texts: TextFile[] = [];
  let found: LineMatches[] = [];
  let [current, linesBefore] = [0, 0];
  const running = findPlaces(["--encoding=none", "-"], input.promise, search, ({ line, column }) => {
    for (let text = texts[current]; text && line > linesBefore + text.lineCount; text = texts[++current])
      linesBefore += text.lineCount;
    const own = found[current];
    if (own && own.count++ < search.limit) own.hits.push({ line: line - linesBefore, column });
  });
  // A failure is reported by the call below.
  running.catch(() => {});
  return async (files) => {
    texts = files.map(asUtf8);
    found = texts.map(() => ({ count: 0, hits: [] }));
    const parts = texts.flatMap((text) => {
      const lines = text.slice({ start: 0, end: text.lineCount });
      return text.lineCount > 0 && !text.ending(text.lineCount - 1) ? [lines, LINE_FEED] : [lines];
    });
    input.resolve(Buffer.concat(parts));
    await running;
    return found;
  };
}

/** For a file that we do not hold: it is too large, or not text. */
export async function findLinesOnDisk(path: string, search: LineSearch): Promise<LineMatches> {
  const found: LineMatches = { count: 0, hits: [] };
  await findPlaces(["--", path], undefined, search, (hit) => {
    if (found.count++ < search.limit) found.hits.push(hit);
  });
  return found;
}
