import { firstWhere } from "../base/bisect.ts";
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

type RunJson = [from: number, to: number, length: number];

export interface ChangeSetJson {
  before: [id: string, lineCount: number];
  after: [id: string, lineCount: number];
  kept: RunJson[];
  /** Without it, a change that was no edit of ours was stored with the lines that a diff took for kept. */
  proven?: true;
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
const firstEndingAfter = (runs: readonly Run[], index: number) =>
  firstWhere(runs, ({ from, length }) => from + length > index);

/** What became of each line between two versions of a file. It holds no text, so it is small and can be stored. */
export class ChangeSet {
  readonly before: Stamp;
  readonly after: Stamp;
  /** In the order of the old lines. Moved lines make it another than that of the new. */
  readonly kept: readonly Run[];
  #hunks: Hunk[] | undefined;
  #inverse: ChangeSet | undefined;

  constructor(before: Stamp, after: Stamp, kept: readonly Run[] = []) {
    this.before = { id: before.id, lineCount: before.lineCount };
    this.after = { id: after.id, lineCount: after.lineCount };
    this.kept = normalize(kept);
  }

  /** Keeps the lines of `span` where they are, and no others. */
  static keeping(version: Stamp, { start, end }: Span = { start: 0, end: version.lineCount }): ChangeSet {
    return new ChangeSet(version, version, [{ from: start, to: start, length: end - start }]);
  }

  static fromJSON({ before, after, kept }: ChangeSetJson): ChangeSet {
    const stampOf = ([id, lineCount]: ChangeSetJson["before"]) => ({ id, lineCount });
    const runs = kept.map(([from, to, length]) => ({ from, to, length }));
    return new ChangeSet(stampOf(before), stampOf(after), runs);
  }

  toJSON(): ChangeSetJson {
    const { before, after, kept } = this;
    return {
      before: [before.id, before.lineCount],
      after: [after.id, after.lineCount],
      kept: kept.map(({ from, to, length }) => [from, to, length]),
      proven: true,
    };
  }

  /** Where a line is now or, if it is not kept, about where it stood. */
  map(index: number): { isKept: boolean; index: number } {
    const at = firstEndingAfter(this.kept, index);
    const run = this.kept[at];
    if (run && run.from <= index) return { isKept: true, index: run.to + index - run.from };
    const { from, to, length } = this.kept[at - 1] ?? { from: 0, to: 0, length: 0 };
    const lastOfGap = Math.max(to + length, (run?.to ?? this.after.lineCount) - 1);
    return { isKept: false, index: Math.min(to + index - from, lastOfGap) };
  }

  /** The runs of kept lines within a span of old lines. */
  keptWithin({ start, end }: Span): Run[] {
    const [runs, parts] = [this.kept, [] as Run[]];
    for (let at = firstEndingAfter(runs, start), run = runs[at]; run && run.from < end; run = runs[++at]) {
      const from = Math.max(start, run.from);
      parts.push({ from, to: run.to + from - run.from, length: Math.min(end, run.from + run.length) - from });
    }
    return parts;
  }

  get shiftsLines(): boolean {
    return this.before.lineCount !== this.after.lineCount || this.kept.some(({ from, to }) => from !== to);
  }

  invert(): ChangeSet {
    const reversed = ({ from, to, length }: Run) => ({ from: to, to: from, length });
    this.#inverse ??= new ChangeSet(this.after, this.before, this.kept.map(reversed));
    return this.#inverse;
  }

  /** This change, then `next`. */
  compose(next: ChangeSet): ChangeSet {
    const runs = this.kept.flatMap(({ from, to, length }) =>
      next.keptWithin({ start: to, end: to + length }).map((part) => ({ ...part, from: from + part.from - to })),
    );
    return new ChangeSet(this.before, next.after, runs);
  }

  /** What lies between the kept lines, in order. Moved lines count as removed and added. */
  hunks(): Hunk[] {
    if (this.#hunks) return this.#hunks;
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
    this.#hunks = hunks;
    return hunks;
  }
}
