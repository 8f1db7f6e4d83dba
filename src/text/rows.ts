import { firstWhere } from "../base/bisect.ts";
import { escapeLine } from "./escape.ts";
import type { Span, TextFile } from "./text-file.ts";

/** A line as programs get it. */
export interface AnchoredLine {
  line: number;
  hash: string;
  anchor: string;
  raw: string;
  /** What follows `|` in the row: escaped, and clipped if long. */
  display: string;
}

/** A line to show. */
export interface Row extends AnchoredLine {
  /** Which of its `length` characters a clipped row shows. */
  part?: { from: number; to: number; length: number };
}

/** The part of a line to show, in UTF-16 code units. */
export interface CharWindow {
  from: number;
  width: number;
}

export const MAX_LINE_CHARS = 2000;
export const WHOLE_LINE: CharWindow = { from: 0, width: MAX_LINE_CHARS };
/** Lines no longer than this are never clipped. */
export const NEVER_CLIPPED_CHARS = 400;
export const PAGE = { maxLines: 2000, maxBytes: 50 * 1024 };

/** Sessions store every value, so `raw` is clipped too past this length. Its marker then stops an overwrite. */
const MAX_RAW_CHARS = 16_384;

const MAX_UTF8_BYTES = 4;

const CLIP_MARKER = /\[…\d+ (?:chars clipped|more chars: charOffset=\d+)\]/;

export function findClipMarker(text: string): string | undefined {
  return CLIP_MARKER.exec(text)?.[0];
}

/** A line of `length` characters of which `part`, starting at `from`, is shown. */
export function clippedLine(line: number, hash: string, part: string, from: number, length: number): Row {
  const end = from + part.length;
  const before = from > 0 ? `[…${from} chars clipped]` : "";
  const after = end < length ? `[…${length - end} more chars: charOffset=${end}]` : "";
  const raw = before + part + after;
  const row = { line, hash, anchor: `${line}:${hash}`, raw, display: escapeLine(raw) };
  return before || after ? { ...row, part: { from, to: end, length } } : row;
}

/** Minified lines run to megabytes, and search after search hits them. Each is hashed and measured once. */
const longLines = new WeakMap<TextFile, Map<number, { hash: string; length: number }>>();

/** A line's hash and length, and its text: whole, or of a very long line at least as far as `reach`. */
function lineFacts(file: TextFile, index: number, reach: number) {
  const isLong = file.start(index + 1) - file.start(index) > MAX_LINE_CHARS;
  const known = isLong ? longLines.get(file)?.get(index) : undefined;
  const isCut = known && known.length > MAX_RAW_CHARS && file.encoding.name === "utf-8";
  const raw = isCut ? file.content(index).toString("utf8", 0, MAX_UTF8_BYTES * (reach + 1)) : file.text(index);
  const facts = known ?? { hash: file.hash(index), length: raw.length };
  if (isLong && !known) longLines.set(file, (longLines.get(file) ?? new Map()).set(index, facts));
  return { hash: facts.hash, length: facts.length, raw };
}

export function anchoredLine(file: TextFile, index: number, window = WHOLE_LINE): Row {
  const line = index + 1;
  const { hash, length, raw } = lineFacts(file, index, window.from + window.width);
  if (window.from === 0 && length <= window.width) {
    return { line, hash, anchor: `${line}:${hash}`, raw, display: escapeLine(raw) };
  }
  // Never cut a surrogate pair in two.
  const boundary = (at: number) => ((raw.charCodeAt(at) & 0xfc00) === 0xdc00 ? at - 1 : Math.min(at, length));
  const from = boundary(window.from);
  // A slice would keep the whole line alive for as long as the session holds the result.
  const part = structuredClone(raw.slice(from, boundary(window.from + window.width)));
  const clipped = clippedLine(line, hash, part, from, length);
  return length <= MAX_RAW_CHARS ? { ...clipped, raw } : clipped;
}

/** A row less what only we need. */
export function lineOf({ line, hash, anchor, raw, display }: Row): AnchoredLine {
  return { line, hash, anchor, raw, display };
}

export function rowBytes({ anchor, display }: AnchoredLine): number {
  return anchor.length + Buffer.byteLength(display) + 2;
}

/** As many rows of `span` as fit the budget, and at least one. `rowAt` may run out early. */
export function takeRows(span: Span, budget: typeof PAGE, rowAt: (index: number) => Row | undefined) {
  const lines: Row[] = [];
  let bytes = 0;
  for (let index = span.start; index < span.end && lines.length < budget.maxLines; index++) {
    const line = rowAt(index);
    if (!line) break;
    bytes += rowBytes(line);
    if (bytes > budget.maxBytes && lines.length > 0) break;
    lines.push(line);
  }
  return lines;
}

/** Sorts spans and joins those that touch. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** The parts of `spans` that lie in none of `others`. Both are sorted and apart. */
export function withoutSpans(spans: Span[], others: Span[]): Span[] {
  const parts: Span[] = [];
  for (let { start, end } of spans) {
    let at = firstWhere(others, (other) => other.end > start);
    for (let other = others[at]; other && other.start < end; other = others[++at]) {
      if (other.start > start) parts.push({ start, end: other.start });
      start = other.end;
    }
    if (start < end) parts.push({ start, end });
  }
  return parts;
}

/** The parts of `spans` that lie in one of `others`. Both are sorted and apart. */
export const commonSpans = (spans: Span[], others: Span[]) => withoutSpans(spans, withoutSpans(spans, others));

export const hasLine = (spans: Span[], index: number) =>
  (spans[firstWhere(spans, ({ end }) => end > index)]?.start ?? Infinity) <= index;

/** The spans that these line indexes make up. */
export function spansOf(indexes: number[]): Span[] {
  return mergeSpans(indexes.map((start) => ({ start, end: start + 1 })));
}

export function indexesOf({ start, end }: Span): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, offset) => start + offset);
}

/** The indexes of a span, or of its first and last `edge` lines if it is longer than those and a gap. */
export function edgesOf(span: Span, edge: number): number[] {
  if (span.end - span.start <= 2 * edge + 2) return indexesOf(span);
  return [
    ...indexesOf({ start: span.start, end: span.start + edge }),
    ...indexesOf({ ...span, start: span.end - edge }),
  ];
}
