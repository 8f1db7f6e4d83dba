import { type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { fileError } from "../../text/disk.ts";
import { compileFileGlob } from "../../text/glob.ts";
import { nameArguments, pathUnder, type RipgrepOptions, type RipgrepRun, runInFolder } from "../processes/ripgrep.ts";

export const MAX_FILES = 1_000_000;
/** Ignored folders can be vast, and a look into them only explains an empty result. */
export const IGNORED_LOOK_MS = 400;
const NAME_SEARCH_MS = 300;

export interface FileScope {
  /** An absolute folder. */
  root: string;
  /** Matched against the name or, if it has a slash, the path from `root` or from `cwd`. A leading `!` excludes. */
  glob?: string | undefined;
  cwd?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface FileList {
  /** Absolute paths, folder by folder in order of name. */
  files: string[];
  /** What could not be listed. The list is whole if there is none. */
  problems: string[];
}

export function statRoot(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw fileError(error, path);
  }
}

export function createScopeFilter({ root, glob, cwd }: FileScope): (file: string) => boolean {
  return glob ? compileFileGlob(glob, root, cwd) : () => true;
}

/** The first `limit` paths in the scope that a run of ripgrep prints, in no order. */
export async function collectPaths(
  scope: FileScope,
  args: string[],
  { limit = MAX_FILES, ...options }: Partial<RipgrepOptions> & { limit?: number } = {},
): Promise<RipgrepRun & { paths: string[] }> {
  const keep = createScopeFilter(scope);
  const paths: string[] = [];
  const run = await runInFolder(scope.root, [...nameArguments(scope.glob), ...args], {
    ...options,
    signal: scope.signal,
    separator: 0,
    onRecord(record) {
      const path = pathUnder(scope.root, record.toString());
      return !keep(path) || paths.push(path) < limit;
    },
  });
  // A rule that ripgrep cannot read hides nothing, so the list is still whole.
  const problems = run.problems.filter((problem) => !problem.includes(": error parsing glob "));
  if (paths.length === MAX_FILES) problems.push(`the listing stopped at ${MAX_FILES} files; narrow path or glob`);
  return { ...run, paths, problems };
}

/**
 * The regular files under a folder that ignore files leave: the very ones that grep searches and find lists. `.git` is
 * skipped and no symlink is followed. A `root` that is a file is its own list.
 */
export async function listFiles(scope: FileScope): Promise<FileList> {
  if (!statRoot(scope.root).isDirectory()) return { files: [scope.root], problems: [] };
  const { paths, problems } = await collectPaths(scope, ["--files"]);
  // A separator must sort before every character, or a.txt would come between a and a/b.
  const keys = paths.map((path) => path.replaceAll(sep, "\0")).sort();
  return { files: keys.map((key) => key.replaceAll("\0", sep)), problems };
}

/** A quick look for files called `name` under `folder`. */
export async function findByName(folder: string, name: string): Promise<string[]> {
  if (/[*{]/.test(name) || nameArguments(name).length === 0) return [];
  const options = { limit: 20, timeoutMs: NAME_SEARCH_MS };
  return (await collectPaths({ root: folder, glob: name }, ["--files"], options)).paths.sort();
}
