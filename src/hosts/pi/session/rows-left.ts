// Tells the ledger which of its events are about replies that the model no longer has.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Span } from "../../../text/text-file.ts";
import type { SessionState } from "./state.ts";
import { LEDGER_ENTRY, timedEntries } from "./stored-events.ts";

/** `entryIds` are those of the assistant messages whose calls and results leave the context. */
export function recordLeft(
  pi: ExtensionAPI,
  { workspace }: SessionState,
  context: ExtensionContext,
  entryIds: Iterable<string>,
): void {
  const [leaving, stretches] = [new Set(entryIds), [] as Span[]];
  let isLeaving = false;
  for (const { entry, time, events } of timedEntries(context.sessionManager.getBranch())) {
    if (entry.type === "message" && entry.message.role === "assistant") isLeaving = leaving.has(entry.id);
    const last = stretches.at(-1);
    if (!isLeaving || events.length === 0) continue;
    if (last?.end === time) last.end += events.length;
    else stretches.push({ start: time, end: time + events.length });
  }
  for (const { start, end } of stretches) {
    const event = { type: "left", from: start, to: end } as const;
    // To open the workspace would hold up the request. Its replay finds the entry.
    if (workspace) workspace.record(event);
    else pi.appendEntry(LEDGER_ENTRY, event);
  }
}
