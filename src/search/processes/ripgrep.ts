import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileError } from "../../text/disk.ts";
import { ripgrepPath } from "./binaries.ts";
import { type StreamOptions, type StreamResult, streamProcess } from "./process.ts";

export const SEARCH_SECONDS = 30;

const GAVE_UP = /^rg: (.+): PCRE2: error matching: .*/gm;

export interface RipgrepOptions extends Omit<StreamOptions, "command" | "args"> {}

export interface RipgrepRun extends StreamResult {
  /** What it could not search, and why. */
  problems: string[];
  /** The files, as it prints them, in which PCRE2 passed one of its limits. They are not among the `problems`. */
  gaveUp: string[];
}

export async function runRipgrep(args: string[], options: RipgrepOptions): Promise<RipgrepRun> {
  const { timeoutMs = SEARCH_SECONDS * 1000 } = options;
  const command = ripgrepPath();
  const run = await streamProcess({
    ...options,
    command,
    args: ["--no-config", ...args],
    timeoutMs,
    endsQuietly: true,
  });
  const complaints = run.stderr
    .replace(GAVE_UP, "")
    .matchAll(/^rg: (?!No files were searched|DEBUG\|)(?:\.[\\/])?(.+)/gm);
  const problems = [...complaints].map(([, complaint = ""]) => complaint);
  if (run.timedOut) problems.push(`the search stopped after ${timeoutMs / 1000} s; narrow path or glob`);
  else if (run.exitCode === null && !run.stopped) problems.push("ripgrep was ended by a signal");
  return { ...run, problems, gaveUp: [...run.stderr.matchAll(GAVE_UP)].map(([, path = ""]) => path) };
}

/** The innermost folder, from `path` up, that holds a `.git`. */
export function workTreeOf(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : workTreeOf(dirname(path));
}

/**
 * The one rule for which files exist under a folder: dotfiles, but not .git, nor what ripgrep's ignore rules name. The
 * folder itself is never ignored. ripgrep prints paths that `pathUnder` makes absolute.
 */
export async function runInFolder(folder: string, args: string[], options: RipgrepOptions): Promise<RipgrepRun> {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
  } catch (error) {
    throw fileError(error, folder);
  }
  // Within a repository the flag would let an outer repository's rules reach into a nested one.
  const outsideGit = workTreeOf(realpathSync.native(folder)) ? [] : ["--no-require-git"];
  const coverage = ["--hidden", "--glob=!.git", ...outsideGit];
  return runRipgrep([...coverage, "--null", ...args, "--", "."], { ...options, cwd: folder });
}

export function pathUnder(folder: string, printed: string): string {
  return folder + printed.slice(folder.endsWith(sep) ? 2 : 1);
}

/** Narrows a search to the names that a glob can fit, if ripgrep reads that part of it as we do. */
export function nameArguments(glob: string | undefined): string[] {
  if (!glob || glob.startsWith("!") || /\{[^}]*\//.test(glob)) return [];
  const name = glob.slice(glob.lastIndexOf("/") + 1);
  const simple = /^[\w.*-]*(?:\{[\w.*,-]+\})?[\w.*-]*$/.test(name) && !/\*\*|[{,][,}]|^\*?$/.test(name);
  // Unlike --glob, a type does not override ignore files.
  return simple ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}
