import { getAgentDir, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import { loadSettings } from "../settings/load.ts";
import type { Workspace } from "../tools/workspace.ts";

export type SessionState = ReturnType<typeof createSessionState>;

const loadWorkspace = lazy(() => import("../tools/workspace.ts"));

/** What we keep for one Pi session. Pi makes a new one for /new, /resume, /fork and /reload. */
export function createSessionState() {
  const settingsFor = (cwd: string) => ({ cwd, ...loadSettings({ cwd, agentDir: getAgentDir() }) });
  // Pi tells an extension its folder only once the session runs, and tools must be registered before that.
  let config = settingsFor(process.cwd());
  let workspace: Workspace | undefined;
  let turn = { callIds: new Set<string>(), time: 0 };

  const now = () => workspace?.ledger.now ?? 0;

  return {
    figures: { editsApplied: 0, editsRefused: 0, bashBytesIn: 0, bashBytesOut: 0 },
    /** The `details` of the latest update of each running bash call. */
    bashUpdates: new Map<string, unknown>(),

    config(cwd = config.cwd) {
      if (cwd !== config.cwd) [config, workspace] = [settingsFor(cwd), undefined];
      return config;
    },

    async workspace(cwd: string): Promise<Workspace> {
      const { createWorkspace } = await loadWorkspace();
      const { settings } = this.config(cwd);
      workspace ??= createWorkspace({ cwd, settings, queue: withFileMutationQueue });
      return workspace;
    },

    ledger: () => workspace?.ledger,

    /** The model wrote all the calls of one message before it saw the result of any. */
    noteIssued(callIds: string[]): void {
      turn = { callIds: new Set(callIds), time: now() };
    },

    issuedAt: (callId: string) => (turn.callIds.has(callId) ? turn.time : now()),
  };
}
