import type { Settings } from "../settings/load.ts";
import { countLines } from "../text/count-lines.ts";
import { excerptOf } from "./excerpt.ts";
import { rankLines } from "./rank-lines.ts";

export type GuardLimits = Omit<Settings["bashContextGuard"], "enabled">;

const MAX_MIDDLE_LINES = 200;
const MAX_MIDDLE_LINE_BYTES = 500;
const MIN_CLIPPED_BYTES = 80;
/** Room for the two lines that frame the middle. */
const FRAME = { lines: 2, bytes: 170 };

export const bytesOf = (text: string) => Buffer.byteLength(text);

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

/**
 * The start, the end, and the numbered lines that matter most from between them, within `limits`.
 * Where `text` is part of an output, `before` lines precede it there, of `total`.
 */
export function preview(text: string, limits: GuardLimits, before = 0, total?: number): string {
  const wanted = limits.headLines + limits.tailLines;
  const { lines, indexOf, isWhole } = excerptOf(text.endsWith("\n") ? text.slice(0, -1) : text, wanted);
  const numberOf = (index: number) => before + indexOf(index) + 1;
  const maxLines = Math.max(0, limits.maxLines - FRAME.lines);
  const maxBytes = Math.max(0, limits.maxBytes - FRAME.bytes);

  // When the limits are tight, the two ends shrink together and leave a quarter for errors.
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
  const { groups, errors, odd } = rankLines(lines, from, to, isWhole);
  const row = (index: number) => `${numberOf(index)}: ${clip(lines[index] ?? "", MAX_MIDDLE_LINE_BYTES)}`;
  const maxChosen = Math.min(MAX_MIDDLE_LINES, maxLines - head.length - tail.length);
  let bytesLeft = maxBytes - sizeOf(head) - sizeOf(tail);
  const chosen = new Set<number>();
  for (const group of groups) {
    const added = group.filter((index) => !chosen.has(index));
    bytesLeft -= sizeOf(added.map(row));
    if (bytesLeft < 0 || chosen.size + added.length > maxChosen) break;
    for (const index of added) chosen.add(index);
  }
  const shown = [...chosen].sort((a, b) => a - b);

  const omitted = `Lines ${numberOf(from)}-${numberOf(to) - 1} of ${total ?? indexOf(lines.length)} omitted`;
  if (shown.length === 0) return [...head, `[${omitted}]`, ...tail].join("\n");
  const countIn = (some: Set<number>) => shown.filter((index) => some.has(index)).length;
  const counts =
    [
      errors.size > 0 && `${countIn(errors)} of ${isWhole ? "" : "at least "}${errors.size} that look like errors`,
      countIn(odd) > 0 && `${countIn(odd)} unlike the rest`,
    ]
      .filter(Boolean)
      .join(" and ") || "the labels of what follows";
  return [...head, `[${omitted}, but for ${counts}:]`, ...shown.map(row), `[From line ${numberOf(to)}:]`, ...tail].join(
    "\n",
  );
}
