import type { ChangeSet } from "../change/change-set.ts";
import type { Anchor, Audience, Changed, Turn } from "./events.ts";

/** What became of a line since it was shown. Only an intact one may be edited. */
export type Fate =
  | "intact"
  /** A change that we could only infer shifted it. */
  | "moved"
  /** Such a change can be read in more than one way here. */
  | "unsure"
  /** Such a change altered or deleted it. */
  | "changed"
  /** One of our edits replaced or deleted it. */
  | "replaced";

/** What one change did to a line. `shifted` and `lost` are `kept` and `gone` where the change is only inferred. */
type Step = "kept" | "shifted" | "unsure" | "gone" | "lost";

const NEXT_FATE: Record<Fate, Partial<Record<Step, Fate>>> = {
  intact: { shifted: "moved", unsure: "unsure", gone: "replaced", lost: "changed" },
  moved: { unsure: "unsure", gone: "changed", lost: "changed" },
  unsure: { gone: "changed", lost: "changed" },
  changed: {},
  replaced: {},
};

/** A line as it was delivered under a number. With no hash or text, it fits every anchor with that number. */
export interface Sighting {
  hash: string | undefined;
  /** Unknown after a resume. */
  text: string | undefined;
  shownAt: number;
  audience: Audience;
  fate: Fate;
  /** Where the line is now, where it may be or, if it is gone, where it stood. */
  places: number[];
  /** How far from its start a clipped line has been shown. */
  shownChars?: number;
  /** Later sightings under its number, each of which takes its place for the anchors that fit both. */
  settled?: { by: Sighting; at: number; audience: Audience }[];
  /** For undo: which transaction removed the line, and from where. */
  removal?: { transaction: string | undefined; index: number };
}

const MAX_PER_NUMBER = 24;
const MAX_PLACES = 4;

export const isGone = ({ fate }: Sighting) => fate === "changed" || fate === "replaced";

/** What the model is sent also counts for the scripts that it writes, but not the other way round. */
export const reaches = (delivery: { at: number; audience: Audience }, turn: Turn) =>
  delivery.at <= turn.asOf && (delivery.audience === "model" || turn.audience === "script");

export function fits({ hash, text }: Pick<Sighting, "hash" | "text">, anchor: Anchor): boolean {
  if (anchor.hash !== undefined) return hash === undefined || hash === anchor.hash;
  if (text === undefined || anchor.start === undefined) return true;
  return anchor.start === "" ? text.trim() === "" : text.trimStart().startsWith(anchor.start);
}

export function follow(sighting: Sighting, changes: ChangeSet, { by, transaction }: Partial<Changed>): void {
  const [index = 0] = sighting.places;
  const all = sighting.places.map((place) => changes.map(place));
  const present = isGone(sighting) ? [] : all.filter(({ fate }) => fate !== "gone");
  const { fate, places } = present[0] ?? all[0] ?? changes.map(index);
  const inferred = fate === "gone" ? "lost" : fate === "kept" && places[0] !== index ? "shifted" : fate;
  const next = NEXT_FATE[sighting.fate][by === "edit" ? fate : inferred] ?? sighting.fate;
  if (next === "replaced" && sighting.fate === "intact") sighting.removal = { transaction, index };
  sighting.fate = next;
  sighting.places =
    next === "unsure" ? [...new Set(present.flatMap((one) => one.places))].slice(0, MAX_PLACES) : places.slice(0, 1);
}

/** Every line of one file that was delivered, by the number that it bore. */
export class Sightings {
  readonly #byNumber = new Map<number, Sighting[]>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  under(line: number): readonly Sighting[] {
    return this.#byNumber.get(line) ?? [];
  }

  visit(visit: (sighting: Sighting, line: number) => void): void {
    for (const [line, sightings] of this.#byNumber) for (const sighting of sightings) visit(sighting, line);
  }

  /** `horizon` is the earliest `asOf` that a call of the model can still have. */
  add(line: number, sighting: Sighting, horizon: number): void {
    const earlier = this.under(line);
    const isObsolete = ({ settled, hash, text }: Sighting) =>
      settled?.some(
        ({ by, at, audience }) => audience === "model" && at <= horizon && by.hash === hash && by.text === text,
      );
    const kept = [...earlier.filter((old) => !isObsolete(old)), sighting];
    if (kept.length > MAX_PER_NUMBER) {
      const isSettled = ({ settled }: Sighting) => settled?.some(({ audience }) => audience === "model") ?? false;
      const [dropped] = kept.splice(Math.max(0, kept.findIndex(isSettled)), 1);
      // Forgetting an open meaning must not make an anchor look unambiguous, so the next one stands for both.
      if (dropped && !isSettled(dropped) && kept[0]) {
        const settled = dropped.settled && kept[0].settled;
        kept[0] = { ...dropped, hash: undefined, text: undefined, fate: "changed", removal: undefined, settled };
      }
    }
    this.#size += kept.length - earlier.length;
    this.#byNumber.set(line, kept);
  }
}
