import { type AnchoredLine, shownPart } from "../text/rows.ts";
import type { Span, TextFile } from "../text/text-file.ts";
import { compareVersions } from "./outside-change.ts";
import { Sightings } from "./sightings.ts";

/**
 * How rows reach the model. A read or a refusal is a deliberate look, which settles what its anchors mean.
 * A "glimpse" (a search hit, an edit's result) adds a meaning, so a clash with an older one is refused.
 */
export type Showing = "read" | "refusal" | "glimpse";

/** Lines no longer than this are never clipped. */
export const NEVER_CLIPPED_CHARS = 400;

const BYTES_PER_ANCHOR = 200;
const MAX_LONG_LINES = 10_000;

/** What the model knows of one file, kept in step with the file's latest known version. */
export class FileRecord {
  file: TextFile;
  readonly sightings = new Sightings();
  /** The version before the outside changes that the model has not seen yet, if there are any. */
  lastSeen: TextFile | undefined;
  mapShown = false;
  /** Strict mode sets this after a change, and a read clears it. */
  awaitsRead = false;

  /**
   * Entry `i` is when line `i` came to follow line `i - 1`, or 0 if it always did. So a range whose seams are all
   * older than its anchors has the inside that it had then. Negative: an outside change that was not shown yet.
   */
  #seams: Int32Array | undefined;
  #hasUnseenSeams = false;
  #wasShown = false;
  /** How far from its start each long line has been shown, by fingerprint. */
  readonly #shownChars = new Map<number, number>();

  constructor(file: TextFile) {
    this.file = file;
  }

  get memory(): number {
    const { bytes, starts } = this.file;
    const earlier = this.lastSeen ? this.lastSeen.bytes.length + this.lastSeen.starts.byteLength : 0;
    return bytes.length + 2 * starts.byteLength + earlier + this.sightings.size * BYTES_PER_ANCHOR;
  }

  /** Notes that `lines` of `file`, in rising order, were shown. */
  show(file: TextFile, lines: AnchoredLine[], showing: Showing, issuedAt: number, now: number): void {
    // The file can move on while a search waits for an outline.
    const fate = file === this.file ? "intact" : "unsure";
    const settles = showing !== "glimpse";
    this.#wasShown = true;
    let previous = 0;
    for (const row of lines) {
      const index = row.line - 1;
      this.sightings.add(row.anchor, { index, fate, shownAt: now, since: now }, settles, issuedAt);
      if (row.raw.length > NEVER_CLIPPED_CHARS) this.#noteShownChars(file.fingerprint(index), row);
      if (this.#hasUnseenSeams && fate === "intact") {
        // Pages of a read join up, so the seam above a page's first row counts too.
        if (showing === "read" || previous === index) this.#markSeen(index);
        if (row.line === file.lineCount) this.#markSeen(row.line);
      }
      previous = row.line;
    }
    this.acknowledge({ start: 0, end: file.lineCount === 0 ? 1 : 0 });
  }

  /** Counts the outside changes at the seams of `span` as seen. */
  acknowledge({ start, end }: Span): void {
    if (!this.#hasUnseenSeams) return;
    for (let seam = start; seam < end; seam++) this.#markSeen(seam);
    this.#hasUnseenSeams = this.#seams?.some((time) => time < 0) ?? false;
    if (!this.#hasUnseenSeams) this.lastSeen = undefined;
  }

  /** The lines inside `span` that follow a seam which is newer than `time`, or unseen. */
  disturbedSince({ start, end }: Span, time: number): number[] {
    const found: number[] = [];
    for (let index = start + 1; this.#seams && index < end; index++) {
      const seam = this.#seams[index] ?? 0;
      if (seam < 0 || seam > time) found.push(index);
    }
    return found;
  }

  get hasClippedLines(): boolean {
    return [...this.#shownChars.values()].some(Number.isFinite);
  }

  wasOnlyClipped(index: number): boolean {
    const { file } = this;
    if (file.contentEnd(index) - file.start(index) <= NEVER_CLIPPED_CHARS) return false;
    return Number.isFinite(this.#shownChars.get(file.fingerprint(index)));
  }

  /** `destinations` holds each old line's new index or, for a replaced line, the complement (`~`) of its place. */
  followOwnEdit(next: TextFile, destinations: Int32Array, now: number): void {
    this.sightings.update((sighting) => {
      const to = destinations[sighting.index] ?? ~next.lineCount;
      sighting.index = to < 0 ? ~to : to;
      if (to < 0) sighting.fate = "replaced";
      return undefined;
    });
    this.#advance(next, destinations, now);
  }

  followOutsideChange(next: TextFile, now: number): void {
    const { certain, guesses, nearby } = compareVersions(this.file, next);
    this.sightings.update((sighting) => {
      const { index, fate } = sighting;
      const sure = certain[index] ?? -1;
      const places = sure === -1 ? guesses.map((guess) => guess[index] ?? -1).filter((to) => to !== -1) : [sure];
      const [first, second = first] = fate === "changed" || fate === "replaced" ? [] : places;
      sighting.index = first ?? nearby[index] ?? next.lineCount;
      if (fate === "changed" || fate === "replaced") return undefined;
      if (first === undefined) sighting.fate = "changed";
      else if (sure === -1)
        sighting.fate = places.length === 2 && first === second && first !== index ? "moved" : "unsure";
      else if (sure !== index && fate === "intact") sighting.fate = "moved";
      return second === undefined || second === first ? undefined : { ...sighting, index: second };
    });
    // Of a file that was never shown, the model has no picture that could be out of date.
    this.#hasUnseenSeams = this.#wasShown;
    if (this.#wasShown) this.lastSeen ??= this.file;
    this.mapShown = false;
    this.#advance(next, certain, this.#wasShown ? -now : now);
    this.acknowledge({ start: 0, end: 0 });
  }

  #advance(next: TextFile, destinations: Int32Array, stamp: number): void {
    const old = this.#seams;
    const seams = new Int32Array(next.lineCount + 1).fill(stamp);
    for (let from = 0, expected = 0; from <= destinations.length; from++) {
      const to = from < destinations.length ? (destinations[from] as number) : next.lineCount;
      const time = old ? (old[from] as number) : 0;
      if (to >= 0 && (to === expected || time < 0)) seams[to] = time;
      expected = to >= 0 ? to + 1 : -1;
    }
    this.#seams = seams;
    this.file = next;
  }

  #markSeen(seam: number): void {
    if (this.#seams) this.#seams[seam] = Math.abs(this.#seams[seam] ?? 0);
  }

  #noteShownChars(fingerprint: number, row: AnchoredLine): void {
    const { from, to } = shownPart(row) ?? { from: 0, to: Number.POSITIVE_INFINITY };
    const before = this.#shownChars.get(fingerprint) ?? 0;
    if (this.#shownChars.size >= MAX_LONG_LINES) this.#shownChars.clear();
    this.#shownChars.set(fingerprint, from <= before ? Math.max(before, to) : before);
  }
}
