import type { ChangeSet } from "../change/change-set.ts";
import type { Span } from "../text/text-file.ts";
import type { Audience } from "./events.ts";

/** A delivery that showed a seam. It is `sure` if the next call cannot have been written without it. */
export interface Viewing {
  at: number;
  audience: Audience;
  sure: boolean;
}

/** Seam `i` is where line `i` follows line `i - 1`. These seams came with one change. */
export interface NewSeams extends Span {
  madeAt: number;
  /** For an outside change: the id of the version before it. */
  outsideFrom: string | undefined;
  viewings: readonly Viewing[];
}

const isFinal = ({ audience, sure }: Viewing) => audience === "model" && sure;

/** The seams of a file that changes have made. A range with none inside has the inside that it always had. */
export class Seams {
  #all: NewSeams[] = [];

  get all(): readonly NewSeams[] {
    return this.#all;
  }

  follow(changes: ChangeSet, madeAt: number, isOutside: boolean): void {
    const followed = this.#all.flatMap((seams) => {
      // A seam lasts while both its lines do. An outside change that nobody saw stays with either of them.
      const reach = seams.outsideFrom !== undefined && seams.viewings.length === 0 ? 1 : 0;
      return changes.keptWithin({ start: seams.start - 1, end: seams.end }).flatMap(({ from, to, length }) => {
        const [start, end] = [Math.max(seams.start, from + 1 - reach), Math.min(seams.end, from + length + reach)];
        return start < end ? [{ ...seams, start: start + to - from, end: end + to - from }] : [];
      });
    });

    // The file's start and end count as lines that are always kept.
    const { before, after } = changes;
    const last = { from: before.lineCount, to: after.lineCount, length: 1 };
    const outsideFrom = isOutside ? before.id : undefined;
    let [oldEnd, newEnd] = [0, 0];
    for (const { from, to, length } of [...changes.kept.toSorted((a, b) => a.to - b.to), last]) {
      if (from !== oldEnd || to !== newEnd)
        followed.push({ start: newEnd, end: to + 1, madeAt, outsideFrom, viewings: [] });
      [oldEnd, newEnd] = [from + length, to + length];
    }
    this.#all = followed;
  }

  /** `shown` holds sorted spans of seams. `horizon` is the earliest `asOf` that a call of the model can still have. */
  view(shown: Span[], viewing: Viewing, horizon: number): void {
    const addsNothing = ({ audience, sure }: Viewing) =>
      (audience === "model" || viewing.audience === "script") && (sure || !viewing.sure);
    this.#all = this.#all.flatMap((seams) => {
      if (seams.viewings.some((old) => isFinal(old) && old.at <= horizon)) return [];
      if (seams.viewings.some(addsNothing)) return [seams];
      const parts: NewSeams[] = [];
      let at = seams.start;
      for (const span of shown) {
        if (span.start >= seams.end) break;
        if (span.end <= at) continue;
        const [start, end] = [Math.max(at, span.start), Math.min(seams.end, span.end)];
        if (start > at) parts.push({ ...seams, start: at, end: start });
        parts.push({ ...seams, start, end, viewings: [...seams.viewings, viewing] });
        at = end;
      }
      return at < seams.end ? [...parts, { ...seams, start: at }] : parts;
    });
  }
}
