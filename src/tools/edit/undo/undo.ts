import { lazy } from "../../../base/lazy.ts";
import { plural } from "../../../base/plural.ts";
import { ToolError } from "../../../base/tool-error.ts";
import { ChangeSet } from "../../../change/change-set.ts";
import { wholeBlocks } from "../../../change/diff.ts";
import { applySplices, type Splice } from "../../../change/splice.ts";
import { ABSENT, type Version } from "../../../change/version.ts";
import { witnessedChanges } from "../../../change/witness.ts";
import type { Changed } from "../../../ledger/events.ts";
import { Refusal } from "../../../report/blocks.ts";
import { asEntry, liesIn } from "../../../text/entries.ts";
import { type FilePath, isWithin } from "../../../text/paths.ts";
import { edgesOf } from "../../../text/rows.ts";
import { assertWritable } from "../../../text/safe-write.ts";
import { fragment, type Span } from "../../../text/text-file.ts";
import type { OpenFile } from "../../../workspace/files.ts";
import type { FileChange, Outcome, ToolContext } from "../../../workspace/tool.ts";
import { Draft } from "../draft.ts";
import { rowsToShow } from "../refusal.ts";
import { type Edited, type EditFields, type FileReport, outcomeOf, outcomeOfMany, reportFile } from "../report.ts";
import type { Selection } from "../selection.ts";
import { CUT_OFF, createTracer, openChanges, UNDO_DEPTH } from "./own-changes.ts";
import { toldInCells } from "./undo-cells.ts";

const EDGE_ROWS = 10;

const loadUndoEntry = lazy(() => import("./undo-entry.ts"));

function refuse(open: OpenFile, marked: number[], context: ToolContext): ToolError {
  const hint = "Change it by anchors, if you still mean to.";
  if (open.version === ABSENT || open.isBinary)
    return new ToolError("file-changed", `${open.path.shown} has since been removed or replaced.`, {
      hint: "Write it anew.",
    });
  const cause = `Somebody else has since changed those lines of ${open.path.shown}. Current rows:`;
  return new Refusal("file-changed", cause, [rowsToShow(new Draft(open, context), [], marked)], hint);
}

/** Each splice brings back a span of the version that `since` starts at. Lines that only move back keep their anchors. */
function restore(
  current: Version,
  restored: Map<Splice, Span>,
  since: ChangeSet,
): { after: Version; changes: ChangeSet } {
  const { after, changes, placements } = applySplices(current, [...restored.keys()]);
  const movedBack = placements.flatMap(({ splice, placed }) => {
    const old = restored.get(splice) as Span;
    return since
      .keptWithin(old)
      .filter(({ to }) => !changes.map(to).isKept)
      .map(({ from, to, length }) => ({ from: to, to: placed.start + from - old.start, length }));
  });
  return { after, changes: new ChangeSet(current, after, [...changes.kept, ...movedBack]) };
}

const widened = ({ start, end }: Span, { lineCount }: Version) => ({
  start: Math.max(0, start - 1),
  end: Math.min(lineCount, end + 1),
});

/** How far these lines have gone, if all are kept and together. */
function shiftOf(span: Span, changes: ChangeSet): number | undefined {
  const [run] = changes.keptWithin(span);
  return run?.length === span.end - span.start ? run.to - run.from : undefined;
}

/** Takes one change back from `current`, which may have changed in other lines since. */
function takeBack(
  event: Changed,
  current: Version,
  open: OpenFile,
  context: ToolContext,
): { after: Version; changes: ChangeSet } {
  const done = ChangeSet.fromJSON(event.changes);
  const [before, after] = [done.before, done.after].map(({ id }) =>
    id === current.id ? current : context.files.recall(open.path, id),
  );
  if (!before || !after) {
    throw new ToolError("nothing-to-undo", `The earlier content of ${open.path.shown} is no longer kept.`, {
      hint: "Change it by anchors, or restore it from version control.",
    });
  }
  if (current.id === after.id) return { after: before, changes: done.invert() };
  // Somebody has taken it back already.
  if (current.id === before.id) return { after: current, changes: ChangeSet.keeping(current) };

  const drift = witnessedChanges(after, current);
  const restored = new Map<Splice, Span>();
  const marked: number[] = [];
  const hunks = wholeBlocks(before.file, after.file, done.hunks());
  for (const { old, fresh } of hunks) {
    // Where we only removed lines, the two around that place must still be neighbours.
    const needed = fresh.end > fresh.start ? fresh : widened(fresh, after);
    const shift = shiftOf(needed, drift);
    const lines = fragment(before.file.slice(old), before.file.encoding);
    if (shift !== undefined)
      restored.set({ start: fresh.start + shift, end: fresh.end + shift, lines, item: 1, origin: "replace" }, old);
    else
      marked.push(
        ...edgesOf(needed, EDGE_ROWS).map((index) => drift.map(index).index),
        ...(after.lineCount === 0 ? [0] : []),
      );
  }
  // Somebody has taken it back, and changed other lines too.
  const original = restored.size === 0 && marked.length > 0 && before !== ABSENT && witnessedChanges(before, current);
  if (original && hunks.every(({ old }) => shiftOf(widened(old, before), original) !== undefined))
    return { after: current, changes: ChangeSet.keeping(current) };
  // Taking back a file's creation, or a change of its endings alone, leaves no room for anybody else's lines.
  const isWhole =
    before === ABSENT ||
    restored.size === 0 ||
    open.isBinary ||
    current.file.encoding.name !== before.file.encoding.name;
  if (marked.length === 0 && !isWhole) return restore(current, restored, done.compose(drift));
  const theirs = drift
    .hunks()
    .flatMap(({ fresh }) => edgesOf({ ...fresh, end: Math.max(fresh.end, fresh.start + 1) }, EDGE_ROWS));
  const toOpen = current === open.version ? undefined : witnessedChanges(current, open.version);
  const places = (marked.length > 0 ? marked : theirs).map((index) => toOpen?.map(index).index ?? index);
  throw refuse(
    open,
    places.map((index) => Math.min(index, open.version.lineCount - 1)),
    context,
  );
}

/** `events` are changes to one file, the latest first. */
function undoIn(path: FilePath, events: Changed[], named: boolean, context: ToolContext): Edited {
  const open = context.files.loadOrAbsent(path);
  if (open.stats) assertWritable(path, open.stats);
  const { version } = open;
  let [after, changes] = [version, ChangeSet.keeping(version)];
  let followed = changes;
  for (const event of events) {
    const step = takeBack(event, after, open, context);
    const kept = after.id === event.changes.after[0] ? event.followed : undefined;
    followed = followed.compose(kept ? ChangeSet.fromJSON({ ...event.changes, kept }).invert() : step.changes);
    [after, changes] = [step.after, changes.compose(step.changes)];
  }
  const knowledge = events.some((event) => event.followed) ? { followed: followed.toJSON().kept } : {};
  const blocks = changes.hunks();
  const by = events.some((event) => event.by === "write") ? "write" : "edit";
  const undoes = events.flatMap(({ transaction }) => transaction ?? []);
  const details = {
    named,
    by,
    undoes,
    knowledge,
    foreign: blocks.map(({ fresh }) => after.file.decode(fresh)),
  } as const;
  return toldInCells({ open, after, changes, blocks, warnings: [], details }, events, context);
}

/** A call that a kill cut off is recorded as changing nothing. Its undo only uses that record up. */
function undoNothing(events: Changed[], { files }: ToolContext): Outcome<EditFields> {
  const changes = events.map(({ key, transaction = "" }): FileChange => {
    const { path, stats, version } = files.loadOrAbsent(files.locate(key));
    const changes = ChangeSet.keeping(version);
    // `named` spares the host's guards a file that is not written.
    return { path, stats, before: version, after: version, changes, by: "edit", named: true, undoes: [transaction] };
  });
  return { ...outcomeOfMany(files.cwd, CUT_OFF, [], []), changes };
}

/** Takes back `events`, as `nextToUndo` gives them, in one transaction. A move between files is taken back in both. */
export async function undoAll(events: Changed[], context: ToolContext, named?: FilePath): Promise<Outcome<EditFields>> {
  const [trace, [latest]] = [createTracer(context.ownChanges), events];
  if (latest?.entry) return (await loadUndoEntry()).undoEntry(latest, trace(latest), context, named && asEntry(named));
  if (events.every(({ changes }) => changes.before[0] === changes.after[0]))
    return undoNothing(
      events.map((event) => ({ ...event, key: trace(event).key })),
      context,
    );
  const moves = new Set(events.filter((event) => event.moves).map(({ transaction }) => transaction));
  const chosen = new Set(events);
  const byFile = Map.groupBy(
    openChanges(context.ownChanges).filter((event) => chosen.has(event) || moves.has(event.transaction)),
    (event) => trace(event).key,
  );
  const edits = [...byFile]
    .sort(([a], [b]) => Number(b === named?.real) - Number(a === named?.real))
    .map(([key, ofFile]) =>
      undoIn(key === named?.real ? named : context.files.locate(key), ofFile, key === named?.real, context),
    );
  const reports: FileReport[] = [];
  for (const edited of edits) {
    const report = await reportFile(edited, context, { review: false, verb: "Undid the last change to" });
    // Changes that cancel out are still used up, or the next undo would meet them again.
    const { path, stats, version: before } = edited.open;
    reports.push({
      ...report,
      change: report.change ?? {
        path,
        stats,
        before,
        after: before,
        changes: edited.changes,
        by: "edit",
        ...edited.details,
      },
    });
  }
  const [[first], [main, ...others]] = [edits, reports];
  if (named && first && main) return outcomeOf(first, main, others, context);
  const lines = reports.map(({ fields }) => fields.summary);
  return outcomeOfMany(context.files.cwd, `Took back the changes to ${plural(reports.length, "file")}:`, reports, [
    { kind: "list", lines },
  ]);
}

/** Takes back our last change to a file, or all that our last call changed in a folder. Either may have its old name. */
export function undoLast(
  path: FilePath,
  selection: Selection | undefined,
  context: ToolContext,
): Promise<Outcome<EditFields>> {
  const [trace, own] = [createTracer(context.ownChanges), asEntry(path).real];
  function isAboutIt(event: Changed): boolean {
    const { key, from } = trace(event);
    if (!event.entry) return isWithin(path.real, key);
    // A file that has gone with its folder is back only once the folder is.
    const left = event.entry.to ? from : key;
    return [own, path.real].some((top) => isWithin(top, key) || (left && (isWithin(top, left) || liesIn(left, top))));
  }
  const open = openChanges(context.ownChanges).filter(isAboutIt);
  const events = open.filter(({ transaction }) => transaction === open[0]?.transaction);
  const isFile = events.some((event) => event.entry || trace(event).key === path.real);
  if (events.length > 0) return undoAll(events, context, isFile ? path : undefined);
  // A name with brackets looks like a glob once it is gone, so it was tried as a name first.
  if (selection?.glob) return undoLast(selection.root, undefined, context);
  const hint = context.policy.remembers
    ? `Undo goes back ${UNDO_DEPTH} of this session's changes to a file.`
    : "One command does not know what another did. Use version control.";
  throw new ToolError("nothing-to-undo", `No change to ${path.shown} is left to take back.`, { hint });
}
