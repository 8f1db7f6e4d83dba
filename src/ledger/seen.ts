import type { Span, TextFile } from "../text/text-file.ts";
import type { Anchor, Turn } from "./events.ts";
import type { FileRecord } from "./file-record.ts";
import type { NewSeams } from "./seams.ts";
import { fits, follow, isGone, reaches, type Sighting } from "./sightings.ts";

/** What the writer of one call can know of one file. It only reads the record. */
export class Seen {
  readonly turn: Turn;
  readonly #record: FileRecord;
  #byPlace: Map<number, Sighting[]> | undefined;

  constructor(record: FileRecord, turn: Turn) {
    this.#record = record;
    this.turn = turn;
  }

  get isEmpty(): boolean {
    return this.#record.sightings.size === 0;
  }

  get hasClippedLines(): boolean {
    return this.#record.hasClippedLines;
  }

  get mapShown(): boolean {
    return this.#record.mapShown;
  }

  /** Whether the caller may hold anchors of this file that we know nothing of. */
  get isUntracked(): boolean {
    return this.turn.audience === "model" && (this.#record.untrackedUntil ?? 0) > this.turn.asOf;
  }

  /** Whether we have changed the file since the caller last read it. */
  get awaitsRead(): boolean {
    return (this.#record.readAgainAt ?? Infinity) > this.turn.asOf;
  }

  /** Whether a symbol's lines were listed since lines last shifted. */
  hasListed(name: string): boolean {
    const listed = this.#record.listedSinceShift;
    return !listed || listed.has("*") || listed.has(name);
  }

  /** The delivered lines that `anchor` can mean, the oldest first. One line may stand several times. */
  meanings(anchor: Anchor, file: TextFile): Sighting[] {
    const fitsNow = (sighting: Sighting) => {
      // After a resume only the file knows the text.
      const isThere = anchor.hash === undefined && sighting.text === undefined && !isGone(sighting);
      return fits(isThere ? { hash: sighting.hash, text: file.text(sighting.places[0] ?? 0) } : sighting, anchor);
    };
    // A line whose text is lost fits every anchor. That may keep a meaning open, but must not end one.
    const takesPlaceOf = ({ hash }: Sighting, by: Sighting) =>
      anchor.start !== undefined && by.text === undefined && isGone(by) ? by.hash === hash && fitsNow(by) : fitsNow(by);
    return this.#record.sightings
      .under(anchor.line)
      .filter((sighting) => sighting.shownAt <= this.turn.asOf && fitsNow(sighting))
      .filter((old) => !old.settled?.some((one) => reaches(one, this.turn) && takesPlaceOf(old, one.by)));
  }

  /** The sightings, under any number, of the line that is now at `index`. */
  ofLine(index: number): Sighting[] {
    if (!this.#byPlace) {
      const byPlace = new Map<number, Sighting[]>();
      this.#record.sightings.visit((sighting) => {
        if (isGone(sighting) || sighting.shownAt > this.turn.asOf) return;
        for (const place of sighting.places) byPlace.get(place)?.push(sighting) ?? byPlace.set(place, [sighting]);
      });
      this.#byPlace = byPlace;
    }
    return this.#byPlace.get(index) ?? [];
  }

  /** The numbers under which a line with this hash was delivered. */
  numbersOf(hash: string): number[] {
    const numbers = new Set<number>();
    this.#record.sightings.visit((sighting, line) => {
      if (sighting.hash === hash && sighting.shownAt <= this.turn.asOf) numbers.add(line);
    });
    return [...numbers];
  }

  wasOnlyClipped(index: number): boolean {
    const sightings = this.hasClippedLines ? this.ofLine(index) : [];
    return sightings.length > 0 && sightings.every(({ shownChars }) => Number.isFinite(shownChars));
  }

  /** What became of the line that was at `index` at `time`, or undefined if no change has come since. */
  since(time: number, index: number): Sighting | undefined {
    const { recent } = this.#record;
    const later = recent.filter(({ at }) => at > time);
    if (later.length === 0) return undefined;
    const { audience } = this.turn;
    const line: Sighting = {
      hash: undefined,
      text: undefined,
      shownAt: time,
      audience,
      fate: "intact",
      places: [index],
    };
    if (this.#record.forgottenUpTo > time) return { ...line, fate: "changed" };
    for (const { changes, event } of later) follow(line, changes, event);
    return line;
  }

  /**
   * The new seams inside `span` that the caller may not know of. Its anchors prove that it has seen all up to
   * `provenAt`. With no anchors, our own changes are no obstacle, and any delivery counts as seen.
   */
  disturbed({ start, end }: Span, provenAt = Infinity): number[] {
    const isKnown = ({ madeAt, outsideFrom, viewings }: NewSeams) =>
      (outsideFrom === undefined && madeAt <= provenAt) ||
      viewings.some((viewing) => reaches(viewing, this.turn) && (viewing.sure || viewing.at <= provenAt));
    const found = new Set<number>();
    for (const seams of end - start > 1 ? this.#record.seams.all : []) {
      if (seams.end <= start + 1 || seams.start >= end || isKnown(seams)) continue;
      for (let seam = Math.max(seams.start, start + 1); seam < Math.min(seams.end, end); seam++) found.add(seam);
    }
    return [...found].sort((a, b) => a - b);
  }

  /** Whether the first and last lines of `span` may have been at another distance since `time`. */
  wasResized({ start, end }: Span, time: number): boolean {
    let ends = [start, end - 1];
    for (const { changes } of this.#record.recent.filter(({ at }) => at > time).reverse()) {
      const back = changes.invert();
      const earlier = ends.map((index) => back.map(index));
      // One of them came with this change, so no range from before it is meant.
      if (earlier.some(({ fate }) => fate === "gone")) return false;
      if (earlier.some(({ fate }) => fate === "unsure")) return true;
      ends = earlier.flatMap(({ places }) => places);
      if ((ends[1] ?? 0) - (ends[0] ?? 0) !== end - 1 - start) return true;
    }
    return this.#record.forgottenUpTo > time;
  }

  /** The lines that our own changes brought in. */
  typedSpans(): Span[] {
    const own = this.#record.seams.all.filter(({ outsideFrom }) => outsideFrom === undefined);
    return own.map(({ start, end }) => ({ start, end: end - 1 }));
  }

  /** The id of the version before the outside changes that the caller has not been shown, if there are any. */
  missedVersion(): string | undefined {
    const toldAt = this.#record.toldAt <= this.turn.asOf ? this.#record.toldAt : 0;
    const missed = this.#record.seams.all.filter(
      ({ outsideFrom, madeAt, viewings }) =>
        outsideFrom !== undefined && madeAt > toldAt && !viewings.some((viewing) => reaches(viewing, this.turn)),
    );
    return missed.sort((a, b) => a.madeAt - b.madeAt)[0]?.outsideFrom;
  }
}
