import * as piAgent from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import { type LoadedSettings, loadSettings } from "../../../settings/load.ts";
import type { VersionStore } from "../../../workspace/versions/store.ts";
import type { Workspace } from "../../../workspace/workspace.ts";

export interface Config extends LoadedSettings {
  cwd: string;
  isTrusted: boolean;
}

/** A call that has started, as it was written. */
export interface StartedCall {
  args: unknown;
  /** The ledger's time when it was written, if there was a ledger by then. */
  asOf: number | undefined;
}

/** The assistant message whose calls are running. */
export interface Reply {
  name: string;
  callIds: Set<string>;
  asOf: number | undefined;
  /** The tool whose change was refused, if one was. */
  refused?: string;
  /** The job that one of its commands became, when it took too long. */
  unfinished?: number;
}

const loadOpener = lazy(() => import("./open-workspace.ts"));

export function configOf(cwd: string, isTrusted: boolean): Config {
  const options = { cwd, isTrusted, agentDir: piAgent.getAgentDir(), projectFolder: piAgent.CONFIG_DIR_NAME };
  return { cwd, isTrusted, ...loadSettings(options) };
}

/** What we keep for one Pi session. Pi makes a new one for /new, /resume, /fork and /reload. */
export class SessionState {
  readonly figures = { editsApplied: 0, editsRefused: 0, bashBytesIn: 0, bashBytesOut: 0 };
  /** The `details` of the latest update of each running bash call. */
  readonly bashUpdates = new Map<string, unknown>();
  readonly calls = new Map<string, StartedCall>();
  /** For each result that Pi's hooks may yet change: what records the rows that the model gets. */
  readonly undelivered = new Map<string, (text: string) => void>();
  reply: Reply = { name: "", callIds: new Set(), asOf: undefined };
  /** Set from the first call on. */
  workspace: Workspace | undefined;
  versions: VersionStore | undefined;
  /** The `bash` that the model was given for this turn is ours. */
  hasOurBash = false;
  /** Why the recap has stood down, if it has. */
  noRecap: string | undefined;
  readonly #pi: piAgent.ExtensionAPI;
  // Pi tells an extension its folder, and whether that is trusted, only once the session runs.
  #config = configOf(process.cwd(), false);

  constructor(pi: piAgent.ExtensionAPI) {
    this.#pi = pi;
  }

  config(context?: piAgent.ExtensionContext): Config {
    // Older versions of Pi have no notion of trust.
    const [cwd, isTrusted] = [context?.cwd ?? "", context?.isProjectTrusted?.() ?? true];
    if (context && (cwd !== this.#config.cwd || isTrusted !== this.#config.isTrusted))
      [this.#config, this.workspace] = [configOf(cwd, isTrusted), undefined];
    return this.#config;
  }

  async openWorkspace(context: piAgent.ExtensionContext): Promise<Workspace> {
    const { openWorkspace } = await loadOpener();
    const { settings } = this.config(context);
    this.workspace ??= openWorkspace(this.#pi, context, settings, this.versions);
    this.versions = this.workspace.versions;
    return this.workspace;
  }
}
