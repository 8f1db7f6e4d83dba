// Tells the ledger which of its events are about replies that the model no longer has.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Span } from "../../../text/text-file.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { timedEntries } from "./stored-events.ts";

/** `entryIds` are those of the assistant messages whose calls and results leave the context. */
export function recordLeft(workspace: Workspace, context: ExtensionContext, entryIds: Iterable<string>): void {
  const [leaving, stretches] = [new Set(entryIds), [] as Span[]];
  let isLeaving = false;
  for (const { entry, time, events } of timedEntries(context.sessionManager.getBranch())) {
    if (entry.type === "message" && entry.message.role === "assistant") isLeaving = leaving.has(entry.id);
    const last = stretches.at(-1);
    if (!isLeaving || events.length === 0) continue;
    if (last?.end === time) last.end += events.length;
    else stretches.push({ start: time, end: time + events.length });
  }
  for (const { start, end } of stretches) workspace.record({ type: "left", from: start, to: end });
}
