import { lazy } from "../base/lazy.ts";
import { NEVER_CLIPPED_CHARS } from "../edit/file-record.ts";
import type { Snapshot } from "../edit/ledger.ts";
import type { SymbolMatch } from "../outline/types.ts";
import type { FileMatches } from "../search/text-search.ts";
import { MAX_FILE_BYTES, statPath } from "../text/disk.ts";
import type { FilePath } from "../text/paths.ts";
import { type AnchoredLine, anchoredLine, type CharWindow, mergeSpans, PAGE } from "../text/rows.ts";
import type { Span } from "../text/text-file.ts";
import type { ListedRow } from "./search-listing.ts";
import { describeSymbol, loadLookup, outlineOf, spanOf } from "./structure.ts";
import type { Call, Workspace } from "./workspace.ts";

export interface RowOptions {
  context: number;
  bySymbol: boolean;
}

const WHOLE_SYMBOL_LINES = 40;
const SYMBOL_WINDOW = 3;
const CHARS_BEFORE_MATCH = 100;

const loadHugeReader = lazy(() => import("../text/huge-file.ts"));

const around = (index: number, lines: number): Span => ({ start: Math.max(0, index - lines), end: index + lines + 1 });

function windowAt(column: number): CharWindow {
  const from = column + CHARS_BEFORE_MATCH < NEVER_CLIPPED_CHARS ? 0 : column - CHARS_BEFORE_MATCH;
  return { from, width: NEVER_CLIPPED_CHARS };
}

/** A short symbol whole; of a long one, a window around the match. */
function symbolSpan(match: SymbolMatch, index: number): Span {
  const whole = spanOf(match.symbol);
  if (whole.end - whole.start <= WHOLE_SYMBOL_LINES) return whole;
  const { start, end } = around(index, SYMBOL_WINDOW);
  return { start: Math.max(start, whole.start), end: Math.min(end, whole.end) };
}

async function addSymbols(
  path: FilePath,
  { file }: Snapshot,
  indexes: number[],
  spans: Span[],
  workspace: Workspace,
  { signal }: Call,
) {
  const headings = new Map<number, string>();
  const outline = await outlineOf(path, file, workspace, { signal });
  if (typeof outline === "string") return headings;
  const { enclosingSymbol } = await loadLookup();
  let previous: string | undefined;
  for (const index of indexes) {
    const match = enclosingSymbol(outline, index + 1);
    const span = match ? symbolSpan(match, index) : around(index, 0);
    const heading = match ? `[${describeSymbol(match)}]` : "[top level]";
    spans.push(span);
    if (heading !== (previous ?? "[top level]")) headings.set(headings.has(span.start) ? index : span.start, heading);
    previous = heading;
  }
  return headings;
}

/** The rows to show for a file's matches. They are made on demand, since the listing may fill up first. */
export async function rowsOfMatches(
  path: FilePath,
  hits: FileMatches["hits"],
  shown: number,
  options: RowOptions,
  workspace: Workspace,
  call: Call,
) {
  const columns = new Map(hits.map(({ line, column }) => [line - 1, column]));
  const indexes = [...columns.keys()].slice(0, shown);
  const spans = indexes.map((index) => around(index, Math.min(options.context, PAGE.maxLines)));
  const huge = statPath(path).size > MAX_FILE_BYTES;
  const snapshot = huge ? undefined : workspace.load(path).snapshot;
  const headings =
    snapshot && options.bySymbol ? await addSymbols(path, snapshot, indexes, spans, workspace, call) : undefined;

  function* wanted(): Generator<number> {
    // Stop before the first match past the limit, which would pass for context.
    const stop = hits[shown] ? hits[shown].line - 1 : Number.POSITIVE_INFINITY;
    for (const { start, end } of mergeSpans(spans))
      for (let index = start; index < Math.min(end, stop); index++) yield index;
  }

  let rowAt = (index: number): AnchoredLine | undefined => {
    const file = snapshot?.file;
    if (!file || index >= file.lineCount) return undefined;
    const bytes = columns.get(index) ?? 0;
    const text = bytes + CHARS_BEFORE_MATCH < NEVER_CLIPPED_CHARS ? "" : file.text(index);
    const column = text.length > NEVER_CLIPPED_CHARS ? Buffer.from(text).toString("utf8", 0, bytes).length : 0;
    return anchoredLine(file, index, windowAt(column));
  };
  if (huge) {
    const windows = new Map<number, CharWindow>();
    for (const index of wanted())
      if (windows.size <= PAGE.maxLines) windows.set(index, windowAt(columns.get(index) ?? 0));
    const found = await (await loadHugeReader()).readHugeFile(path, (index) => windows.get(index), call.signal);
    rowAt = (index) => found?.rows.get(index);
  }

  function* rows(): Generator<ListedRow> {
    for (const index of wanted()) {
      const line = rowAt(index);
      if (!line) return;
      yield { line, matches: columns.has(index) ? 1 : 0, heading: headings?.get(index) };
    }
  }
  return { snapshot, rows: rows(), isBinary: !huge && !snapshot };
}
