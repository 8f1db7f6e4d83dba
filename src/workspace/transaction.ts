import { randomBytes } from "node:crypto";
import { messageOf, ToolError, throwIfAborted } from "../base/tool-error.ts";
import { ABSENT, UNREAD, type Version } from "../change/version.ts";
import { warning } from "../report/blocks.ts";
import { readWhole } from "../text/disk.ts";
import { escapeLine } from "../text/escape.ts";
import { cellsKeyOf, type FilePath, isNotebook } from "../text/paths.ts";
import { isUnchanged, overtakenError, type Staged, safeWrite, stage } from "../text/safe-write.ts";
import { lockFile } from "./lock.ts";
import { changeOfCells } from "./notebooks.ts";
import type { FileChange, Outcome } from "./tool.ts";
import type { Workspace } from "./workspace.ts";

export interface CommitOptions<Fields> {
  /** Works the outcome out anew. */
  replan(): Promise<Outcome<Fields>>;
  reply: string | undefined;
  signal: AbortSignal | undefined;
}

const MAX_REPLANS = 3;

const bytesOf = (version: Version) => (version === ABSENT ? undefined : version.file.bytes);

/** Tells if the file is again as it was. */
function putBack(change: FileChange): boolean {
  const { path, before, after } = { ...change, ...change.stored };
  try {
    const now = after === ABSENT ? undefined : readWhole(path);
    if (before === UNREAD || (now && !now.bytes.equals(after.file.bytes))) return false;
    safeWrite(path, bytesOf(before), now?.stats);
    return true;
  } catch {
    return false;
  }
}

/** Stages all, then publishes all. `onSaved` is told of each change that stays. */
export function saveAll(changes: FileChange[], onSaved: (change: FileChange) => void): void {
  const staged: Staged[] = [];
  let published = 0;
  try {
    for (const { path, after, stored, stats } of changes)
      staged.push(stage(path, bytesOf(stored?.after ?? after), stats));
    for (const one of staged) {
      one.publish();
      published++;
    }
  } catch (error) {
    const stuck = changes.slice(0, published).filter((change) => !putBack(change));
    if (stuck.length === 0) throw error;
    stuck.forEach(onSaved);
    const names = stuck.map(({ path }) => path.shown).join(", ");
    const message = `${messageOf(error)} ${names} had been changed by then, and could not be put back.`;
    throw new ToolError("partial-write", message, { hint: "Check these files. Do not repeat the call as it is." });
  } finally {
    for (const one of staged.toReversed()) one.discard();
  }
  changes.forEach(onSaved);
}

/** Whether the host's guards, having approved `first`, have seen all of `second`. */
function isCovered(second: FileChange[], first: FileChange[]): boolean {
  return second.every(({ path, foreign = [] }) => {
    const approved = first.find((change) => change.path.real === path.real);
    const texts = new Set(approved?.foreign);
    return approved && foreign.every((text) => texts.has(text));
  });
}

/** Saves an approved outcome's changes, all or none, and records them. Gives the outcome that was saved. */
export function commit<Fields>(approved: Outcome<Fields>, workspace: Workspace, options: CommitOptions<Fields>) {
  const { replan, reply, signal } = options;
  const first = approved.changes ?? [];
  let unlocked: Error | undefined;

  async function save(): Promise<Outcome<Fields>> {
    let outcome = approved;
    // Another process may have saved while we planned or waited. Its change is an outside one like any other.
    for (let replans = 0; ; replans++) {
      const stale = outcome.changes?.find(({ path, stats }) => !isUnchanged(path, stats));
      if (!stale) break;
      if (replans < MAX_REPLANS) outcome = await replan();
      if (replans === MAX_REPLANS || !isCovered(outcome.changes ?? [], first)) throw overtakenError(stale.path);
    }
    throwIfAborted(signal);
    const transaction = randomBytes(4).toString("hex");
    saveAll(outcome.changes ?? [], (change) => {
      const { path, by, moves, undoes } = change;
      function record(
        key: string,
        { before, after, changes }: NonNullable<FileChange["stored"]>,
        derived?: true,
      ): void {
        for (const version of [before, after]) workspace.versions.put(key, version);
        workspace.record({
          type: "changed",
          key,
          by,
          changes: changes.toJSON(),
          transaction,
          reply,
          moves,
          undoes,
          derived,
        });
      }
      record(path.real, change.stored ?? change);
      const hasCells = path.cells || (isNotebook(path.absolute) && workspace.ledger.latest(cellsKeyOf(path.real)));
      const ofCells = hasCells && changeOfCells(change);
      if (ofCells) record(cellsKeyOf(path.real), ofCells, true);
    });
    if (!unlocked) return outcome;
    const message = `Saved with no lock against other processes: ${escapeLine(unlocked.message)}`;
    return { ...outcome, blocks: [...outcome.blocks, warning("no-lock", message)] };
  }

  function holding([path, ...rest]: FilePath[]): Promise<Outcome<Fields>> {
    if (!path) return save();
    return workspace.queue(path.real, async () => {
      const release = await lockFile(path, signal);
      if (release instanceof Error) unlocked = release;
      try {
        return await holding(rest);
      } finally {
        if (!(release instanceof Error)) release();
      }
    });
  }
  // In one order everywhere, lest two transactions wait for each other.
  return holding(first.map(({ path }) => path).sort((a, b) => (a.real < b.real ? -1 : 1)));
}
