import { ChangeSet } from "../change/change-set.ts";
import { commonSpans, hasLine, mergeSpans, spansOf, withoutSpans } from "../text/rows.ts";
import type { Span, TextFile } from "../text/text-file.ts";
import { type Left, spanOf, type Turn } from "./events.ts";
import { type Entry, type History, isStep, type Showing, type Step } from "./history.ts";

/** Gives the content of a version of the file, if it is still kept. */
export type Recall = (id: string) => TextFile | undefined;

/** The lines that a change brought in, and the line next to each place where it only removed some. */
function touchedBy({ changes, event }: Step): Span[] {
  const last = changes.after.lineCount - 1;
  const respaced = new Set(event.respaced?.map(([[start]]) => start));
  return changes
    .hunks()
    .filter(({ old }) => !respaced.has(old.start))
    .map(({ fresh: { start, end } }) => ({
      start: Math.min(start, last),
      end: Math.max(end, Math.min(start, last) + 1),
    }));
}

const lists = ({ event }: Showing, name: string) => event.symbols?.some((one) => one === "*" || one === name);

const toldBy = ({ spans, event: { asked } }: Showing) =>
  asked?.overwritten ? mergeSpans([...spans, ...asked.overwritten.map(spanOf)]) : spans;

/** Which lines of one file the writer of one call can know. All spans are of the present version. */
export class Seen {
  readonly turn: Turn;
  readonly history: History;
  readonly recall: Recall;
  /** Every change, and the deliveries that came before the call was written. */
  readonly entries: Entry[];
  readonly views: Showing[];
  /** The call was written after this time. Where the host cannot tell, only anchors prove that a result has arrived. */
  writtenAfter: number;
  readonly #left: readonly Left[];
  #known: Span[] | undefined;
  #inContext: Span[] | undefined;
  #missed: Span[] | undefined;

  constructor(history: History, turn: Turn, left: readonly Left[], recall: Recall) {
    [this.history, this.turn, this.#left, this.recall] = [history, turn, left, recall];
    this.entries = history.entries.filter((entry) => isStep(entry) || entry.at <= turn.asOf);
    this.views = this.entries.filter((entry): entry is Showing => !isStep(entry));
    const proofs = this.entries.map((entry) => (isStep(entry) ? entry.event : entry.event.asked)?.basis ?? 0);
    this.writtenAfter = this.views.some(({ event }) => event.blind) ? Math.max(...proofs) : turn.asOf;
  }

  get isEmpty(): boolean {
    return !this.entries.some((entry) => (isStep(entry) ? entry.event.typed : entry.spans.length > 0));
  }

  get hasClippedLines(): boolean {
    return this.views.some(({ event }) => event.parts);
  }

  get mapShown(): boolean {
    const since = this.#since(({ event }) => event.by !== "edit");
    return since.some(
      (view) => view.event.to === "model" && view.event.symbols?.includes("*") && !this.hasLeft(view, true),
    );
  }

  /** Whether the caller may hold anchors of this file that we know nothing of. A refusal or a whole read ends that. */
  get isUntracked(): boolean {
    const { untrackedAt } = this.history;
    const isEnd = ({ at, event: { to, asked, blind, as, hashes, version } }: Showing) =>
      at > (untrackedAt ?? 0) &&
      to === "model" &&
      (asked?.anchors?.length || (as === "read" && !blind && hashes.length === 3 * version.lineCount));
    return this.turn.audience === "model" && untrackedAt !== undefined && !this.views.some(isEnd);
  }

  /** Whether we have changed the file since the caller last read it. */
  get awaitsRead(): boolean {
    const isOurs = ({ event }: Step) => event.by !== "outside";
    const isRead = ({ event, spans }: Showing) =>
      event.as === "read" && (spans.length > 0 || event.version.lineCount === 0);
    return this.entries.filter(isStep).some(isOurs) && !this.#since(isOurs).some(isRead);
  }

  /** What the model is sent also counts for the scripts that it writes, but not the other way round. */
  reaches({ event }: Showing): boolean {
    return event.to === "model" || this.turn.audience === "script";
  }

  /** Whether the call cannot have been written without this delivery. */
  isSure(view: Showing): boolean {
    return this.reaches(view) && (!view.event.blind || view.at <= this.writtenAfter);
  }

  hasLeft({ at }: Entry, orSummarised = false): boolean {
    const holds = ({ from, to, summarised }: Left) => from < at && at <= to && (orSummarised || !summarised);
    return this.turn.audience === "model" && this.#left.some(holds);
  }

  /** Whether the caller has been given a symbol's range. */
  hasRangeOf(name: string): boolean {
    return this.views.some((view) => lists(view, name) && !this.hasLeft(view));
  }

  /** Whether a name's symbols were listed since lines last shifted. A search's heading gives only one of them. */
  hasListed(name: string): boolean {
    const isShift = ({ changes }: Step) => changes.shiftsLines;
    const isListing = (view: Showing) => lists(view, name) && (view.event.as !== "glimpse" || view.spans.length === 0);
    return !this.entries.filter(isStep).some(isShift) || this.#since(isShift).some(isListing);
  }

  /** The lines that anyone was given, or that the model typed. */
  get known(): Span[] {
    this.#known ??= this.#lines((entry) => !this.hasLeft(entry) && (isStep(entry) || !this.isAside(entry)));
    return this.#known;
  }

  /** The lines that stand in the model's own context. */
  get inContext(): Span[] {
    this.#inContext ??= this.#lines((entry) => !this.hasLeft(entry, true) && (isStep(entry) || this.reaches(entry)));
    return this.#inContext;
  }

  /** Rows that the caller cannot have been sent. */
  isAside({ event }: Showing): boolean {
    return event.unprinted === true && this.turn.audience === "model";
  }

  /** Where others have changed the file since the caller first saw it, and it has not looked since. */
  get missed(): Span[] {
    let wasSeen = false;
    this.#missed ??= this.#follow((spans, entry) => {
      wasSeen ||= !isStep(entry) || entry.event.by === "write";
      if (!isStep(entry)) return this.reaches(entry) ? withoutSpans(spans, toldBy(entry)) : spans;
      return wasSeen && entry.event.by === "outside" ? [...spans, ...touchedBy(entry)] : spans;
    }, "any");
    return this.#missed;
  }

  /** The lines that a look at this or a later version has surely shown. */
  lookedAt(version: number): Span[] {
    const isLook = (view: Showing) => view.version >= version && view.event.as !== "glimpse" && this.isSure(view);
    return this.#lines((entry) => !isStep(entry) && isLook(entry));
  }

  /** The refusals that were about just these lines. */
  refusalsOf({ start, end }: Span): Showing[] {
    return this.views.filter((view) => {
      if (!view.event.asked?.ranges || !this.reaches(view)) return false;
      const later = this.entries.filter(isStep).filter(({ version }) => version >= view.version);
      const now = (index: number) => later.reduce((at, { changes }) => changes.map(at).index, index);
      return view.event.asked.ranges.some(([from, length]) => length === end - start && now(from) === start);
    });
  }

  /** Of these lines, those of which only a part was ever shown. */
  clippedAmong(spans: Span[]): number[] {
    if (!this.hasClippedLines) return [];
    const partsOf = (view: Showing) => spansOf(view.event.parts?.map(({ line }) => line - 1) ?? []);
    const whole = this.#follow((own, entry) => [
      ...own,
      ...(isStep(entry) ? (entry.event.typed?.map(spanOf) ?? []) : withoutSpans(entry.spans, partsOf(entry))),
    ]);
    const candidates = withoutSpans(spans, whole);
    const shown = new Map<number, number>();
    for (const view of candidates.length > 0 ? this.views : []) {
      for (const { line, from, to = Infinity } of view.event.parts ?? []) {
        const [now] = this.#follow((own, entry) => (entry === view ? spansOf([line - 1]) : own));
        const before = shown.get(now?.start ?? -1) ?? 0;
        if (now) shown.set(now.start, from <= before ? Math.max(before, to) : before);
      }
    }
    return [...shown].flatMap(([index, chars]) => (chars < Infinity && hasLine(candidates, index) ? index : []));
  }

  /** The lines of `span` that are new since that version, and those that have come to follow another old line. */
  changedWithin(span: Span, version: number): Span[] {
    let [back, reached] = [ChangeSet.keeping(this.history.latest, span), this.history.version];
    for (let at = this.entries.length - 1; at >= 0 && reached > version; at--) {
      const step = this.entries[at] as Entry;
      if (!isStep(step) || step.version >= reached) continue;
      const isUndone = step.restores && step.restores.version >= version;
      if (!isUndone) back = back.compose(step.changes.invert());
      reached = (isUndone ? step.restores?.version : undefined) ?? step.version;
    }
    const old = back.kept.map(({ from, length }) => ({ start: from, end: from + length }));
    const joints = old.flatMap(({ start }, at) => (start === old[at - 1]?.end ? start : []));
    return mergeSpans([...withoutSpans([span], old), ...spansOf(joints)]);
  }

  /** The deliveries since the last change of a kind. */
  #since(isLast: (step: Step) => boolean): Showing[] {
    const last = this.entries.findLast((entry) => isStep(entry) && isLast(entry));
    return this.views.filter(({ version }) => version > (last?.version ?? -1));
  }

  #lines(counts: (entry: Entry) => boolean): Span[] {
    return this.#follow((spans, entry) => {
      if (!counts(entry)) return spans;
      return [...spans, ...(isStep(entry) ? (entry.event.typed?.map(spanOf) ?? []) : toldBy(entry))];
    });
  }

  /**
   * Carries a set of lines to the present, with an `update` at each entry. A respaced place is in it if all, or any, of
   * its old lines were.
   */
  #follow(update: (spans: Span[], entry: Entry) => Span[], inherits: "all" | "any" = "all"): Span[] {
    const before = new Map<Step | undefined, Span[]>();
    let spans: Span[] = [];
    for (const entry of this.entries) {
      if (isStep(entry)) {
        const old = spans;
        const kept = old.flatMap((span) => entry.changes.keptWithin(span));
        const respaced = entry.event.respaced?.filter(([from]) =>
          inherits === "all"
            ? withoutSpans([spanOf(from)], old).length === 0
            : commonSpans([spanOf(from)], old).length > 0,
        );
        spans = mergeSpans([
          ...kept.map(({ to, length }) => ({ start: to, end: to + length })),
          ...(respaced?.map(([, to]) => spanOf(to)) ?? []),
          ...(before.get(entry.restores) ?? []),
        ]);
        before.set(entry, old);
      }
      const updated = update(spans, entry);
      if (updated !== spans) spans = mergeSpans(updated);
    }
    return spans;
  }
}
