import { type AnchoredLine, shownPart } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import { compareVersions } from "./outside-change.ts";
import { Seams } from "./seams.ts";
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

const byteLength = (file: TextFile, index: number) => file.contentEnd(index) - file.start(index);

/** What the model knows of one file, kept in step with the file's latest known version. */
export class FileRecord {
  file: TextFile;
  readonly sightings = new Sightings();
  readonly seams = new Seams();
  mapShown = false;
  /** Strict mode sets this after a change, and a read clears it. */
  awaitsRead = false;
  /** Once lines have shifted: the symbol names whose lines were listed since, or `"*"` for a whole map. */
  listedSinceShift: Set<string> | undefined;

  #lastShownAt: number | undefined;
  /** The version before some outside changes, and when the model had seen them all. */
  #missed: { before: TextFile; caughtUpAt?: number } | undefined;
  /** How far from its start each long line has been shown, by its hash and length. */
  readonly #shownChars = new Map<string, number>();

  constructor(file: TextFile) {
    this.file = file;
  }

  get memory(): number {
    const sizeOf = ({ bytes, starts }: TextFile) => bytes.length + 2 * starts.byteLength;
    return (
      sizeOf(this.file) + (this.#missed ? sizeOf(this.#missed.before) : 0) + this.sightings.size * BYTES_PER_ANCHOR
    );
  }

  /** Notes that `lines` of `file`, in rising order, were shown. */
  show(file: TextFile, lines: AnchoredLine[], showing: Showing, issuedAt: number, now: number): void {
    // The file can move on while a search waits for an outline.
    const fate = file === this.file ? "intact" : "unsure";
    const seen = file.lineCount === 0 ? [0] : [];
    let previous = 0;
    for (const row of lines) {
      const index = row.line - 1;
      this.sightings.add(row.anchor, { index, fate, shownAt: now, since: now }, showing !== "glimpse", issuedAt);
      if (row.raw.length > NEVER_CLIPPED_CHARS) this.#noteShownChars(`${row.hash}:${byteLength(file, index)}`, row);
      // Pages of a read join up, so the seam above a page's first row counts too.
      if (showing === "read" || previous === index) seen.push(index);
      if (row.line === file.lineCount) seen.push(row.line);
      previous = row.line;
    }
    this.#lastShownAt = now;
    if (!this.versionMissedAt(issuedAt)) this.#missed = undefined;
    if (fate === "intact") this.acknowledge(seen);
  }

  /** Counts the outside changes at these seams as seen. */
  acknowledge(seams: number[]): void {
    this.seams.markSeen(seams);
    if (!this.seams.hasUnseen) this.catchUp();
  }

  /** Notes that the latest showing told the model of every outside change. */
  catchUp(): void {
    if (this.#missed) this.#missed.caughtUpAt ??= this.#lastShownAt;
  }

  /** The version before the outside changes that a call issued at `issuedAt` cannot know of, if there are any. */
  versionMissedAt(issuedAt: number): TextFile | undefined {
    return (this.#missed?.caughtUpAt ?? Number.POSITIVE_INFINITY) > issuedAt ? this.#missed?.before : undefined;
  }

  get hasClippedLines(): boolean {
    return [...this.#shownChars.values()].some(Number.isFinite);
  }

  wasOnlyClipped(index: number): boolean {
    const length = byteLength(this.file, index);
    return length > NEVER_CLIPPED_CHARS && Number.isFinite(this.#shownChars.get(`${this.file.hash(index)}:${length}`));
  }

  /** `destinations` holds each old line's new index or, for a replaced line, the complement (`~`) of its place. */
  followOwnEdit(next: TextFile, destinations: Int32Array, now: number): void {
    this.sightings.update((sighting) => {
      const to = destinations[sighting.index] ?? ~next.lineCount;
      sighting.index = to < 0 ? ~to : to;
      if (to < 0 && sighting.fate !== "changed") sighting.fate = "replaced";
      return undefined;
    });
    this.#advance(next, destinations, now, false);
  }

  followOutsideChange(next: TextFile, now: number): void {
    const { certain, guesses, nearby } = compareVersions(this.file, next);
    this.sightings.update((sighting) => {
      const { index, fate } = sighting;
      const gone = fate === "changed" || fate === "replaced";
      const sure = certain[index] ?? -1;
      const places = sure === -1 ? guesses.map((guess) => guess[index] ?? -1).filter((to) => to !== -1) : [sure];
      const [first, second = first] = gone ? [] : places;
      sighting.index = first ?? nearby[index] ?? next.lineCount;
      if (gone) return undefined;
      if (first === undefined) sighting.fate = "changed";
      else if (sure === -1)
        sighting.fate = places.length === 2 && first === second && first !== index ? "moved" : "unsure";
      else if (sure !== index && fate === "intact") sighting.fate = "moved";
      return second === undefined || second === first ? undefined : { ...sighting, index: second };
    });
    // Of a file that was never shown, the model has no picture that could be out of date.
    const before = this.versionMissedAt(now) ?? this.file;
    this.#advance(next, certain, now, this.#lastShownAt !== undefined);
    if (this.seams.hasUnseen) this.#missed = { before };
    this.mapShown = false;
  }

  #advance(next: TextFile, destinations: Int32Array, now: number, unseen: boolean): void {
    const shifts = next.lineCount !== this.file.lineCount || destinations.some((to, from) => to >= 0 && to !== from);
    if (shifts) this.listedSinceShift = new Set();
    this.seams.follow(destinations, next.lineCount, now, unseen);
    this.file = next;
  }

  #noteShownChars(key: string, row: AnchoredLine): void {
    const { from, to } = shownPart(row) ?? { from: 0, to: Number.POSITIVE_INFINITY };
    const before = this.#shownChars.get(key) ?? 0;
    if (this.#shownChars.size >= MAX_LONG_LINES) this.#shownChars.clear();
    this.#shownChars.set(key, from <= before ? Math.max(before, to) : before);
  }
}
