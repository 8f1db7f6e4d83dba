// The rows that show a search's matches, with their context or their symbols.
import { lazy } from "../../base/lazy.ts";
import type { SymbolMatch } from "../../outline/types.ts";
import type { RowsBlock, ShownRow, Source } from "../../report/blocks.ts";
import type { Hit } from "../../search/text/find-lines.ts";
import {
  anchoredLine,
  type CharWindow,
  commonSpans,
  edgesOf,
  mergeSpans,
  NEVER_CLIPPED_CHARS,
  PAGE,
  type Row,
  spansOf,
} from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { describeSymbol, loadLookup, outlineOf, spanOfSymbol } from "./structure.ts";

export interface RowOptions {
  /** Lines of context. */
  before: number;
  after: number;
  scope: "symbol" | "name" | undefined;
  /** How many characters of a line to show. */
  width: number;
}

const WHOLE_SYMBOL_LINES = 100;
/** Of a longer match, both ends are enough to replace or move it. */
const EDGE_ROWS = 30;
const SYMBOL_WINDOW = 3;
const CHARS_BEFORE_MATCH = 100;

const loadHugeReader = lazy(() => import("../../text/huge-file.ts"));

export const spanOfHit = ({ line, endLine = line }: Hit): Span => ({ start: line - 1, end: endLine });

/** The lines of a match, or both ends of a long one, and some lines around it. */
function around(match: Span, before: number, after = before): Span[] {
  const [above, below] = [Math.min(before, PAGE.maxLines), Math.min(after, PAGE.maxLines)];
  const inner = match.end - match.start === 1 ? [match] : spansOf(edgesOf(match, EDGE_ROWS));
  return inner.map(({ start, end }) => ({
    start: start === match.start ? Math.max(0, start - above) : start,
    end: end === match.end ? end + below : end,
  }));
}

function windowAt(column: number, width: number): CharWindow {
  return { from: column + CHARS_BEFORE_MATCH < width ? 0 : column - CHARS_BEFORE_MATCH, width };
}

/** The characters in the first `bytes` of a line as UTF-8, or 0 if the line is short enough to show whole. */
function charsBefore(file: TextFile, index: number, bytes: number): number {
  const content = file.content(index);
  // A minified line can run to megabytes, most of them after the match.
  if (content.length > 4 * NEVER_CLIPPED_CHARS && file.encoding.name === "utf-8" && !file.encoding.guessed)
    return content.toString("utf8", 0, bytes).length;
  const text = file.text(index);
  return text.length > NEVER_CLIPPED_CHARS ? Buffer.from(text).toString("utf8", 0, bytes).length : 0;
}

/** The innermost symbol in which each match starts, or undefined if the file has no outline. */
export async function symbolsOfHits({ path, version }: Source, hits: Hit[], context: ToolContext) {
  const outline = version && (await outlineOf(path, version.file, context));
  if (typeof outline !== "object") return undefined;
  const { enclosingSymbol } = await loadLookup();
  return hits.map(({ line }) => enclosingSymbol(outline, line));
}

/** The heading of each run of matches in one symbol, and the lines of the symbols to show. */
function headRuns(hits: Hit[], enclosing: (SymbolMatch | undefined)[], showsSymbols: boolean) {
  const found = { headings: new Map<number, string>(), spans: [] as Span[], symbols: new Set<string>() };
  let previous = "[top level]";
  for (const [at, hit] of hits.entries()) {
    const [match, own] = [enclosing[at], spanOfHit(hit)];
    const whole = match && showsSymbols ? spanOfSymbol(match.symbol) : undefined;
    const isLong = whole !== undefined && whole.end - whole.start > WHOLE_SYMBOL_LINES;
    const spans = !whole ? [] : isLong ? commonSpans(around(own, SYMBOL_WINDOW), [whole]) : [whole];
    const heading = match ? `[${describeSymbol(match)}${isLong ? ", in part: read it by symbol" : ""}]` : "[top level]";
    const start = spans[0]?.start ?? own.start;
    found.spans.push(...spans);
    if (match) found.symbols.add(match.symbol.name);
    if (heading !== previous) found.headings.set(found.headings.has(start) ? own.start : start, heading);
    previous = heading;
  }
  return found;
}

/** The rows of a file's first `shown` matches. They are made on demand, since the budget may run out first. */
export async function rowsOfMatches(
  source: Source,
  hits: Hit[],
  shown: number,
  { before, after, scope, width }: RowOptions,
  context: ToolContext,
): Promise<RowsBlock> {
  const listed = hits.slice(0, shown);
  const startingAt = Map.groupBy(listed, ({ line }) => line - 1);
  const enclosing = scope && (await symbolsOfHits(source, listed, context));
  const { headings, spans, symbols } = headRuns(listed, enclosing ?? [], scope === "symbol");
  const matches = listed.map(spanOfHit);
  for (const match of matches) spans.push(...around(match, before, after));
  const long = matches.filter(({ start, end }) => end - start > 2 * EDGE_ROWS);
  const columnOf = (index: number) => startingAt.get(index)?.[0]?.column ?? 0;

  function* wanted(): Generator<number> {
    // Stop before the first match past the limit, which would pass for context.
    const stop = Math.max((hits[shown]?.line ?? Infinity) - 1, matches.at(-1)?.end ?? 0);
    for (const { start, end } of mergeSpans(spans))
      for (let index = start; index < Math.min(end, stop); index++) yield index;
  }

  let rowAt = (index: number): Row | undefined => {
    const file = source.version?.file;
    if (!file || index >= file.lineCount) return undefined;
    const bytes = columnOf(index);
    const column = bytes + CHARS_BEFORE_MATCH < width ? 0 : charsBefore(file, index, bytes);
    return anchoredLine(file, index, windowAt(column, width));
  };
  if (!source.version) {
    const windows = new Map<number, CharWindow>();
    for (const index of wanted())
      if (windows.size <= PAGE.maxLines) windows.set(index, windowAt(columnOf(index), width));
    const found = await (await loadHugeReader()).readHugeFile(
      source.path,
      context.files.encodingOf(source.path.absolute),
      (index) => windows.get(index),
      context.signal,
    );
    rowAt = (index) => found?.rows.get(index);
  }

  function* rows(): Generator<ShownRow> {
    let next = 0;
    for (const index of wanted()) {
      const row = rowAt(index);
      if (!row) return;
      const skipsInside = next < index && long.some(({ start, end }) => start < next && end > index);
      const skipped = skipsInside && `[lines ${next + 1}-${index} of this match are not shown]`;
      const heading = skipped ? `${skipped} ${headings.get(index) ?? ""}`.trimEnd() : headings.get(index);
      yield { ...row, matches: startingAt.get(index)?.length ?? 0, heading };
      next = index + 1;
    }
  }
  return {
    kind: "rows",
    source,
    as: "glimpse",
    named: true,
    rows: rows(),
    ...(symbols.size > 0 && { symbols: [...symbols] }),
  };
}
