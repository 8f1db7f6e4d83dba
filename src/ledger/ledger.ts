import { LRUCache } from "lru-cache";
import { ABSENT, type Stamp } from "../change/version.ts";
import type { Changed, LedgerEvent, Left, Turn } from "./events.ts";
import { History } from "./history.ts";
import { type Recall, Seen } from "./seen.ts";

const DEFAULT_LIMITS = { maxFiles: 5000, maxRows: 5_000_000 };
const MAX_OWN_CHANGES = 5000;

/** What was delivered of each file, and what has changed since. It holds only events, so replay restores it. */
export class Ledger {
  #clock = 0;
  /** Asking leaves its order alone, since that is no event. */
  readonly #histories: LRUCache<string, { history: History }>;
  /** Files whose rows the model has seen, but of which we have no history. */
  readonly #untracked = new Set<string>();
  readonly #own: Changed[] = [];
  readonly #left: Left[] = [];

  constructor({ maxFiles, maxRows } = DEFAULT_LIMITS) {
    this.#histories = new LRUCache({
      max: maxFiles,
      maxSize: maxRows,
      sizeCalculation: ({ history }) => Math.min(maxRows, history.size + 1),
      dispose: (_history, key, reason) => reason === "evict" && this.#untracked.add(key),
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
    return this.#histories.peek(key)?.history.latest;
  }

  asOf(turn: Turn, key: string, recall: Recall): Seen {
    return new Seen(this.#historyOf(key, ABSENT), turn, this.#left, recall);
  }

  append(event: LedgerEvent): void {
    const now = ++this.#clock;
    if (event.type === "left") return void this.#left.push(event);
    const { key } = event;
    if (event.type === "untracked") {
      const [{ heir }, held] = [event, this.#histories.peek(key)];
      this.#histories.delete(key);
      if (held && heir && this.#histories.has(heir)) held.history.untrackedAt = now;
      if (held && heir) this.#histories.set(heir, held);
      return void this.#untracked.add(key);
    }
    if (event.type === "changed" && event.by !== "outside" && !event.derived && this.#own.push(event) > MAX_OWN_CHANGES)
      this.#own.shift();
    if (event.type === "changed" && event.entry) return;
    const first = event.type === "delivered" ? event.version : { id: event.changes.before[0], lineCount: 0 };
    const history = this.#historyOf(key, first);
    if (event.type === "delivered") history.deliver(event, now);
    else history.change(event, now);
    // The cache weighs a value only when it is new to it.
    this.#histories.set(key, { history });
  }

  #historyOf(key: string, latest: Stamp): History {
    return this.#histories.peek(key)?.history ?? new History(latest, this.#untracked.has(key) ? 0 : undefined);
  }
}
