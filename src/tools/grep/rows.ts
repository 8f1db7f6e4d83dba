import { lazy } from "../../base/lazy.ts";
import type { SymbolMatch } from "../../outline/types.ts";
import type { RowsBlock, ShownRow, Source } from "../../report/blocks.ts";
import type { FileMatches } from "../../search/text-search.ts";
import { anchoredLine, type CharWindow, mergeSpans, NEVER_CLIPPED_CHARS, PAGE, type Row } from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { describeSymbol, loadLookup, outlineOf, spanOf } from "../shared/structure.ts";

export interface RowOptions {
  /** Lines of context. */
  before: number;
  after: number;
  scope: "symbol" | "name" | undefined;
}

const WHOLE_SYMBOL_LINES = 40;
const SYMBOL_WINDOW = 3;
const CHARS_BEFORE_MATCH = 100;

const loadHugeReader = lazy(() => import("../../text/huge-file.ts"));

function around(index: number, before: number, after = before): Span {
  return {
    start: Math.max(0, index - Math.min(before, PAGE.maxLines)),
    end: index + Math.min(after, PAGE.maxLines) + 1,
  };
}

function windowAt(column: number): CharWindow {
  const from = column + CHARS_BEFORE_MATCH < NEVER_CLIPPED_CHARS ? 0 : column - CHARS_BEFORE_MATCH;
  return { from, width: NEVER_CLIPPED_CHARS };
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

/** A short symbol whole; of a long one, a window around the match. */
function symbolSpan(match: SymbolMatch, index: number): Span {
  const whole = spanOf(match.symbol);
  if (whole.end - whole.start <= WHOLE_SYMBOL_LINES) return whole;
  const { start, end } = around(index, SYMBOL_WINDOW);
  return { start: Math.max(start, whole.start), end: Math.min(end, whole.end) };
}

/** The heading of each run of matches in one symbol, and the lines of the symbols to show. */
async function symbolsAround(
  { path, version }: Source,
  indexes: number[],
  { scope }: RowOptions,
  context: ToolContext,
) {
  const found = { headings: new Map<number, string>(), spans: [] as Span[], symbols: new Set<string>() };
  const outline = scope && version ? await outlineOf(path, version.file, context) : undefined;
  if (typeof outline !== "object") return found;
  const { enclosingSymbol } = await loadLookup();
  let previous = "[top level]";
  for (const index of indexes) {
    const match = enclosingSymbol(outline, index + 1);
    const span = match && scope === "symbol" ? symbolSpan(match, index) : around(index, 0);
    const heading = match ? `[${describeSymbol(match)}]` : "[top level]";
    found.spans.push(span);
    if (match) found.symbols.add(match.symbol.name);
    if (heading !== previous) found.headings.set(found.headings.has(span.start) ? index : span.start, heading);
    previous = heading;
  }
  return found;
}

/** The rows of a file's first `shown` matches. They are made on demand, since the budget may run out first. */
export async function rowsOfMatches(
  source: Source,
  hits: FileMatches["hits"],
  shown: number,
  options: RowOptions,
  context: ToolContext,
): Promise<RowsBlock> {
  const columns = new Map(hits.map(({ line, column }) => [line - 1, column]));
  const indexes = [...columns.keys()].slice(0, shown);
  const { headings, spans, symbols } = await symbolsAround(source, indexes, options, context);
  for (const index of indexes) spans.push(around(index, options.before, options.after));

  function* wanted(): Generator<number> {
    // Stop before the first match past the limit, which would pass for context.
    const stop = hits[shown] ? hits[shown].line - 1 : Number.POSITIVE_INFINITY;
    for (const { start, end } of mergeSpans(spans))
      for (let index = start; index < Math.min(end, stop); index++) yield index;
  }

  let rowAt = (index: number): Row | undefined => {
    const file = source.version?.file;
    if (!file || index >= file.lineCount) return undefined;
    const bytes = columns.get(index) ?? 0;
    const column = bytes + CHARS_BEFORE_MATCH < NEVER_CLIPPED_CHARS ? 0 : charsBefore(file, index, bytes);
    return anchoredLine(file, index, windowAt(column));
  };
  if (!source.version) {
    const windows = new Map<number, CharWindow>();
    for (const index of wanted())
      if (windows.size <= PAGE.maxLines) windows.set(index, windowAt(columns.get(index) ?? 0));
    const found = await (await loadHugeReader()).readHugeFile(
      source.path,
      context.files.encodingOf(source.path.absolute),
      (index) => windows.get(index),
      context.signal,
    );
    rowAt = (index) => found?.rows.get(index);
  }

  function* rows(): Generator<ShownRow> {
    for (const index of wanted()) {
      const row = rowAt(index);
      if (!row) return;
      yield { ...row, matches: columns.has(index) ? 1 : 0, heading: headings.get(index) };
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
