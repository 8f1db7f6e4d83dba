import { plural } from "../../base/plural.ts";
import type { Hunk } from "../../change/change-set.ts";
import { formatDiff, hunksWithin } from "../../change/diff.ts";
import type { Applied } from "../../change/splice.ts";
import { ABSENT } from "../../change/version.ts";
import { classifyChange } from "../../outline/classify.ts";
import { type Block, note, type WarningBlock } from "../../report/blocks.ts";
import { anchoredLine, edgesOf, lineOf, NEVER_CLIPPED_CHARS, type Row } from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { FileChange, Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf } from "../define.ts";
import { emptyReview, reviewFile } from "../shared/change-review.ts";
import { garblingIn } from "../shared/garbling.ts";
import type { edit } from "./declaration.ts";

export type EditFields = FieldsOf<typeof edit>;

/** What is planned for one file. */
export interface Edited extends Pick<Applied, "after" | "changes"> {
  open: OpenFile;
  /** The lines that go, and those that come, in order. */
  blocks: Hunk[];
  /** The new lines worth showing, if not all of those in `blocks`. */
  shown?: Span[];
  warnings: WarningBlock[];
  details: Pick<FileChange, "named" | "foreign" | "moves" | "undoes" | "knowledge" | "stored"> &
    Partial<Pick<FileChange, "by">>;
}

export interface FileReport {
  /** Undefined if nothing changes. */
  change: FileChange | undefined;
  fields: EditFields;
  warnings: WarningBlock[];
}

const EDGE_ROWS = 2;
const MAX_ROWS = 12;
/** Of a change in more places than that, such as a rename, a sample is enough. */
const SAMPLE_PLACES = 3;

export const placedHunks = ({ placements }: Applied): Hunk[] =>
  placements.map(({ splice: { start, end }, placed }) => ({ old: { start, end }, fresh: placed }));

export async function reportFile(
  edited: Edited,
  context: ToolContext,
  { review = true, verb = "Edited" } = {},
): Promise<FileReport> {
  const {
    open: { path, version: before, stats },
    after,
    changes,
    details,
  } = edited;
  const [old, next] = [before.file, after.file];
  const noop = after.id === before.id;
  const hunks = noop ? [] : hunksWithin(old, next, edited.blocks);
  const { added, removed, diff, patch, firstChangedLine = null } = formatDiff(path.shown, old, next, hunks);
  const cosmetic = hunks.every(
    (hunk) => classifyChange(path.absolute, old.decode(hunk.old), next.decode(hunk.fresh)) === "whitespace-only",
  );
  const { symbols, warnings } = noop || !review ? emptyReview() : await reviewFile(path, before, after, context);
  const garbling = noop || details.undoes ? [] : garblingIn(path, old, next, edited.blocks);

  const done = context.dryRun ? "Would edit" : after === ABSENT ? "Removed" : stats ? verb : "Created";
  const summary = noop
    ? `No change: ${path.shown} already has this content.${old.ending(0) === "\r\n" ? " Its CRLF endings are always kept." : ""}`
    : `${done} ${path.shown} (+${added} -${removed})${next.encoding.name === "utf-8" ? "" : ` in ${next.encoding.name}`}`;
  const classification = noop ? "no-op" : cosmetic ? "whitespace-only" : "semantic";
  const fields: EditFields = {
    path: path.absolute,
    summary,
    diff,
    firstChangedLine,
    ...(noop && { noop }),
    semanticSummary: { classification, symbols },
    lines: [],
  };
  const change: FileChange = { path, stats, before, after, changes, by: "edit", patch, value: fields, ...details };
  return { change: noop ? undefined : change, fields, warnings: [...edited.warnings, ...garbling, ...warnings] };
}

/** The ends of each new block, as far as they fit. */
function freshRows(file: TextFile, spans: Span[]): { groups: Row[][]; hidden: number } {
  const groups: Row[][] = [];
  let count = 0;
  for (const span of spans) {
    const indexes = edgesOf(span, EDGE_ROWS);
    count += indexes.length;
    if (count > MAX_ROWS || (spans.length > MAX_ROWS && groups.length === SAMPLE_PLACES)) break;
    groups.push(indexes.map((index) => anchoredLine(file, index, { from: 0, width: NEVER_CLIPPED_CHARS })));
  }
  return { groups, hidden: spans.length - groups.length };
}

export function listChangedFiles(reports: FileReport[]): NonNullable<EditFields["files"]> {
  return reports.map(({ fields: { path, summary } }) => ({ path, summary }));
}

/** The outcome of an edit of one file, and of what that did to others. */
export function outcomeOf(
  edited: Edited,
  main: FileReport,
  others: FileReport[],
  context: ToolContext,
): Outcome<EditFields> {
  const {
    open: { path },
    after,
  } = edited;
  const showsRows = context.policy.lenient && !context.dryRun && main.change !== undefined;
  const spans = showsRows
    ? (edited.shown ?? edited.blocks.map(({ fresh }) => fresh)).filter(({ start, end }) => end > start)
    : [];
  const { groups, hidden } = freshRows(after.file, spans);
  // The model has just typed these lines, so the first and the last of each block are all that it needs to go on from.
  const printed = groups.flatMap((rows) => {
    const telling = rows.some(({ raw }) => raw.trim()) ? rows.filter(({ raw }) => raw.trim()) : rows;
    const [first, last] = [telling[0], telling.at(-1)];
    if (!first || !last || first === last) return telling;
    return [first, last.line > first.line + 1 ? { ...last, heading: "…" } : last];
  });
  const blocks: Block[] = [
    note(main.fields.summary),
    { kind: "rows", source: { path, version: showsRows ? after : undefined }, as: "glimpse", rows: printed },
    ...(hidden > 0 ? [note(`[and ${plural(hidden, "more place")}]`)] : []),
    ...main.warnings,
    ...others.flatMap(({ fields, warnings }) => [note(fields.summary), ...warnings]),
  ];
  const lines = groups.flat();
  return {
    blocks,
    changes: [main, ...others].flatMap(({ change }) => change ?? []),
    unprinted: [
      {
        path,
        version: after,
        rows: lines.filter((row) => !printed.some(({ line }) => line === row.line)),
        as: "glimpse",
      },
    ],
    value: () => ({
      ...main.fields,
      lines: lines.map(lineOf),
      ...(others.length > 0 && { files: listChangedFiles([main, ...others]) }),
    }),
  };
}

/** The outcome of a call that has no one file: the blocks tell of each. */
export function outcomeOfMany(
  path: string,
  summary: string,
  reports: FileReport[],
  blocks: Block[],
  own: Partial<EditFields> = {},
): Outcome<EditFields> {
  const changed = reports.filter(({ change }) => change);
  const all = (kind: "added" | "removed" | "changed") => [
    ...new Set(reports.flatMap(({ fields }) => fields.semanticSummary.symbols[kind])),
  ];
  const isSemantic = reports.some(({ fields }) => fields.semanticSummary.classification === "semantic");
  const fields: EditFields = {
    path,
    summary,
    diff: changed.map(({ change, fields }) => `  ${change?.path.shown}\n${fields.diff}`).join("\n"),
    firstChangedLine: null,
    ...(changed.length === 0 && { noop: true }),
    semanticSummary: {
      classification: changed.length === 0 ? "no-op" : isSemantic ? "semantic" : "whitespace-only",
      symbols: { added: all("added"), removed: all("removed"), changed: all("changed") },
    },
    lines: [],
    files: listChangedFiles(reports),
    ...own,
  };
  const warnings = reports.flatMap(({ change, warnings }) =>
    warnings.map((one) => ({ ...one, message: `${change?.path.shown}: ${one.message}` })),
  );
  return {
    blocks: [note(summary), ...blocks, ...warnings],
    changes: changed.flatMap(({ change }) => change ?? []),
    value: () => fields,
  };
}
