import { diffArrays } from "diff/lib/diff/array.js";
import type { Span, TextFile } from "../text/text-file.ts";
import type { Hunk } from "./change-set.ts";

export interface FormattedDiff {
  added: number;
  removed: number;
  firstChangedLine: number | undefined;
  /** Pi's display form: a sign, the line number, the text. */
  diff: string;
  /** A unified patch, with the file's own line endings. */
  patch: string;
}

const CONTEXT_LINES = 4;
/** Diffs are stored in the session, which a larger one would weigh down. */
const MAX_DIFF_BYTES = 8 * 1024 * 1024;
export const DIFF_TOO_LARGE = `the diff is over ${MAX_DIFF_BYTES / 2 ** 20} MiB`;

/** A longer line is no context. */
const LONG_LINE = 2000;
/** A longer line that changed is displayed only around the change. */
const MAX_WHOLE_CHARS = 16_384;

const sizeOf = ({ start, end }: Span) => end - start;

/** Past this many inserted and deleted lines, or this time, all between a block's common start and end counts as changed. */
const EFFORT = { maxEditLength: 2000, timeout: 1000 };

/** Splits a replaced block around the lines that it kept. It is for showing, and proves nothing. */
function refine(before: TextFile, after: TextFile, block: Hunk): Hunk[] {
  const [old, fresh] = [{ ...block.old }, { ...block.fresh }];
  const isOpen = () => sizeOf(old) > 0 && sizeOf(fresh) > 0;
  const isSame = (x: number, y: number) => before.sameContent(x, after, y) && before.ending(x) === after.ending(y);
  while (isOpen() && isSame(old.start, fresh.start)) [old.start, fresh.start] = [old.start + 1, fresh.start + 1];
  while (isOpen() && isSame(old.end - 1, fresh.end - 1)) [old.end, fresh.end] = [old.end - 1, fresh.end - 1];
  const keysOf = (file: TextFile, span: Span) =>
    Array.from({ length: sizeOf(span) }, (_, offset) => file.fingerprint(span.start + offset));
  const parts = isOpen() ? diffArrays(keysOf(before, old), keysOf(after, fresh), EFFORT) : undefined;

  const hunks: Hunk[] = [];
  let [from, to, x, y] = [old.start, fresh.start, old.start, fresh.start];
  const closeAt = (oldEnd: number, freshEnd: number) => {
    if (oldEnd > from || freshEnd > to)
      hunks.push({ old: { start: from, end: oldEnd }, fresh: { start: to, end: freshEnd } });
    [from, to] = [oldEnd + 1, freshEnd + 1];
  };
  for (const { added, removed, count } of parts ?? []) {
    for (let at = 0; !added && !removed && at < count; at++) if (isSame(x + at, y + at)) closeAt(x + at, y + at);
    [x, y] = [added ? x : x + count, removed ? y : y + count];
  }
  closeAt(old.end, fresh.end);
  return hunks;
}

/** The least changes within `blocks`, which are in order and cover all that differs but for a final newline. */
export function hunksWithin(before: TextFile, after: TextFile, blocks: Hunk[]): Hunk[] {
  return wholeBlocks(before, after, blocks).flatMap((block) => refine(before, after, block));
}

/** Joins blocks that touch, and widens them to every line whose bytes differ. */
export function wholeBlocks(before: TextFile, after: TextFile, blocks: Hunk[]): Hunk[] {
  const joined: Hunk[] = [];
  for (const block of blocks) {
    const [old, fresh] = [{ ...block.old }, { ...block.fresh }];
    const last = joined.at(-1);
    // The line above a change at the very end may have gained or lost its line break.
    const above = old.start > (last?.old.end ?? 0) && before.ending(old.start - 1) !== after.ending(fresh.start - 1);
    if (above) [old.start, fresh.start] = [old.start - 1, fresh.start - 1];
    if (last?.old.end === old.start) [last.old.end, last.fresh.end] = [old.end, fresh.end];
    else joined.push({ old, fresh });
  }
  return joined;
}

const isLong = (file: TextFile, index: number) => index >= 0 && file.start(index + 1) - file.start(index) > LONG_LINE;

/** How many of the lines from `index` on, in the direction `step`, can be context. */
function contextFrom(file: TextFile, index: number, step: 1 | -1, most = CONTEXT_LINES): number {
  let count = 0;
  while (count < most && !isLong(file, index + step * count)) count++;
  return count;
}

/** Hunks that share their context. */
function group(file: TextFile, hunks: Hunk[]): Hunk[][] {
  const groups: Hunk[][] = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    const end = last?.at(-1)?.old.end ?? 0;
    const between = hunk.old.start - end;
    if (last && contextFrom(file, end, 1, Math.min(between, 2 * CONTEXT_LINES)) === between) last.push(hunk);
    else groups.push([hunk]);
  }
  return groups;
}

/** A long line from a little before where it differs from `other`. */
function excerpt(text: string, other: string): string {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  const from = Math.max(0, same - LONG_LINE / 4);
  const part = structuredClone(text.slice(from, from + LONG_LINE).toWellFormed());
  return `${from > 0 ? "…" : ""}${part}${from + LONG_LINE < text.length ? "…" : ""}`;
}

export function formatDiff(path: string, before: TextFile, after: TextFile, hunks: Hunk[]): FormattedDiff {
  const sum = (measure: (hunk: Hunk) => number) => hunks.reduce((total, hunk) => total + measure(hunk), 0);
  const counts = {
    added: sum(({ fresh }) => sizeOf(fresh)),
    removed: sum(({ old }) => sizeOf(old)),
    firstChangedLine: hunks[0] && hunks[0].fresh.start + 1,
  };
  const width = String(Math.max(before.lineCount, after.lineCount)).length;
  const gap = ` ${" ".repeat(width)} ...`;
  const display: string[] = [];
  const patch = hunks.length > 0 ? [`--- ${path}\n+++ ${path}\n`] : [];
  let [bytes, patchBytes, shownUpTo] = [0, 0, 0];
  /** `opposite` holds the lines that these replace, or that replace them. */
  const print = (sign: string, file: TextFile, { start, end }: Span, opposite?: Span) => {
    patchBytes += file.start(end) - file.start(start) + 8 * (end - start);
    for (let index = start; index < end && bytes <= MAX_DIFF_BYTES; index++) {
      const text = file.text(index);
      const twin = opposite && index - start < sizeOf(opposite) ? opposite.start + index - start : undefined;
      const other = () => (twin === undefined ? "" : (file === before ? after : before).text(twin));
      const shown = text.length > MAX_WHOLE_CHARS ? excerpt(text, other()) : text;
      display.push(`${sign}${String(index + 1).padStart(width)} ${shown}`);
      bytes += Buffer.byteLength(shown) + 9;
      if (patchBytes <= MAX_DIFF_BYTES)
        patch.push(`${sign}${text}${file.ending(index) || "\n\\ No newline at end of file\n"}`);
    }
  };
  const header = (start: number, end: number) => `${end > start ? start + 1 : start},${end - start}`;

  for (const near of group(before, hunks)) {
    const [first, last] = [near[0] as Hunk, near.at(-1) as Hunk];
    // `patch` takes uneven context for the start or the end of the file.
    const context = Math.min(contextFrom(before, first.old.start - 1, -1), contextFrom(before, last.old.end, 1));
    const lead = Math.min(context, first.old.start);
    const trail = Math.min(context, before.lineCount - last.old.end);
    let at = first.old.start - lead;
    if (at > shownUpTo) display.push(gap);
    shownUpTo = last.old.end + trail;
    patch.push(`@@ -${header(at, shownUpTo)} +${header(first.fresh.start - lead, last.fresh.end + trail)} @@\n`);
    for (const { old, fresh } of near) {
      print(" ", before, { start: at, end: old.start });
      print("-", before, old, fresh);
      print("+", after, fresh, old);
      at = old.end;
    }
    print(" ", before, { start: at, end: shownUpTo });
  }
  if (bytes > MAX_DIFF_BYTES) return { ...counts, diff: `${gap} (${DIFF_TOO_LARGE})`, patch: "" };
  if (hunks.length > 0 && shownUpTo < before.lineCount) display.push(gap);
  return { ...counts, diff: display.join("\n"), patch: patchBytes > MAX_DIFF_BYTES ? "" : patch.join("") };
}
