import type { Span, TextFile } from "../text/text-file.ts";
import { fingerprintsOf } from "./outside-change.ts";
import { outermostMatchings } from "./shortest-edit.ts";

/** Old lines, and the new lines that stand in their place. */
export interface Change {
  old: Span;
  fresh: Span;
}

export interface Diff {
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

const sizeOf = ({ start, end }: Span) => end - start;

/** Splits a replaced block around the lines that it kept. */
function refine(before: TextFile, after: TextFile, { old, fresh }: Change): Change[] {
  if (sizeOf(old) === 0 || sizeOf(fresh) === 0) return [{ old, fresh }];
  const [matching] = outermostMatchings(fingerprintsOf(before, old), fingerprintsOf(after, fresh));
  const changes: Change[] = [];
  let [from, to] = [old.start, fresh.start];
  const closeAt = (oldEnd: number, freshEnd: number) => {
    if (oldEnd > from || freshEnd > to)
      changes.push({ old: { start: from, end: oldEnd }, fresh: { start: to, end: freshEnd } });
    [from, to] = [oldEnd + 1, freshEnd + 1];
  };
  matching.forEach((match, offset) => {
    const [x, y] = [old.start + offset, fresh.start + match];
    if (match !== -1 && before.sameContent(x, after, y) && before.ending(x) === after.ending(y)) closeAt(x, y);
  });
  closeAt(old.end, fresh.end);
  return changes;
}

/** The least changes within `blocks`, which are in order and cover all that differs but for a final newline. */
export function changesWithin(before: TextFile, after: TextFile, blocks: Change[]): Change[] {
  const joined: Change[] = [];
  for (const block of blocks) {
    const [old, fresh] = [{ ...block.old }, { ...block.fresh }];
    const last = joined.at(-1);
    // The line above a change at the very end may have gained or lost its line break.
    const above = old.start > (last?.old.end ?? 0) && before.ending(old.start - 1) !== after.ending(fresh.start - 1);
    if (above) [old.start, fresh.start] = [old.start - 1, fresh.start - 1];
    if (last?.old.end === old.start) [last.old.end, last.fresh.end] = [old.end, fresh.end];
    else joined.push({ old, fresh });
  }
  return joined.flatMap((block) => refine(before, after, block));
}

export function changesBetween(before: TextFile, after: TextFile): Change[] {
  return refine(before, after, { old: { start: 0, end: before.lineCount }, fresh: { start: 0, end: after.lineCount } });
}

function groupIntoHunks(changes: Change[], context: number): Change[][] {
  const hunks: Change[][] = [];
  for (const change of changes) {
    const hunk = hunks.at(-1);
    if (hunk && change.old.start - (hunk.at(-1)?.old.end ?? 0) <= 2 * context) hunk.push(change);
    else hunks.push([change]);
  }
  return hunks;
}

export function formatDiff(path: string, before: TextFile, after: TextFile, changes: Change[]): Diff {
  const sum = (measure: (change: Change) => number) => changes.reduce((total, change) => total + measure(change), 0);
  const counts = {
    added: sum(({ fresh }) => sizeOf(fresh)),
    removed: sum(({ old }) => sizeOf(old)),
    firstChangedLine: changes[0] && changes[0].fresh.start + 1,
  };
  const width = String(Math.max(before.lineCount, after.lineCount)).length;
  const gap = ` ${" ".repeat(width)} ...`;
  const display: string[] = [];
  const patch = changes.length > 0 ? [`--- ${path}\n+++ ${path}\n`] : [];
  let [bytes, shownUpTo] = [0, 0];
  const print = (sign: string, file: TextFile, start: number, end: number) => {
    bytes += file.start(end) - file.start(start) + 8 * (end - start);
    for (let index = start; index < end && bytes <= MAX_DIFF_BYTES; index++) {
      const text = file.text(index);
      display.push(`${sign}${String(index + 1).padStart(width)} ${text}`);

      patch.push(`${sign}${text}${file.ending(index) || "\n\\ No newline at end of file\n"}`);
    }
  };
  const header = (start: number, end: number) => `${end > start ? start + 1 : start},${end - start}`;

  for (const hunk of groupIntoHunks(changes, CONTEXT_LINES)) {
    const [first, last] = [hunk[0] as Change, hunk.at(-1) as Change];
    const lead = Math.min(CONTEXT_LINES, first.old.start);
    const trail = Math.min(CONTEXT_LINES, before.lineCount - last.old.end);
    let at = first.old.start - lead;
    if (at > shownUpTo) display.push(gap);
    shownUpTo = last.old.end + trail;
    patch.push(`@@ -${header(at, shownUpTo)} +${header(first.fresh.start - lead, last.fresh.end + trail)} @@\n`);
    for (const { old, fresh } of hunk) {
      print(" ", before, at, old.start);
      print("-", before, old.start, old.end);
      print("+", after, fresh.start, fresh.end);
      at = old.end;
    }
    print(" ", before, at, shownUpTo);
  }
  if (bytes > MAX_DIFF_BYTES) return { ...counts, diff: `${gap} (the diff is over 8 MiB)`, patch: "" };
  if (changes.length > 0 && shownUpTo < before.lineCount) display.push(gap);
  return { ...counts, diff: display.join("\n"), patch: patch.join("") };
}
