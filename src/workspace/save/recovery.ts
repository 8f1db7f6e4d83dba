// Puts right the saves whose process died. A journal that is there while we hold its files' lock has no owner.
import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import { messageOf, throwIfAborted } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";
import { exists } from "../../text/paths.ts";
import { mayKeep } from "../versions/keepable.ts";
import { keepCopy, versionsFolder } from "../versions/store.ts";
import type { Workspace } from "../workspace.ts";
import { type EntryStep, finish, reverse } from "./entry-step.ts";
import { findJournals, inspect, type Journal, putBack, type SaveStep } from "./journal.ts";
import { heldLocks, isUnderWay, lockFiles } from "./lock.ts";

const MAX_NAMES = 20;

/** What somebody has built on may have been half written, so the old content must not go with the journal. */
async function rescue({ real, id, before, cutFrom }: SaveStep): Promise<string> {
  const path = before && !cutFrom && (await mayKeep(real, before)) && keepCopy(versionsFolder(), id, before);
  return path ? ` (before that save: ${escapeLine(path)})` : "";
}

function recordNoChange(journal: Journal, workspace: Workspace): void {
  const [{ session }, keys] = [journal.read(), new Set(journal.files)];
  if (session !== undefined && session === workspace.options.session) workspace.recordNoChange((key) => keys.has(key));
}

function settleEntry(journal: Journal, step: EntryStep, workspace: Workspace): string {
  const { show } = workspace.files;
  const verb = { move: "moving", delete: "deleting", restore: "bringing back" }[step.kind];
  const what = `${verb} ${journal.files.map(show).join(" to ")}`;
  if (journal.isWritten) {
    finish(step);
    journal.remove();
    return `A process was killed as it finished ${what}. That change was made in full.`;
  }
  const fate = reverse(step);
  if (fate !== "theirs") recordNoChange(journal, workspace);
  journal.remove();
  if (fate !== "theirs") return `A process was killed while ${what}, so that change was not made.`;
  const rest = step.kind === "restore" ? "It is there" : "Something else has changed it since, so it was left alone";
  const check = [step.from, step.to].filter(exists).map(show).join(" and ");
  return `A process was killed while ${what}. ${rest}${check && `; check: ${check}`}.`;
}

async function settle(journal: Journal, workspace: Workspace, renew: () => void): Promise<string> {
  const { steps, entry } = journal.read();
  if (entry) return settleEntry(journal, entry, workspace);
  const show = ({ real }: SaveStep) => workspace.files.show(real);
  const all = listSome(steps.map(show), MAX_NAMES);
  if (journal.isWritten && steps.every((step) => !["old", "torn"].includes(inspect(step).state))) {
    journal.remove();
    return `A process was killed as it finished saving ${all}. That change was made in full.`;
  }
  const [restored, theirs]: [string[], string[]] = [[], []];
  let failure: Error | undefined;
  // Backwards, so that the room which a file needs again is free again.
  for (const step of steps.toReversed()) {
    renew();
    const fate = putBack(step);
    if (fate === "restored") restored.unshift(show(step));
    else if (fate === "theirs") theirs.unshift(show(step) + (await rescue(step)));
    else if (fate !== "old") failure = fate;
  }
  if (failure) throw failure;
  recordNoChange(journal, workspace);
  journal.remove();
  return [
    `A process was killed while saving ${restored.length > 0 ? plural(steps.length, "file") : all}, so that change was not made.`,
    restored.length > 0 && `Put back as before: ${listSome(restored, MAX_NAMES)}.`,
    theirs.length > 0 && `Changed by something else since, so left alone; check: ${listSome(theirs, MAX_NAMES)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

async function recoverOne(journal: Journal, workspace: Workspace, signal: AbortSignal | undefined) {
  const { files } = workspace;
  const reals = journal.files;
  if (reals.length === 0) {
    // Its process may have finished it since it was read.
    if (!heldLocks().includes(`${journal.stem}.lock`) && journal.files.length === 0) journal.remove();
    return undefined;
  }
  const allowed = reals.filter(files.allows);
  if (allowed.length === 0) return undefined;
  if (allowed.length < reals.length)
    return `An interrupted save of ${listSome(allowed.map(files.show), MAX_NAMES)} reaches outside the allowed folders. Run "hashline ls" in a shell to put it right.`;
  const lock = await lockFiles(
    reals.map((real) => ({ real, shown: files.show(real) })),
    signal,
  );
  try {
    // While we waited, its save may have gone on to its last stage.
    const left = findJournals().find(({ stem }) => stem === journal.stem);
    return left && (await settle(left, workspace, lock.renew));
  } finally {
    lock.release();
  }
}

/** Says what it did of each. One that fails stays for the next call, and does not stop this one. */
export async function* recover(workspace: Workspace, signal: AbortSignal | undefined): AsyncGenerator<string> {
  heldLocks();
  for (const journal of findJournals()) {
    if (isUnderWay(journal.stem)) continue;
    const said = await recoverOne(journal, workspace, signal).catch((error) => {
      throwIfAborted(signal);
      if (!exists(journal.path)) return undefined;
      return escapeLine(
        `An interrupted save could not be put right: ${messageOf(error).replace(/\.$/, "")}. Fix that cause, or delete ${journal.path} to keep its files as they are.`,
      );
    });
    if (said) yield said;
  }
}
