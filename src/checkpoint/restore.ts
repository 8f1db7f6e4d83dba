// Carries out a plan. It replaces only contents that the store holds, so nothing is lost wherever it stops.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { createPacer } from "../base/pacer.ts";
import { errnoOf, messageOf } from "../base/tool-error.ts";
import { realPathOf } from "../text/paths.ts";
import { rewrite } from "../text/safe-write.ts";
import { type FileState, hasSameContent, TREE_LIMITS } from "./checkpoint.ts";
import type { RestorePlan } from "./plan.ts";
import type { Store } from "./store.ts";

export interface RestoreFailure {
  path: string;
  reason: string;
}

const BLOBS_AT_ONCE = 64;
const IN_THE_WAY = "something else is in its place";
const REASONS: Record<string, string> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "permission denied",
  ENOSPC: "the disk is full",
  ENOTEMPTY: "the folder still holds other files",
  EEXIST: IN_THE_WAY,
  ENOTDIR: IN_THE_WAY,
};

const blobOf = (bytes: Buffer) => createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

/** Reads what is at `path`, which must be nothing, or one of the contents that the store holds for it. */
function readRecorded(path: string, recorded: (FileState | undefined)[]) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.size > TREE_LIMITS.fileBytes || !(stats.isFile() || stats.isSymbolicLink())) throw new Error(IN_THE_WAY);
  const bytes = stats.isFile() ? fs.readFileSync(path) : fs.readlinkSync(path, "buffer");
  const state = { blob: blobOf(bytes), mode: stats.mode, isLink: !stats.isFile() };
  if (!recorded.some((one) => hasSameContent(one, state))) throw new Error("it changed just now");
  return { stats, bytes, state };
}

function put(path: string, now: FileState | undefined, wanted: FileState, bytes: Buffer): void {
  const old = readRecorded(path, [now, wanted]);
  // In place it keeps its owner and its mounts. A file with another name must not change under that one.
  const isInPlace = old?.stats.isFile() && !wanted.isLink && old.stats.nlink === 1 && old.stats.mode & 0o200;
  if (!hasSameContent(old?.state, wanted)) {
    if (old && !isInPlace) fs.unlinkSync(path);
    fs.mkdirSync(dirname(path), { recursive: true });
    if (wanted.isLink) fs.symlinkSync(bytes, path);
    else rewrite(path, isInPlace ? old?.bytes : undefined, bytes, wanted.mode);
  }
  if (!wanted.isLink && (fs.statSync(path).mode & 0o7777) !== wanted.mode) fs.chmodSync(path, wanted.mode);
}

/** Gives what could not be done. All the rest is. */
export async function restore(store: Store, { files, folders }: RestorePlan): Promise<RestoreFailure[]> {
  const failures: RestoreFailure[] = [];
  const pace = createPacer(undefined);
  async function attempt(path: string, action: (absolute: string) => void): Promise<void> {
    await pace();
    const absolute = join(store.root, path);
    try {
      // Through a link, we would write somewhere else.
      if (realPathOf(dirname(absolute)).toLowerCase() !== dirname(absolute).toLowerCase())
        throw new Error("a folder above it is now a link");
      action(absolute);
    } catch (error) {
      failures.push({ path, reason: REASONS[errnoOf(error) ?? ""] ?? messageOf(error) });
    }
  }

  // What goes makes room for what comes: a file may take a folder's place, or the reverse.
  for (const [path, { now, wanted }] of files)
    if (!wanted) await attempt(path, (absolute) => readRecorded(absolute, [now]) && fs.unlinkSync(absolute));
  const outermostFirst = [...folders].sort(([a], [b]) => a.length - b.length);
  for (const [path, mode] of outermostFirst.toReversed())
    if (mode === undefined && !failures.some((failure) => failure.path.startsWith(`${path}/`)))
      await attempt(path, (absolute) => fs.existsSync(absolute) && fs.rmdirSync(absolute));
  const made = outermostFirst.flatMap(([path, mode]) => (mode === undefined ? [] : [{ path, mode }]));
  for (const { path, mode } of made)
    await attempt(path, (absolute) => fs.mkdirSync(absolute, { recursive: true, mode: mode | 0o700 }));

  const writes = [...files].flatMap(([path, { now, wanted }]) => (wanted ? [{ path, now, wanted }] : []));
  for (let at = 0; at < writes.length; at += BLOBS_AT_ONCE) {
    const batch = writes.slice(at, at + BLOBS_AT_ONCE);
    try {
      const contents = await store.readBlobs(batch.map(({ wanted }) => wanted.blob));
      for (const [index, { path, now, wanted }] of batch.entries())
        await attempt(path, (absolute) => put(absolute, now, wanted, contents[index] as Buffer));
    } catch (error) {
      failures.push(...batch.map(({ path }) => ({ path, reason: messageOf(error) })));
    }
  }
  for (const { path, mode } of made)
    if (!failures.some((failure) => failure.path === path))
      await attempt(path, (absolute) => fs.chmodSync(absolute, mode));
  return failures;
}
