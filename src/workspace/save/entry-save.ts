import { randomBytes } from "node:crypto";
import { renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, messageOf, ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { ChangeSet } from "../../change/change-set.ts";
import { ABSENT } from "../../change/version.ts";
import { fileError } from "../../text/disk.ts";
import { below, isTaken, type ListedEntry, listDiskEntries, type Relocation } from "../../text/entries.ts";
import { exists, type FilePath } from "../../text/paths.ts";
import { overtakenError } from "../../text/safe-write.ts";
import type { EntryChange } from "../tool.ts";
import type { Workspace } from "../workspace.ts";
import { type EntryStep, entryStepOf, finish, prepare, reverse } from "./entry-step.ts";
import { Journal } from "./journal.ts";
import type { Lock } from "./lock.ts";
import { type CommitOptions, whileLocked } from "./transaction.ts";

/** A move must hold the files that the guards saw, and a deletion the very contents that were kept. */
function isAsPlanned({ from, to, listed = [] }: EntryChange): boolean {
  const stampOf = ({ name, kind, stats: { ino, size, mtimeNs, ctimeNs } }: ListedEntry) =>
    [name, kind, ...(to || kind === "folder" ? [] : [ino, size, mtimeNs, ctimeNs])].join("\0");
  if (!from) return true;
  const now = exists(from.real) ? listDiskEntries(from.real, listed.length) : [];
  return now.map(stampOf).join("\0") === listed.map(stampOf).join("\0");
}

function failureOf(error: unknown, { shown }: FilePath): ToolError {
  if (errnoOf(error) !== "EXDEV") return fileError(error, shown);
  return new ToolError("io-error", `${shown} cannot be renamed: that would cross file systems.`, {
    hint: "Use the shell.",
  });
}

function save(
  change: EntryChange,
  path: FilePath,
  lock: Lock,
  session: string | undefined,
  record: (step: EntryStep) => void,
) {
  if (!isAsPlanned(change)) throw overtakenError(path);
  const step = entryStepOf(change);
  const journal = Journal.write(lock, [], session, step);
  let isRenamed = false;
  try {
    prepare(step, change);
    for (const folder of change.inTheWay ?? []) rmdirSync(folder);
    if (!lock.renew() || !isAsPlanned(change) || isTaken(step.to, change.from?.real)) throw overtakenError(path);
    renameSync(step.from, step.to);
    isRenamed = true;
    record(step);
    journal.markWritten();
  } catch (error) {
    const failure = failureOf(error, path);
    try {
      if (reverse(step) === "theirs" && isRenamed) throw new Error("it was left where it is now");
      journal.remove();
    } catch (stuck) {
      // The next call tries again.
      const message = `${failure.message} ${path.shown} could not be put back: ${messageOf(stuck)}.`;
      throw new ToolError("partial-write", message, { hint: "Check it. Do not repeat the call as it is." });
    }
    throw failure;
  }
  try {
    finish(step);
    journal.remove();
  } catch {
    // The change is made. The next call clears up, or says why it cannot.
  }
}

/** Moves, deletes or brings back one file or folder, and records that. */
export function commitEntry(
  change: EntryChange,
  workspace: Workspace,
  options: Omit<CommitOptions<unknown>, "replan">,
) {
  const { from, to, entries, contents, undoes, isDone } = change;
  const { files, versions } = workspace;
  const ends = [from, to].filter((end) => end !== undefined);
  const path = ends.at(-1) as FilePath;
  const paths = ends.flatMap((end) => entries.map(({ name }) => below(end, name, files.show)));
  // A host's queue resolves links and letter case, so that any other path could make it wait for itself.
  const queued = entries.flatMap(({ name, kind }) => (from && kind === "file" ? join(from.real, name) : []));

  function record({ made }: Pick<Relocation, "made">): void {
    if (from && to && !isDone) workspace.followMove(from.real, to.real);
    const entry = { from: from?.real, to: to?.real, made, entries: to ? undefined : entries };
    const [changes, transaction] = [ChangeSet.keeping(ABSENT).toJSON(), randomBytes(4).toString("hex")];
    const { reply } = options;
    workspace.record({ type: "changed", key: path.real, by: "edit", changes, entry, transaction, reply, undoes });
  }

  return whileLocked({ paths, queued }, workspace, options, async (lock) => {
    if (isDone) return record({});
    // Kept first, so that a deletion which outlasts a kill can be undone.
    for (const [name, version] of contents) versions.put(join(path.real, name), version);
    await versions.flush();
    throwIfAborted(options.signal);
    save(change, ends[0] as FilePath, lock, workspace.options.session, record);
  });
}
