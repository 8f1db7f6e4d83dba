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

/** The part of a line to show, in UTF-16 code units. */
export interface CharWindow {
  from: number;
  width: number;
}

export const MAX_LINE_CHARS = 2000;
export const WHOLE_LINE: CharWindow = { from: 0, width: MAX_LINE_CHARS };
export const PAGE = { maxLines: 2000, maxBytes: 50 * 1024 };

/** Sessions store every value, so `raw` is clipped too past this length. Its marker then stops an overwrite. */
const MAX_RAW_CHARS = 16_384;

const CLIP_MARKER = /\[…\d+ (?:chars clipped|more chars: charOffset=\d+)\]/;

export function findClipMarker(text: string): string | undefined {
  return CLIP_MARKER.exec(text)?.[0];
}

/** A line of `length` characters of which `part`, starting at `from`, is shown. */
export function clippedLine(line: number, hash: string, part: string, from: number, length: number): AnchoredLine {
  const end = from + part.length;
  const before = from > 0 ? `[…${from} chars clipped]` : "";
  const after = end < length ? `[…${length - end} more chars: charOffset=${end}]` : "";
  const raw = before + part + after;
  return { line, hash, anchor: `${line}:${hash}`, raw, display: escapeLine(raw) };
}

export function anchoredLine(file: TextFile, index: number, window = WHOLE_LINE): AnchoredLine {
  const [line, hash, raw] = [index + 1, file.hash(index), file.text(index)];
  if (window.from === 0 && raw.length <= window.width) {
    return { line, hash, anchor: `${line}:${hash}`, raw, display: escapeLine(raw) };
  }
  // Never cut a surrogate pair in two.
  const boundary = (at: number) => ((raw.charCodeAt(at) & 0xfc00) === 0xdc00 ? at - 1 : Math.min(at, raw.length));
  const from = boundary(window.from);
  // A slice would keep the whole line alive for as long as the session holds the result.
  const part = structuredClone(raw.slice(from, boundary(window.from + window.width)));
  const clipped = clippedLine(line, hash, part, from, raw.length);
  return raw.length <= MAX_RAW_CHARS ? { ...clipped, raw } : clipped;
}

/** Which characters of its line a row shows, or undefined if it shows them all. */
export function shownPart({ raw, display }: AnchoredLine): { from: number; to: number } | undefined {
  if (display === raw && raw.length <= MAX_LINE_CHARS && !raw.startsWith("[…") && !raw.endsWith("]")) return undefined;
  const from = /^\[…(\d+) chars clipped\]/.exec(display)?.[1];
  const to = /more chars: charOffset=(\d+)\]$/.exec(display)?.[1];
  return from || to ? { from: Number(from ?? 0), to: Number(to ?? Number.POSITIVE_INFINITY) } : undefined;
}

export function formatRow({ anchor, display }: AnchoredLine): string {
  return `${anchor}|${display}`;
}

export function formatRows(lines: AnchoredLine[]): string {
  return lines.map(formatRow).join("\n");
}

export function rowBytes({ anchor, display }: AnchoredLine): number {
  return anchor.length + Buffer.byteLength(display) + 2;
}

/** As many rows of `span` as fit the budget, and at least one. `rowAt` may run out early. */
export function takeRows(span: Span, budget: typeof PAGE, rowAt: (index: number) => AnchoredLine | undefined) {
  const lines: AnchoredLine[] = [];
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
