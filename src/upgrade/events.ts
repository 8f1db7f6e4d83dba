// The ledger's events, as earlier releases stored them.
import type { LedgerEvent } from "../ledger/events.ts";

/** 0.1.0 stored the lines that a diff took for kept. Of those, only the ones that stayed in place are trusted. */
export function upgradeEvent(event: LedgerEvent): LedgerEvent {
  if (event.type !== "changed" || event.by === "edit" || event.changes.proven) return event;
  return { ...event, changes: { ...event.changes, kept: event.changes.kept.filter(([from, to]) => from === to) } };
}

/** A result with no layout is from before there were events, so the model has rows that we cannot follow. */
export function eventsOfOldResult(resources: { kind: unknown; key: unknown }[]): LedgerEvent[] {
  return resources.flatMap(({ kind, key }) =>
    kind === "file" ? [{ type: "untracked", key: String(key).slice("file:".length) } as const] : [],
  );
}
