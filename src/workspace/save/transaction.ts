import { randomBytes } from "node:crypto";
import { fsyncSync, truncateSync } from "node:fs";
import { messageOf, ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { fileError } from "../../text/disk.ts";
import { liesIn } from "../../text/entries.ts";
import { cellsKeyOf, type FilePath, isNotebook, ledgerKeyOf } from "../../text/paths.ts";
import { isUnchanged, overtakenError, rewrite, startSync, withOpenFile } from "../../text/safe-write.ts";
import { changeOfCells } from "../notebooks.ts";
import type { FileChange, Outcome } from "../tool.ts";
import type { Workspace } from "../workspace.ts";
import { findJournals, Journal, putBack, type SaveStep, stepOf } from "./journal.ts";
import { type Lock, lockFiles } from "./lock.ts";

export interface CommitOptions<Fields> {
  /** Works the outcome out anew. */
  replan(): Promise<Outcome<Fields>>;
  /** Puts right what killed processes left. */
  recover(): Promise<void>;
  reply: string | undefined;
  signal: AbortSignal | undefined;
}

const MAX_REPLANS = 3;

function onFile<T>({ shown }: FilePath, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw fileError(error, shown);
  }
}

/** Changes all files or none. `record` runs once all are written, and before the save counts as done. */
function saveAll(changes: FileChange[], lock: Lock, session: string | undefined, record: () => void): void {
  const saves = changes
    .filter(({ before, after }) => before.id !== after.id)
    .map((change) => ({ ...change, step: onFile(change.path, () => stepOf({ ...change, ...change.stored })) }));
  const steps = saves.map(({ step }) => step);
  const journal = steps.length > 0 ? Journal.write(lock, steps, session) : undefined;
  const begun = new Map<SaveStep, FilePath>();
  let unfinished: SaveStep | undefined;
  try {
    for (const { path, stats, step } of saves) {
      // Narrows the time in which another program's save could be lost to that of one write.
      if (!lock.renew() || !isUnchanged(path, stats)) throw overtakenError(path);
      begun.set(step, path);
      unfinished = step;
      onFile(path, () => rewrite(step.real, step.before, step.after));
      unfinished = undefined;
    }
    record();
    journal?.markWritten();
    for (const { path, step } of saves) {
      const { real, after, cutFrom } = step;
      lock.renew();
      if (after && cutFrom) onFile(path, () => truncateSync(real, after.length));
      // A journal that guards against a power cut must stay until the file is on disk. Any other need not wait.
      if (after) onFile(path, () => (journal?.isSynced ? withOpenFile(real, "r+", fsyncSync) : startSync(real)));
    }
  } catch (error) {
    const fates = [...begun].reverse().map(([step, path]) => ({ path, fate: putBack(step, step === unfinished) }));
    // What could not be put back now, the next call tries again.
    if (!fates.some(({ fate }) => fate instanceof Error)) journal?.remove();
    const stuck = fates.filter(({ fate }) => fate !== "old" && fate !== "restored").map(({ path }) => path.shown);
    if (stuck.length === 0) throw error;
    const message = `${messageOf(error)} ${stuck.join(", ")} had been changed by then, and could not be put back.`;
    throw new ToolError("partial-write", message, { hint: "Check these files. Do not repeat the call as it is." });
  }
  journal?.remove();
}

/** Whether the host's guards, having approved `first`, have seen all of `second`. */
function isCovered(second: FileChange[], first: FileChange[]): boolean {
  return second.every(({ path, foreign = [] }) => {
    const approved = first.find((change) => change.path.real === path.real);
    const texts = new Set(approved?.foreign);
    return approved && foreign.every((text) => texts.has(text));
  });
}

/** What a change does to each form of its file. */
function formsOf(change: FileChange, { ledger }: Workspace) {
  const { real, absolute, cells } = change.path;
  const hasCells = cells || (isNotebook(absolute) && ledger.latest(cellsKeyOf(real)));
  const ofCells = hasCells && changeOfCells(change);
  return [
    { change, key: real, form: change.stored ?? change, derived: undefined },
    ...(ofCells ? [{ change, key: cellsKeyOf(real), form: ofCells, derived: true as const }] : []),
  ];
}

/** Saves an approved outcome's changes, all or none, and records them. Gives the outcome that was saved. */
export function commit<Fields>(approved: Outcome<Fields>, workspace: Workspace, options: CommitOptions<Fields>) {
  const { replan, reply, signal } = options;
  const first = approved.changes ?? [];
  const paths = first.map(({ path }) => path);

  async function save(lock: Lock): Promise<Outcome<Fields>> {
    let outcome = approved;
    // Another process may have saved while we planned or waited. Its change is an outside one like any other.
    for (let replans = 0; ; replans++) {
      const stale = outcome.changes?.find(({ path, stats }) => !isUnchanged(path, stats));
      if (!stale) break;
      if (replans < MAX_REPLANS) outcome = await replan();
      if (replans === MAX_REPLANS || !isCovered(outcome.changes ?? [], first)) throw overtakenError(stale.path);
    }
    const { changes = [] } = outcome;
    const forms = changes.flatMap((change) => formsOf(change, workspace));
    // Kept first, so that a change which outlasts a kill can be undone. After a read, that has been done.
    for (const { key, form } of forms) workspace.versions.put(key, form.before);
    await workspace.versions.flush();
    throwIfAborted(signal);
    const transaction = randomBytes(4).toString("hex");
    saveAll(changes, lock, workspace.options.session, () => {
      for (const { change, key, form, derived } of forms) {
        const { by, moves, undoes } = change;
        const changes = form.changes.toJSON();
        // Its lines are those of the form that the change was made in.
        const knowledge = key === ledgerKeyOf(change.path) && change.knowledge;
        const event = { key, by, changes, transaction, reply, moves, undoes, derived, ...knowledge };
        workspace.versions.put(key, form.after);
        workspace.record({ type: "changed", ...event });
      }
    });
    return outcome;
  }

  return whileLocked({ paths, queued: paths.map(({ real }) => real) }, workspace, options, save);
}

/** Saves once it holds the lock of `paths`, and has its turn in the host's queue for each of `queued`. */
export function whileLocked<Saved>(
  { paths, queued }: { paths: FilePath[]; queued: string[] },
  workspace: Workspace,
  { recover, signal }: Pick<CommitOptions<unknown>, "recover" | "signal">,
  save: (lock: Lock) => Promise<Saved>,
): Promise<Saved> {
  async function saveLocked(hasRecovered = false): Promise<Saved> {
    const lock = await lockFiles(paths, signal);
    try {
      // The process that we waited for may have been killed.
      const left = findJournals().find((journal) =>
        journal.files.some((top) => paths.some(({ real }) => liesIn(top, real))),
      );
      if (!left) return await save(lock);
      if (hasRecovered)
        throw new ToolError("io-error", "An interrupted save of the same file has yet to be put right.", {
          hint: "See the warning.",
        });
    } finally {
      lock.release();
    }
    await recover();
    return saveLocked(true);
  }

  const inTurn = ([real, ...rest]: string[]): Promise<Saved> =>
    real === undefined ? saveLocked() : workspace.queue(real, () => inTurn(rest));
  // In one order everywhere, lest two transactions wait for each other.
  return inTurn(queued.toSorted());
}
