import type { Span, TextFile } from "../text/text-file.ts";
import type { Anchor } from "./events.ts";
import type { Policy } from "./policy.ts";
import type { Seen } from "./seen.ts";
import { fits, isGone, type Sighting } from "./sightings.ts";

/** An anchor in a call. */
export interface Reference extends Anchor {
  /** As a message names it. */
  label: string;
  /** It is "end": the last line, whichever that is. */
  isEnd?: true;
  /** Of an operation that a refused call left: the line that it named then, and the ledger's time. */
  pin?: { index: number; at: number };
}

/** A reason to refuse, with the current lines that bear on it. */
export type Problem =
  | { kind: "stale" | "unseen"; anchor: Reference; meanings: Sighting[]; places: number[] }
  | { kind: "inside"; span: Span; places: number[] }
  | { kind: "symbol"; name: string; unseen: boolean; places: number[] };

interface Finding {
  /** Set if the anchor holds. */
  index?: number;
  meanings: Sighting[];
  places: number[];
}

/** How far to look for the lines to show for an anchor that we have no record of. */
const SEARCH_RADIUS = 200;

/** Turns the anchors of one call into lines of one version, and gathers every reason why that cannot be done. */
export class Locator {
  readonly file: TextFile;
  readonly seen: Seen;
  readonly problems: Problem[] = [];
  /** The ranges that a refusal must show; `whole` if we cannot tell what changed inside. */
  readonly ranges: { span: Span; whole: boolean }[] = [];
  /** Anchors that hold, and their lines. */
  readonly located = new Map<Reference, number>();
  readonly #policy: Policy;
  #counts: Map<string, number> | undefined;

  constructor(file: TextFile, seen: Seen, policy: Policy) {
    this.file = file;
    this.seen = seen;
    this.#policy = policy;
  }

  line(anchor: Reference): number | undefined {
    return this.#find(anchor).index;
  }

  /** Gives "reversed" for ends that are in the wrong order as they were written. */
  span(start: Reference, end: Reference): Span | "reversed" | undefined {
    const first = this.#find(start);
    const last = end === start ? first : this.#find(end);
    const inOrder = first.index !== undefined && last.index !== undefined && first.index <= last.index;
    if (start.line > end.line && !end.isEnd && !inOrder) return "reversed";
    const places = [...first.places, ...last.places];
    const span = { start: Math.min(...places), end: Math.max(...places) + 1 };
    // An anchor that was merely shown again may be quoted from the older view. One that did not exist before is proof.
    const shownAt = [first, last].map(({ meanings }) => meanings[0]?.shownAt ?? 0);
    const disturbed = this.seen.disturbed(span, Math.max(...shownAt));
    // Ends that are not as far apart as their numbers come from no later look at the range, whatever that showed.
    const isOutdated = () =>
      end.line - start.line !== span.end - span.start - 1 && this.seen.wasResized(span, Math.min(...shownAt));
    if (inOrder && disturbed.length === 0 && !isOutdated()) return span;
    if (first === last) return undefined;
    if (disturbed.length > 0 || (first.index !== undefined && last.index !== undefined))
      this.problems.push({ kind: "inside", span, places: changedAmong(disturbed) });
    this.ranges.push({ span, whole: first.meanings.length === 0 || last.meanings.length === 0 });
    return undefined;
  }

  /** A symbol is named afresh, so our own earlier edits of it are no obstacle. Outside changes are. */
  symbol(name: string, span: Span): Span | undefined {
    if (!this.#policy.remembers) return span;
    const ends = [span.start, span.end - 1];
    const untrusted = ends.filter((index) => !this.seen.ofLine(index).some(({ fate }) => fate === "intact"));
    const disturbed = this.seen.disturbed(span);
    if (disturbed.length === 0 && untrusted.length === 0) return span;
    const unseen = disturbed.length === 0 && ends.some((index) => this.seen.ofLine(index).length === 0);
    const places = unseen ? [] : [...untrusted, ...changedAmong(disturbed)];
    this.problems.push({ kind: "symbol", name, unseen, places });
    this.ranges.push({ span, whole: true });
    return undefined;
  }

  /** Whether `anchor` is, or ever was, one of this file's. */
  knows(anchor: Anchor): boolean {
    return this.#fitsAt(anchor, anchor.line - 1) || this.seen.meanings(anchor, this.file).length > 0;
  }

  /** The anchors of the shown lines that have this hash and start like this. */
  withHash(hash: string, start: string): Anchor[] {
    const byLine = new Map<number | undefined, Anchor>();
    for (const line of this.seen.numbersOf(hash)) {
      for (const { places } of this.seen.meanings({ line, hash }, this.file).filter((one) => !isGone(one)))
        if (this.#fitsAt({ line, ...(start && { start }) }, places[0] ?? 0)) byLine.set(places[0], { line, hash });
    }
    return [...byLine.values()];
  }

  #fitsAt(anchor: Anchor, index: number): boolean {
    const { file } = this;
    if (index < 0 || index >= file.lineCount) return false;
    return anchor.hash === undefined
      ? fits({ hash: undefined, text: file.text(index) }, anchor)
      : file.hash(index) === anchor.hash;
  }

  #isUnique(index: number): boolean {
    if (!this.#counts) {
      this.#counts = new Map();
      for (let at = 0; at < this.file.lineCount; at++) {
        const text = this.file.text(at).trim();
        this.#counts.set(text, (this.#counts.get(text) ?? 0) + 1);
      }
    }
    return this.#counts.get(this.file.text(index).trim()) === 1;
  }

  #lineAt(index: number, fate: Sighting["fate"], shownAt: number): Sighting {
    return { hash: undefined, text: undefined, audience: this.seen.turn.audience, fate, shownAt, places: [index] };
  }

  /** A number may also come from a compiler or from `grep -n`: it can mean the line that bears it, or bore it when the call was written. */
  #bearers(anchor: Anchor, delivered: Sighting[]): { shown: Sighting[]; unshown: number[] } {
    const then = this.seen.since(this.seen.turn.asOf, anchor.line - 1);
    const indexes = new Set([anchor.line - 1, ...(then && !isGone(then) ? then.places : [])]);
    const bearers = { shown: [] as Sighting[], unshown: [] as number[] };
    for (const index of indexes) {
      const isDelivered = delivered.some(({ fate, places }) => fate === "intact" && places[0] === index);
      if (isDelivered || !this.#fitsAt(anchor, index)) continue;
      const sightings = this.seen.ofLine(index);
      const sighting = sightings.find(({ fate }) => fate === "intact") ?? sightings[0];
      const isProven = () => anchor.start?.trimEnd() === this.file.text(index).trim() && this.#isUnique(index);
      if (sighting?.fate !== "intact" && isProven()) bearers.shown.push(this.#lineAt(index, "intact", 0));
      else if (sighting) bearers.shown.push({ ...sighting, places: [index] });
      else bearers.unshown.push(index);
    }
    return bearers;
  }

  #find(anchor: Reference): Finding {
    const { seen, file } = this;
    const { pin } = anchor;
    const here = anchor.line - 1;
    if (anchor.isEnd) return { index: file.lineCount - 1, meanings: [], places: [Math.max(0, file.lineCount - 1)] };
    const isRemembered = this.#policy.remembers && !pin;
    const meanings = isRemembered ? seen.meanings(anchor, file) : [];
    if (pin) meanings.push(seen.since(pin.at, pin.index) ?? this.#lineAt(pin.index, "intact", pin.at));
    else if (!isRemembered && this.#fitsAt(anchor, here)) meanings.push(this.#lineAt(here, "intact", 0));
    const { shown = [], unshown = [] } =
      isRemembered && anchor.hash === undefined ? this.#bearers(anchor, meanings) : {};
    meanings.push(...shown);

    const index = meanings[0]?.places[0];
    const holds =
      index !== undefined &&
      unshown.length === 0 &&
      meanings.every(({ fate, places }) => fate === "intact" && places[0] === index) &&
      (this.#policy.lenient || index === here) &&
      // An anchor from before our record began may mean a twin.
      !(isRemembered && seen.isUntracked && !(anchor.hash !== undefined && this.#isUnique(index)));
    if (holds) {
      this.located.set(anchor, index);
      return { index, meanings, places: [index] };
    }
    if (index !== undefined) meanings.push(...unshown.map((at) => this.#lineAt(at, "intact", 0)));
    const indexes = index === undefined ? this.#lookAlikes(anchor) : meanings.flatMap(({ places }) => places);
    const places = [...new Set(indexes.map((at) => Math.max(0, Math.min(at, file.lineCount - 1))))];
    this.problems.push({ kind: index === undefined ? "unseen" : "stale", anchor, meanings, places });
    return { meanings, places };
  }

  /** The anchor's line and, if that does not fit it, the nearest line that does. For showing only. */
  #lookAlikes(anchor: Anchor): number[] {
    const index = anchor.line - 1;
    for (let distance = 0; distance <= SEARCH_RADIUS; distance++) {
      const twin = [index + distance, index - distance].find((at) => this.#fitsAt(anchor, at));
      if (twin !== undefined) return [index, twin];
    }
    return [index];
  }
}

/** A run of new seams ends at the first line that is as it was. A lone seam is where lines were removed. */
function changedAmong(seams: number[]): number[] {
  return seams.filter((seam, at) => seams[at + 1] === seam + 1 || seams[at - 1] !== seam - 1);
}
