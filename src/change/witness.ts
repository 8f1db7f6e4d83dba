// A change of which we know only the two contents. A line is followed through it only if a witness holds it: a run of
// lines that stands once in each content, white space aside, and that no other witness contradicts.
import type { TextFile } from "../text/text-file.ts";
import { ChangeSet, type Run } from "./change-set.ts";
import type { Version } from "./version.ts";

/** A shorter run, or one of signs and blanks, can come about by chance anywhere. */
const MIN_LINES = 4;
const MIN_WORDED_LINES = 2;
/** Where not even this many lines are unique, none is followed. */
const MAX_UNIQUE_LINES = 32;

const [START, END] = [1, 3];
const IS_WORD = new Uint8Array(256).map((_, byte) => Number(byte > 127 || /\w/.test(String.fromCharCode(byte))));

/** A hash of the line less its white space. It is odd if the line has a word. */
export function keyOf({ bytes, starts }: TextFile, index: number): number {
  let [hash, hasWord] = [0, 0];
  for (let at = starts[index] as number, end = starts[index + 1] as number; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte <= 32) continue;
    hash = Math.imul(hash ^ byte, 0x01000193) ^ (hash >>> 15);
    hasWord |= IS_WORD[byte] as number;
  }
  return (hash << 1) | hasWord;
}

/** Pairs of places, one on each side of `border`, at which the same lines start and nowhere else. */
function* uniquePairs(keys: Int32Array, border: number): Generator<[from: number, to: number, width: number]> {
  let places = new Int32Array(keys.length).map((_, place) => place);
  const hashes = new Int32Array(keys.length);
  for (let width = 0; width < MAX_UNIQUE_LINES && places.length > 0; width++) {
    // A table by hand: a Map of a large file's lines takes longer than the whole edit.
    const mask = 2 ** Math.ceil(Math.log2(2 * places.length)) - 1;
    const [firsts, lasts, counts] = [new Int32Array(mask + 1), new Int32Array(mask + 1), new Int32Array(mask + 1)];
    const slots = places.map((place) => {
      const mixed = Math.imul((hashes[place] as number) ^ (keys[place + width] ?? 0), 0x9e3779b1);
      hashes[place] = mixed ^ (mixed >>> 16);
      let slot = (hashes[place] as number) & mask;
      while (counts[slot] && hashes[firsts[slot] as number] !== hashes[place]) slot = (slot + 1) & mask;
      if ((counts[slot] as number)++ === 0) firsts[slot] = place;
      lasts[slot] = place;
      return slot;
    });
    const isShared = (slot: number) => (firsts[slot] as number) < border && (lasts[slot] as number) >= border;
    for (let at = 0; at < places.length && (places[at] as number) < border; at++) {
      const slot = slots[at] as number;
      if (counts[slot] === 2 && isShared(slot)) yield [firsts[slot] as number, lasts[slot] as number, width];
    }
    places = places.filter((_, at) => (counts[slots[at] as number] as number) > 2 && isShared(slots[at] as number));
  }
}

/** Each unique pair, with all the neighbours that agree too. A short one must have a line that is unique by itself. */
function uniqueRuns(keys: Int32Array, border: number): { long: Run[]; short: Run[] } {
  const runs = { long: [] as Run[], short: [] as Run[] };
  const distances = new Int32Array(border);
  for (let [from, to, width] of uniquePairs(keys, border)) {
    if (distances[from] === to - from) continue;
    const hasOwnWords = width === 0 && ((keys[from] as number) & 1) === 1;
    while (from > 0 && to > border && keys[from - 1] === keys[to - 1]) [from, to] = [from - 1, to - 1];
    let [length, worded] = [0, 0];
    while (from + length < border && keys[from + length] === keys[to + length])
      worded += (keys[from + length++] as number) & 1;
    const isLong = from === 0 || from + length === border || (length >= MIN_LINES && worded >= MIN_WORDED_LINES);
    if (!isLong && !hasOwnWords) continue;
    runs[isLong ? "long" : "short"].push({ from, to, length });
    distances.fill(to - from, from, from + length);
  }
  return runs;
}

/** The long runs, and the short ones that have kept their distance from the long run above or below. */
function witnessesIn(keys: Int32Array, border: number): Run[] {
  const { long, short } = uniqueRuns(keys, border);
  const all = [...long, ...short].sort((a, b) => a.from - b.from);
  const [witnesses, isShort] = [new Set(long), new Set(short)];
  for (const inOrder of [all, all.toReversed()]) {
    let shift = 0;
    for (const run of inOrder) {
      if (!isShort.has(run)) shift = run.to - run.from;
      else if (run.to - run.from === shift) witnesses.add(run);
    }
  }
  return [...witnesses];
}

/** A run's end may agree by chance if it also stands among the lines that came or went, so it is left off. */
function trimmed(runs: Run[], keys: Int32Array, claims: Uint32Array): Run[] {
  const pairAt = (place: number) => Math.imul(keys[place] as number, 31) + (keys[place + 1] as number);
  const [lines, pairs] = [new Set<number | undefined>(), new Set<number>()];
  for (let place = claims.indexOf(0); place !== -1; place = claims.indexOf(0, place + 1)) {
    lines.add(keys[place]);
    if (claims[place + 1] === 0) pairs.add(pairAt(place));
  }
  return runs.map(({ from, to, length }) => {
    let [head, tail] = [Number(lines.has(keys[from])), Number(lines.has(keys[from + length - 1]))];
    while (head > 0 && head < length && pairs.has(pairAt(from + head - 1))) head++;
    while (tail > 0 && tail < length && pairs.has(pairAt(from + length - tail - 1))) tail++;
    return { from: from + head, to: to + head, length: length - head - tail };
  });
}

export function witnessedChanges(before: Version, after: Version): ChangeSet {
  const [old, fresh] = [before.file, after.file];
  // Both contents in one row, each between marks for its start and its end.
  const border = old.lineCount + 2;
  const keys = new Int32Array(border + fresh.lineCount + 2);
  for (let index = 0; index < old.lineCount; index++) keys[index + 1] = keyOf(old, index);
  for (let index = 0; index < fresh.lineCount; index++) keys[border + index + 1] = keyOf(fresh, index);
  [keys[0], keys[border - 1], keys[border], keys[keys.length - 1]] = [START, END, START, END];

  const runs = witnessesIn(keys, border);
  const claims = new Uint32Array(keys.length);
  for (const { from, to, length } of runs)
    for (let at = 0; at < length; at++) {
      (claims[from + at] as number)++;
      (claims[to + at] as number)++;
    }

  const kept: Run[] = [];
  for (const { from, to, length } of trimmed(runs, keys, claims)) {
    for (let at = 0, run: Run | undefined; at < length; at++) {
      const [x, y] = [from + at - 1, to + at - border - 1];
      const isSole = claims[from + at] === 1 && claims[to + at] === 1;
      if (!isSole || x < 0 || x >= old.lineCount || !old.sameContent(x, fresh, y)) run = undefined;
      else if (run) run.length++;
      else {
        run = { from: x, to: y, length: 1 };
        kept.push(run);
      }
    }
  }
  return new ChangeSet(before, after, kept);
}
