// A checkpoint is a git tree, and what a tree cannot hold. Paths are relative to the project, with "/".
import { posix } from "node:path";

export interface Uncovered {
  path: string;
  why: "ignored" | "secret" | "large" | "unreadable" | "repository";
}

export interface FileState {
  blob: string;
  /** As in chmod. */
  mode: number;
  isLink: boolean;
}

export interface Checkpoint {
  tree: string;
  /** That of most files, leaving aside who may run them. */
  usualMode: number;
  /** Only the unusual ones. A folder's path ends in "/". */
  modes: Map<string, number>;
  /** What was there, but is not in the tree. A folder stands for all that it holds. `stamp` changes when it does. */
  leftOut: Map<string, { why: Uncovered["why"]; stamp: string }>;
  emptyFolders: string[];
}

export const TREE_LIMITS = { files: 100_000, bytes: 1024 ** 3, fileBytes: 8 * 1024 ** 2 };

/** Whoever may read it may also run it. */
export const executable = (mode: number) => mode | ((mode & 0o444) >> 2);

export function stateOf({ modes, usualMode }: Checkpoint, path: string, gitMode: string, blob: string): FileState {
  if (gitMode === "120000") return { blob, mode: 0o777, isLink: true };
  return { blob, mode: modes.get(path) ?? (gitMode === "100755" ? executable(usualMode) : usualMode), isLink: false };
}

export const hasSameContent = (a?: FileState, b?: FileState) => a?.blob === b?.blob && a?.isLink === b?.isLink;
export const isSameState = (a?: FileState, b?: FileState) => hasSameContent(a, b) && a?.mode === b?.mode;

/** The path, then each folder above it. */
export function* upFrom(path: string): Generator<string> {
  for (let at = path; at !== "."; at = posix.dirname(at)) yield at;
}

/** Why the checkpoint cannot say what was at `path`, if it cannot. */
export function gapAt({ leftOut }: Checkpoint, path: string): Uncovered | undefined {
  for (const at of upFrom(path)) {
    const why = leftOut.get(at)?.why;
    if (why) return { path: at, why };
  }
  return undefined;
}
