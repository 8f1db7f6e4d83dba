import type { Settings } from "../settings/load.ts";
import { looksLikeError, reportsError } from "./error-lines.ts";

export type GuardLimits = Omit<Settings["bashContextGuard"], "enabled">;

const MAX_ERROR_LINES = 200;
/** What follows an error line usually explains it. */
const LINES_AFTER_ERROR = 3;
const PYTHON_FRAME = /^ {2}File ".*", line \d+/;
const MAX_ERROR_LINE_BYTES = 500;
const MIN_CLIPPED_BYTES = 80;
/** Room for the two lines that frame the middle. */
const FRAME = { lines: 2, bytes: 140 };

const bytesOf = (text: string) => Buffer.byteLength(text);

export function countLines(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export const exceeds = (text: string, limits: GuardLimits) =>
  bytesOf(text) > limits.maxBytes || countLines(text) > limits.maxLines;

/** Keeps both ends of a long line, and splits no character. */
function clip(line: string, maxBytes: number): string {
  if (bytesOf(line) <= maxBytes) return line;
  const bytes = Buffer.from(line);
  const side = Math.floor((maxBytes - 32) / 2);
  const continues = (at: number) => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  let [end, start] = [side, bytes.length - side];
  while (continues(end)) end--;
  while (continues(start)) start++;
  return `${bytes.subarray(0, end)}[… ${start - end} bytes …]${bytes.subarray(start)}`;
}

/** The greatest width at which all of `lines` fit in `bytes`, so that only the longest are clipped. */
function widthFor(lines: string[], bytes: number): number {
  const sizes = lines.map((line) => bytesOf(line) + 1).sort((a, b) => a - b);
  let left = bytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return Math.max(MIN_CLIPPED_BYTES, share - 1);
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

function takeWithin(lines: string[], bytes: number): string[] {
  let left = bytes;
  const firstOver = lines.findIndex((line) => {
    left -= bytesOf(line) + 1;
    return left < 0;
  });
  return firstOver === -1 ? lines : lines.slice(0, firstOver);
}

/** Indexes worth showing, the most useful first: one error of each kind, their next lines, then repeats. */
function rankErrors(lines: string[], from: number, to: number): { ranked: number[]; errors: Set<number> } {
  const reports: number[] = [];
  const mentions: number[] = [];
  for (let index = from; index < to; index++) {
    const line = lines[index] ?? "";
    if (looksLikeError(line)) (reportsError(line) ? reports : mentions).push(index);
  }
  const errors = new Set([...reports, ...mentions]);
  const kinds = new Map<string, number>();
  for (const index of errors) {
    const kind = (lines[index] ?? "").slice(0, MAX_ERROR_LINE_BYTES).replace(/\d+/g, "0");
    if (kinds.size < MAX_ERROR_LINES && !kinds.has(kind)) kinds.set(kind, index);
  }
  const firsts = [...kinds.values()];
  const following = firsts
    .flatMap((index) => Array.from({ length: LINES_AFTER_ERROR }, (_, step) => index + step + 1))
    .filter((index) => index < to && lines[index]?.trim());
  // Python names the error last, right below the frame that raised it.
  const raisedAt = firsts.flatMap((index) => {
    const frame = [2, 3, 1].map((step) => index - step).find((at) => at >= from && PYTHON_FRAME.test(lines[at] ?? ""));
    return frame === undefined ? [] : [frame, frame + 1];
  });
  return { ranked: [...new Set([...firsts, ...raisedAt, ...following, ...errors])], errors };
}

/** The start, the end, and numbered error lines from between them, within `limits`. */
export function preview(text: string, limits: GuardLimits): string {
  const lines = text.replace(/\n$/, "").split("\n");
  const maxLines = Math.max(0, limits.maxLines - FRAME.lines);
  const maxBytes = Math.max(0, limits.maxBytes - FRAME.bytes);

  // When the limits are tight, the two ends shrink together and leave a quarter for errors.
  const wanted = limits.headLines + limits.tailLines;
  const endLines = Math.min(wanted, lines.length, Math.ceil(maxLines * 0.75));
  const headCount = Math.floor((endLines * limits.headLines) / wanted);
  const [start, end] = [lines.slice(0, headCount), lines.slice(lines.length - (endLines - headCount))];
  const endBytes = Math.floor(maxBytes * 0.75);
  const width = widthFor([...start, ...end], endBytes);
  const [clippedStart, clippedEnd] = [start.map((line) => clip(line, width)), end.map((line) => clip(line, width))];
  const sizeOf = (part: string[]) => part.reduce((sum, line) => sum + bytesOf(line) + 1, 0);
  const head = takeWithin(clippedStart, Math.max(endBytes * 0.4, endBytes - sizeOf(clippedEnd)));
  const tail = takeWithin(clippedEnd.reverse(), endBytes - sizeOf(head)).reverse();

  const [from, to] = [head.length, lines.length - tail.length];
  if (from === to) return [...head, ...tail].join("\n");
  const { ranked, errors } = rankErrors(lines, from, to);
  const row = (index: number) => `${index + 1}: ${clip(lines[index] ?? "", MAX_ERROR_LINE_BYTES)}`;
  const candidates = ranked.slice(0, Math.min(MAX_ERROR_LINES, maxLines - head.length - tail.length));
  const fitting = takeWithin(candidates.map(row), maxBytes - sizeOf(head) - sizeOf(tail)).length;
  const shown = candidates.slice(0, fitting).sort((a, b) => a - b);

  const omitted = `Lines ${from + 1}-${to} of ${lines.length} omitted`;
  if (shown.length === 0) return [...head, `[${omitted}]`, ...tail].join("\n");
  const counts = `${shown.filter((index) => errors.has(index)).length} of ${errors.size} that look like errors`;
  return [...head, `[${omitted}, but for ${counts}:]`, ...shown.map(row), `[From line ${to + 1}:]`, ...tail].join("\n");
}
