// The ledger's events live in the session, so that each branch has its own.
import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
  withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/guards.ts";
import { cacheFolder } from "../../base/system.ts";
import type { LedgerEvent } from "../../ledger/events.ts";
import type { Settings } from "../../settings/load.ts";
import { VersionStore } from "../../workspace/version-store.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { hygieneIn } from "./hygiene.ts";

/** Sessions store this name. */
const ENTRY_TYPE = "hashline-ledger";

function isEvent(data: unknown): data is LedgerEvent {
  if (!isRecord(data) || typeof data.key !== "string") return false;
  return data.type === "delivered" ? Array.isArray(data.spans) : data.type === "changed" && isRecord(data.changes);
}

function* eventsIn(entry: SessionEntry): Generator<LedgerEvent> {
  if (entry.type === "custom" && entry.customType === ENTRY_TYPE && isEvent(entry.data)) yield entry.data;
  if (entry.type !== "message" || entry.message.role !== "toolResult") return;
  // A result with no layout is from before there were events, so the model has rows that we cannot follow.
  const { details } = entry.message;
  if (isRecord(details) && !details.layout)
    for (const { kind, key } of hygieneIn(details)?.resources ?? [])
      if (kind === "file") yield { type: "untracked", key: String(key).slice("file:".length) };
}

/** The workspace as the current branch left it. */
export function openWorkspace(
  pi: ExtensionAPI,
  { cwd, sessionManager }: ExtensionContext,
  settings: Settings,
  versions?: VersionStore,
): Workspace {
  return new Workspace({
    cwd,
    settings,
    queue: withFileMutationQueue,
    // A session that is not stored leaves no copy of a file either.
    versions: versions ?? new VersionStore(sessionManager.getSessionFile() && join(cacheFolder(), "versions")),
    history: sessionManager.getBranch().flatMap((entry) => [...eventsIn(entry)]),
    onEvent: (event) => pi.appendEntry(ENTRY_TYPE, event),
  });
}
