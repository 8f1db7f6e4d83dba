import { ChangeSet } from "../change/change-set.ts";
import type { Stamp } from "../change/version.ts";
import { indexesOf, mergeSpans, spansOf } from "../text/rows.ts";
import type { Anchor, Changed, Delivered, SpanJson } from "./events.ts";
import { Seams } from "./seams.ts";
import { fits, follow, isGone, type Sighting, Sightings } from "./sightings.ts";

/** How many changes back a delivery, or a call that is tried again, can be followed. */
const RECENT_CHANGES = 64;

const spanOf = ([start, length]: SpanJson) => ({ start, end: start + length });

/** What was delivered of one file, kept in step with its latest known version. Only events change it. */
export class FileRecord {
  latest: Stamp;
  readonly sightings = new Sightings();
  readonly seams = new Seams();
  readonly recent: { at: number; changes: ChangeSet; event: Partial<Changed> }[] = [];
  /** The time of the last change that has left `recent`. */
  forgottenUpTo = 0;
  hasClippedLines = false;
  mapShown = false;
  /** Once lines have shifted: the symbols whose lines were listed since, or `"*"` for a whole map. */
  listedSinceShift: Set<string> | undefined;
  /** When we last changed it, and when it was first read after that. */
  changedAt = 0;
  readAgainAt: number | undefined = 0;
  /** When a refused write listed the outside changes. */
  toldAt = 0;
  /** Set if the model has older rows than we know of: when a refusal or a whole read put an end to those. */
  untrackedUntil: number | undefined;
  /** What refusals have asked since the last change. The caller cannot have gone on without a look at these. */
  #asked: { anchors: Map<number, Anchor[]>; ranges: SpanJson[] } = { anchors: new Map(), ranges: [] };

  constructor(latest: Stamp) {
    this.latest = latest;
  }

  change(event: Changed, now: number): void {
    const changes = ChangeSet.fromJSON(event.changes);
    if (changes.before.id !== this.latest.id)
      this.#follow(new ChangeSet(this.latest, changes.before), { by: "outside" }, now);
    const undone = this.recent.find(
      ({ event: { transaction } }) => transaction && transaction === event.undoes?.at(-1),
    );
    this.#follow(changes, event, now);
    if (undone?.changes.before.id !== changes.after.id) return;
    // The very bytes are back, and with them the lines that the undone change had removed.
    this.sightings.visit((sighting) => {
      if (!sighting.removal || sighting.removal.transaction !== undone.event.transaction) return;
      Object.assign(sighting, { fate: "intact", places: [sighting.removal.index], removal: undefined });
    });
  }

  /** `texts` holds the rows' texts in order, unless the event is replayed. */
  deliver(event: Delivered, now: number, horizon: number, texts?: string[]): void {
    const { to: audience, asked, symbols = [] } = event;
    const isCurrent = event.version.id === this.latest.id;
    const indexes = event.spans.map(spanOf).flatMap(indexesOf);
    const shown = new Set(indexes);
    const parts = new Map(event.parts?.map((part) => [part.line, part]));
    this.hasClippedLines ||= parts.size > 0;
    if (isCurrent && asked) this.#ask(asked, now);

    indexes.forEach((index, at) => {
      const [hash, text] = [event.hashes.slice(3 * at, 3 * at + 3), texts?.[at]];
      const fresh: Sighting = { hash, text, shownAt: now, audience, fate: "intact", places: [index] };
      if (!isCurrent) this.#catchUp(fresh, event.version);
      const earlier = this.sightings.under(index + 1);
      const isSameLine = (old: Sighting) => isCurrent && old.fate === "intact" && old.places[0] === index;
      const part = parts.get(index + 1);
      if (part) {
        const before = Math.max(0, ...earlier.filter(isSameLine).map((old) => old.shownChars ?? Infinity));
        fresh.shownChars = part.from <= before ? Math.max(before, part.to ?? Infinity) : before;
      }
      const known = earlier.find((old) => isSameLine(old) && !old.settled && old.audience === audience);
      if (known) Object.assign(known, { text: text ?? known.text, shownChars: fresh.shownChars });
      const by = known ?? fresh;
      for (const old of isCurrent ? earlier : []) {
        const isDone = old.settled?.some((one) => one.by === by && one.audience === audience);
        if (isSameLine(old) || isDone || !this.#settles(event, old, fresh, shown)) continue;
        old.settled = [...(old.settled ?? []), { by, at: now, audience }].slice(-RECENT_CHANGES);
      }
      if (!known) this.sightings.add(index + 1, fresh, horizon);
    });
    if (!isCurrent) return;
    // Only a refusal with no rows, as in strict mode, leaves its question to the next look.
    if (asked && indexes.length > 0) this.#asked.anchors.clear();

    this.#viewSeams(event, indexes, shown, now, horizon);
    const isEmpty = event.version.lineCount === 0;
    if (event.as === "read" && (indexes.length > 0 || isEmpty)) this.readAgainAt ??= now;
    for (const name of symbols) this.listedSinceShift?.add(name);
    if (audience !== "model") return;
    this.mapShown ||= symbols.includes("*");
    const isWholeRead = event.as === "read" && !event.blind && indexes.length === event.version.lineCount;
    if (this.untrackedUntil === Infinity && (asked?.anchors?.length || isWholeRead)) this.untrackedUntil = now;
  }

  /** Whether the row `fresh` ends the older meaning of its number. */
  #settles({ as, blind }: Delivered, old: Sighting, fresh: Sighting, shown: Set<number>): boolean {
    const [index = 0] = fresh.places;
    const isLook = as !== "glimpse";
    if (isLook && this.#asked.anchors.get(index + 1)?.some((anchor) => fits(old, anchor))) return true;
    // The same line came back to its number, or we typed it again where it stood.
    const isAsItWas = old.places[0] === index && old.hash === fresh.hash && old.text === fresh.text;
    if (isAsItWas && (old.fate === "moved" || old.fate === "replaced")) return true;
    if (blind) return false;
    if (old.fate === "replaced") return true;
    const last = this.latest.lineCount - 1;
    return isLook && old.places.every((place) => shown.has(isGone(old) ? Math.min(place, last) : place));
  }

  #ask({ anchors = [], ranges = [], overwrite }: NonNullable<Delivered["asked"]>, now: number): void {
    for (const anchor of anchors) {
      const others = this.#asked.anchors.get(anchor.line) ?? [];
      this.#asked.anchors.set(anchor.line, [...others.slice(-RECENT_CHANGES), anchor]);
    }
    this.#asked.ranges = [...this.#asked.ranges.slice(-RECENT_CHANGES), ...ranges];
    if (overwrite) this.toldAt = now;
  }

  #viewSeams(
    { as, blind, to: audience }: Delivered,
    indexes: number[],
    shown: Set<number>,
    at: number,
    horizon: number,
  ) {
    if (this.seams.all.length === 0) return;
    const { lineCount } = this.latest;
    // Pages of a read join up, so the seam above a page's first row counts too.
    const seams = indexes.filter((index) => as !== "glimpse" || index === 0 || shown.has(index - 1));
    if (lineCount === 0 || shown.has(lineCount - 1)) seams.push(lineCount);
    this.seams.view(spansOf(seams), { at, audience, sure: !blind }, horizon);
    if (!blind || as === "glimpse") return;
    const asked = mergeSpans(this.#asked.ranges.map(spanOf));
    const inside = seams.filter((seam) => asked.some(({ start, end }) => start < seam && seam < end));
    this.seams.view(spansOf(inside), { at, audience, sure: true }, horizon);
  }

  /** The file can move on between the making of a row and its delivery. */
  #catchUp(sighting: Sighting, version: Stamp): void {
    const first = this.recent.findLastIndex(({ changes }) => changes.before.id === version.id);
    if (first === -1) sighting.fate = "unsure";
    else for (const { changes, event } of this.recent.slice(first)) follow(sighting, changes, event);
  }

  #follow(changes: ChangeSet, event: Partial<Changed>, now: number): void {
    const { by, transaction } = event;
    this.sightings.visit((sighting) => follow(sighting, changes, event));
    // Of a file that was never shown, nobody has a picture that could be out of date.
    this.seams.follow(changes, now, by === "outside" && this.sightings.size > 0);
    if (this.recent.push({ at: now, changes, event: { by, transaction } }) > RECENT_CHANGES)
      this.forgottenUpTo = this.recent.shift()?.at ?? 0;
    if (changes.shiftsLines) this.listedSinceShift = new Set();
    if (by !== "edit") this.mapShown = false;
    if (by !== "outside") [this.changedAt, this.readAgainAt] = [now, undefined];
    this.#asked = { anchors: new Map(), ranges: [] };
    this.latest = changes.after;
  }
}
