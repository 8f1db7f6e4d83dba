// A file, a symlink or a folder as a whole: what is moved, deleted or brought back. No link is followed.
import { type BigIntStats, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { exists, type FilePath, realPathOf } from "./paths.ts";

/** Sessions store this: add fields, never change them. */
export interface DiskEntry {
  /** Its path from the top one, whose name is "". */
  name: string;
  kind: "file" | "folder" | "link" | "special";
  mode: number;
  /** Where a link points. */
  link?: string;
  /** A file's version, if that was kept. */
  id?: string;
}

/**
 * With no `to` it was deleted, and with no `from` brought back. With neither, a kill cut the call off. Sessions store
 * this too.
 */
export interface Relocation {
  from?: string | undefined;
  to?: string | undefined;
  /** The outermost folder that was made for it. */
  made?: string | undefined;
  /** What was deleted. */
  entries?: DiskEntry[] | undefined;
}

export type ListedEntry = DiskEntry & { stats: BigIntStats };

/** `top` and all below it, each folder before its content. It stops one past `limit`. */
export function listDiskEntries(top: string, limit: number): ListedEntry[] {
  const entries: ListedEntry[] = [];
  const names = [""];
  for (const name of names) {
    const path = join(top, name);
    const stats = lstatSync(path, { bigint: true });
    const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : stats.isSymbolicLink() ? "link" : "special";
    entries.push({
      name,
      kind,
      mode: Number(stats.mode) & 0o7777,
      ...(kind === "link" && { link: readlinkSync(path) }),
      stats,
    });
    if (entries.length > limit) break;
    if (kind === "folder") for (const child of readdirSync(path).sort()) names.push(join(name, child));
  }
  return entries;
}

/** For a symlink, `real` is where the link itself is. */
export function asEntry(path: FilePath): FilePath {
  const isLink = exists(path.absolute) && lstatSync(path.absolute).isSymbolicLink();
  return isLink ? { ...path, real: join(realPathOf(dirname(path.absolute)), basename(path.absolute)) } : path;
}

export function below(top: FilePath, name: string, show: (path: string) => string): FilePath {
  const absolute = join(top.absolute, name);
  return { absolute, real: join(top.real, name), shown: show(absolute) };
}

/** Whether it is there under this very name, also where the file system ignores letter case. */
export const isListed = (path: string) => exists(path) && readdirSync(dirname(path)).includes(basename(path));

/** Whether `to` is taken by anything but `from` itself, as spelled in another letter case. */
export function isTaken(to: string, from: string | undefined): boolean {
  if (!exists(to)) return false;
  if (!from || dirname(from) !== dirname(to) || isListed(to)) return true;
  return lstatSync(from, { bigint: true }).ino !== lstatSync(to, { bigint: true }).ino;
}

export function outermostMissing(folder: string): string | undefined {
  if (exists(folder) || dirname(folder) === folder) return undefined;
  return outermostMissing(dirname(folder)) ?? folder;
}

/** Whether `path` is `top` or lies below it. Both are real paths, and letter case counts. */
export const liesIn = (top: string, path: string) => path === top || path.startsWith(top + sep);

/** Where `path` is once `from` has become `to`. */
export const pathAfter = (path: string, from: string, to: string) =>
  liesIn(from, path) ? to + path.slice(from.length) : path;
