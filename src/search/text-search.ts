import { relative, sep } from "node:path";
import { ToolError } from "../base/tool-error.ts";
import { detectEncoding } from "../text/detect-encoding.ts";
import { readWhole } from "../text/disk.ts";
import { compileGlob } from "./glob.ts";
import { byPath, countMatches, type FileMatches, type MatchRun, SEARCH_SECONDS } from "./match-counter.ts";
import { coverageArguments, listPaths, nameArguments } from "./ripgrep.ts";

export interface TextQuery {
  pattern: string;
  literal: boolean;
  ignoreCase: boolean;
  /** An absolute file or folder. */
  path: string;
  isFolder: boolean;
  /** Matched against the name or, if it has a slash, the path from `path` or from `cwd`. */
  glob: string | undefined;
  cwd: string;
  /** How many matches to keep the places of. All are counted. */
  limit: number;
  signal: AbortSignal | undefined;
}

const MAX_PATTERN_CHARS = 16_384;
const MAX_LEGACY_FILES = 5000;
const FILES_PER_RUN = 200;
const IGNORED_SEARCH_MS = 250;

/** Byte sequences that valid UTF-8 never holds, and that text in a legacy encoding hardly avoids. */
const NOT_UTF8 = String.raw`(?-u)(?:^|[\x00-\x7F])[\x80-\xBF]|[\xC2-\xDF][\x80-\xBF]{2}|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF])(?:[\x00-\x7F\xC0-\xFF]|$)|[\xC0\xC1\xF5-\xFF]`;

/** ripgrep would hand such a pattern to PCRE2, which silently matches nothing. */
function asksForLineBreak(pattern: string): boolean {
  return [...pattern.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]?/g)].some(([token]) => token === "\\n");
}

function patternArguments({ pattern, literal, ignoreCase }: TextQuery): string[] {
  if (pattern.length > MAX_PATTERN_CHARS || /[\0\n]/.test(pattern) || (!literal && asksForLineBreak(pattern))) {
    throw new ToolError(
      "invalid-pattern",
      `A match cannot span lines, and a pattern has at most ${MAX_PATTERN_CHARS} characters and no NUL.`,
      {
        hint: "Search for one line, with context.",
      },
    );
  }
  return [
    "--crlf",
    literal ? "--fixed-strings" : "--engine=auto",
    ...(ignoreCase ? ["--ignore-case"] : []),
    `--regexp=${pattern}`,
  ];
}

function scopeArguments({ path, isFolder, glob }: TextQuery): string[] {
  const byName = glob && !glob.startsWith("!") ? nameArguments(glob.slice(glob.lastIndexOf("/") + 1)) : [];
  return [...coverageArguments(path), ...(isFolder ? byName : ["--text"]), "--", path];
}

function createGlobFilter({ glob, path, cwd, isFolder }: TextQuery): (file: string) => boolean {
  if (!glob || !isFolder) return () => true;
  const negated = glob.startsWith("!");
  const test = compileGlob(negated ? glob.slice(1).replace(/\/$/, "") : glob);
  return (file) => {
    const spellings = [relative(path, file), relative(cwd, file), file].map((spelling) =>
      spelling.split(sep).filter(Boolean),
    );
    // Excluding a folder excludes what it holds.
    const folders = negated ? (spellings[0] ?? []).map((_, depth, names) => names.slice(0, depth + 1)) : [];
    return [...spellings, ...folders].some((names) => test(names)) !== negated;
  };
}

/** Whether a match may depend on how bytes above ASCII are read. */
function dependsOnEncoding({ pattern, literal }: TextQuery): boolean {
  return /[^\x00-\x7f]/.test(pattern) || (!literal && /\.|\[\^|\\[wWSDpPxuU]/.test(pattern.replace(/\\[\\.[]/g, "")));
}

/** ripgrep decodes only UTF-8 and UTF-16 by itself, so other files, and those with stray bytes, are searched apart. */
async function searchLegacyFiles(query: TextQuery, keep: (file: string) => boolean) {
  const { limit, signal } = query;
  const args = ["--files-with-matches", `--regexp=${NOT_UTF8}`, ...scopeArguments(query)];
  const { paths } = await listPaths(args, { limit: MAX_LEGACY_FILES, timeoutMs: SEARCH_SECONDS * 1000, signal, keep });
  const byEncoding = new Map<string, string[]>();
  for (const path of paths) {
    try {
      const name = detectEncoding(readWhole({ absolute: path, real: path, shown: path }).bytes)?.name;
      if (name && !name.startsWith("utf-16")) byEncoding.set(name, [...(byEncoding.get(name) ?? []), path]);
    } catch {
      // Too large to look into, or gone: the search of its raw bytes stands.
    }
  }
  const runs: MatchRun[] = [];
  for (const [encoding, files] of byEncoding) {
    for (let from = 0; from < files.length; from += FILES_PER_RUN) {
      const batch = files.slice(from, from + FILES_PER_RUN);
      runs.push(
        await countMatches(
          ["--no-config", `--encoding=${encoding}`, ...patternArguments(query), "--", ...batch],
          limit,
          signal,
          keep,
        ),
      );
    }
  }
  return { searched: [...byEncoding.values()].flat(), runs, capped: paths.length === MAX_LEGACY_FILES };
}

export async function searchText(query: TextQuery): Promise<{ files: FileMatches[]; problems: string[] }> {
  const keep = createGlobFilter(query);
  const [plain, legacy] = await Promise.all([
    countMatches([...patternArguments(query), ...scopeArguments(query)], query.limit, query.signal, keep),
    dependsOnEncoding(query) ? searchLegacyFiles(query, keep) : undefined,
  ]);
  for (const path of legacy?.searched ?? []) plain.files.delete(path);
  const runs = [plain, ...(legacy?.runs ?? [])];
  const problems = [
    ...(runs.some(({ timedOut }) => timedOut)
      ? [`the search stopped after ${SEARCH_SECONDS} s; narrow path or glob`]
      : []),
    ...(legacy?.capped ? [`only ${MAX_LEGACY_FILES} files in legacy encodings were decoded; narrow path or glob`] : []),
    ...runs.flatMap((run) => run.problems),
  ];
  return { files: runs.flatMap(({ files }) => [...files.values()]).sort(byPath), problems };
}

/** A quick look among the ignored files, for a search that found nothing. */
export async function findIgnoredMatch(query: TextQuery): Promise<{ path: string | undefined; timedOut: boolean }> {
  const args = ["--no-ignore", "--files-with-matches", ...patternArguments(query), ...scopeArguments(query)];
  const { paths, timedOut } = await listPaths(args, {
    limit: 1,
    timeoutMs: IGNORED_SEARCH_MS,
    signal: query.signal,
    keep: createGlobFilter(query),
  });
  return { path: paths[0], timedOut };
}

/** Whether the query's glob, in a quick look, leaves no file to search. */
export async function globSelectsNothing(query: TextQuery): Promise<boolean> {
  const options = { limit: 1, timeoutMs: IGNORED_SEARCH_MS, signal: query.signal, keep: createGlobFilter(query) };
  const { paths, timedOut } = await listPaths(["--files", ...scopeArguments(query)], options);
  return paths.length === 0 && !timedOut;
}
