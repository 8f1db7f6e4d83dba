import { commonSpans, hasLine, indexesOf, mergeSpans, withoutSpans } from "../text/rows.ts";
import type { Span, TextFile } from "../text/text-file.ts";
import type { Anchor } from "./events.ts";
import { isStep, type Showing } from "./history.ts";
import { anchorsWith, follow, type Meaning, meaningsOf, startsLike } from "./meanings.ts";
import type { Policy } from "./policy.ts";
import type { Seen } from "./seen.ts";

/** An anchor in a call. */
export interface Reference extends Anchor {
  /** As a message names it. */
  label: string;
  /** It is "end": the last line, whichever that is. */
  isEnd?: true;
  /** Of an operation that a refused call left: the line that it named then, and the ledger's time. */
  pin?: { index: number; at: number };
}

/** A reason to refuse. */
export type Doubt =
  | { kind: "anchor"; anchor: Reference; meanings: Meaning[] }
  | { kind: "inside"; span: Span; changed: Span[] }
  | { kind: "symbol"; name: string; changed: Span[] };

const timeOf = (reading: Meaning[]) => Math.max(...reading.map(({ at }) => at));

const isSameLine = (a: Meaning, b: Meaning) => a.fate === "kept" && b.fate === "kept" && a.index === b.index;

/** Of the ways to read an anchor or a range, one drops out if it has an outdated line, and a later one has surely been shown. */
function standing(readings: Meaning[][]): Meaning[][] {
  const latest: Meaning[] = [];
  for (const reading of readings.filter((one) => one.every(({ isSure, isOutdated }) => isSure && !isOutdated)))
    for (const [side, one] of reading.entries()) if (one.at > (latest[side]?.at ?? 0)) latest[side] = one;
  const yields = (one: Meaning, heir: Meaning | undefined) =>
    one.isOutdated && heir !== undefined && one.at < heir.at && !isSameLine(one, heir);
  return readings.filter((reading) => !reading.some((one, side) => yields(one, latest[side])));
}

const standingAlone = (meanings: Meaning[]) => standing(meanings.map((one) => [one])).flat();

/** Ends that were shown in one version go together, unless one of them has been shown since. */
function pairs(firsts: Meaning[], lasts: Meaning[]): Meaning[][] {
  const all = firsts.flatMap((first) => lasts.map((last) => [first, last]));
  const isTogether = ([first, last]: Meaning[]) => first?.version === last?.version;
  const shownTogether = all.filter((pair) => isTogether(pair) && pair.every(({ at }) => at > 0));
  const latest = shownTogether.reduce((time, pair) => Math.max(time, timeOf(pair)), -1);
  return all.filter((pair) => isTogether(pair) || timeOf(pair) > latest);
}

/** Turns the anchors of one call into lines of one version, and gathers every reason why that cannot be done. */
export class Locator {
  readonly file: TextFile;
  readonly seen: Seen;
  readonly problems: Doubt[] = [];
  /** The ranges that a refusal must show; `whole` if we cannot tell what changed inside. */
  readonly ranges: { span: Span; whole: boolean }[] = [];
  /** Anchors that hold, and their lines. */
  readonly located = new Map<Reference, number>();
  /** See `Changed`. */
  basis = 0;
  readonly #policy: Policy;
  #byText: Map<string, number[]> | undefined;

  constructor(file: TextFile, seen: Seen, policy: Policy) {
    this.file = file;
    this.seen = seen;
    this.#policy = policy;
  }

  line(anchor: Reference): number | undefined {
    return this.#decide(anchor, standingAlone(this.#meanings(anchor)));
  }

  /** Gives "reversed" for ends that are in the wrong order as they were written. */
  span(start: Reference, end: Reference): Span | "reversed" | undefined {
    if (start === end) {
      const index = this.line(start);
      return index === undefined ? undefined : { start: index, end: index + 1 };
    }
    const [starts, ends] = [this.#meanings(start), this.#meanings(end)];
    const readings = end.isEnd ? [] : standing(pairs(starts, ends));
    const [firsts = [], lasts = []] = [starts, ends].map((all, side) =>
      readings.length > 0 ? all.filter((one) => readings.some((reading) => reading[side] === one)) : standingAlone(all),
    );
    const [first, last] = [this.#decide(start, firsts), this.#decide(end, lasts)];
    const inOrder = first !== undefined && last !== undefined && first <= last;
    if (start.line > end.line && !end.isEnd && !inOrder) return "reversed";
    const places = [...this.placesOf(start, firsts), ...this.placesOf(end, lasts)];
    const span = { start: Math.min(...places), end: Math.max(...places) + 1 };
    const changed = this.#changedWithin(span, [starts, ...(end.isEnd ? [] : [ends])]);
    if (inOrder && changed.length === 0) return span;
    if (changed.length > 0 || (first !== undefined && last !== undefined))
      this.problems.push({ kind: "inside", span, changed });
    this.ranges.push({ span, whole: [starts, ends].some((all) => !all.some(({ permits }) => permits)) });
    return undefined;
  }

  /** A symbol is named afresh, so our own earlier edits of it are no obstacle. Outside changes are. */
  symbol(name: string, span: Span): Span | undefined {
    if (!this.#policy.remembers) return span;
    const changed = commonSpans([span], this.seen.missed);
    if (changed.length === 0 && [span.start, span.end - 1].every((index) => hasLine(this.seen.known, index)))
      return span;
    this.problems.push({ kind: "symbol", name, changed });
    this.ranges.push({ span, whole: true });
    return undefined;
  }

  /** Whether `anchor` is, or ever was, one of this file's. */
  knows(anchor: Anchor): boolean {
    return this.fitsAt(anchor, anchor.line - 1) || meaningsOf(anchor, this.seen, this.file).length > 0;
  }

  /** The anchors of the shown lines that have this hash and start like this. */
  withHash(hash: string, start: string): Anchor[] {
    const byLine = new Map<number, Anchor>();
    for (const anchor of anchorsWith(hash, this.seen))
      for (const { fate, index } of meaningsOf(anchor, this.seen, this.file))
        if (fate === "kept" && this.file.text(index).trimStart().startsWith(start)) byLine.set(index, anchor);
    return [...byLine.values()];
  }

  fitsAt(anchor: Anchor, index: number): boolean {
    const { file } = this;
    if (index < 0 || index >= file.lineCount) return false;
    return anchor.hash === undefined ? startsLike(file.text(index), anchor) : file.hash(index) === anchor.hash;
  }

  /** Where the lines are or stood that an anchor may mean. */
  placesOf({ line }: Anchor, meanings: Meaning[]): number[] {
    const places = meanings.length > 0 ? meanings.map(({ index }) => index) : [line - 1];
    return [...new Set(places.map((index) => Math.max(0, Math.min(index, this.file.lineCount - 1))))];
  }

  /**
   * What is new inside a range since any time that its anchors may be quoted from. That they were shown again helps only
   * if a look has shown what is new as well, or a refusal has been about this very range.
   */
  #changedWithin(span: Span, sides: Meaning[][]): Span[] {
    const { seen } = this;
    if (!this.#policy.remembers || sides.some((all) => all.length === 0)) return [];
    const shown = sides.map((all) => (all.some(({ at }) => at > 0) ? all.filter(({ at }) => at > 0) : all));
    const versionsOf = (all: Meaning[]) => all.map(({ version }) => version);
    const earliest = Math.max(...shown.map((all) => Math.min(...versionsOf(all))));
    const latest = Math.min(...shown.map((all) => Math.max(earliest, ...versionsOf(all.filter((one) => one.isSure)))));
    const quoted = new Set(versionsOf(shown.flat()).filter((version) => version >= earliest));
    const changed = mergeSpans([...quoted].flatMap((version) => seen.changedWithin(span, version)));
    const isAsSince = (from: number) =>
      [from, ...quoted].every((version) => version < from || seen.changedWithin(span, version).length === 0);
    const isShownAgain = () =>
      latest > earliest && isAsSince(latest) && withoutSpans(changed, seen.lookedAt(latest)).length === 0;
    const isAnswered = ({ at, version }: Showing) =>
      shown.every((all) => all.some((one) => one.at >= at)) && isAsSince(version);
    const unseen = changed.length === 0 || isShownAgain() || seen.refusalsOf(span).some(isAnswered) ? [] : changed;
    return unseen.length > 0 ? unseen : commonSpans([{ ...span, start: span.start + 1 }], seen.missed);
  }

  #isUnique(index: number): boolean {
    const { file } = this;
    this.#byText ??= Map.groupBy(indexesOf({ start: 0, end: file.lineCount }), (at) => file.text(at).trim());
    return this.#byText.get(file.text(index).trim())?.length === 1;
  }

  /** The line that stood at `index` at that time. */
  #lineAt(index: number, time = Infinity): Meaning {
    const { entries, history } = this.seen;
    const next = entries.findIndex((entry) => isStep(entry) && entry.at > time);
    const version = entries[next]?.version ?? history.version;
    const line = follow(this.seen, (next === -1 ? entries.length : next) - 1, index);
    return { ...line, at: 0, version, isSure: false, permits: true };
  }

  #meanings(anchor: Reference): Meaning[] {
    const { seen, file } = this;
    const here = anchor.line - 1;
    if (anchor.isEnd) return [this.#lineAt(file.lineCount - 1)];
    if (anchor.pin) return [this.#lineAt(anchor.pin.index, anchor.pin.at)];
    if (!this.#policy.remembers) return this.fitsAt(anchor, here) ? [this.#lineAt(here)] : [];
    const shown = meaningsOf(anchor, seen, file);
    if (anchor.hash !== undefined) return shown;
    // A number may also come from a compiler or from `grep -n`: it can mean any line that bore it when the call may have been written.
    const bearers = [seen.writtenAfter, ...seen.entries.filter(isStep).map(({ at }) => at)]
      .flatMap((time) => (time >= seen.writtenAfter ? this.#lineAt(here, time) : []))
      .filter(({ fate, index }) => fate === "kept" && this.fitsAt(anchor, index))
      .map((bearer) => {
        const isQuoted = () => anchor.start === file.text(bearer.index).trim() && this.#isUnique(bearer.index);
        return { ...bearer, permits: hasLine(seen.known, bearer.index) || isQuoted() };
      });
    return [...shown, ...bearers];
  }

  #decide(anchor: Reference, meanings: Meaning[]): number | undefined {
    const [{ index, at } = { index: -1, at: 0 }] = meanings;
    const isGiven = anchor.isEnd || anchor.pin || !this.#policy.remembers;
    const holds =
      meanings.some(({ permits }) => permits) &&
      meanings.every((one) => one.fate === "kept" && one.index === index) &&
      (this.#policy.lenient || index === anchor.line - 1) &&
      // An anchor from before our record began may mean a twin.
      (isGiven || !this.seen.isUntracked || (anchor.hash !== undefined && this.#isUnique(index)));
    this.basis = Math.max(this.basis, at);
    if (!holds) return void this.problems.push({ kind: "anchor", anchor, meanings });
    this.located.set(anchor, index);
    return index;
  }
}
