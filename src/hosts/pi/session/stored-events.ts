// The ledger's events live in the session, so that each branch has its own.
import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SessionEntry,
  withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import type { LedgerEvent } from "../../../ledger/events.ts";
import type { Settings } from "../../../settings/load.ts";
import { isWithin } from "../../../text/paths.ts";
import { sortOldCopies } from "../../../upgrade/copies.ts";
import { eventsOfOldResult, upgradeEvent } from "../../../upgrade/events.ts";
import { VersionStore, versionsFolder } from "../../../workspace/versions/store.ts";
import { Workspace } from "../../../workspace/workspace.ts";
import { hygieneIn } from "../hygiene/hygiene.ts";
import { targetsOfKilledCalls } from "./killed-calls.ts";

/** Sessions store this name. */
const ENTRY_TYPE = "hashline-ledger";

function isEvent(data: unknown): data is LedgerEvent {
  if (isRecord(data) && data.type === "left") return typeof data.from === "number" && typeof data.to === "number";
  if (!isRecord(data) || typeof data.key !== "string") return false;
  if (data.type === "untracked") return true;
  return data.type === "delivered" ? Array.isArray(data.spans) : data.type === "changed" && isRecord(data.changes);
}

function* eventsIn(entry: SessionEntry): Generator<LedgerEvent> {
  if (entry.type === "custom" && entry.customType === ENTRY_TYPE && isEvent(entry.data)) yield upgradeEvent(entry.data);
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

/** The workspace as the current branch left it. */
export function openWorkspace(
  pi: ExtensionAPI,
  context: ExtensionContext,
  settings: Settings,
  versions?: VersionStore,
): Workspace {
  const { cwd, sessionManager } = context;
  const sessionFile = sessionManager.getSessionFile();
  const workspace = new Workspace({
    cwd,
    settings,
    queue: withFileMutationQueue,
    session: sessionManager.getSessionId(),
    versions: versions ?? openVersions(sessionFile),
    history: [...timedEntries(sessionManager.getBranch())].flatMap(({ events }) => events),
    onEvent: (event) => pi.appendEntry(ENTRY_TYPE, event),
  });
  const isOwnChange = (entry: SessionEntry) =>
    [...eventsIn(entry)].some((event) => event.type === "changed" && event.by !== "outside");
  const targets = targetsOfKilledCalls(context, isOwnChange, workspace.files);
  if (targets.length > 0) workspace.recordNoChange((key) => targets.some((target) => isWithin(target, key)));
  return workspace;
}

function openVersions(sessionFile: string | undefined): VersionStore {
  const sessions = { folder: join(getAgentDir(), "sessions"), current: sessionFile };
  const sorting = sortOldCopies(versionsFolder(), sessions, function* (line) {
    if (line.includes(ENTRY_TYPE)) yield* eventsIn(JSON.parse(line));
  });
  // A session that is not stored leaves no copy of a file either.
  return new VersionStore(sessionFile && versionsFolder(), sorting);
}
