// Finds the paths that may differ from the index, with no look at a file's content.
import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { itemsOf } from "../base/git.ts";
import { createPacer } from "../base/pacer.ts";
import { upFrom } from "./checkpoint.ts";
import { stampOf, statsOf } from "./survey.ts";

/** Git may compare times in whole seconds, so we watch a file ourselves for this long after it has changed. */
export const FRESH_MS = 2000;

export interface Scan {
  /** Of the index's files: those to read again, and those that are gone. */
  changed: string[];
  gone: string[];
  /** These must first be forced out of the index: git takes them for unchanged, or they are now something else. */
  stale: string[];
  /** What the index does not hold. A folder stands for all that is in it. */
  others: string[];
  /** The stamps of the files that are still to be watched. */
  fresh: Map<string, string>;
}

export interface ScanOptions {
  root: string;
  git(args: string[]): Promise<Buffer>;
  fresh: Scan["fresh"] | undefined;
  signal: AbortSignal;
}

const isFolder = (stats: ReturnType<typeof statsOf>) => typeof stats === "object" && stats.isDirectory();

export async function scan({ root, git, fresh: watched, signal }: ScanOptions): Promise<Scan> {
  const [pace, now] = [createPacer(signal), Date.now()];
  const [missed, fresh] = [new Set<string>(), new Map<string, string>()];
  async function checkWatched(): Promise<void> {
    for (const [path, stamp] of watched ?? []) {
      await pace();
      const stats = statsOf(join(root, path));
      if (typeof stats !== "object" || stampOf(stats) !== stamp) missed.add(path);
      else if (stats.ctimeMs > now - FRESH_MS) fresh.set(path, stamp);
    }
  }
  const [differing, listed] = await Promise.all([
    git(["diff-files", "--name-status", "--no-renames", "-z"]).then(itemsOf),
    git(["ls-files", "--others", "--directory", "-z"]).then(itemsOf),
    checkWatched(),
  ]);
  const others = new Set(listed.map((path) => path.replace(/\/$/, "")));
  const found: Scan = { changed: [], gone: [], stale: [], others: [], fresh };
  for (let at = 0; at < differing.length; at += 2) {
    const path = differing[at + 1] as string;
    missed.delete(path);
    if (differing[at] === "M") found.changed.push(path);
    else missed.add(path);
  }

  // The index hid what took a file's place, and the folders that are now empty.
  const thinned = new Set<string>();
  for (const path of missed) {
    await pace();
    // From the top down, lest a link that replaced a folder be followed.
    const parts = [...upFrom(path)].reverse();
    const end = parts.find((part) => part === path || !isFolder(statsOf(join(root, part)))) as string;
    if (statsOf(join(root, end))) {
      found.stale.push(path);
      others.add(end);
    } else {
      found.gone.push(path);
      thinned.add(posix.dirname(end));
    }
  }
  for (const folder of thinned) if (folder !== "." && readdirSync(join(root, folder)).length === 0) others.add(folder);
  return { ...found, others: [...others] };
}
