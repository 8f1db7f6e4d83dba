import type { Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";

export interface FolderLimits {
  maxFiles: number;
  maxBytes: number;
  maxAgeMs?: number;
}

/** The entries named like `ownName` that fall outside the limits, when the newest are kept first. */
export async function staleFiles(
  folder: string,
  ownName: RegExp,
  { maxFiles, maxBytes, maxAgeMs = Number.POSITIVE_INFINITY }: FolderLimits,
): Promise<{ path: string; stats: Stats }[]> {
  const paths = (await readdir(folder)).filter((name) => ownName.test(name)).map((name) => join(folder, name));
  // Another process may be pruning too.
  const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await lstat(path) })));
  let bytes = 0;
  return found
    .flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
    .filter(({ stats }, index) => {
      bytes += stats.size;
      return index >= maxFiles || bytes > maxBytes || Date.now() - stats.mtimeMs > maxAgeMs;
    });
}
