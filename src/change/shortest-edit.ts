/** Past this many inserted and deleted lines, or steps, only the common start and end are matched. */
const MAX_DISTANCE = 2000;
const MAX_STEPS = 40_000_000;

/** For each element of the old sequence, its index in the new one, or -1. */
export type Matching = Int32Array;

/**
 * Myers' table: row `d`, entry `(k + d) / 2` holds how far into `a` a path with `d` edits gets on diagonal `k`.
 * It is written out here because diff libraries give one shortest edit, and we need to know if there are others.
 */
function furthestReaches(a: Uint32Array, b: Uint32Array): Int32Array[] | undefined {
  const rows: Int32Array[] = [];
  let steps = 0;
  if (Math.abs(a.length - b.length) > MAX_DISTANCE) return undefined;
  for (let d = 0; d <= MAX_DISTANCE && steps < MAX_STEPS; d++) {
    const [previous, row] = [rows[d - 1], new Int32Array(d + 1)];
    rows.push(row);
    for (let entry = 0; entry <= d; entry++) {
      const k = 2 * entry - d;
      const start = previous ? Math.max(previous[entry] ?? -1, (previous[entry - 1] ?? -2) + 1) : 0;
      let x = start;
      while (x < a.length && x - k < b.length && a[x] === b[x - k]) x++;
      steps += x - start;
      row[entry] = x;
      if (k === a.length - b.length && x >= a.length) return rows;
    }
  }
  return undefined;
}

function traceBack(a: Uint32Array, b: Uint32Array, rows: Int32Array[], preferDeletion: boolean): Matching {
  const matching = new Int32Array(a.length).fill(-1);
  const reaches = (d: number, x: number, y: number) => (rows[d]?.[(x - y + d) / 2] ?? -1) >= x;
  for (let x = a.length, y = b.length, d = rows.length - 1; x > 0 && y > 0; ) {
    const preferred = d > 0 && (preferDeletion ? reaches(d - 1, x - 1, y) : reaches(d - 1, x, y - 1));
    if (!preferred && a[x - 1] === b[y - 1]) {
      matching[--x] = --y;
      continue;
    }
    if (preferred === preferDeletion) x--;
    else y--;
    d--;
  }
  return matching;
}

function matchEnds(a: Uint32Array, b: Uint32Array, startFirst: boolean): Matching {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  if (startFirst) tail = Math.min(tail, shorter - head);
  else head = Math.min(head, shorter - tail);
  return new Int32Array(a.length).map((_, x) => (x < head ? x : x >= a.length - tail ? x + b.length - a.length : -1));
}

/**
 * The two outermost ways to turn `a` into `b` with the fewest insertions and deletions. Every other shortest way
 * lies between them, so a match that both make is one that all make.
 */
export function outermostMatchings(a: Uint32Array, b: Uint32Array): [Matching, Matching] {
  const rows = furthestReaches(a, b);
  if (!rows) return [matchEnds(a, b, true), matchEnds(a, b, false)];
  const deletionsLast = a.length > b.length;
  return [traceBack(a, b, rows, deletionsLast), traceBack(a, b, rows, !deletionsLast)];
}
