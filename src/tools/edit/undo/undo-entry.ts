// Taking back a move or a deletion.
import { basename, dirname, join } from "node:path";
import { listSome } from "../../../base/quote.ts";
import { ToolError } from "../../../base/tool-error.ts";
import type { Version } from "../../../change/version.ts";
import type { Changed } from "../../../ledger/events.ts";
import { warning } from "../../../report/blocks.ts";
import { digestOf } from "../../../text/digest.ts";
import { readWhole } from "../../../text/disk.ts";
import { below, type DiskEntry, isListed, isTaken, liesIn, listDiskEntries } from "../../../text/entries.ts";
import { exists, type FilePath } from "../../../text/paths.ts";
import type { EntryChange, Outcome, ToolContext } from "../../../workspace/tool.ts";
import { listTop, MAX_ENTRIES, outcomeOfEntry, planDeletion } from "../move/entries.ts";
import { type EditFields, outcomeOfMany } from "../report.ts";
import { CUT_OFF, type Whereabouts } from "./own-changes.ts";

const MAX_NAMED = 10;

type Undoing = Pick<EntryChange, "undoes" | "named">;

/** A folder on the way may since have become a link, so the place is worked out anew. */
function locateEntry(path: string, { files }: ToolContext): FilePath {
  return { absolute: path, real: join(files.locate(dirname(path)).real, basename(path)), shown: files.show(path) };
}

/** Folders that hold no file, as the undo of a `write` leaves them, may give way. The innermost come first. */
function foldersInTheWay(to: FilePath, from?: FilePath): string[] {
  const there = isTaken(to.real, from?.real) ? listDiskEntries(to.real, MAX_ENTRIES) : [];
  if (there.length <= MAX_ENTRIES && there.every(({ kind }) => kind === "folder"))
    return there.map(({ name }) => join(to.real, name)).reverse();
  throw new ToolError("target-exists", `Something else has since taken the name ${to.shown}.`, {
    hint: "Move that away with the shell, then undo again.",
  });
}

/** It only uses the record up, so that the next undo goes further back. */
function undoNothing(summary: string, to: FilePath, undoing: Undoing): Outcome<EditFields> {
  const entry = { ...undoing, from: undefined, to, entries: [], contents: new Map(), isDone: true };
  return { ...outcomeOfMany(to.absolute, summary, [], []), entry };
}

const isBackAlready = ({ shown }: FilePath) =>
  `${shown} is back already. Undo again to take back the change before that.`;

function moveBack(from: FilePath, to: FilePath, made: string | undefined, undoing: Undoing, context: ToolContext) {
  if (!isListed(from.real)) {
    if (exists(to.real)) return undoNothing(isBackAlready(to), to, undoing);
    throw new ToolError("file-changed", `${from.shown} has since been moved or removed.`, {
      hint: `Find it, and move it to ${to.shown}.`,
    });
  }
  const [listed, inTheWay] = [listTop(from, context), foldersInTheWay(to, from)];
  const vacated = made && liesIn(made, from.real) ? made : undefined;
  const change = { ...undoing, from, to, entries: listed, listed, contents: new Map(), inTheWay, vacated };
  return outcomeOfEntry(change, ["Moved back", "Would move back"], [], context);
}

function isThere(path: FilePath, { kind, link, id }: DiskEntry): boolean {
  const [now] = exists(path.real) ? listDiskEntries(path.real, 0) : [];
  return now?.kind === kind && now.link === link && (!id || digestOf(readWhole(path).bytes) === id);
}

/** `was` is where the versions were kept for. */
function restore(to: FilePath, was: FilePath, deleted: DiskEntry[], undoing: Undoing, context: ToolContext) {
  const { files } = context;
  if (deleted.every((entry) => isThere(below(to, entry.name, files.show), entry)))
    return undoNothing(isBackAlready(to), to, undoing);
  const contents = new Map<string, Version>();
  for (const { name, id } of deleted) {
    const version = id && files.recall(below(was, name, files.show), id);
    if (version) contents.set(name, version);
  }
  const isKept = ({ name, kind }: DiskEntry) => kind === "folder" || kind === "link" || contents.has(name);
  const lost = deleted.filter((entry) => !isKept(entry)).map(({ name }) => below(to, name, files.show).shown);
  const message = `The content of ${listSome(lost, MAX_NAMED)} is not kept.`;
  if (lost.length > 0 && contents.size === 0)
    throw new ToolError("nothing-to-undo", message, { hint: "Restore it from version control or a backup." });
  const change = {
    ...undoing,
    from: undefined,
    to,
    entries: deleted.filter(isKept),
    contents,
    inTheWay: foldersInTheWay(to),
  };
  const warnings = lost.length > 0 ? [warning("unrecoverable", message)] : [];
  return outcomeOfEntry(change, ["Brought back", "Would bring back"], warnings, context);
}

export async function undoEntry(
  { entry = {}, transaction = "" }: Changed,
  now: Whereabouts,
  context: ToolContext,
  named?: FilePath,
): Promise<Outcome<EditFields>> {
  const undoing = { undoes: [transaction], named: named?.real };
  const place = locateEntry(now.key, context);
  if (now.from && entry.to) return moveBack(place, locateEntry(now.from, context), entry.made, undoing, context);
  if (entry.from) return restore(place, { ...place, real: entry.from }, entry.entries ?? [], undoing, context);
  if (!entry.to) return undoNothing(CUT_OFF, place, undoing);
  // The person's redo takes back an undo.
  const { change, warnings } = await planDeletion(place, context);
  return outcomeOfEntry({ ...change, ...undoing }, ["Deleted", "Would delete"], warnings, context);
}
