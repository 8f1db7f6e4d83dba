import { keyHint, type ToolRenderers } from "@earendil-works/pi-coding-agent";
import { plural } from "../base/plural.ts";
import type { StoredBlock } from "../report/stored.ts";
import type { Fields } from "./fields.ts";
import { cut, fitWidth, type ScreenRow } from "./layout.ts";
import type { Pen } from "./pen.ts";

export type RenderResult = NonNullable<ToolRenderers["renderResult"]>;
export type RenderContext = Parameters<RenderResult>[3];

/** All that a result is drawn from, beside its value. */
export interface Scene {
  pen: Pen;
  args: Fields;
  details: Fields;
  /** What the model was told. */
  text: string;
  blocks: StoredBlock[];
  expanded: boolean;
}

/** What to show of a result, whatever the width. */
export interface Drawing {
  summary?: string;
  /** How many rows there are. */
  size: number;
  /** The first `limit` rows or more, so that no work goes into those that stay hidden. */
  rows(limit: number): ScreenRow[];
  /** How many lines of them to show when collapsed. */
  preview?: number;
}

const EXPANDED_LINES = 4000;
const WARNING_LINES = 6;

/** Older versions of Pi give no `keyHint` in the context. */
function expandHint(pen: Pen, context: RenderContext, lead = ""): string {
  const hint = (context.keyHint ?? keyHint)("app.tools.expand", "to expand");
  return pen.paint("muted", `(${lead}`) + hint + pen.paint("muted", ")");
}

/** The summary, the rows that fit, and the warnings, which show even when collapsed. */
export function layOut(
  drawing: Drawing,
  warnings: ScreenRow[],
  pen: Pen,
  context: RenderContext,
  width: number,
): string[] {
  const { summary, size, preview = 0 } = drawing;
  const { expanded } = context;
  const limit = expanded ? EXPANDED_LINES : preview;
  const body = fitWidth(limit > 0 ? drawing.rows(limit) : [], width, limit);
  const hidden = size - body.whole;
  const more = plural(hidden, "more line");
  const ending =
    pen.paint("muted", "… ") + (expanded ? pen.paint("muted", more) : expandHint(pen, context, `${more}, `));
  const heading = hidden > 0 && limit === 0 && summary ? `${summary} ${expandHint(pen, context)}` : summary;
  const notes = fitWidth(warnings, width, expanded ? EXPANDED_LINES : WARNING_LINES);
  return [
    ...(heading ? fitWidth([{ text: heading }], width, EXPANDED_LINES).lines : []),
    ...body.lines,
    ...(hidden > 0 && limit > 0 ? [cut(ending, width)] : []),
    ...notes.lines,
    ...(notes.whole < warnings.length ? [cut(expandHint(pen, context, "more warnings, "), width)] : []),
  ];
}
