// Moving, renaming and deleting a file or a folder.
import { accessSync, constants } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { plural } from "../../../base/plural.ts";
import { listSome } from "../../../base/quote.ts";
import { ToolError } from "../../../base/tool-error.ts";
import type { Version } from "../../../change/version.ts";
import { type Objection, objection, type WarningBlock, warning } from "../../../report/blocks.ts";
import { fileError, formatSize, MAX_FILE_BYTES } from "../../../text/disk.ts";
import {
  asEntry,
  below,
  type DiskEntry,
  isTaken,
  type ListedEntry,
  liesIn,
  listDiskEntries,
  pathAfter,
} from "../../../text/entries.ts";
import { exists, expandPath, type FilePath, realPathOf } from "../../../text/paths.ts";
import { spansOf, withoutSpans } from "../../../text/rows.ts";
import { assertWritable } from "../../../text/safe-write.ts";
import type { OpenFile } from "../../../workspace/files.ts";
import type { EntryChange, Outcome, ToolContext } from "../../../workspace/tool.ts";
import { mayKeep } from "../../../workspace/versions/keepable.ts";
import { statExisting } from "../../shared/existing-path.ts";
import { withText } from "../../shared/unseen.ts";
import type { Operation } from "../operations.ts";
import { type EditFields, outcomeOfMany } from "../report.ts";

/** Each file is shown to the host's guards, and a deletion lists each in the session. */
export const MAX_ENTRIES = 1000;
const MAX_NAMED = 10;

const refuse = (cause: string, hint: string) => new ToolError("invalid-argument", cause, { hint });

/** What is at `top`, if one call may take it. */
export function listTop(top: FilePath, { files }: ToolContext): ListedEntry[] {
  if (liesIn(top.real, realPathOf(files.cwd)) || dirname(top.real) === top.real)
    throw refuse(`${top.shown} is the working folder, or holds it.`, "Name something inside it.");
  // What changes is the folder around it, so neither a root nor a link from outside into one may go.
  files.locate(dirname(top.real));
  try {
    const listed = listDiskEntries(top.real, MAX_ENTRIES);
    if (listed.length <= MAX_ENTRIES) return listed;
  } catch (error) {
    throw fileError(error, top.shown);
  }
  throw refuse(`${top.shown} holds over ${MAX_ENTRIES} files and folders, the limit for one call.`, "Use the shell.");
}

export function outcomeOfEntry(
  change: EntryChange,
  verbs: [done: string, planned: string],
  warnings: WarningBlock[],
  { dryRun }: ToolContext,
): Outcome<EditFields> {
  const { from, to, entries, contents } = change;
  const count = entries.filter(({ kind }) => kind !== "folder").length;
  const kind = entries[0]?.kind;
  const slash = kind === "folder" ? "/" : "";
  const size = contents.get("")?.file.bytes.length;
  const detail = kind === "folder" ? plural(count, "file") : kind === "link" ? "a symlink" : size && formatSize(size);
  const ends = [from, to].flatMap((end) => (end ? end.shown + slash : [])).join(" to ");
  const summary = `${verbs[Number(dryRun)]} ${ends}${detail ? ` (${detail})` : ""}`;
  const entry = { ...(from && { from: from.absolute }), ...(to && { to: to.absolute }), files: count };
  const outcome = outcomeOfMany((to ?? from)?.absolute ?? "", summary, [], warnings);
  const value: Outcome<EditFields>["value"] = (delivery) => {
    const { noop, files, semanticSummary, ...fields } = outcome.value(delivery);
    return { ...fields, semanticSummary: { ...semanticSummary, classification: "semantic" }, entry };
  };
  return { ...outcome, entry: change, value };
}

/** What a move would break, as far as the file system tells. */
function reviewMove(from: FilePath, to: FilePath, listed: DiskEntry[], { files }: ToolContext): WarningBlock[] {
  const namesOf = (some: DiskEntry[]) =>
    listSome(
      some.map(({ name }) => below(from, name, files.show).shown),
      MAX_NAMED,
    );
  const astray = listed.filter(({ name, link }) => {
    const [old = "", fresh] = [from, to].map(({ real }) => resolve(dirname(join(real, name)), link ?? ""));
    return link !== undefined && exists(old) && pathAfter(old, from.real, to.real) !== fresh;
  });
  const pointers = listed.filter(({ name, kind }) => kind === "file" && basename(name) === ".git");
  const ofGit = `${namesOf(pointers)} marks a git worktree or a submodule, which git will no longer find.`;
  return [
    ...(astray.length > 0
      ? [
          warning(
            "broken-link",
            `A symlink keeps its text, and so points elsewhere from its new place: ${namesOf(astray)}.`,
          ),
        ]
      : []),
    ...(pointers.length > 0 ? [objection("broken-link", ofGit, "Use git worktree move, or git mv.")] : []),
  ];
}

function targetOf(given: string, from: FilePath, isFolder: boolean, { files }: ToolContext): FilePath {
  const isInto = !isFolder && /[/\\]$/.test(given);
  const resolved = files.resolve(given);
  const [folder, name] = isInto
    ? [resolved.absolute, basename(from.absolute)]
    : // A new name may be another spelling of the old one.
      [
        dirname(resolved.absolute),
        basename(resolved.absolute === from.absolute ? expandPath(given, files.cwd) : resolved.absolute),
      ];
  const absolute = join(folder, name);
  return { absolute, real: join(files.locate(folder).real, name), shown: files.show(absolute) };
}

function planMove(from: FilePath, given: string, context: ToolContext): Outcome<EditFields> {
  const listed = listTop(from, context);
  const to = targetOf(given, from, listed[0]?.kind === "folder", context);
  if (to.real === from.real) throw refuse(`${from.shown} is there already.`, "Give move_file its new path.");
  if (liesIn(from.real, to.real))
    throw refuse(`${to.shown} lies inside ${from.shown}.`, "Move it to another name first, and then there.");
  if (isTaken(to.real, from.real)) {
    const isFolder = listDiskEntries(to.real, 0)[0]?.kind === "folder";
    throw new ToolError("target-exists", `${to.shown} exists, and a move never overwrites.`, {
      hint: isFolder
        ? `Give the whole new path, as in ${to.shown}/${basename(from.shown)}.`
        : "Choose another name, or delete that file first.",
    });
  }
  const change = { from, to, entries: listed, listed, contents: new Map(), named: from.real };
  return outcomeOfEntry(change, ["Moved", "Would move"], reviewMove(from, to, listed, context), context);
}

/** A deletion must not stop half way, nor reach into another file system. */
function assertRemovable(top: FilePath, listed: ListedEntry[], { files }: ToolContext): void {
  for (const { name, kind, stats } of listed) {
    const path = below(top, name, files.show);
    if (kind === "file" && name === "") assertWritable(path, stats);
    if (kind !== "folder") continue;
    if (stats.dev !== listed[0]?.stats.dev) throw refuse(`${path.shown} is another file system.`, "Unmount it first.");
    try {
      accessSync(path.real, constants.W_OK);
    } catch (error) {
      throw fileError(error, path.shown);
    }
  }
}

function isShownWhole({ path, version: { file }, isBinary }: OpenFile, context: ToolContext): boolean {
  const seen = context.seen(path);
  const whole = withoutSpans(seen.inContext, spansOf(seen.clippedAmong(seen.inContext)));
  return !isBinary && withText(file, withoutSpans([{ start: 0, end: file.lineCount }], whole)).length === 0;
}

function objectToLoss(names: string[], fate: string): Objection[] {
  const message = `This deletes ${listSome(names, MAX_NAMED)}, which you have not been shown, and ${fate}.`;
  return names.length > 0
    ? [objection("unrecoverable", message, "Check that it is not needed, or move it instead.")]
    : [];
}

/** Keeps what undo needs, as far as there is room. */
export async function planDeletion(from: FilePath, context: ToolContext) {
  const { files, policy } = context;
  const listed = listTop(from, context);
  assertRemovable(from, listed, context);
  const [contents, lost, unshown] = [new Map<string, Version>(), [] as string[], [] as OpenFile[]];
  let room = MAX_FILE_BYTES;
  // The smallest first, so that one large file does not crowd out the rest.
  for (const { name, kind, stats } of listed.toSorted((a, b) => Number(a.stats.size - b.stats.size))) {
    if (kind === "folder" || kind === "link") continue;
    const path = below(from, name, files.show);
    room -= Number(stats.size);
    try {
      if (room < 0) throw new ToolError("file-too-large", "");
      const open = files.load(path);
      contents.set(name, open.version);
      if (!isShownWhole(open, context)) unshown.push(open);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      const why = kind === "special" ? "no regular file" : room < 0 ? formatSize(Number(stats.size)) : "unreadable";
      lost.push(`${path.shown} (${why})`);
    }
  }
  const lasts = await Promise.all(unshown.map(({ path, version }) => mayKeep(path.real, version.file.bytes)));
  const fleeting = unshown.flatMap(({ path }, at) => (lasts[at] ? [] : path.shown));
  const warnings = [
    ...objectToLoss(lost, "undo cannot bring back"),
    ...objectToLoss(
      fleeting,
      policy.remembers
        ? "undo can bring back only until this process ends: we keep no copy of a secret or ignored file"
        : "nothing can bring back: the command line has no undo",
    ),
  ];
  const entries = listed.map(({ stats: _, ...entry }): DiskEntry => {
    const id = contents.get(entry.name)?.id;
    return { ...entry, ...(id && { id }) };
  });
  return { change: { from, to: undefined, entries, listed, contents }, warnings };
}

export async function planEntry({ fields }: Operation, path: FilePath, context: ToolContext) {
  const from = asEntry(path);
  if (!exists(from.real)) await statExisting(path, context.files);
  if (fields.to !== undefined) return planMove(from, fields.to, context);
  const { change, warnings } = await planDeletion(from, context);
  return outcomeOfEntry({ ...change, named: from.real }, ["Deleted", "Would delete"], warnings, context);
}
