// A diff in Pi's display form, for the terminal and the page alike. This file also runs in the browser.
import { type Change, diffWordsWithSpace } from "diff";
import { readDiffLine } from "../base/pi-text.ts";

/** With no `number`, it is a gap or the name of a file. */
export interface MarkedLine {
  sign: string;
  number: string;
  parts: { text: string; changed: boolean }[];
}

interface DiffLine {
  sign: string;
  number: string;
  text: string;
  /** How it differs from the line that it replaces, or that replaces it. */
  words?: Change[];
}

/** Bounds on comparing words: pairs tried for one diff, lines tried for one line, and the size of one comparison. */
const WORDS = { maxPairs: 400, lookAhead: 4, maxChars: 2000, maxEditLength: 60 };
/** Lines that share less than this are different lines, and marks on them would be noise. */
const MIN_LIKENESS = 0.4;

function compare(old: string, fresh: string): { words: Change[]; likeness: number } {
  const fits = old.length + fresh.length <= WORDS.maxChars;
  const words = (fits && diffWordsWithSpace(old, fresh, { maxEditLength: WORDS.maxEditLength })) || [];
  const weigh = (text: string) => text.replace(/\s/g, "").length;
  const kept = words.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : weigh(value)), 0);
  return { words, likeness: (2 * kept) / (weigh(old) + weigh(fresh) || 1) };
}

/** Pairs each removed line with the most alike of the next added lines of its block. */
function markWords(lines: DiffLine[]): void {
  let [pairs, next] = [0, 0];
  for (const [at, old] of lines.entries()) {
    if (old.sign !== "-" || pairs >= WORDS.maxPairs) continue;
    if (next <= at) for (next = at; lines[next]?.sign === "-"; ) next++;
    let best: { words: Change[]; likeness: number; fresh?: DiffLine } = { words: [], likeness: MIN_LIKENESS };
    for (const fresh of lines.slice(next, next + WORDS.lookAhead)) {
      if (fresh.sign !== "+") break;
      pairs++;
      const compared = compare(old.text, fresh.text);
      if (compared.likeness > best.likeness) best = { ...compared, fresh };
    }
    if (!best.fresh) continue;
    old.words = best.fresh.words = best.words;
    next = lines.indexOf(best.fresh, next) + 1;
  }
}

export function readDiff(texts: string[]): MarkedLine[] {
  const lines: DiffLine[] = texts.map(readDiffLine);
  markWords(lines);
  return lines.map(({ sign, number, text, words }) => {
    const own = words?.filter(({ added, removed }) => (sign === "+" ? !removed : !added));
    const parts = own?.map(({ added, removed, value }) => ({ text: value, changed: added || removed }));
    return { sign, number, parts: parts ?? [{ text, changed: false }] };
  });
}

/** A diff of several files names each above its lines. */
export const isFileName = (line: string) => readDiffLine(line).isFileName;

/** Whether a short diff keeps a line: a change, one beside a change, or a file's name. */
export function isEssential(lines: string[], at: number): boolean {
  return (
    [at - 1, at, at + 1].some((near) => readDiffLine(lines[near] ?? "").sign !== " ") || isFileName(lines[at] ?? "")
  );
}
