import type { Span } from "../text/text-file.ts";
import type { Stamp } from "./version.ts";

/** `length` lines that stood at `from` and stand at `to`. */
export interface Run {
  from: number;
  to: number;
  length: number;
}

/** Old lines, and the new lines that stand in their place. */
export interface Hunk {
  old: Span;
  fresh: Span;
}

/** Where a line is now, where it may be, or about where it stood. */
export interface Destination {
  fate: "kept" | "unsure" | "gone";
  places: number[];
}

type RunJson = [from: number, to: number, length: number];

export interface ChangeSetJson {
  before: [id: string, lineCount: number];
  after: [id: string, lineCount: number];
  kept: RunJson[];
  guesses?: RunJson[][];
}

/** Sorts runs by their old place, and joins those that go on from each other. */
function normalize(runs: readonly Run[]): Run[] {
  const joined: Run[] = [];
  for (const { from, to, length } of runs.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && last.from + last.length === from && last.to + last.length === to) last.length += length;
    else if (length > 0) joined.push({ from, to, length });
  }
  return joined;
}

/** The position of the first run that ends after the old line `index`. */
function firstEndingAfter(runs: readonly Run[], index: number): number {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const { from, length } = runs[middle] as Run;
    if (from + length <= index) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The parts of `runs` that hold the old lines of `span`. */
function within(runs: readonly Run[], { start, end }: Span): Run[] {
  const parts: Run[] = [];
  for (let at = firstEndingAfter(runs, start), run = runs[at]; run && run.from < end; run = runs[++at]) {
    const from = Math.max(start, run.from);
    parts.push({ from, to: run.to + from - run.from, length: Math.min(end, run.from + run.length) - from });
  }
  return parts;
}

function chain(first: readonly Run[], second: readonly Run[]): Run[] {
  return first.flatMap(({ from, to, length }) =>
    within(second, { start: to, end: to + length }).map((part) => ({ ...part, from: from + part.from - to })),
  );
}

const reversed = (runs: readonly Run[]) => runs.map(({ from, to, length }) => ({ from: to, to: from, length }));

/** What became of each line between two versions of a file. It holds no text, so it is small and can be stored. */
export class ChangeSet {
  readonly before: Stamp;
  readonly after: Stamp;
  /** In the order of the old lines. Moved lines make it another than that of the new. */
  readonly kept: readonly Run[];
  /** Readings of a change that can be read in several ways. They are for showing, and prove nothing. */
  readonly guesses: readonly (readonly Run[])[];

  constructor(before: Stamp, after: Stamp, kept: readonly Run[] = [], guesses: readonly (readonly Run[])[] = []) {
    this.before = { id: before.id, lineCount: before.lineCount };
    this.after = { id: after.id, lineCount: after.lineCount };
    this.kept = normalize(kept);
    this.guesses = guesses.map(normalize).filter((runs) => runs.length > 0);
  }

  static fromJSON({ before, after, kept, guesses = [] }: ChangeSetJson): ChangeSet {
    const stampOf = ([id, lineCount]: ChangeSetJson["before"]) => ({ id, lineCount });
    const runsOf = (runs: RunJson[]) => runs.map(([from, to, length]) => ({ from, to, length }));
    return new ChangeSet(stampOf(before), stampOf(after), runsOf(kept), guesses.map(runsOf));
  }

  toJSON(): ChangeSetJson {
    const { before, after, kept, guesses } = this;
    const jsonOf = (runs: readonly Run[]) => runs.map(({ from, to, length }): RunJson => [from, to, length]);
    return {
      before: [before.id, before.lineCount],
      after: [after.id, after.lineCount],
      kept: jsonOf(kept),
      ...(guesses.length > 0 && { guesses: guesses.map(jsonOf) }),
    };
  }

  map(index: number): Destination {
    const at = firstEndingAfter(this.kept, index);
    const run = this.kept[at];
    if (run && run.from <= index) return { fate: "kept", places: [run.to + index - run.from] };
    const guessed = this.guesses.flatMap((runs) => within(runs, { start: index, end: index + 1 }).map(({ to }) => to));
    if (guessed.length > 0) return { fate: "unsure", places: [...new Set(guessed)] };
    const { from, to, length } = this.kept[at - 1] ?? { from: 0, to: 0, length: 0 };
    const lastOfGap = Math.max(to + length, (run?.to ?? this.after.lineCount) - 1);
    return { fate: "gone", places: [Math.min(to + index - from, lastOfGap)] };
  }

  /** The runs of kept lines within a span of old lines. */
  keptWithin(span: Span): Run[] {
    return within(this.kept, span);
  }

  get shiftsLines(): boolean {
    return this.before.lineCount !== this.after.lineCount || this.kept.some(({ from, to }) => from !== to);
  }

  invert(): ChangeSet {
    return new ChangeSet(this.after, this.before, reversed(this.kept), this.guesses.map(reversed));
  }

  /** This change, then `next`. */
  compose(next: ChangeSet): ChangeSet {
    const readings = [this.kept, ...this.guesses].flatMap((first) =>
      [next.kept, ...next.guesses].map((second) => chain(first, second)),
    );
    return new ChangeSet(this.before, next.after, readings[0], readings.slice(1));
  }

  /** What lies between the kept lines, in order. Moved lines count as removed and added. */
  hunks(): Hunk[] {
    const inOrder: Run[] = [];
    for (const run of this.kept) {
      // Of two runs that changed places, the shorter one moved.
      for (let last = inOrder.at(-1); last && last.to > run.to && last.length < run.length; last = inOrder.at(-1))
        inOrder.pop();
      if ((inOrder.at(-1)?.to ?? -1) < run.to) inOrder.push(run);
    }
    const hunks: Hunk[] = [];
    let [old, fresh] = [0, 0];
    for (const { from, to, length } of [
      ...inOrder,
      { from: this.before.lineCount, to: this.after.lineCount, length: 0 },
    ]) {
      if (from > old || to > fresh) hunks.push({ old: { start: old, end: from }, fresh: { start: fresh, end: to } });
      [old, fresh] = [from + length, to + length];
    }
    return hunks;
  }
}
