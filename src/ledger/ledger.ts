import { LRUCache } from "lru-cache";
import { ABSENT, type Stamp } from "../change/version.ts";
import type { Changed, LedgerEvent, Turn } from "./events.ts";
import { FileRecord } from "./file-record.ts";
import { Seen } from "./seen.ts";

const DEFAULT_LIMITS = { maxFiles: 5000, maxRows: 500_000 };
const MAX_OWN_CHANGES = 5000;

/** What was delivered of each file, and what has changed since. It is a fold of events, so replay restores it. */
export class Ledger {
  #clock = 0;
  readonly #records: LRUCache<string, FileRecord>;
  /** Files whose rows the model has seen, but of which we have no record. */
  readonly #untracked = new Set<string>();
  readonly #own: Changed[] = [];

  constructor({ maxFiles, maxRows } = DEFAULT_LIMITS) {
    this.#records = new LRUCache({
      max: maxFiles,
      maxSize: maxRows,
      sizeCalculation: ({ sightings }) => Math.min(maxRows, sightings.size + 1),
      dispose: (_record, key, reason) => reason === "evict" && this.#untracked.add(key),
    });
  }

  get now(): number {
    return this.#clock;
  }

  /** The changes that we made, the oldest first. */
  get ownChanges(): readonly Changed[] {
    return this.#own;
  }

  latest(key: string): Stamp | undefined {
    return this.#records.get(key)?.latest;
  }

  asOf(turn: Turn, key: string): Seen {
    return new Seen(this.#records.get(key) ?? this.#newRecord(key, ABSENT), turn);
  }

  /** `horizon` is the earliest `asOf` that a call of the model can still have, and `texts` are those of the rows. */
  append(event: LedgerEvent, horizon = this.#clock, texts?: string[]): void {
    const { key } = event;
    const now = ++this.#clock;
    if (event.type === "untracked") {
      this.#records.delete(key);
      this.#untracked.add(key);
      return;
    }
    const first = event.type === "delivered" ? event.version : { id: event.changes.before[0], lineCount: 0 };
    const record = this.#records.get(key) ?? this.#newRecord(key, first);
    if (event.type === "delivered") record.deliver(event, now, horizon, texts);
    else record.change(event, now);
    if (event.type === "changed" && event.by !== "outside" && !event.derived && this.#own.push(event) > MAX_OWN_CHANGES)
      this.#own.shift();
    // The cache weighs an entry only when it is new to it.
    this.#records.delete(key);
    this.#records.set(key, record);
  }

  forgetMaps(): void {
    for (const record of this.#records.values()) record.mapShown = false;
  }

  #newRecord(key: string, latest: Stamp): FileRecord {
    const record = new FileRecord(latest);
    if (this.#untracked.has(key)) record.untrackedUntil = Infinity;
    return record;
  }
}
