import { ToolError } from "../base/tool-error.ts";
import type { Span } from "../text/text-file.ts";
import type { Snapshot } from "./ledger.ts";
import type { Anchor, AnchorRange } from "./operations.ts";
import type { Sighting } from "./sightings.ts";

/** A reason to refuse, with the current lines that bear on it. */
export type Problem =
  | { kind: "stale" | "unseen"; anchor: Anchor; sightings: Sighting[]; places: number[] }
  | { kind: "inside"; span: Span; places: number[] }
  | { kind: "symbol"; name: string; unseen: boolean; places: number[] };

export interface LocatorOptions {
  issuedAt: number;
  /** For a process with no memory of what was shown: an anchor holds if its hash is that of its line. */
  trustHashes: boolean;
}

/** How far to look for the lines to show for an anchor that we have no record of. */
const SEARCH_RADIUS = 200;

/** Turns the anchors of one call into lines of one snapshot, and gathers every reason why that cannot be done. */
export class Locator {
  readonly snapshot: Snapshot;
  readonly problems: Problem[] = [];
  /** The ranges that a refusal must show; `whole` if we cannot tell what changed inside. */
  readonly ranges: { span: Span; whole: boolean }[] = [];
  /** Anchors that hold, and their lines. */
  readonly located = new Map<string, number>();
  readonly #options: LocatorOptions;

  constructor(snapshot: Snapshot, options: LocatorOptions) {
    this.snapshot = snapshot;
    this.#options = options;
  }

  /** The index at which lines go that are to follow `anchor`. */
  after(anchor: Anchor): number | undefined {
    if (anchor.line === 0) return 0;
    const { found } = this.#find(anchor);
    return found && found.index + 1;
  }

  span({ start, end }: AnchorRange): Span | undefined {
    const first = this.#find(start);
    const last = end.text === start.text ? first : this.#find(end);
    const inOrder = first.found && last.found && first.found.index <= last.found.index;
    if (start.line > end.line && !inOrder) {
      const message = `The range from line ${start.line} to line ${end.line} is reversed.`;
      throw new ToolError("invalid-edit-variant", message, { hint: "Swap start_anchor and end_anchor." });
    }
    const places = [...first.places, ...last.places];
    const span = { start: Math.min(...places), end: Math.max(...places) + 1 };
    const seen = [...first.sightings, ...last.sightings];
    const disturbed = first === last ? [] : this.snapshot.record.seams.disturbedSince(span, knownAsOf(seen));
    if (inOrder && disturbed.length === 0) return span;
    if (disturbed.length > 0 || (first.found && last.found))
      this.problems.push({ kind: "inside", span, places: changedAmong(disturbed) });
    if (first !== last) this.ranges.push({ span, whole: first.sightings.length === 0 || last.sightings.length === 0 });
    return undefined;
  }

  /** A symbol is named afresh, so our own earlier edits of it are no obstacle. Outside changes are. */
  symbol(name: string, span: Span): Span | undefined {
    const { record } = this.snapshot;
    const { issuedAt, trustHashes } = this.#options;
    if (trustHashes) return span;
    const ends = [span.start, span.end - 1].map((index) => record.sightings.ofLine(index, issuedAt));
    const disturbed = record.seams.disturbedSince(span, issuedAt);
    if (disturbed.length === 0 && ends.every((seen) => seen.some(({ fate }) => fate === "intact"))) return span;
    const unseen = disturbed.length === 0 && ends.some((seen) => seen.length === 0);
    const untrusted = [span.start, span.end - 1].filter((_, at) => !ends[at]?.some(({ fate }) => fate === "intact"));
    this.problems.push({
      kind: "symbol",
      name,
      unseen,
      places: unseen ? [] : [...untrusted, ...changedAmong(disturbed)],
    });
    this.ranges.push({ span, whole: true });
    return undefined;
  }

  /** Whether `anchor` is, or ever was, one of this file's. */
  knows(anchor: Anchor): boolean {
    return (
      this.#matchesHash(anchor) ||
      this.snapshot.record.sightings.meanings(anchor.text, this.#options.issuedAt).length > 0
    );
  }

  #matchesHash({ line, hash }: Anchor, index = line - 1): boolean {
    const { file } = this.snapshot;
    return index >= 0 && index < file.lineCount && file.hash(index) === hash;
  }

  #find(anchor: Anchor): { found?: Sighting; sightings: Sighting[]; places: number[] } {
    const { file, record } = this.snapshot;
    const { issuedAt, trustHashes } = this.#options;
    const byHash = (): Sighting[] =>
      this.#matchesHash(anchor) ? [{ index: anchor.line - 1, fate: "intact", shownAt: issuedAt, since: issuedAt }] : [];
    const sightings = trustHashes ? byHash() : record.sightings.meanings(anchor.text, issuedAt);
    const [only] = sightings;
    if (only?.fate === "intact" && sightings.length === 1) {
      this.located.set(anchor.text, only.index);
      return { found: only, sightings, places: [only.index] };
    }
    const indexes = only ? sightings.map(({ index }) => index) : this.#lookAlikes(anchor);
    const places = [...new Set(indexes.map((index) => Math.max(0, Math.min(index, file.lineCount - 1))))];
    this.problems.push({ kind: only ? "stale" : "unseen", anchor, sightings, places });
    return { sightings, places };
  }

  /** The anchor's line and, if that has another hash, the nearest line that has it. For showing only. */
  #lookAlikes(anchor: Anchor): number[] {
    const index = anchor.line - 1;
    for (let distance = 0; distance <= SEARCH_RADIUS; distance++) {
      const twin = [index + distance, index - distance].find((at) => this.#matchesHash(anchor, at));
      if (twin !== undefined) return [index, twin];
    }
    return [index];
  }
}

/**
 * The time of the view that a range was taken from. One anchor that was merely shown again proves nothing, since it
 * may be quoted from the older view too. One that did not exist before does.
 */
function knownAsOf(ends: Sighting[]): number {
  return Math.max(Math.min(...ends.map(({ shownAt }) => shownAt)), ...ends.map(({ since }) => since));
}

/** A run of new seams ends at the first line that is as it was. A lone seam is where lines were removed. */
function changedAmong(seams: number[]): number[] {
  return seams.filter((seam, at) => seams[at + 1] === seam + 1 || seams[at - 1] !== seam - 1);
}
