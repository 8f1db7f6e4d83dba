// A write may not remove what its writer has not been shown.
import { plural } from "../../base/plural.ts";
import type { Hunk } from "../../change/change-set.ts";
import { hunksWithin } from "../../change/diff.ts";
import { jsonOfSpan } from "../../ledger/events.ts";
import { isStep, type Step } from "../../ledger/history.ts";
import type { Seen } from "../../ledger/seen.ts";
import { type Block, note, type Objection, objection } from "../../report/blocks.ts";
import { formatSize } from "../../text/disk.ts";
import {
  anchoredLine,
  commonSpans,
  edgesOf,
  hasLine,
  mergeSpans,
  NEVER_CLIPPED_CHARS,
  withoutSpans,
} from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { describeSpans, objectToClipped, withText } from "../shared/unseen.ts";

const MAX_CHANGES = 20;
const EDGE_ROWS = 10;

const rowsOf = (file: TextFile, indexes: number[]) =>
  indexes.map((index) => anchoredLine(file, index, { from: 0, width: NEVER_CLIPPED_CHARS }));

/** The outside changes that a write would take back: the lines that each removed, and where its own are now. */
function* changesAt(places: Span[], seen: Seen): Generator<{ was: TextFile; old: Span; lines: number[] }> {
  const steps = seen.entries.filter((entry): entry is Step => isStep(entry));
  for (const [at, { event, changes }] of steps.entries()) {
    const [was, next] = event.by === "outside" ? [changes.before, changes.after].map(({ id }) => seen.recall(id)) : [];
    if (!was || !next) continue;
    const now = (index: number) => steps.slice(at + 1).reduce((place, step) => step.changes.map(place).index, index);
    for (const { old, fresh } of hunksWithin(was, next, changes.hunks())) {
      const lines = edgesOf(fresh, EDGE_ROWS).map(now);
      const isLost = [...lines, now(fresh.start), now(fresh.start - 1)].some((index) => hasLine(places, index));
      if (isLost) yield { was, old, lines: lines.filter((index) => hasLine(seen.missed, index)) };
    }
  }
}

function objectToTheirs(source: OpenFile, places: Span[], seen: Seen, withAnchors: boolean): Objection {
  const shows: Block[] = [
    { kind: "rows", source, as: "refusal", rows: [], asked: { overwritten: places.map(jsonOfSpan) } },
  ];
  let count = 0;
  for (const { was, old, lines } of changesAt(places, seen)) {
    if (count++ === MAX_CHANGES) break;
    const [removed, added] = [rowsOf(was, edgesOf(old, EDGE_ROWS)), rowsOf(source.version.file, lines)];
    const unlabelled = withAnchors ? [] : added.map(({ line, display }) => `>>> ${line}|${display}`);
    shows.push({
      kind: "list",
      lines: [...removed.map(({ line, display }) => `was ${line}|${display}`), ...unlabelled],
    });
    const rows = added.map((row) => ({ ...row, marked: true, offered: true }));
    if (withAnchors) shows.push({ kind: "rows", source, as: "refusal", rows });
    const isCut =
      removed.length < old.end - old.start || lines.some((index, at) => index > (lines[at - 1] ?? index) + 1);
    if (isCut) shows.push(note("(not all of this change is shown)"));
  }
  if (count > MAX_CHANGES) shows.push(note("(and more changes)"));
  if (count === 0) shows.push(note("What you saw is no longer kept, so look at the file to find them."));
  const message = `${source.path.shown} was changed by something else since you saw it, at ${describeSpans(places)}:`;
  const advice = "Keep these changes in your content if they matter, then send it again.";
  return { ...objection("file-changed", message, advice), stops: "all", error: "file-changed", shows };
}

const unread = (message: string, advice: string): Objection => ({
  ...objection("unseen-lines", message, advice),
  error: "file-not-read",
});

/** `hunks` are what the write changes. */
export function objectToOverwrite(old: OpenFile, hunks: Hunk[], context: ToolContext): Objection[] {
  const { path, stats, version } = old;
  const { policy, turn, readTool } = context;
  if (!stats || !policy.remembers) return [];
  const size = formatSize(Number(stats.size));
  if (old.isBinary)
    return turn.audience === "model"
      ? [unread(`This replaces all ${size} of ${path.shown}, which cannot be shown as text.`, "Use another path.")]
      : [];

  const seen = context.seen(path);
  const removed = mergeSpans(hunks.map((hunk) => hunk.old).filter(({ start, end }) => end > start));
  // To insert at a place can be to bring back what somebody deleted there.
  const touched = hunks.map(({ old: { start, end } }) =>
    end > start ? { start, end } : { start: Math.min(start, version.lineCount - 1), end: start + 1 },
  );
  const theirs = version.lineCount === 0 ? [] : commonSpans(mergeSpans(touched), seen.missed);
  const objections = theirs.length > 0 ? [objectToTheirs(old, theirs, seen, policy.lenient)] : [];
  if (turn.audience !== "model") return objections;

  const unseen = withText(version.file, withoutSpans(withoutSpans(removed, seen.inContext), theirs));
  const count = unseen.reduce((sum, { start, end }) => sum + end - start, 0);
  const message = `This removes ${plural(count, "line")} of ${path.shown} that you have not been shown: ${describeSpans(unseen)} of ${version.lineCount}.`;
  if (count > 0) objections.push(unread(message, `Use edit to change a part, or ${readTool} them first.`));
  return [...objections, ...objectToClipped(seen, removed)];
}
