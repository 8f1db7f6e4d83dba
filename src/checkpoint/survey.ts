// Sorts what is new or changed into what a checkpoint takes and what it leaves out.
import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { createPacer } from "../base/pacer.ts";
import { errnoOf } from "../base/tool-error.ts";
import { formatSize } from "../text/disk.ts";
import { hasSecretName, holdsPrivateKey } from "../text/secrets.ts";
import { type Checkpoint, TREE_LIMITS, type Uncovered } from "./checkpoint.ts";
import { NoCheckpoint } from "./git.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import type { Store } from "./store.ts";

export interface TreeSurvey {
  files: Map<string, Stats>;
  bytes: number;
  folders: Map<string, Stats>;
  emptyFolders: string[];
  leftOut: Checkpoint["leftOut"];
  /** Whether git ignores each of the paths that are not in `files`. A folder's path ends in "/". */
  verdicts: Map<string, boolean>;
}

export interface SurveyOptions {
  /** Those of the last survey, unless the rules have changed. */
  verdicts: TreeSurvey["verdicts"] | undefined;
  /** Absolute paths that are no part of the project. */
  except: Set<string>;
  signal: AbortSignal;
}

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats) => `${ino}:${size}:${mtimeMs}:${ctimeMs}`;

export function statsOf(path: string): Stats | "unreadable" | undefined {
  try {
    // Node cannot name a file whose name is not UTF-8.
    return lstatSync(path, { throwIfNoEntry: false }) ?? (path.includes("\ufffd") ? "unreadable" : undefined);
  } catch (error) {
    return errnoOf(error) === "ENOTDIR" ? undefined : "unreadable";
  }
}

function assertWithinLimits(files: number, bytes: number): void {
  if (files > TREE_LIMITS.files)
    throw new NoCheckpoint(`this folder has over ${TREE_LIMITS.files.toLocaleString("en-US")} files`, true);
  if (bytes > TREE_LIMITS.bytes)
    throw new NoCheckpoint(`this folder's files hold over ${formatSize(TREE_LIMITS.bytes)}`, true);
}

/** `paths` may be files, folders or gone. No file is read until all are known to be within the limits. */
export async function survey(store: Store, paths: string[], options: SurveyOptions): Promise<TreeSurvey> {
  const { except, signal } = options;
  const [pace, rules] = [createPacer(signal), new IgnoreRules(store, signal)];
  const found: TreeSurvey = {
    files: new Map(),
    bytes: 0,
    folders: new Map(),
    emptyFolders: [],
    leftOut: new Map(),
    verdicts: new Map(),
  };
  const leaveOut = (path: string, why: Uncovered["why"], stats?: Stats) =>
    void found.leftOut.set(path, { why, stamp: stats ? stampOf(stats) : "" });
  const giveUp = (path: string, error: unknown) => errnoOf(error) === "ENOENT" || leaveOut(path, "unreadable");

  function entriesOf(folder: string, stats: Stats): string[] {
    try {
      const names = readdirSync(join(store.root, folder));
      found.folders.set(folder, stats);
      if (names.length === 0) found.emptyFolders.push(folder);
      return names.map((name) => `${folder}/${name}`);
    } catch (error) {
      giveUp(folder, error);
      return [];
    }
  }

  // Level by level, so that git is asked once for each and no ignored folder is opened.
  for (let level = paths; level.length > 0; ) {
    const entries: { path: string; stats: Stats; key: string }[] = [];
    for (const path of level) {
      await pace();
      const absolute = join(store.root, path);
      const stats = except.has(absolute) ? undefined : statsOf(absolute);
      if (stats === "unreadable") leaveOut(path, stats);
      // It has no stamp, since git changes it all the time.
      else if (stats && basename(path) === ".git") leaveOut(path, "repository");
      else if (stats?.isDirectory()) entries.push({ path, stats, key: `${path}/` });
      else if (stats?.isFile() || stats?.isSymbolicLink()) entries.push({ path, stats, key: path });
    }
    const unknown = entries.filter(({ key }) => !options.verdicts?.has(key));
    const ignored = await rules.ignoredAmong(unknown.map(({ path }) => path));
    level = [];
    for (const { path, stats, key } of entries) {
      await pace();
      const isIgnored = options.verdicts?.get(key) ?? ignored.has(path);
      if (isIgnored) leaveOut(path, "ignored", stats);
      else if (stats.isDirectory()) for (const entry of entriesOf(path, stats)) level.push(entry);
      else if (hasSecretName(join(store.root, path))) leaveOut(path, "secret", stats);
      else if (stats.size > TREE_LIMITS.fileBytes) leaveOut(path, "large", stats);
      else {
        found.files.set(path, stats);
        found.bytes += stats.size;
        assertWithinLimits(found.files.size, found.bytes);
        continue;
      }
      found.verdicts.set(key, isIgnored);
    }
  }

  for (const [path, stats] of found.files) {
    await pace();
    try {
      if (stats.isSymbolicLink() || !holdsPrivateKey(readFileSync(join(store.root, path)))) continue;
      leaveOut(path, "secret", stats);
      found.verdicts.set(path, false);
    } catch (error) {
      giveUp(path, error);
    }
    found.files.delete(path);
  }
  return found;
}
