import { createPacer } from "../../base/pacer.ts";
import { ToolError, throwIfAborted } from "../../base/tool-error.ts";
import type { TextFile } from "../../text/text-file.ts";
import { SEARCH_SECONDS } from "../processes/ripgrep.ts";
import { findLinesOnDisk, type LineMatches, type LineSearch, startLineFinder } from "./find-lines.ts";
import { compilePattern, type TextPattern } from "./pattern.ts";
import { type Survey, surveyFolder } from "./survey.ts";

export interface TextQuery extends TextPattern {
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

/** How the caller reads files. `Loaded` is its name for one content of a file. */
export interface TextSource<Loaded extends { file: TextFile }> {
  /** Gives undefined for a binary file. */
  load(path: string): Loaded | undefined;
  /** Whether the file's name alone says that its rows may differ from its bytes read as UTF-8. */
  isReadByName(path: string): boolean;
}

export interface FileMatches<Loaded = unknown> extends LineMatches {
  path: string;
  /** The content that `hits` were found in. A file that is binary or too large to hold has none. */
  loaded?: Loaded;
}

export interface TextMatches<Loaded> extends Omit<Survey, "candidates"> {
  /** In order of path. */
  files: FileMatches<Loaded>[];
  /** The files that were not searched across lines, being binary or too large to hold. */
  unheld: string[];
}

const BATCH_BYTES = 16 * 1024 * 1024;

export const scopeOf = ({ path, glob, cwd, signal }: TextQuery) => ({ root: path, glob, cwd, signal });

/**
 * Counts the matching lines of every file, and gives the places of the first `limit`. ripgrep's pass over the disk only
 * counts: places are found in the content that `source` gave, so they never belong to another version of the file.
 */
export async function searchText<Loaded extends { file: TextFile }>(
  query: TextQuery,
  source: TextSource<Loaded>,
): Promise<TextMatches<Loaded>> {
  const { limit, signal } = query;
  throwIfAborted(signal);
  const pattern = compilePattern(query);
  const survey = query.isFolder
    ? surveyFolder(scopeOf(query), pattern, source.isReadByName)
    : { candidates: [{ path: query.path }], binaries: [], matchedOnDisk: [], gaveUp: [], problems: [] };
  const search: LineSearch = { pattern, limit, signal, deadline: Infinity, problems: [] };
  // Starting a process blocks for some milliseconds, which are free while the survey runs. Counts need no places.
  const early = query.isFolder && limit > 0 ? [startLineFinder(search)] : [];
  const findLines = async (texts: TextFile[]) =>
    texts.length > 0 ? (early.pop() ?? startLineFinder(search))(texts) : [];
  try {
    return await placeMatches(await survey, query, source, search, findLines);
  } finally {
    await early
      .pop()?.([])
      .catch(() => {});
  }
}

async function placeMatches<Loaded extends { file: TextFile }>(
  { candidates, binaries, matchedOnDisk, gaveUp, problems: surveyed }: Survey,
  query: TextQuery,
  source: TextSource<Loaded>,
  search: LineSearch,
  findLines: (texts: TextFile[]) => Promise<LineMatches[]>,
): Promise<TextMatches<Loaded>> {
  // A survey that has used up its time has still found matches to place.
  search.deadline = performance.now() + SEARCH_SECONDS * 1000;
  const { limit, signal, deadline, problems } = search;
  const pace = createPacer(signal);

  const files: FileMatches<Loaded>[] = [];
  const batch: FileMatches<Loaded>[] = [];
  const unheld: string[] = [];
  let [placed, expected, batchBytes] = [0, 0, 0];

  async function searchBatch(): Promise<void> {
    const held = batch.filter(({ loaded }) => loaded);
    const texts = held.flatMap(({ loaded }) => loaded?.file ?? []);
    for (const [index, found] of (await findLines(texts)).entries()) Object.assign(held[index] ?? {}, found);
    for (const file of batch.splice(0)) {
      if (file.gaveUp) gaveUp.push(file.path);
      if (file.count > 0) files.push(placed < limit ? file : { path: file.path, count: file.count, hits: [] });
      placed += file.hits.length;
    }
    [expected, batchBytes] = [placed, 0];
  }

  async function open(path: string): Promise<FileMatches<Loaded> | undefined> {
    try {
      const loaded = source.load(path);
      if (loaded) return { path, loaded, count: 0, hits: [] };
      if (query.isFolder) return void binaries.push(path);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (error.code !== "file-too-large") return void problems.push(error.message);
    }
    if (search.pattern.spansLines) return void unheld.push(path);
    return { path, ...(await findLinesOnDisk(path, search)) };
  }

  for (const { path, count } of candidates) {
    // If a file has lost matches since it was counted, later files must fill the room.
    if (batchBytes > BATCH_BYTES || (expected >= limit && placed < limit)) await searchBatch();
    if (count !== undefined && expected >= limit) {
      batch.push({ path, count, hits: [] });
      continue;
    }
    await pace();
    if (performance.now() > deadline) break;
    const file = await open(path);
    if (!file) continue;
    batch.push(file);
    batchBytes += file.loaded?.file.bytes.length ?? 0;
    expected += count ?? 0;
  }
  await searchBatch();
  if (performance.now() > deadline) problems.push(`the search stopped after ${SEARCH_SECONDS} s; narrow path or glob`);
  return { files, binaries, matchedOnDisk, gaveUp, unheld, problems: [...new Set([...surveyed, ...problems])] };
}
