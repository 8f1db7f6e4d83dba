import { plural } from "../base/plural.ts";
import { changesWithin, formatDiff } from "../edit/diff.ts";
import type { Applied } from "../edit/splice.ts";
import { classifyChange } from "../outline/classify.ts";
import type { FilePath } from "../text/paths.ts";
import { type AnchoredLine, anchoredLine, edgesOf, formatRow } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import { emptyReview } from "./change-review.ts";
import type { EditValue, ToolResult } from "./values.ts";

/** The model wrote these lines itself, so it needs only enough of them to go on from. */
const EDGE_ROWS = 2;
const MAX_ROWS = 12;
/** Of a change in more places than that, such as a rename, a sample is enough. */
const SAMPLE_PLACES = 3;
const ROW_WINDOW = { from: 0, width: 400 };

function freshRows({ next, placements }: Applied): { lines: AnchoredLine[]; text: string[] } {
  const blocks = placements.map(({ placed }) => placed).filter(({ start, end }) => end > start);
  const lines: AnchoredLine[] = [];
  const text: string[] = [];
  for (const [position, block] of blocks.entries()) {
    const indexes = edgesOf(block, EDGE_ROWS);
    if (lines.length + indexes.length > MAX_ROWS || (blocks.length > MAX_ROWS && position === SAMPLE_PLACES)) {
      text.push(`[and ${plural(blocks.length - position, "more place")}]`);
      break;
    }
    indexes.forEach((index, at) => {
      const row = anchoredLine(next, index, ROW_WINDOW);
      if (at > 0 && indexes[at - 1] !== index - 1) text.push("…");
      lines.push(row);
      text.push(formatRow(row));
    });
  }
  return { lines, text };
}

/** An edit's result, less what only a parser can add. */
export function reportEdit(
  path: FilePath,
  before: TextFile,
  applied: Applied,
  options: { rows: boolean; verb: string },
): Required<ToolResult<EditValue>> {
  const { next, placements } = applied;
  const noop = next.bytes.equals(before.bytes);
  const changes = noop
    ? []
    : changesWithin(
        before,
        next,
        placements.map(({ splice: { start, end }, placed }) => ({ old: { start, end }, fresh: placed })),
      );
  const { added, removed, diff, patch, firstChangedLine } = formatDiff(path.shown, before, next, changes);
  const cosmetic = changes.every(
    ({ old, fresh }) => classifyChange(path.absolute, before.decode(old), next.decode(fresh)) === "whitespace-only",
  );

  const encoding = next.encoding.name === "utf-8" ? "" : ` in ${next.encoding.name}`;
  const summary = noop
    ? `No change: ${path.shown} already has this content.${before.ending(0) === "\r\n" ? " Its CRLF endings are always kept." : ""}`
    : `${options.verb} ${path.shown} (+${added} -${removed})${encoding}`;
  const { lines, text } = options.rows && !noop ? freshRows(applied) : { lines: [], text: [] };
  return {
    text: [summary, ...text].join("\n"),
    patch,
    value: {
      tool: "edit",
      ok: true,
      path: path.absolute,
      summary,
      diff,
      firstChangedLine: firstChangedLine ?? null,
      ...(noop && { noop }),
      semanticSummary: {
        classification: noop ? "no-op" : cosmetic ? "whitespace-only" : "semantic",
        symbols: emptyReview().symbols,
      },
      lines,
      warnings: [],
    },
  };
}
