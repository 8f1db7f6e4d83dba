import { LRUCache } from "lru-cache";
import { createPacer } from "../../base/pacer.ts";
import { MAX_FILE_BYTES } from "../../text/disk.ts";
import { type ByteKind, byteKindOf } from "../files/byte-kind.ts";
import { collectPaths, createScopeFilter, type FileScope } from "../files/list.ts";
import { nameArguments, pathUnder, runInFolder } from "../processes/ripgrep.ts";
import { assertValidPattern, type CompiledPattern } from "./pattern.ts";

export interface Candidate {
  path: string;
  /** Absent where ripgrep's count cannot be trusted, and the file must be searched as we read it. */
  count?: number;
}

export interface Survey {
  /** The files that match or may match, in order of path. */
  candidates: Candidate[];
  /** The binary files that were passed over. Only an empty search of a small folder knows them all. */
  binaries: string[];
  /** The files whose bytes match, read as UTF-8. */
  matchedOnDisk: string[];
  /** The files in which PCRE2 passed one of its limits. */
  gaveUp: string[];
  problems: string[];
}

/** Past this many files, a second run of ripgrep is faster than looking into each. */
const MAX_EXAMINED = 5000;

/** Byte sequences that valid UTF-8 never holds, and that text in a legacy encoding hardly avoids. */
const NOT_UTF8 = String.raw`(?-u)(?:^|[\x00-\x7F])[\x80-\xBF]|[\xC2-\xDF][\x80-\xBF]{2}|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF])(?:[\x00-\x7F\xC0-\xFF]|$)|[\xC0\xC1\xF5-\xFF]`;

const PATIENCE_MS = 1000;
/** Folders that could not be read whole in that time. */
const heavyFolders = new LRUCache<string, true>({ max: 100 });

interface Counting {
  timeoutMs?: number;
  onFile?(path: string, count: number): void;
}

/** The matching lines of every file that ripgrep read to its end. */
async function countLines(scope: FileScope, args: string[], { timeoutMs, onFile }: Counting = {}) {
  const keep = createScopeFilter(scope);
  const counts = new Map<string, number>();
  let unfinished = "";
  const run = await runInFolder(scope.root, [...nameArguments(scope.glob), "--count", "--include-zero", ...args], {
    signal: scope.signal,
    timeoutMs,
    onRecord(record) {
      const [name = "", count] = (unfinished + record.toString()).split("\0");
      // With no NUL yet, the line feed was part of a name.
      unfinished = count === undefined ? `${name}\n` : "";
      const path = pathUnder(scope.root, name);
      if (count === undefined || !keep(path)) return;
      counts.set(path, Number(count));
      onFile?.(path, Number(count));
    },
  });
  assertValidPattern(run);
  return { ...run, counts };
}

/**
 * ripgrep drops a file at its first NUL without a word. Under --binary it reads on, which costs little unless the folder
 * holds gigabytes of media. There a listing tells which files it dropped: they have no count. To search across lines it
 * holds a file whole, so it must drop the huge ones too.
 */
async function countAll(scope: FileScope, pattern: CompiledPattern, patienceMs: number, onFile: Counting["onFile"]) {
  const args = [
    ...pattern.args,
    ...(pattern.spansLines ? ["--count-matches", `--max-filesize=${MAX_FILE_BYTES}`] : []),
  ];
  if (!pattern.spansLines && !heavyFolders.has(scope.root)) {
    const whole = await countLines(scope, [...args, "--binary"], { timeoutMs: patienceMs, onFile });
    if (!whole.timedOut) return { ...whole, paths: [...whole.counts.keys()] };
    heavyFolders.set(scope.root, true);
  }
  const [counted, listed] = await Promise.all([countLines(scope, args, { onFile }), collectPaths(scope, ["--files"])]);
  return { ...counted, paths: [...new Set([...counted.counts.keys(), ...(counted.timedOut ? [] : listed.paths)])] };
}

/**
 * Counts the matches in a folder with ripgrep, and picks out the files that it reads otherwise than we do: those in a
 * legacy encoding, where half a character can pass for a letter; those with a late NUL; and those for which
 * `isReadByName` holds.
 */
export async function surveyFolder(
  scope: FileScope,
  pattern: CompiledPattern,
  isReadByName: (path: string) => boolean,
  patienceMs = PATIENCE_MS,
): Promise<Survey> {
  const kinds = new Map<string, ByteKind | undefined>();
  const isInDoubt = (count: number) => count > 0 || pattern.dependsOnEncoding;
  const { counts, paths, problems, ...run } = await countAll(scope, pattern, patienceMs, (path, count) => {
    if (isInDoubt(count) && kinds.size < MAX_EXAMINED) kinds.set(path, byteKindOf(path));
  });

  const matchedOnDisk = paths.filter((path) => counts.get(path));
  const foundNothing = matchedOnDisk.length === 0;
  const isUnexamined = ([path, count]: [string, number]) => isInDoubt(count) && !kinds.has(path);
  const strays = [...counts].some(isUnexamined)
    ? (await countLines(scope, ["--max-count=1", `--regexp=${NOT_UTF8}`])).counts
    : undefined;

  const gaveUp = run.gaveUp.map((printed) => pathUnder(scope.root, printed)).filter(createScopeFilter(scope));
  const survey: Survey = { candidates: [], binaries: [], matchedOnDisk, gaveUp: gaveUp.sort(), problems };
  const pace = createPacer(scope.signal);
  for (const path of paths.sort()) {
    const count = counts.get(path);
    const examines =
      count === undefined ||
      (isInDoubt(count) ? strays?.get(path) !== 0 : foundNothing && paths.length <= MAX_EXAMINED);
    if (examines && !kinds.has(path)) {
      await pace();
      kinds.set(path, byteKindOf(path));
    }
    const kind = kinds.has(path) ? kinds.get(path) : "plain";
    // If it matched and cannot be opened, reading it will say why.
    if (kind === undefined && !count) continue;
    if (!kind || isReadByName(path) || kind === "other" || (kind === "huge" && count === undefined))
      survey.candidates.push({ path });
    else if (kind === "binary") survey.binaries.push(path);
    else if (count) survey.candidates.push({ path, count });
  }
  return survey;
}
