import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { statPath } from "../../text/disk.ts";
import { escapeLine } from "../../text/escape.ts";
import { exists, type FilePath } from "../../text/paths.ts";
import type { Files } from "../../workspace/files.ts";

/** The files below a folder, or those of them that fit a glob. */
export interface Selection {
  root: FilePath;
  glob: string | undefined;
  shown: string;
  absolute: string;
}

/** What `given` selects, if it is a folder or a glob. A file that really has that name wins. */
export function selectionOf(given: string, files: Files): Selection | undefined {
  const path = files.resolve(given);
  if (exists(path.real)) return statPath(path).isDirectory() ? { ...path, root: path, glob: undefined } : undefined;
  const parts = given.split("/");
  // Brackets are common in real names, so a part that exists is no pattern.
  const first = parts.findIndex(
    (part, at) => /[*?[{]/.test(part) && !exists(files.resolve(parts.slice(0, at + 1).join("/")).real),
  );
  if (first === -1) return undefined;
  const [root, glob] = [
    files.resolve(first === 0 ? "." : parts.slice(0, first).join("/") || "/"),
    parts.slice(first).join("/"),
  ];
  // As in a shell, `src/*.ts` stays in `src`. A bare `*.ts` goes to any depth, as it does in a search.
  return {
    root,
    glob: first === 0 ? glob : `./${glob}`,
    shown: escapeLine(given),
    absolute: join(root.absolute, glob),
  };
}

/** A submodule's `.git` is a file too, but points into `modules`. */
function isWorktree(folder: string): boolean {
  try {
    return /^gitdir: .*[/\\]worktrees[/\\][^/\\]+[/\\]?$/m.test(readFileSync(join(folder, ".git"), "utf8"));
  } catch {
    return false;
  }
}

/** The files of a linked git worktree below `root` are another branch's. */
export function withoutWorktrees(listed: string[], root: string): { paths: string[]; worktrees: string[] } {
  const known = new Map<string, string | undefined>();
  function worktreeOf(folder: string): string | undefined {
    if (folder.length <= root.length) return undefined;
    if (!known.has(folder)) known.set(folder, worktreeOf(dirname(folder)) ?? (isWorktree(folder) ? folder : undefined));
    return known.get(folder);
  }
  const paths = listed.filter((path) => !worktreeOf(dirname(path)));
  return { paths, worktrees: [...new Set(known.values())].filter((folder) => folder !== undefined) };
}
