import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SessionEntry,
  withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import type { Settings } from "../../../settings/load.ts";
import { isWithin } from "../../../text/paths.ts";
import { sortOldCopies } from "../../../upgrade/copies.ts";
import { VersionStore, versionsFolder } from "../../../workspace/versions/store.ts";
import { Workspace } from "../../../workspace/workspace.ts";
import { targetsOfKilledCalls } from "./killed-calls.ts";
import { eventsIn, LEDGER_ENTRY, timedEntries } from "./stored-events.ts";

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
    onEvent: (event) => pi.appendEntry(LEDGER_ENTRY, event),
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
    if (line.includes(LEDGER_ENTRY)) yield* eventsIn(JSON.parse(line));
  });
  // A session that is not stored leaves no copy of a file either.
  return new VersionStore(sessionFile && versionsFolder(), sorting);
}
