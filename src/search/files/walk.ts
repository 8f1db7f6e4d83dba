import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { createPacer } from "../../base/pacer.ts";
import { ToolError } from "../../base/tool-error.ts";
import { pathUnder } from "../processes/ripgrep.ts";
import { collectPaths, createScopeFilter, type FileScope, MAX_FILES, statRoot } from "./list.ts";

const MAX_LOG_BYTES = 256 * 1024 * 1024;
const IGNORED_IN_LOG = /^rg: DEBUG\|ignore::walk\|[^\n]*?: ignoring (\.[\\/].*?): Ignore\(IgnoreMatch\((\w+)/gms;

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

export interface Walked {
  entries: WalkEntry[];
  /** The outermost entries that ignore files left out. */
  ignored: string[];
  problems: string[];
}

/** One warning for many paths: `Skipped large files: a, b, c and 4 more.` */
export function warnAbout(what: string, paths: string[]): string[] {
  return paths.length === 0
    ? []
    : [`${what}: ${paths.slice(0, 3).join(", ")}${paths.length > 3 ? ` and ${paths.length - 3} more` : ""}.`];
}

/**
 * Gives the files of `listFiles`, and the folders and links among them, in order of name, each folder before its
 * content. ripgrep lists neither folders nor links, but its log names every entry that it ignores.
 */
export async function walk({ root, maxDepth, signal }: WalkOptions): Promise<Walked> {
  if (!statRoot(root).isDirectory()) throw new ToolError("not-a-directory", `${root} is not a folder.`);
  const depth = Math.min(maxDepth ?? MAX_FILES, MAX_FILES);
  const args = ["--files", "--debug", `--max-depth=${depth}`];
  const run = await collectPaths({ root, signal }, args, { maxStderrBytes: MAX_LOG_BYTES });
  const files = new Set(run.paths);
  const logged = [...run.stderr.matchAll(IGNORED_IN_LOG)].filter(([, , rule]) => rule === "Gitignore");
  const ignored = new Set(logged.map(([, printed = ""]) => pathUnder(root, printed)));
  const pace = createPacer(signal);
  const entries: WalkEntry[] = [];
  let room = MAX_FILES;

  async function enter(folder: string, parents: string[]): Promise<void> {
    let dirents: Dirent[];
    try {
      dirents = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch {
      // ripgrep has named it among the problems.
      return;
    }
    await pace();
    for (const dirent of dirents) {
      const path = join(folder, dirent.name);
      if (dirent.isFile() ? !files.has(path) : dirent.name === ".git" || ignored.has(path)) continue;
      if (room-- <= 0) return;
      const names = [...parents, dirent.name];
      entries.push({ path, names, dirent });
      if (dirent.isDirectory() && names.length < depth) await enter(path, names);
    }
  }

  if (depth > 0) await enter(root, []);
  const stopped = room < 0 ? [`Stopped after ${MAX_FILES} entries. Give a narrower path to see the rest.`] : [];
  return { entries, problems: [...run.problems, ...stopped], ignored: [...ignored].sort() };
}

/** The links in the scope that lead to a file or folder which a search of it does not reach by another way. */
export async function unfollowedLinks(scope: FileScope): Promise<string[]> {
  const { root, signal } = scope;
  const { entries } = await walk({ root, signal });
  const links = entries.filter(({ dirent }) => dirent.isSymbolicLink()).map(({ path }) => path);
  if (links.length === 0) return [];
  const [keep, realRoot] = [createScopeFilter(scope), realpathSync.native(root)];
  const reached = new Set([root, ...entries.map(({ path }) => path)]);
  return links.filter((link) => {
    try {
      const [stats, target] = [statSync(link), join(root, relative(realRoot, realpathSync.native(link)))];
      if (stats.isDirectory()) return !reached.has(target);
      return stats.isFile() && keep(link) && !(reached.has(target) && keep(target));
    } catch {
      // It leads nowhere.
      return false;
    }
  });
}
