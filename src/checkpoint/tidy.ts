// Keeps the stores within their bounds.
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { staleFiles } from "../base/stale-files.ts";
import { CHECKPOINT_ID, type Store, treeOf, writeWhole } from "./store.ts";

const DAY_MS = 24 * 3600 * 1000;
export const BOUNDS = { maxAgeMs: 30 * DAY_MS, projectBytes: 2 * 1024 ** 3, allBytes: 4 * 1024 ** 3 };
const RECORDS = { maxFiles: 10_000, maxBytes: 256 * 1024 ** 2 };
/** A folder for each recorder. One that loses its index starts from another's. */
const INDEXES = { maxFiles: 16, maxBytes: Infinity };
const UNPACKED = { objects: 5000, packs: 30 };
/** What another Pi has just stored is in no checkpoint yet. */
const GRACE = "10.minutes.ago";

type Bounds = typeof BOUNDS;

const remove = (stale: { path: string }[]) =>
  Promise.all(stale.map(({ path }) => rm(path, { force: true, recursive: true })));

async function measure(store: Store, signal: AbortSignal | undefined) {
  const text = (await store.git(["count-objects", "-v"], { signal })).toString();
  const field = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, "m").exec(text)?.[1] ?? 0);
  const bytes = 1024 * (field("size") + field("size-pack") + field("size-garbage"));
  // For the Pis of other projects.
  writeWhole(join(store.folder, "size"), String(bytes));
  return { bytes, isScattered: field("count") > UNPACKED.objects || field("packs") > UNPACKED.packs };
}

async function tidyOwn(store: Store, { maxAgeMs, projectBytes }: Bounds, signal?: AbortSignal): Promise<void> {
  const { bytes, isScattered } = await measure(store, signal);
  const records = join(store.folder, "records");
  const idsKept = async () => (await readdir(records)).filter((name) => CHECKPOINT_ID.test(name));
  const maxFiles = bytes > projectBytes ? Math.ceil((await idsKept()).length / 2) : RECORDS.maxFiles;
  const stale = await staleFiles(records, /./, { ...RECORDS, maxFiles, maxAgeMs });
  await remove([...stale, ...(await staleFiles(join(store.folder, "indexes"), /./, INDEXES))]);
  if (stale.length === 0 && !isScattered) return;

  const trees = new Set((await idsKept()).map(treeOf));
  writeWhole(join(store.folder, "packed-refs"), [...trees].map((tree) => `${tree} refs/kept/${tree}\n`).join(""));
  await store.git(["-c", "gc.packRefs=false", "-c", "pack.threads=1", "gc", "--quiet", `--prune=${GRACE}`], { signal });
  await measure(store, signal);
}

/** Other projects' stores go whole, the longest unused first. */
async function tidyOthers({ folder }: Store, { maxAgeMs, allBytes }: Bounds): Promise<void> {
  const paths = (await readdir(dirname(folder))).map((name) => join(dirname(folder), name));
  const stores = await Promise.all(
    paths.map(async (path) => ({
      path,
      usedAt: (await stat(join(path, "records")).catch(() => stat(path))).mtimeMs,
      bytes: Number(await readFile(join(path, "size"), "utf8").catch(() => 0)),
    })),
  );
  let total = 0;
  const stale = stores
    .sort((a, b) => b.usedAt - a.usedAt)
    .filter(({ path, usedAt, bytes }) => {
      total += bytes;
      return path !== folder && (total > allBytes || Date.now() - usedAt > maxAgeMs);
    });
  await remove(stale);
}

export async function tidy(store: Store, signal?: AbortSignal, bounds = BOUNDS): Promise<void> {
  await tidyOwn(store, bounds, signal);
  await tidyOthers(store, bounds);
}
