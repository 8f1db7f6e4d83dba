import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { errnoOf, messageOf, ToolError, throwIfAborted } from "../base/tool-error.ts";
import { type IgnoreRules, isIgnored, namesOf, rulesAround, rulesInside } from "./ignore-rules.ts";

const MAX_ENTRIES = 1_000_000;
const MAX_WALK_MS = 30_000;
const SLICE_MS = 10;

export interface WalkEntry {
  path: string;
  /** The path from the root. */
  names: string[];
  dirent: Dirent;
}

export interface WalkOptions {
  root: string;
  /** 1 is the root's own entries. */
  maxDepth?: number;
  signal?: AbortSignal;
}

/**
 * Synchronous file calls are several times faster than promised ones. Awaiting the returned function between them
 * gives the event loop a turn every few milliseconds, and is where an abort takes effect.
 */
export function createPacer(signal: AbortSignal | undefined): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() > sliceEnd) {
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    throwIfAborted(signal);
  };
}

function accessError(path: string, error: unknown): ToolError {
  const errno = errnoOf(error);
  if (errno === "ENOENT" || errno === "ENOTDIR") return new ToolError("file-not-found", `${path} does not exist.`);
  const code = errno === "EACCES" || errno === "EPERM" ? "permission-denied" : "io-error";
  return new ToolError(code, `Cannot read ${path}: ${errno ?? messageOf(error)}.`);
}

export function statRoot(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw accessError(path, error);
  }
}

/** One warning for many paths: `Could not read 7 folders: a, b, c, …`. */
export function warnAbout(what: string, paths: string[]): string[] {
  return paths.length === 0
    ? []
    : [`${what}: ${paths.slice(0, 3).join(", ")}${paths.length > 3 ? ` and ${paths.length - 3} more` : ""}.`];
}

/**
 * Visits what the ignore files leave, in order of name, each folder before its content. Skips `.git` and follows no
 * symlink. ripgrep cannot do this job: it lists neither folders nor links.
 */
export async function walk(
  { root, maxDepth = Number.POSITIVE_INFINITY, signal }: WalkOptions,
  visit: (entry: WalkEntry) => void,
): Promise<{ warnings: string[]; complete: boolean }> {
  if (!statRoot(root).isDirectory()) throw new ToolError("not-a-directory", `${root} is not a folder.`);
  // Ignore files apply by where a folder really is.
  const realRoot = realpathSync(root);
  const rootNames = namesOf(realRoot);
  const pace = createPacer(signal);
  const deadline = performance.now() + MAX_WALK_MS;
  const unreadable: string[] = [];
  let visited = 0;
  let complete = true;

  async function enter(folder: string, parents: string[], outer: IgnoreRules): Promise<void> {
    let dirents: Dirent[];
    try {
      dirents = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (folder === root) throw accessError(root, error);
      unreadable.push(parents.join("/"));
      return;
    }
    const rules = rulesInside(join(realRoot, ...parents), outer, (wanted) =>
      dirents.some(({ name }) => name === wanted),
    );
    for (const dirent of dirents) {
      await pace();
      complete &&= ++visited <= MAX_ENTRIES && performance.now() < deadline;
      if (!complete) return;
      const names = [...parents, dirent.name];
      if (dirent.name === ".git" || isIgnored(rules, [...rootNames, ...names], dirent.isDirectory())) continue;
      const path = join(folder, dirent.name);
      visit({ path, names, dirent });
      if (dirent.isDirectory() && names.length < maxDepth) await enter(path, names, rules);
    }
  }

  throwIfAborted(signal);
  if (maxDepth > 0) await enter(root, [], rulesAround(realRoot));
  const stopped = complete ? [] : [`Stopped after ${visited} entries. Give a narrower path to see the rest.`];
  return { warnings: [...warnAbout("Skipped unreadable folders", unreadable), ...stopped], complete };
}
