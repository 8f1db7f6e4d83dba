import { listSome } from "../../base/quote.ts";
import type { Outline, SymbolMatch } from "../../outline/types.ts";
import { type Block, note, type RowsBlock, warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { anchoredLine, indexesOf, lineOf, mergeSpans, rowBytes, takeRows } from "../../text/rows.ts";
import type { TextFile } from "../../text/text-file.ts";
import {
  describeMissing,
  describeSymbol,
  listCandidates,
  listedSymbols,
  loadLookup,
  spanOfSymbol,
  symbolRef,
} from "../shared/structure.ts";
import { extend, type PagePart, type RowSource, readPage, requestedSpan, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";

const BUNDLE_BYTES = 8 * 1024;
/** Of a longer declaration, the start tells how to use it. */
const DEPENDENCY = { maxLines: 40, maxBytes: 2 * 1024 };
const MAX_NAMED = 30;
const MAX_SYMBOLS = 100;
const MAX_MENTIONS = 30;
const MENTION_CONTEXT = 2;

function withBundle(part: PagePart, source: RowSource, file: TextFile, dependencies: SymbolMatch[]): PagePart {
  const used = new Map<RowsBlock, SymbolMatch>();
  const leftOut: string[] = [];
  let room = BUNDLE_BYTES;
  for (const match of dependencies) {
    const span = spanOfSymbol(match.symbol);
    const lines = takeRows(span, DEPENDENCY, (index) => anchoredLine(file, index));
    const bytes = lines.reduce((sum, line) => sum + rowBytes(line), 0);
    if (bytes > room) {
      leftOut.push(escapeLine(match.selector));
      continue;
    }
    room -= bytes;
    const heading = `[uses ${describeSymbol(match)}${lines.length < span.end - span.start ? `, first ${lines.length} lines` : ""}]`;
    used.set(
      { kind: "rows", source, as: "read", rows: lines.map((row, at) => (at === 0 ? { ...row, heading } : row)) },
      match,
    );
  }
  const rest = leftOut.length > 0 ? [note(`[Also used, over the budget: ${listSome(leftOut, MAX_NAMED)}]`)] : [];
  return extend(part, [...used.keys(), ...rest], (delivery) => ({
    bundle: [...used].map(([block, match]) => ({
      symbol: symbolRef(match),
      lines: delivery.rowsOf(block).map(lineOf),
    })),
  }));
}

/** A symbol's rows under one header line. `offset` and `limit` page within it. */
export async function readSymbol(
  request: ReadRequest,
  source: RowSource,
  file: TextFile,
  outline: Outline,
  match: SymbolMatch,
): Promise<PagePart> {
  const whole = spanOfSymbol(match.symbol);
  const { offset = 1 } = request;
  const asked = requestedSpan(request, whole.end).start;
  const isInside = asked >= whole.start && asked < whole.end;
  const start = isInside ? asked : whole.start;
  const span = { start, end: Math.min(whole.end, start + (request.limit ?? whole.end)) };
  const unsure = match.symbol.unsure ? ", a range that may be wrong" : "";
  const options = { extent: whole.end, heading: `[${describeSymbol(match)}${unsure}]`, symbols: [match.symbol.name] };
  const ignored = offset > 1 && !isInside ? [note(`[offset ${offset} lies outside the symbol, and was ignored]`)] : [];
  const part = extend(readPage(request, source, span, options), ignored, () => ({ symbol: symbolRef(match) }));
  if (!request.bundle) return part;
  return withBundle(part, source, file, (await loadLookup()).localDependencies(outline, match.symbol, file.decode()));
}

const bare = (source: RowSource, blocks: Block[]) =>
  withoutRows(source.path, blocks, { range: { startLine: 0, endLine: 0, totalLines: source.lineCount } });

/** A part for each symbol that `list` names. `allMissing` tells that the map is called for. */
export async function readSymbols(
  request: ReadRequest,
  list: string,
  source: RowSource,
  file: TextFile,
  outline: Outline,
) {
  const lookups = (await loadLookup()).findSymbols(outline, list);
  const matches = new Map(
    lookups.flatMap(({ lookup }) => (lookup.kind === "found" ? [[lookup.match.symbol, lookup.match]] : [])),
  );
  const remarks = lookups.flatMap(({ selector, lookup }): Block[] => {
    if (lookup.kind === "found") return [];
    if (lookup.kind === "missing")
      return [warning("symbol-not-found", describeMissing(selector, lookup.near, source.path.shown))];
    const message = `"${escapeLine(selector)}" is ambiguous. Give one of these as symbol:\n${listCandidates(lookup.candidates)}`;
    return [warning("ambiguous-symbol", message), listedSymbols(source, lookup.candidates)];
  });
  if (matches.size > MAX_SYMBOLS) remarks.push(note(`[${matches.size} symbols fit. The first ${MAX_SYMBOLS} follow.]`));
  const parts: PagePart[] = [];
  for (const match of [...matches.values()].slice(0, MAX_SYMBOLS))
    parts.push(await readSymbol(request, source, file, outline, match));
  const [first = bare(source, []), ...others] = parts;
  return {
    // A warning says why this is not what was asked for, so it comes first.
    parts: [{ ...first, blocks: [...remarks, ...first.blocks] }, ...others],
    allMissing: lookups.every(({ lookup }) => lookup.kind === "missing"),
  };
}

/** For a file that has no symbols: the lines that hold the names. */
export async function readMentions(list: string, source: RowSource, file: TextFile, reason: string): Promise<PagePart> {
  const longestWord = (selector: string) =>
    selector
      .replace(/@\d+(?:-\d+)?$/, "")
      .split("*")
      .sort((a, b) => b.length - a.length)[0] ?? "";
  const whole = (await loadLookup()).splitSelectors(list).map(longestWord);
  const holding = (names: string[]) =>
    indexesOf({ start: 0, end: file.lineCount }).filter((index) =>
      names.some((name) => file.text(index).includes(name)),
    );
  let found = holding(whole);
  if (found.length === 0) found = holding(whole.map((name) => name.split(/\.|::/).at(-1) || name));
  const spans = found.slice(0, MAX_MENTIONS).map((index) => ({
    start: Math.max(0, index - MENTION_CONTEXT),
    end: Math.min(file.lineCount, index + MENTION_CONTEXT + 1),
  }));
  const rows = mergeSpans(spans)
    .flatMap(indexesOf)
    .map((index) => anchoredLine(file, index));
  const some = found.length > MAX_MENTIONS ? `The first ${MAX_MENTIONS} of ${found.length}` : "These";
  const outcome = found.length === 0 ? "No line holds that name." : `${some} lines hold that name:`;
  const block: RowsBlock = { kind: "rows", source, as: "read", rows, gaps: true };
  const part = bare(source, [warning("no-map", `${source.path.shown} has no map or symbols: ${reason}. ${outcome}`)]);
  return extend(part, [block], (delivery) => {
    const lines = delivery.rowsOf(block).map(lineOf);
    return {
      lines,
      range: { startLine: lines[0]?.line ?? 0, endLine: lines.at(-1)?.line ?? 0, totalLines: file.lineCount },
    };
  });
}
