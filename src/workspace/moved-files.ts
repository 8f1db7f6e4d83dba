// A file's record follows it to its new name.
import type { Version } from "../change/version.ts";
import type { LedgerEvent, Untracked } from "../ledger/events.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { liesIn, pathAfter } from "../text/entries.ts";
import { exists, type FilePath, ledgerKeyOf, realOfKey } from "../text/paths.ts";

export class MovedFiles {
  readonly #ledger: Ledger;
  readonly #keys = new Set<string>();
  readonly #heirs = new Map<string, string>();
  /** The files by their latest version, as of a time of the ledger. */
  #index: { at: number; byId: Map<string | undefined, string[]> } | undefined;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** To be told of every event. */
  note(event: LedgerEvent): void {
    if (event.type !== "left") this.#keys.add((event.type === "untracked" && event.heir) || event.key);
    if (event.type !== "untracked" || !event.heir) return;
    // Without this, a move there and back would be a loop.
    this.#heirs.delete(event.heir);
    this.#heirs.set(event.key, event.heir);
  }

  /** Where the file that was at `real` is now, if it has moved. */
  placeOf(real: string): string | undefined {
    const heir = this.#heirs.get(real);
    return heir && (exists(heir) ? heir : this.placeOf(heir));
  }

  /** What tells the ledger that a file or a folder has moved. */
  eventsOf(from: string, to: string): Untracked[] {
    return [...this.#keys].flatMap((key) => {
      const real = realOfKey(key);
      const heir = pathAfter(real, from, to) + key.slice(real.length);
      return liesIn(from, real) && this.#ledger.latest(key) ? { type: "untracked", key, heir } : [];
    });
  }

  /**
   * The file that something else has moved to `path`: the only one that is gone, and that had these very bytes when we
   * last saw it. So every row that was shown of it is true of this one, whatever happened in between.
   */
  originOf(path: FilePath, version: Version): string | undefined {
    const at = this.#ledger.now;
    if (this.#index?.at !== at) {
      for (const key of this.#keys) if (!this.#ledger.latest(key)) this.#keys.delete(key);
      this.#index = { at, byId: Map.groupBy(this.#keys, (key) => this.#ledger.latest(key)?.id) };
    }
    const isOfItsForm = (key: string) => key === ledgerKeyOf({ ...path, real: realOfKey(key) });
    const twins = version.lineCount > 0 ? (this.#index.byId.get(version.id) ?? []) : [];
    const [gone, another] = twins.filter((key) => isOfItsForm(key) && !exists(realOfKey(key)));
    return gone && !another ? realOfKey(gone) : undefined;
  }
}
