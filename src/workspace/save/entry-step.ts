// A move, a deletion and its undo each come down to one rename, so each is whole or not made. What is deleted waits in a
// scratch folder beside it until the session has been told, and what comes back is built there.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { isListed, isTaken, outermostMissing } from "../../text/entries.ts";
import { exists } from "../../text/paths.ts";
import { removeEmptyFolders, withOpenFile } from "../../text/safe-write.ts";
import type { EntryChange } from "../tool.ts";

/** Journals store this: add fields, never change them. */
export interface EntryStep {
  kind: "move" | "delete" | "restore";
  from: string;
  to: string;
  /** Of what is moved, since another file may come to bear its name. */
  inode?: string | undefined;
  /** The outermost folder that is made for `to`. */
  made?: string | undefined;
  /** The outermost folder that goes if `from` leaves it empty. */
  vacated?: string | undefined;
}

const scratchBeside = (path: string) => join(dirname(path), `.hashline-${randomBytes(6).toString("hex")}`, "entry");
const scratchOf = ({ kind, from, to }: EntryStep) => ({ move: undefined, delete: to, restore: from })[kind];

/** The user's own paths in a step. */
export const endsOf = (step: EntryStep) => [step.from, step.to].filter((path) => path !== scratchOf(step));

export function entryStepOf({ from, to, vacated }: EntryChange): EntryStep {
  const place = (from ?? to)?.real ?? "";
  return {
    kind: !to ? "delete" : from ? "move" : "restore",
    from: from?.real ?? scratchBeside(place),
    to: to?.real ?? scratchBeside(place),
    inode: from && String(fs.lstatSync(from.real, { bigint: true }).ino),
    made: to && outermostMissing(dirname(to.real)),
    vacated,
  };
}

function build(top: string, { entries, contents }: EntryChange): void {
  for (const { name, kind, link = "" } of entries) {
    const [path, bytes] = [join(top, name), contents.get(name)?.file.bytes];
    if (kind === "folder") fs.mkdirSync(path);
    else if (kind === "link") fs.symlinkSync(link, path);
    else if (bytes)
      withOpenFile(path, "wx", (descriptor) => {
        fs.writeFileSync(descriptor, bytes);
        fs.fsyncSync(descriptor);
      });
  }
  // The content first, since its folder's mode may forbid it.
  for (const { name, kind, mode } of entries.toReversed()) if (kind !== "link") fs.chmodSync(join(top, name), mode);
}

/** All that comes before the rename. */
export function prepare(step: EntryStep, change: EntryChange): void {
  const scratch = scratchOf(step);
  fs.mkdirSync(dirname(step.kind === "delete" ? step.from : step.to), { recursive: true });
  if (!scratch) return;
  fs.mkdirSync(dirname(scratch), { mode: 0o700 });
  // What a kill leaves here must not get into a commit.
  fs.writeFileSync(join(dirname(scratch), ".gitignore"), "*\n");
  if (step.kind === "restore") build(scratch, change);
}

function removeScratch(step: EntryStep): void {
  const scratch = scratchOf(step);
  for (const path of scratch ? [scratch, dirname(scratch)] : []) fs.rmSync(path, { recursive: true, force: true });
}

/** All that comes after the session has been told. */
export function finish(step: EntryStep): void {
  removeScratch(step);
  removeEmptyFolders(dirname(step.from), step.vacated);
}

/** Takes a step back. "theirs" leaves it, since its old name has been taken or its new one is somebody else's. */
export function reverse(step: EntryStep): "old" | "restored" | "theirs" {
  const { kind, from, to, inode, made } = step;
  const hasArrived = isListed(to) && String(fs.lstatSync(to, { bigint: true }).ino) === inode;
  if (hasArrived && isTaken(from, to)) return "theirs";
  if (hasArrived) {
    fs.mkdirSync(dirname(from), { recursive: true });
    fs.renameSync(to, from);
  }
  // Only a copy of ours, or nothing, is in the scratch folder by now.
  if (kind !== "delete" || !exists(to)) removeScratch(step);
  removeEmptyFolders(dirname(to), made);
  // What has come back stays: somebody may have built on it, and it harms nobody.
  const isOld = kind === "restore" ? !exists(to) : exists(from) && (kind === "move" || !exists(to));
  return hasArrived ? "restored" : isOld ? "old" : "theirs";
}
