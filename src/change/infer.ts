import type { Span, TextFile } from "../text/text-file.ts";
import { ChangeSet, type Run } from "./change-set.ts";
import { type Matching, outermostMatchings } from "./shortest-edit.ts";
import type { Version } from "./version.ts";

/** Between two changes, fewer matching lines than this may be chance, unless one of them is unique. */
const CONVINCING_RUN = 8;
const MAX_RIVAL_PLACES = 8;
/** A copy this near below a line may be the line itself, pushed down by a copy above it. */
const NEAR_COPY = 32;

export function fingerprintsOf(file: TextFile, { start, end }: Span = { start: 0, end: file.lineCount }): Uint32Array {
  return new Uint32Array(end - start).map((_, offset) => file.fingerprint(start + offset));
}

/** Each fingerprint's index, or -1 if it occurs more than once. */
function positionsOf(fingerprints: Uint32Array, among: Set<number>): Map<number, number> {
  const positions = new Map<number, number>();
  fingerprints.forEach((fingerprint, index) => {
    if (among.has(fingerprint)) positions.set(fingerprint, positions.has(fingerprint) ? -1 : index);
  });
  return positions;
}

function runsOf(matching: Matching): Span[] {
  const runs: Span[] = [];
  for (let start = 0, end = 1; start < matching.length; start = end++) {
    if (matching[start] === -1) continue;
    while (matching[end] === (matching[start] as number) + end - start) end++;
    runs.push({ start, end });
  }
  return runs;
}

function matchedIn(b: Uint32Array, matching: Matching): Uint8Array {
  const isMatched = new Uint8Array(b.length);
  for (const to of matching) if (to !== -1) isMatched[to] = 1;
  return isMatched;
}

/** Finds blocks that were cut and pasted, which a diff sees as deleted: from a unique line outwards. */
function guessMoves(a: Uint32Array, b: Uint32Array, certain: Matching, twinOf: (index: number) => number): Matching {
  const moved = new Int32Array(a.length).fill(-1);
  for (let index = 0; index < a.length; index++) {
    const twin = certain[index] === -1 && moved[index] === -1 ? twinOf(index) : -1;
    if (twin === -1) continue;
    for (const step of [1, -1]) {
      for (let x = step === 1 ? index : index - 1; certain[x] === -1 && moved[x] === -1; x += step) {
        if (a[x] !== b[x - index + twin]) break;
        moved[x] = x - index + twin;
      }
    }
  }
  return moved;
}

/**
 * Two blocks that end or begin alike may have changed places, and a diff keeps the like lines where they were. Doubts
 * the lines that would also fit beside their removed neighbour's text elsewhere, and gives those places.
 */
function doubtCarriedLines(a: Uint32Array, b: Uint32Array, certain: Matching): Matching {
  const [given, isMatched] = [certain.slice(), matchedIn(b, certain)];
  const carried = new Int32Array(a.length).fill(-1);
  for (const step of [1, -1]) {
    const pairAt = (lines: Uint32Array, at: number) => Math.imul(lines[at - step] ?? 0, 31) ^ (lines[at] ?? 0);
    const places = new Map<number, number[]>();
    for (let from = 0; from < a.length; from++)
      if (given[from] !== -1 && given[from - step] === -1) places.set(pairAt(a, from), []);
    for (let to = 0; to < b.length; to++) {
      const found = isMatched[to - step] === 0 ? places.get(pairAt(b, to)) : undefined;
      if (found && found.length < MAX_RIVAL_PLACES) found.push(to);
    }
    for (let from = 0; from < a.length; from++) {
      if (given[from] === -1 || given[from - step] !== -1) continue;
      for (const to of places.get(pairAt(a, from)) ?? []) {
        if (to === given[from]) continue;
        for (let x = from, y = to; (given[x] ?? -1) !== -1 && a[x] === b[y]; x += step, y += step)
          [certain[x], carried[x]] = [-1, y];
      }
    }
  }
  return carried;
}

/** A unique line that has gained a copy may be either, though one reading is shorter, unless it stayed and the copy is far. */
function doubtCopiedLines(a: Uint32Array, b: Uint32Array, certain: Matching): void {
  const isMatched = matchedIn(b, certain);
  for (const [fingerprint, from] of positionsOf(a, new Set(b.filter((_, to) => !isMatched[to])))) {
    if (from === -1) continue;
    const stayed = certain[from] === from && !b.subarray(from + 1, from + 1 + NEAR_COPY).includes(fingerprint);
    if (!stayed) certain[from] = -1;
  }
}

/** The matches that `certain` lacks, each new line at most once. */
function guessesIn(matching: Matching, certain: Matching): Run[] {
  const taken = new Set<number>();
  const guesses: Run[] = [];
  matching.forEach((to, from) => {
    if (to === -1 || certain[from] !== -1 || taken.has(to)) return;
    taken.add(to);
    guesses.push({ from, to, length: 1 });
  });
  return guesses;
}

/** A change of which only the outcome is known. A line is kept only if all shortest diffs agree on it. */
export function inferChanges(old: Version, fresh: Version): ChangeSet {
  const [before, after] = [old.file, fresh.file];
  const [a, b] = [fingerprintsOf(before), fingerprintsOf(after)];
  const [first, second] = outermostMatchings(a, b);
  const certain = first.map((to, from) =>
    to !== -1 && to === second[from] && before.sameContent(from, after, to) ? to : -1,
  );

  const shortRuns = runsOf(certain).filter(({ start, end }) => {
    const atEdge = certain[start] === 0 && start === 0;
    return end - start < CONVINCING_RUN && !atEdge && !(end === a.length && certain[end - 1] === b.length - 1);
  });
  const doubtful = new Set(a.filter((_, index) => certain[index] === -1));
  for (const { start, end } of shortRuns) for (const fingerprint of a.subarray(start, end)) doubtful.add(fingerprint);
  const [inBefore, inAfter] = [positionsOf(a, doubtful), positionsOf(b, doubtful)];
  const twinOf = (index: number) => (inBefore.get(a[index] ?? 0) === index ? (inAfter.get(a[index] ?? 0) ?? -1) : -1);
  for (const { start, end } of shortRuns) {
    if (a.subarray(start, end).every((_, offset) => twinOf(start + offset) === -1)) certain.fill(-1, start, end);
  }

  guessMoves(a, b, certain, twinOf).forEach((to, from) => {
    if (to !== -1) first[from] = second[from] = to;
  });
  const carried = doubtCarriedLines(a, b, certain);
  doubtCopiedLines(a, b, certain);

  const kept = runsOf(certain).map(({ start, end }) => ({ from: start, to: certain[start] ?? 0, length: end - start }));
  return new ChangeSet(
    old,
    fresh,
    kept,
    [first, second, carried].map((matching) => guessesIn(matching, certain)),
  );
}
