// Which of our changes can still be taken back, and where their files are now.
import type { Changed } from "../../../ledger/events.ts";
import { liesIn, pathAfter } from "../../../text/entries.ts";

/** For each file. */
export const UNDO_DEPTH = 20;
export const CUT_OFF = "The last call was cut off, and changed nothing. Undo again to take back the change before it.";

export interface Whereabouts {
  key: string;
  /** For a move: the place that it came from. */
  from: string | undefined;
}

/** Follows the file of each change through our later moves. */
export function createTracer(ownChanges: readonly Changed[]): (event: Changed) => Whereabouts {
  const order = new Map(ownChanges.map((event, at) => [event, at]));
  const relocations = ownChanges.filter(({ entry }) => entry);
  const undone = new Set(relocations.flatMap(({ undoes = [] }) => undoes));
  const times = new Map(relocations.map((event) => [event.transaction, order.get(event) ?? 0]));
  // A move and its undo cancel out, except for what was done between them.
  const standing = relocations.filter(({ transaction = "" }) => !undone.has(transaction));
  return (event) => {
    const at = order.get(event) ?? 0;
    const isDeletion = event.entry?.entries !== undefined;
    let [key, origin] = [event.key, event.entry?.from];
    for (const later of standing) {
      const { from, to } = later.entry ?? {};
      if ((order.get(later) ?? 0) <= at || (times.get(later.undoes?.[0]) ?? -1) > at || !from) continue;
      // Its file is gone, or another has its name.
      if (!isDeletion && liesIn(to ?? from, key)) break;
      if (!to) continue;
      // A name that was given up does not move with whatever has taken it since.
      if (!isDeletion || key !== from) key = pathAfter(key, from, to);
      if (origin && origin !== from) origin = pathAfter(origin, from, to);
    }
    return { key, from: origin };
  };
}

/** Our changes that can still be taken back, the latest first. */
export function openChanges(ownChanges: readonly Changed[]): Changed[] {
  const trace = createTracer(ownChanges);
  // A move or a deletion is all of its transaction.
  const nameOf = (event: Changed, transaction = "") => transaction + (event.entry ? "" : trace(event).key);
  const undone = new Set(ownChanges.flatMap((event) => event.undoes?.map((one) => nameOf(event, one)) ?? []));
  const depths = new Map<string, number>();
  return ownChanges.toReversed().filter((event) => {
    if (event.undoes) return false;
    const { key } = trace(event);
    depths.set(key, (depths.get(key) ?? 0) + 1);
    return (depths.get(key) ?? 0) <= UNDO_DEPTH && !undone.has(nameOf(event, event.transaction));
  });
}

/** Of changes that stand the latest first, those that one call can take back: a move or a deletion goes alone. */
export function nextToUndo(events: Changed[]): Changed[] {
  const at = events.findIndex(({ entry }) => entry);
  return at === -1 ? events : events.slice(0, Math.max(1, at));
}
