import { ChangeSet } from "../change/change-set.ts";
import type { Stamp } from "../change/version.ts";
import type { Span } from "../text/text-file.ts";
import { type Changed, type Delivered, spanOf } from "./events.ts";

const MAX_ENTRIES = 2000;

/** A change. `version` counts the changes before it. */
export interface Step {
  at: number;
  version: number;
  changes: ChangeSet;
  event: Partial<Changed>;
  /** For an undo that brought the very bytes back: the change that it took back. */
  restores?: Step | undefined;
}

/** A delivery. */
export interface Showing {
  at: number;
  version: number;
  spans: Span[];
  event: Delivered;
}

export type Entry = Step | Showing;

export const isStep = (entry: Entry): entry is Step => "changes" in entry;

/** One file's events, in the order of its versions. All else is worked out from them when a call asks. */
export class History {
  readonly entries: Entry[] = [];
  latest: Stamp;
  version = 0;
  /** If the model may have rows of this file that no entry tells of: since when. */
  untrackedAt: number | undefined;
  /** The rows and runs that it holds. */
  size = 0;

  constructor(latest: Stamp, untrackedAt?: number) {
    this.latest = latest;
    this.untrackedAt = untrackedAt;
  }

  change(event: Changed, at: number): void {
    const given = ChangeSet.fromJSON({ ...event.changes, kept: event.followed ?? event.changes.kept });
    if (given.before.id !== this.latest.id) this.#step(new ChangeSet(this.latest, given.before), { by: "outside" }, at);
    const undone = event.undoes && this.#lastStep((step) => step.event.transaction === event.undoes?.at(-1));
    const restores = undone?.changes.before.id === given.after.id ? undone : undefined;
    this.#step(given, event, at, restores);
  }

  deliver(event: Delivered, at: number): void {
    // The file can move on between the making of a row and its delivery.
    const isCurrent = event.version.id === this.latest.id;
    const next = isCurrent ? undefined : this.#lastStep(({ changes }) => changes.before.id === event.version.id);
    if (isCurrent || next)
      this.#add({ at, version: next?.version ?? this.version, spans: event.spans.map(spanOf), event }, next);
    else this.untrackedAt = at;
  }

  #lastStep(fits: (step: Step) => boolean): Step | undefined {
    return this.entries.findLast((entry): entry is Step => isStep(entry) && fits(entry));
  }

  #step(changes: ChangeSet, event: Step["event"], at: number, restores?: Step): void {
    this.#add({ at, version: this.version++, changes, event, restores });
    this.latest = changes.after;
  }

  #add(entry: Entry, before?: Step): void {
    const sizeOf = (one: Entry) => (isStep(one) ? one.changes.kept.length : one.event.hashes.length / 3);
    this.entries.splice(before ? this.entries.indexOf(before) : this.entries.length, 0, entry);
    this.size += sizeOf(entry);
    for (const dropped of this.entries.splice(0, this.entries.length - MAX_ENTRIES)) {
      this.size -= sizeOf(dropped);
      this.untrackedAt = Math.max(this.untrackedAt ?? 0, dropped.at);
    }
  }
}
