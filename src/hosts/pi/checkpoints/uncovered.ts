// Which of our own tools' changes the ledger must take back, since the checkpoints do not hold their files.
import { dirname, join, relative } from "node:path";
import type { Store } from "../../../checkpoint/store.ts";
import type { Changed } from "../../../ledger/events.ts";
import { liesIn, pathAfter } from "../../../text/entries.ts";

/** Leaves out a move or a deletion together with its undo, and the edits of a file that ends as it began. */
function withEffect(events: Changed[]): Changed[] {
  const standing = new Set<Changed>();
  const relocations = new Map<string | undefined, Changed>();
  for (const event of events) {
    const undone = event.entry && event.undoes && relocations.get(event.undoes[0]);
    if (!undone || !standing.delete(undone)) standing.add(event);
    if (event.entry) relocations.set(event.transaction, event);
  }
  const edits = Map.groupBy(
    events.filter(({ entry }) => !entry),
    ({ key }) => key,
  );
  const isIdle = (ofFile: Changed[] = []) => ofFile[0]?.changes.before[0] === ofFile.at(-1)?.changes.after[0];
  return [...standing].filter(({ key, entry }) => entry || !isIdle(edits.get(key)));
}

/** What a folder's move or deletion did to one thing in it. */
function partOf(event: Changed, top: string, gap: string): Changed[] {
  const { from, to, made = to, entries } = event.entry ?? {};
  const [start, end] = [from, to].map((place) => place && pathAfter(gap, top, place));
  const name = relative(top, gap);
  const inside = entries
    ?.filter((one) => liesIn(name, one.name))
    .map((one) => ({ ...one, name: relative(name, one.name) }));
  return inside?.length === 0
    ? []
    : [{ ...event, key: end ?? gap, entry: { from: start, to: end, made, entries: inside } }];
}

/** `events` are the oldest first. In the result, an undo is a change like any other. */
export function uncoveredAmong(events: Changed[], store: Store, checkpoints: string[]): Changed[] {
  const standing = withEffect(events);
  if (standing.length === 0) return [];
  const leftOut = [...new Set(checkpoints)].flatMap((id) => [...store.load(id).leftOut.keys()]);
  const gaps = new Set(leftOut.map((path) => join(store.root, path)));
  const isUncovered = (path: string): boolean =>
    path !== store.root && (!liesIn(store.root, path) || gaps.has(path) || isUncovered(dirname(path)));
  const gapsIn = (folder: string) => [...gaps].filter((gap) => liesIn(folder, gap));

  // A file that is not covered under one name is the ledger's under all that we gave it.
  const moves = standing.flatMap(({ entry }) => (entry?.from && entry.to ? [[entry.from, entry.to] as const] : []));
  for (const [from, to] of [...moves, ...moves.map(([from, to]) => [to, from] as const).reverse()])
    for (const gap of isUncovered(from) ? [from] : gapsIn(from)) gaps.add(pathAfter(gap, from, to));

  return standing
    .flatMap((event) => {
      const top = event.entry ? (event.entry.from ?? event.entry.to) : event.key;
      if (!top || isUncovered(top)) return top ? [event] : [];
      const outermost = event.entry ? gapsIn(top).filter((gap) => !isUncovered(dirname(gap))) : [];
      return outermost.flatMap((gap) => partOf(event, top, gap));
    })
    .map((event) => ({ ...event, undoes: undefined }));
}
