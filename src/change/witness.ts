// A change of which we know only the two contents. A line is followed through it only if a witness holds it: a run of
// lines that stands once in each content, white space aside, and that no other witness contradicts.
import type { TextFile } from "../text/text-file.ts";
import { ChangeSet, type Run } from "./change-set.ts";
import { unchangedStretches } from "./stretches.ts";
import type { Version } from "./version.ts";

/** A shorter run, or one of signs and blanks, can come about by chance anywhere. */
const MIN_LINES = 4;
const MIN_WORDED_LINES = 2;
/** Where not even this many lines are unique, none is followed. */
const MAX_UNIQUE_LINES = 32;

const [START, END] = [1, 5];
const IS_WORD = new Uint8Array(256).map((_, byte) => Number(byte > 127 || /\w/.test(String.fromCharCode(byte))));

/** A hash of the line less its white space. It is never 0, and odd if the line has a word. */
export function keyOf({ bytes, starts }: TextFile, index: number): number {
  let hash = 0;
  let hasWord = 0;
  for (let at = starts[index] as number, end = starts[index + 1] as number; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte <= 32) continue;
    hash = Math.imul(hash ^ byte, 0x01000193) ^ (hash >>> 15);
    hasWord |= IS_WORD[byte] as number;
  }
  return (hash << 2) | 2 | hasWord;
}

/** Both contents in one row of places, each between marks for its start and its end. The new one begins at `border`. */
interface Both {
  border: number;
  size: number;
  keyAt(place: number): number;
}

function bothOf(old: TextFile, fresh: TextFile): Both {
  const border = old.lineCount + 2;
  const keys = new Int32Array(border + fresh.lineCount + 2);
  [keys[0], keys[border - 1], keys[border], keys[keys.length - 1]] = [START, END, START, END];
  function keyAt(place: number): number {
    if (keys[place] === 0) keys[place] = place < border ? keyOf(old, place - 1) : keyOf(fresh, place - border - 1);
    return keys[place] ?? 0;
  }
  return { border, size: keys.length, keyAt };
}

/** How many runs hold each place. */
function claimsOf(runs: Run[], size: number): Uint32Array {
  const claims = new Uint32Array(size);
  for (const { from, to, length } of runs) {
    for (let at = 0; at < length; at++) {
      (claims[from + at] as number)++;
      (claims[to + at] as number)++;
    }
  }
  return claims;
}

function unclaimed(claims: Uint32Array): number[] {
  const places: number[] = [];
  for (let place = claims.indexOf(0); place !== -1; place = claims.indexOf(0, place + 1)) places.push(place);
  return places;
}

/** Tells of each two of `places`, one in each content, at which the same `width` lines start and at no other. */
function findUnique({ border, size, keyAt }: Both, places: number[], found: (run: Run, width: number) => void): void {
  const hashes = new Int32Array(size);
  for (let [width, open] = [1, places]; width <= MAX_UNIQUE_LINES && open.length > 0; width++) {
    // A table by hand: a Map of a large file's lines takes several times as long.
    const mask = 2 ** Math.ceil(Math.log2(2 * open.length)) - 1;
    const [firsts, lasts, counts] = [new Int32Array(mask + 1), new Int32Array(mask + 1), new Int32Array(mask + 1)];
    const slots = open.map((place) => {
      const mixed = Math.imul((hashes[place] as number) ^ keyAt(place + width - 1), 0x9e3779b1);
      hashes[place] = mixed ^ (mixed >>> 16);
      let slot = (hashes[place] as number) & mask;
      while (counts[slot] && hashes[firsts[slot] as number] !== hashes[place]) slot = (slot + 1) & mask;
      if ((counts[slot] as number)++ === 0) firsts[slot] = place;
      lasts[slot] = place;
      return slot;
    });
    open = open.filter((place, at) => {
      const slot = slots[at] as number;
      const isShared = (firsts[slot] as number) < border && (lasts[slot] as number) >= border;
      if (isShared && counts[slot] === 2 && place < border)
        found({ from: place, to: lasts[slot] as number, length: 0 }, width);
      return isShared && (counts[slot] as number) > 2;
    });
  }
}

/** The long runs, and the unique lines with words that have kept their distance from the long run above or below. */
function witnessesIn(both: Both, stretches: Run[]): Run[] {
  const { border, size, keyAt } = both;
  const [long, short] = [new Set<Run>(), new Set<Run>()];
  const distances = new Int32Array(border);
  function widen({ from, to, length }: Run, width: number): void {
    if (distances[from] === to - from) return;
    const isUniqueLine = width === 1 && keyAt(from) % 2 !== 0;
    for (; from > 0 && to > border && keyAt(from - 1) === keyAt(to - 1); length++) [from, to] = [from - 1, to - 1];
    while (from + length < border && keyAt(from + length) === keyAt(to + length)) length++;
    let worded = 0;
    for (let at = 0; at < length && worded < MIN_WORDED_LINES; at++) worded += keyAt(from + at) & 1;
    const isLong = from === 0 || from + length === border || (length >= MIN_LINES && worded === MIN_WORDED_LINES);
    if (!isLong && !isUniqueLine) return;
    (isLong ? long : short).add({ from, to, length });
    distances.fill(to - from, from, from + length);
  }
  for (const stretch of stretches) widen(stretch, 0);
  // A twin deep inside an unchanged stretch is accounted for.
  const insides = stretches.map(({ from, to, length }) => ({
    from: from + MAX_UNIQUE_LINES,
    to: to + MAX_UNIQUE_LINES,
    length: length - 2 * MAX_UNIQUE_LINES,
  }));
  findUnique(both, unclaimed(claimsOf(insides, size)), widen);

  const all = [...long, ...short].sort((a, b) => a.from - b.from);
  const witnesses = new Set(long);
  for (const inOrder of [all, all.toReversed()]) {
    let distance = 0;
    for (const run of inOrder) {
      if (long.has(run)) distance = run.to - run.from;
      else if (run.to - run.from === distance) witnesses.add(run);
    }
  }
  return [...witnesses];
}

/** A run's end may agree by chance if it also stands among the lines that came or went, so it is left off. */
function trimmed(runs: Run[], { keyAt }: Both, claims: Uint32Array): Run[] {
  const pairAt = (place: number) => Math.imul(keyAt(place), 31) + keyAt(place + 1);
  const loose = unclaimed(claims);
  const lines = new Set(loose.map(keyAt));
  const pairs = new Set(loose.filter((place) => claims[place + 1] === 0).map(pairAt));
  return runs.map(({ from, to, length }) => {
    let [head, tail] = [Number(lines.has(keyAt(from))), Number(lines.has(keyAt(from + length - 1)))];
    while (head > 0 && head < length && pairs.has(pairAt(from + head - 1))) head++;
    while (tail > 0 && tail < length && pairs.has(pairAt(from + length - tail - 1))) tail++;
    return { from: from + head, to: to + head, length: length - head - tail };
  });
}

export function witnessedChanges(before: Version, after: Version): ChangeSet {
  const [old, fresh] = [before.file, after.file];
  const both = bothOf(old, fresh);
  const { border, size } = both;
  const stretches = unchangedStretches(old, fresh).map((run) => ({
    ...run,
    from: run.from + 1,
    to: run.to + border + 1,
  }));
  const runs = witnessesIn(both, stretches);
  const claims = claimsOf(runs, size);

  const kept: Run[] = [];
  /** Only what is the same to the byte, line endings aside. */
  function keep(from: number, to: number, length: number): void {
    const isSame = old.slice({ start: from, end: from + length }).equals(fresh.slice({ start: to, end: to + length }));
    if (isSame || (length === 1 && old.sameContent(from, fresh, to))) kept.push({ from, to, length });
    else for (let at = 0; length > 1 && at < length; at++) keep(from + at, to + at, 1);
  }
  for (const { from, to, length } of trimmed(runs, both, claims)) {
    const end = Math.min(length, border - 1 - from);
    for (let [start, at] = [Number(from === 0), Number(from === 0)]; at <= end; at++) {
      if (at < end && claims[from + at] === 1 && claims[to + at] === 1) continue;
      if (at > start) keep(from + start - 1, to + start - border - 1, at - start);
      start = at + 1;
    }
  }
  return new ChangeSet(before, after, kept);
}
