import type { Span, TextFile } from "../text/text-file.ts";
import { type Matching, outermostMatchings } from "./shortest-edit.ts";

/** What can be told of a change that we did not make. Each array is indexed by old line. */
export interface OutsideChange {
  /** The new index where there is no doubt, else -1. Only this may let an edit go ahead. */
  certain: Matching;
  /** Where else each line may have gone, or -1. For showing only. */
  guesses: [Matching, Matching];
  /** The new index nearest to where the line stood. */
  nearby: Int32Array;
}

/** Between two changes, fewer matching lines than this may be chance, unless one of them is unique. */
const CONVINCING_RUN = 8;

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

export function compareVersions(before: TextFile, after: TextFile): OutsideChange {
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

  const nearby = new Int32Array(a.length);
  for (let from = 0, next = 0; from < a.length; from++) {
    nearby[from] = certain[from] === -1 ? next : (certain[from] as number);
    next = (nearby[from] as number) + 1;
  }
  for (let from = a.length - 1, limit = b.length - 1; from >= 0; from--) {
    limit = Math.max(0, Math.min(limit, nearby[from] as number));
    nearby[from] = limit;
  }
  return { certain, guesses: [first, second], nearby };
}
