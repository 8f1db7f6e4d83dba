// The ledger's events live in the session, so that each branch has its own.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import type { LedgerEvent } from "../../../ledger/events.ts";
import { eventsOfOldResult, upgradeEvent } from "../../../upgrade/events.ts";
import { hygieneIn } from "../hygiene/hygiene.ts";

/** Sessions store this name. */
export const LEDGER_ENTRY = "hashline-ledger";

function isEvent(data: unknown): data is LedgerEvent {
  if (isRecord(data) && data.type === "left") return typeof data.from === "number" && typeof data.to === "number";
  if (!isRecord(data) || typeof data.key !== "string") return false;
  if (data.type === "untracked") return true;
  return data.type === "delivered" ? Array.isArray(data.spans) : data.type === "changed" && isRecord(data.changes);
}

export function* eventsIn(entry: SessionEntry): Generator<LedgerEvent> {
  if (entry.type === "custom" && entry.customType === LEDGER_ENTRY && isEvent(entry.data))
    yield upgradeEvent(entry.data);
  if (entry.type !== "message" || entry.message.role !== "toolResult") return;
  const { details } = entry.message;
  if (isRecord(details) && !details.layout) yield* eventsOfOldResult(hygieneIn(details)?.resources ?? []);
}

/** Each entry with its events, and the ledger's time before them. */
export function* timedEntries(branch: SessionEntry[]) {
  const times = new Map<string | null, number>();
  let time = 0;
  for (const entry of branch) {
    times.set(entry.id, time);
    const events: LedgerEvent[] =
      entry.type === "compaction"
        ? [{ type: "left", from: 0, to: times.get(entry.firstKeptEntryId) ?? time, summarised: true }]
        : [...eventsIn(entry)];
    yield { entry, time, events };
    time += events.length;
  }
}
