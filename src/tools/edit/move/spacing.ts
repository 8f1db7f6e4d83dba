// The blank lines and comments that go with a declaration.
import { placesOf } from "../../../outline/places.ts";
import type { Outline, OutlineSymbol, SymbolMatch } from "../../../outline/types.ts";
import type { Span, TextFile } from "../../../text/text-file.ts";
import { spanOfSymbol } from "../../shared/structure.ts";
import type { Draft } from "../draft.ts";
import { outlineFor } from "../symbols.ts";

export interface Declarations {
  /** Each run of neighbours: its lines, and those with the blank ones that it leaves with. */
  groups: { span: Span; leaves: Span }[];
  /** How many blank lines their file puts between such declarations. */
  gap: number;
}

const COMMENT = /^\s*(?:\/\/|#(?: |$)|-- )/;
const OPENS_BLOCK = /[{:([]\s*$/;
const CLOSES_BLOCK = /^\s*(?:[})\]]|end\b)/;

const isBlank = (file: TextFile, index: number) =>
  index >= 0 && index < file.lineCount && file.text(index).trim() === "";

/** How many blank lines there are from `index` on, in the direction `step`. */
function blanksFrom(file: TextFile, index: number, step: 1 | -1): number {
  let count = 0;
  while (isBlank(file, index + step * count)) count++;
  return count;
}

/** A comment that stands by itself right above a declaration is about it. */
function withComment(file: TextFile, { start, end }: Span): Span {
  let first = start;
  while (first > 0 && COMMENT.test(file.text(first - 1))) first--;
  return {
    start: first > 0 && (isBlank(file, first - 1) || OPENS_BLOCK.test(file.text(first - 1))) ? first : start,
    end,
  };
}

/** The commonest number of blank lines between siblings of several lines, or undefined if there are none to go by. */
function usualGap(file: TextFile, siblings: OutlineSymbol[]): number | undefined {
  const long = siblings.filter(({ startLine, endLine }) => endLine > startLine);
  const gaps = (long.length > 0 ? long : siblings).flatMap((symbol) => {
    const { start } = withComment(file, spanOfSymbol(symbol));
    const count = blanksFrom(file, start - 1, -1);
    return count === start || (symbol === siblings[0] && OPENS_BLOCK.test(file.text(start - count - 1))) ? [] : [count];
  });
  return [...Map.groupBy(gaps, (count) => count)].sort((a, b) => b[1].length - a[1].length || b[0] - a[0])[0]?.[0];
}

/** The declarations that stand at the level of the seam `at`. */
function siblingsAt({ symbols }: Outline, at: number): OutlineSymbol[] {
  const around = placesOf(symbols).findLast(({ symbol }) => symbol.startLine <= at && at < symbol.endLine);
  return around?.symbol.children ?? symbols;
}

export async function gapOf(draft: Draft, at: number): Promise<number | undefined> {
  const outline = draft.file.lineCount > 0 ? await draft.outline() : undefined;
  return typeof outline === "object" ? usualGap(draft.file, siblingsAt(outline, at)) : undefined;
}

/** Joins sorted spans that only blank lines keep apart, and gives each the gap that it leaves with. */
export function groupsOf(file: TextFile, declarations: Span[]): Declarations["groups"] {
  const spans: Span[] = [];
  for (const span of declarations) {
    const last = spans.at(-1);
    if (last && last.end + blanksFrom(file, last.end, 1) >= span.start) last.end = Math.max(last.end, span.end);
    else spans.push({ ...span });
  }
  return spans.map((span) => {
    const [above, below] = [blanksFrom(file, span.start - 1, -1), blanksFrom(file, span.end, 1)];
    const isFirst = span.start === above || OPENS_BLOCK.test(file.text(span.start - above - 1));
    const isLast = span.end + below === file.lineCount || CLOSES_BLOCK.test(file.text(span.end + below));
    // Of the two gaps around it, the one stays that its neighbours need.
    const takesAbove = isLast || (!isFirst && above < below);
    return {
      span,
      leaves: takesAbove ? { start: span.start - above, end: span.end } : { start: span.start, end: span.end + below },
    };
  });
}

export async function declarationsMatched(matches: SymbolMatch[], draft: Draft): Promise<Declarations> {
  const { file } = draft;
  const groups = groupsOf(
    file,
    matches.map(({ symbol }) => withComment(file, spanOfSymbol(symbol))),
  );
  const siblings = siblingsAt(await outlineFor(draft), (matches[0]?.symbol.startLine ?? 1) - 1);
  return { groups, gap: usualGap(file, siblings) ?? 1 };
}

/** The blank lines to add around declarations that go between the lines `at - 1` and `next`. */
export function paddingAt(
  { file, splices }: Draft,
  at: number,
  next: number,
  gap: number,
): { above: number; below: number } {
  const earlier = splices.filter(({ start, end, lines }) => start === at && end === at && lines.lineCount > 0);
  // What an earlier operation puts here stands above them.
  const before = [{ lines: file, end: at }, ...earlier.map(({ lines }) => ({ lines, end: lines.lineCount }))];
  let [blanksAbove, textAbove]: [number, string | undefined] = [0, undefined];
  for (const { lines, end } of before) {
    const blanks = blanksFrom(lines, end - 1, -1);
    [blanksAbove, textAbove] =
      blanks < end ? [blanks, lines.text(end - blanks - 1)] : [blanksAbove + blanks, textAbove];
  }
  const blanksBelow = blanksFrom(file, next, 1);
  const isLast = next + blanksBelow >= file.lineCount || CLOSES_BLOCK.test(file.text(next + blanksBelow));
  return {
    above: textAbove === undefined || OPENS_BLOCK.test(textAbove) ? 0 : Math.max(0, gap - blanksAbove),
    below: isLast ? 0 : Math.max(0, gap - blanksBelow),
  };
}
