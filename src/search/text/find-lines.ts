import { isUtf8 } from "node:buffer";
import { UTF8 } from "../../text/encoding.ts";
import { TextFile } from "../../text/text-file.ts";
import { type RipgrepOptions, runRipgrep } from "../processes/ripgrep.ts";
import { assertValidPattern, type CompiledPattern } from "./pattern.ts";

export interface Hit {
  /** From 1. */
  line: number;
  /** The last line of a match that may span lines. */
  endLine?: number;
  /** Where the line's first match starts, in UTF-8 bytes from 0. */
  column: number;
}

export interface LineMatches {
  /** All the lines that match or, if a match may span lines, all the matches. */
  count: number;
  /** The first of them. */
  hits: Hit[];
  /** PCRE2 passed one of its limits, so there may be more. */
  gaveUp?: boolean;
}

export interface LineSearch {
  pattern: CompiledPattern;
  /** How many hits to keep for each text. */
  limit: number;
  signal: AbortSignal | undefined;
  /** By `performance.now()`. No text is searched past it. */
  deadline: number;
  /** Takes what could not be searched. */
  problems: string[];
}

const LINE_FEED = Buffer.from("\n");
const PLACES = ["--text", "--no-filename", "--line-number", "--column", "--max-columns=1", "--color=never"];
const STDIN = ["--encoding=none", "-"];

/** Its bytes, less any byte order mark. */
const bodyOf = (text: TextFile) => text.slice({ start: 0, end: text.lineCount });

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

/** Tells whether PCRE2 gave up. */
async function runSearch(args: string[], search: LineSearch, options: RipgrepOptions): Promise<boolean> {
  const run = await runRipgrep([...search.pattern.args, ...args], { ...options, signal: search.signal });
  assertValidPattern(run);
  search.problems.push(...run.problems);
  return run.gaveUp.length > 0;
}

function findPlaces(source: string[], input: RipgrepOptions["input"], search: LineSearch, take: (hit: Hit) => void) {
  return runSearch([...PLACES, ...source], search, {
    input,
    onRecord(record) {
      const [line, column] = record.toString("latin1", 0, 40).split(":", 2);
      take({ line: Number(line), column: Number(column) - 1 || 0 });
    },
  });
}

interface JsonRecord {
  type: string;
  data: { absolute_offset: number; submatches: { start: number; end: number }[] };
}

/** Only ripgrep's JSON tells where a match ends. */
function findSpans(text: TextFile, search: LineSearch, take: (hit: Hit) => void) {
  return runSearch(["--text", "--json", ...STDIN], search, {
    input: bodyOf(text),
    onRecord(record) {
      const { type, data }: JsonRecord = JSON.parse(record.toString());
      for (const { start, end } of type === "match" ? data.submatches : []) {
        const base = text.start(0) + data.absolute_offset;
        const [first, last] = [text.lineAt(base + start), text.lineAt(base + Math.max(start, end - 1))];
        take({ line: first + 1, endLine: last + 1, column: base + start - text.start(first) });
      }
    },
  });
}

async function collect(limit: number, find: (take: (hit: Hit) => void) => Promise<boolean>): Promise<LineMatches> {
  const found: LineMatches = { count: 0, hits: [] };
  found.gaveUp = await find((hit) => void (found.count++ < limit && found.hits.push(hit)));
  return found;
}

/** A run for each text, so that neither a match nor a failure reaches from one into the next. */
async function findApart(texts: TextFile[], search: LineSearch): Promise<LineMatches[]> {
  const found: LineMatches[] = [];
  for (const text of texts) {
    const find = (take: (hit: Hit) => void) =>
      search.pattern.spansLines ? findSpans(text, search, take) : findPlaces(STDIN, bodyOf(text), search, take);
    found.push(performance.now() > search.deadline ? { count: 0, hits: [] } : await collect(search.limit, find));
  }
  return found;
}

/**
 * Gives a function, to be called exactly once, that searches the texts themselves and not the disk, so a hit holds for
 * its text whatever has become of the file. If one run of ripgrep serves for all, it starts now and waits for them.
 */
export function startLineFinder(search: LineSearch): (files: TextFile[]) => Promise<LineMatches[]> {
  const { needle, spansLines } = search.pattern;
  if (needle) return async (files) => files.map((file) => findNeedle(asUtf8(file), needle, search.limit));
  if (spansLines) return (files) => findApart(files.map(asUtf8), search);

  // The texts follow one another, and their line counts tell whose a hit is.
  const input = Promise.withResolvers<Buffer>();
  let texts: TextFile[] = [];
  let found: LineMatches[] = [];
  let [current, linesBefore] = [0, 0];
  const running = findPlaces(STDIN, input.promise, search, ({ line, column }) => {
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
    const parts = texts.flatMap((text) =>
      text.lineCount > 0 && !text.ending(text.lineCount - 1) ? [bodyOf(text), LINE_FEED] : [bodyOf(text)],
    );
    input.resolve(Buffer.concat(parts));
    return (await running) ? findApart(texts, search) : found;
  };
}

/** For a file that we do not hold: it is too large, or not text. */
export function findLinesOnDisk(path: string, search: LineSearch): Promise<LineMatches> {
  return collect(search.limit, (take) => findPlaces(["--", path], undefined, search, take));
}
