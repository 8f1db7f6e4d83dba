// What changed between two checkpoints.

import { itemsOf } from "../base/git.ts";
import { createPacer } from "../base/pacer.ts";
import { type Checkpoint, type FileState, gapAt, stateOf, type Uncovered } from "./checkpoint.ts";
import type { Store } from "./store.ts";

export type { FileState, Uncovered };

export interface ChangedFile {
  path: string;
  kind: "added" | "deleted" | "changed" | "moved";
  oldPath?: string;
  before?: FileState;
  after?: FileState;
}

export interface TreeChanges {
  files: ChangedFile[];
  /** These changed too, but one of the checkpoints does not hold them. */
  uncovered: Uncovered[];
}

const NO_MODE = "000000";
/** Past 200 new and deleted files, only a move that changed nothing is seen as one. */
const COMPARE = ["diff-tree", "-r", "-z", "--find-renames", "-l200"];

export async function filesOf(store: Store, checkpoint: Checkpoint): Promise<Map<string, FileState>> {
  const [files, pace] = [new Map<string, FileState>(), createPacer(undefined)];
  for (const item of itemsOf(await store.git(["ls-tree", "-r", "-z", checkpoint.tree]))) {
    await pace();
    // "MODE blob NAME\tPATH"
    files.set(item.slice(53), stateOf(checkpoint, item.slice(53), item.slice(0, 6), item.slice(12, 52)));
  }
  return files;
}

async function treeChanges(store: Store, from: Checkpoint, to: Checkpoint): Promise<ChangedFile[]> {
  if (from.tree === to.tree) return [];
  const [items, pace] = [itemsOf(await store.git([...COMPARE, from.tree, to.tree])), createPacer(undefined)];
  const files: ChangedFile[] = [];
  for (let at = 0; at < items.length; ) {
    await pace();
    const [oldMode = "", newMode = "", oldBlob = "", newBlob = "", status = ""] = (items[at++] ?? "")
      .slice(1)
      .split(" ");
    const oldPath = items[at++] as string;
    const path = status.startsWith("R") ? (items[at++] as string) : oldPath;
    const before = oldMode === NO_MODE ? undefined : stateOf(from, oldPath, oldMode, oldBlob);
    const after = newMode === NO_MODE ? undefined : stateOf(to, path, newMode, newBlob);
    if (path === oldPath) files.push({ path, kind: !before ? "added" : after ? "changed" : "deleted", before, after });
    else if (!gapAt(to, oldPath) && !gapAt(from, path)) files.push({ path, kind: "moved", oldPath, before, after });
    else files.push({ path: oldPath, kind: "deleted", before }, { path, kind: "added", after });
  }
  return files;
}

/** Of a file's mode, a tree knows only whether its owner may run it. */
async function modeChanges(store: Store, from: Checkpoint, to: Checkpoint, known: ChangedFile[]) {
  const listed = new Set(known.flatMap(({ path, oldPath = path }) => [path, oldPath]));
  const differs = (path: string) =>
    from.modes.get(path) !== to.modes.get(path) && !listed.has(path) && !path.endsWith("/");
  if (from.usualMode === to.usualMode && ![...from.modes.keys(), ...to.modes.keys()].some(differs)) return [];
  const [old, fresh] = await Promise.all([filesOf(store, from), filesOf(store, to)]);
  return [...old]
    .filter(([path, { mode }]) => !listed.has(path) && mode !== fresh.get(path)?.mode)
    .map(([path, before]): ChangedFile => ({ path, kind: "changed", before, after: fresh.get(path) }));
}

export async function changesBetween(store: Store, fromId: string, toId: string): Promise<TreeChanges> {
  const [from, to] = [store.load(fromId), store.load(toId)];
  const inTrees = await treeChanges(store, from, to);
  const uncovered = new Map<string, Uncovered>();
  for (const [path, { why }] of [...from.leftOut, ...to.leftOut])
    if (from.leftOut.get(path)?.stamp !== to.leftOut.get(path)?.stamp) uncovered.set(path, { path, why });
  // A file that a checkpoint left out was not thereby deleted, nor is it new once it is taken in.
  const files = [...inTrees, ...(await modeChanges(store, from, to, inTrees))].filter(({ path, kind }) => {
    const gap = kind === "added" ? gapAt(from, path) : kind === "deleted" ? gapAt(to, path) : undefined;
    if (gap) uncovered.set(gap.path, gap);
    return !gap;
  });
  const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);
  return { files: files.sort(byPath), uncovered: [...uncovered.values()].sort(byPath) };
}

/** By path. A binary file has no lines. */
export async function countChangedLines(store: Store, from: string, to: string) {
  const items = itemsOf(await store.git([...COMPARE, "--numstat", store.load(from).tree, store.load(to).tree]));
  const counts = new Map<string, { added: number; removed: number }>();
  for (let at = 0; at < items.length; at++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(items[at] as string) ?? [];
    // The two paths of a move follow.
    if (!path) at += 2;
    if (added !== "-") counts.set(path || (items[at] as string), { added: Number(added), removed: Number(removed) });
  }
  return counts;
}

/** The hunks of a unified diff. */
export async function patchOf(store: Store, { before, after }: ChangedFile): Promise<string> {
  if (before?.blob === after?.blob) return "";
  const empty = before && after ? "" : await store.writeBlob(Buffer.alloc(0));
  const patch = (await store.git(["diff", before?.blob ?? empty, after?.blob ?? empty])).toString();
  const start = patch.search(/^@@/m);
  return start !== -1 ? patch.slice(start) : patch && "Binary files differ\n";
}
