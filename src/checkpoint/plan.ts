// Works out a restore, and writes none of the user's files.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { itemsOf } from "../base/git.ts";
import { createPacer } from "../base/pacer.ts";
import { type ChangedFile, changesBetween, filesOf } from "./changes.ts";
import {
  type Checkpoint,
  executable,
  type FileState,
  gapAt,
  hasSameContent,
  isSameState,
  type Uncovered,
  upFrom,
} from "./checkpoint.ts";
import type { Store } from "./store.ts";
import { statsOf } from "./survey.ts";

/** The change from one checkpoint to another, to be made again on the files as they are now. */
export interface RestoreStep {
  from: string;
  to: string;
  /** For a step back: when `to` was taken. */
  since?: number;
}

/** Who wins where a later change touched the same lines as a step. */
export type Winner = "later" | "step";

export interface RestorePlan {
  /** By path: what is there, and what shall be. */
  files: Map<string, { now?: FileState; wanted?: FileState }>;
  /** By path: the mode of a folder to make, or nothing for one to remove. */
  folders: Map<string, number | undefined>;
  /** By path: where the file comes from. */
  moves: Map<string, string>;
  /** Files in which later changes stay, and those in which they touch a step's lines. */
  merged: string[];
  conflicts: string[];
  /** These stay as they are. A `foreign` file came from where no checkpoint looks, so this is its only copy. */
  uncovered: { path: string; why: Uncovered["why"] | "foreign" }[];
}

/** A file system's clock may lag behind ours by a tick. */
const CLOCK_SLACK_MS = 20;
/** `git merge-file` exits with the number of conflicts, and with this for a binary file. */
const CANNOT_MERGE = 255;

async function foldersOf(store: Store, { tree, leftOut, emptyFolders }: Checkpoint): Promise<Set<string>> {
  const inTree = itemsOf(await store.git(["ls-tree", "-r", "-d", "--name-only", "-z", tree]));
  const others = [...emptyFolders, ...[...leftOut.keys()].map(posix.dirname)];
  return new Set([...inTree, ...others.flatMap((path) => [...upFrom(path)])]);
}

/** `blob` is absent if the lines cannot be merged at all. */
async function mergeLines(store: Store, sides: FileState[], winner: Winner) {
  if (sides.some(({ isLink }) => isLink)) return { isClean: false };
  const folder = mkdtempSync(join(store.folder, "indexes", "merge-"));
  try {
    const paths = (await store.readBlobs(sides.map(({ blob }) => blob))).map((bytes, at) => {
      writeFileSync(join(folder, String(at)), bytes);
      return join(folder, String(at));
    });
    const merge = (...flags: string[]) => store.run(["merge-file", "-p", ...flags, ...paths], { accepts: () => true });
    const { output, code } = await merge();
    if (code === 0) return { isClean: true, blob: await store.writeBlob(output) };
    const settled = code === CANNOT_MERGE ? undefined : await merge(winner === "later" ? "--ours" : "--theirs");
    return { isClean: false, blob: settled?.code === 0 ? await store.writeBlob(settled.output) : undefined };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What becomes of a file that is `now`, under a change from `before` to `after`. */
async function merge(store: Store, now: FileState | undefined, { before, after }: ChangedFile, winner: Winner) {
  const whole = { state: winner === "later" ? now : after, isClean: false };
  if (!now || !before || !after)
    return hasSameContent(now, before) || hasSameContent(now, after) ? { state: after, isClean: true } : whole;
  const mode = now.mode === before.mode ? after.mode : now.mode;
  const taking = (side: FileState) => ({ ...side, mode: side.isLink || now.isLink ? side.mode : mode });
  if (hasSameContent(now, before)) return { state: taking(after), isClean: true };
  if (hasSameContent(before, after) || hasSameContent(now, after)) return { state: taking(now), isClean: true };
  const { blob, isClean } = await mergeLines(store, [now, before, after], winner);
  return blob ? { state: { blob, mode, isLink: false }, isClean } : whole;
}

/** Its content is older than `time`, and has no other name: it was moved here. */
function wasMovedIn(path: string, time: number): boolean {
  const stats = statsOf(path);
  if (typeof stats !== "object" || stats.nlink > 1 || stats.birthtimeMs === 0) return false;
  return Math.max(stats.birthtimeMs, stats.mtimeMs) < time - CLOCK_SLACK_MS;
}

/** The paths whose content existed at `time`, though the checkpoint of that time does not hold it. */
async function foreignAmong(store: Store, files: ChangedFile[], checkpoint: Checkpoint, time: number) {
  const [older, pace] = [new Map<string, string>(), createPacer(undefined)];
  for (const { path, oldPath = path, before } of files) {
    await pace();
    if (before && wasMovedIn(join(store.root, oldPath), time)) older.set(oldPath, before.blob);
  }
  const known = new Set(older.size > 0 ? [...(await filesOf(store, checkpoint)).values()].map(({ blob }) => blob) : []);
  return new Set([...older].filter(([, blob]) => !known.has(blob)).map(([path]) => path));
}

/** A move as a file that comes and one that goes. */
function halvesOf(file: ChangedFile): ChangedFile[] {
  const { path, oldPath, before, after } = file;
  if (oldPath === undefined) return [file];
  return [
    { path, kind: "added", after },
    { path: oldPath, kind: "deleted", before },
  ];
}

export async function planRestore(
  store: Store,
  nowId: string,
  steps: RestoreStep[],
  winner: Winner,
): Promise<RestorePlan> {
  const now = store.load(nowId);
  const [present, presentFolders] = await Promise.all([filesOf(store, now), foldersOf(store, now)]);
  const wanted = new Map<string, FileState | undefined>();
  const stateAt = (path: string) => (wanted.has(path) ? wanted.get(path) : present.get(path));
  /** What the steps alone would leave. */
  const goals = new Map<string, FileState | undefined>();
  const folders: RestorePlan["folders"] = new Map();
  const [moves, merged, conflicts] = [new Map<string, string>(), new Set<string>(), new Set<string>()];
  const uncovered = new Map<string, RestorePlan["uncovered"][number]>();

  async function follow(path: string, state: FileState | undefined, file: ChangedFile): Promise<void> {
    const result = await merge(store, state, file, winner);
    wanted.set(path, result.state);
    if (!result.isClean) conflicts.add(path);
    else if (!hasSameContent(result.state, file.after)) merged.add(path);
  }

  for (const step of steps) {
    const changes = await changesBetween(store, step.from, step.to);
    for (const gap of changes.uncovered) uncovered.set(gap.path, gap);
    const [from, to] = [store.load(step.from), store.load(step.to)];
    const foreign = await foreignAmong(store, changes.files, to, step.since ?? 0);
    const isForeign = ({ path }: ChangedFile) => foreign.has(path) && !wanted.has(path);

    for (const file of changes.files) {
      const halves = halvesOf(file);
      for (const { path, after } of halves) goals.set(path, after);
      const { oldPath } = file;
      if (oldPath && stateAt(oldPath) && !stateAt(file.path) && !gapAt(now, file.path) && !halves.some(isForeign)) {
        // Later changes go with the file.
        await follow(file.path, stateAt(oldPath), file);
        wanted.set(oldPath, undefined);
        moves.set(file.path, oldPath);
        continue;
      }
      for (const half of halves) {
        const { path } = half;
        const gap = present.has(path) ? undefined : gapAt(now, path);
        if (gap) uncovered.set(gap.path, gap);
        else if (isForeign(half)) uncovered.set(path, { path, why: "foreign" });
        else await follow(path, stateAt(path), half);
      }
    }

    const [had, has] = await Promise.all([foldersOf(store, from), foldersOf(store, to)]);
    for (const path of had) if (!has.has(path) && !gapAt(to, path)) folders.set(path, undefined);
    for (const path of has)
      if (!had.has(path) && !gapAt(from, path)) folders.set(path, to.modes.get(`${path}/`) ?? executable(to.usualMode));
  }

  // A file that already is as the last step leaves it needs none of the earlier ones.
  const isSettled = (path: string) => steps.length > 1 && isSameState(present.get(path), goals.get(path));
  const changing = [...wanted].filter(([path, state]) => !isSameState(present.get(path), state) && !isSettled(path));
  return {
    files: new Map(changing.map(([path, state]) => [path, { now: present.get(path), wanted: state }])),
    folders: new Map([...folders].filter(([path, mode]) => presentFolders.has(path) === (mode === undefined))),
    moves,
    merged: changing.map(([path]) => path).filter((path) => merged.has(path) && !conflicts.has(path)),
    conflicts: [...conflicts].filter((path) => !isSettled(path)),
    uncovered: [...uncovered.values()],
  };
}
