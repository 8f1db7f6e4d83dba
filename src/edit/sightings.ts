/** What became of a line since it was shown. Only an intact one may be edited. */
export type Fate =
  | "intact"
  /** An outside change shifted it. */
  | "moved"
  /** An outside change can be read in more than one way here. */
  | "unsure"
  /** An outside change altered or deleted it. */
  | "changed"
  /** One of our edits replaced or deleted it. */
  | "replaced";

/** One showing of an anchor. */
export interface Sighting {
  /** Where the line is now or, if it is gone, where it stood. */
  index: number;
  fate: Fate;
  shownAt: number;
  /** When this anchor was first shown for this line. */
  since: number;
  /** When a later showing of the same anchor took its place. */
  overriddenAt?: number;
}

const MAX_ANCHORS = 100_000;
const MAX_PER_ANCHOR = 8;

function standsAt({ overriddenAt }: Sighting, time: number): boolean {
  return overriddenAt === undefined || overriddenAt > time;
}

/** Every anchor shown for one file, and the lines that it stood for. */
export class Sightings {
  readonly #byAnchor = new Map<string, Sighting[]>();

  get size(): number {
    return this.#byAnchor.size;
  }

  /** What a call issued at `issuedAt` can mean by `anchor`: nothing that was shown later. */
  meanings(anchor: string, issuedAt: number): Sighting[] {
    const sightings = this.#byAnchor.get(anchor) ?? [];
    return sightings.filter((sighting) => sighting.shownAt <= issuedAt && standsAt(sighting, issuedAt));
  }

  /** `issuedAt` is that of the call that shows the anchor. Its sibling calls still need what they were issued with. */
  add(anchor: string, sighting: Sighting, settles: boolean, issuedAt: number): void {
    const earlier = this.#byAnchor.get(anchor);
    if (!earlier) {
      if (this.#byAnchor.size >= MAX_ANCHORS) this.#forgetOlderHalf();
      this.#byAnchor.set(anchor, [sighting]);
      return;
    }
    for (const old of earlier) {
      // Where a line stood that something else removed is only a guess.
      const samePlace = old.index === sighting.index && old.fate !== "changed";
      if (samePlace && old.fate === "intact") sighting.since = Math.min(sighting.since, old.since);
      if (samePlace || settles) old.overriddenAt ??= sighting.shownAt;
    }
    const kept = [...earlier.filter((old) => standsAt(old, issuedAt)), sighting];
    // Dropping from the middle keeps an ambiguous anchor ambiguous.
    if (kept.length > MAX_PER_ANCHOR) kept.splice(2, kept.length - MAX_PER_ANCHOR);
    this.#byAnchor.delete(anchor);
    this.#byAnchor.set(anchor, kept);
  }

  /** Lets `follow` update each sighting. It may return a second place where the line could be. */
  update(follow: (sighting: Sighting) => Sighting | undefined): void {
    for (const sightings of this.#byAnchor.values()) {
      for (let at = sightings.length - 1; at >= 0; at--) {
        const rival = follow(sightings[at] as Sighting);
        if (rival && sightings.length < MAX_PER_ANCHOR) sightings.splice(at + 1, 0, rival);
      }
    }
  }

  /** The sightings, by any anchor, of the line that is now at `index`. */
  ofLine(index: number, issuedAt: number): Sighting[] {
    const found: Sighting[] = [];
    for (const sightings of this.#byAnchor.values()) {
      for (const sighting of sightings)
        if (sighting.index === index && sighting.shownAt <= issuedAt) found.push(sighting);
    }
    return found;
  }

  /** The lines that were shown and are still there. */
  shownLines(): Set<number> {
    const shown = new Set<number>();
    for (const sightings of this.#byAnchor.values()) {
      for (const { index, fate } of sightings) if (fate === "intact" || fate === "moved") shown.add(index);
    }
    return shown;
  }

  #forgetOlderHalf(): void {
    for (const anchor of [...this.#byAnchor.keys()].slice(0, MAX_ANCHORS / 2)) this.#byAnchor.delete(anchor);
  }
}
