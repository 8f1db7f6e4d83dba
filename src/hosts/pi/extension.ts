// Everything that this file imports eagerly adds to Pi's start-up, so engines load on first use.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { policyOf } from "../../ledger/policy.ts";
import type { Settings } from "../../settings/load.ts";
import { ALL_TOOLS } from "../../tools/index.ts";
import { followReplies } from "./calls/replies.ts";
import { definitionOf } from "./calls/tools.ts";
import { mountCheckpoints } from "./checkpoints/mount.ts";
import { mountJobs } from "./jobs/mount.ts";
import { withLooseTools } from "./providers.ts";
import { mountRecap } from "./recap/mount.ts";
import { mountRemote } from "./remote/mount.ts";
import { mountRenderers } from "./renderers.ts";
import { configOf, SessionState } from "./session/state.ts";
import { createNuTool } from "./shell/nu-tool.ts";
import { warn } from "./warn.ts";

const loadCommandResult = lazy(() => import("./shell/command-result.ts"));
const loadCommand = lazy(() => import("./command.ts"));
const loadHygieneReport = lazy(() => import("./hygiene/report.ts"));
const loadFindPi = lazy(() => import("../../base/find-pi.ts"));
const loadHandBack = lazy(() => import("./calls/hand-back.ts"));

/** Pi's own program always starts a session. One that embeds Pi may use the tools with none. */
const isPiItself = () => /^pi(?:-rpc)?$/.test(process.title);

export async function registerHashline(pi: ExtensionAPI): Promise<void> {
  const state = new SessionState(pi);
  const renderersOf = mountRenderers(pi, state);
  const nu = createNuTool(() => state.config().settings);
  /** Each of our tools that Pi has, and the policy that it was declared for. */
  const registered = new Map<string, string>();
  const isOurs = (name: string) => registered.has(name);
  /** Another copy of this package serves the session, and output must not be filtered twice. */
  let isSpare = false;
  let hasClash = false;

  function register(settings: Settings, leftOut = settings.builtinTools): void {
    const policy = policyOf(settings);
    for (const tool of [...ALL_TOOLS.map((one) => definitionOf(one, policy, pi, state)), ...(nu ? [nu] : [])]) {
      if (leftOut.includes(tool.name) || registered.get(tool.name) === JSON.stringify(policy)) continue;
      pi.registerTool({ ...tool, ...renderersOf(tool.name) });
      registered.set(tool.name, JSON.stringify(policy));
    }
  }

  /** The tools of ours that another extension has, and that the settings do not leave to it. */
  function clashes({ builtinTools }: Settings) {
    const names = [...ALL_TOOLS, ...(nu ? [nu] : [])]
      .map(({ name }) => name)
      .filter((name) => !isOurs(name) && !builtinTools.includes(name));
    return pi.getAllTools().filter(({ name, sourceInfo }) => names.includes(name) && sourceInfo.source !== "builtin");
  }

  const registerCommand = () =>
    pi.registerCommand("hashline", {
      description:
        "Show pi-hashline's settings and figures; diff, undo, redo: what the last prompt did to the files; jobs, stop: background commands",
      // While a completion is on offer, Enter takes it and runs nothing.
      getArgumentCompletions: (typed) =>
        ["diff", "undo", "redo", "jobs", "stop"]
          .filter((word) => word.startsWith(typed) && word !== typed)
          .map((value) => ({ value, label: value })),
      handler: async (words, context) => (await loadCommand()).runCommand(words.trim(), pi, state, context),
    });

  // Pi exits if two extensions register one name as they load, so under Pi itself we wait and look first. Elsewhere
  // we wait only with the names that the project would leave to others, should it turn out to be trusted.
  if (!isPiItself()) {
    register(state.config().settings, configOf(process.cwd(), true).settings.builtinTools);
    registerCommand();
  }

  pi.on("session_start", async (_event, context) => {
    const { settings, warnings } = state.config(context);
    const taken = clashes(settings);
    hasClash = taken.length > 0;
    const other = taken[0]?.sourceInfo.path;
    isSpare = other !== undefined && (await loadFindPi()).isOfThisPackage(other);
    if (isSpare) return warn(context, [`it is loaded twice. The copy in use is ${other}.`]);
    registerCommand();
    // Pi turns on a late tool only if its name is new, and it has a grep of its own. Done first, this keeps the order
    // of the tools, and so the prompt, the same after a resume.
    if (taken.length === 0 && !isOurs("grep") && !settings.builtinTools.includes("grep"))
      pi.setActiveTools([...new Set([...pi.getActiveTools(), "grep"])]);
    // Beside a remote or sandboxing extension, the rest of ours would work on another disk than its tools do.
    if (taken.length === 0) register(settings);
    const unwanted = settings.builtinTools.filter((name) => registered.delete(name));
    if (unwanted.length > 0) (await loadHandBack()).handBack(pi, unwanted, context.cwd);
    const clash = `its tools are off, since ${other} has registered ${taken.map(({ name }) => name).join(", ")}. To use the others, list those in the setting builtinTools or in PI_HASHLINE_BUILTIN. If that extension works on another machine or in a sandbox, do not: ours use the local disk.`;
    warn(context, [...warnings, ...(taken.length > 0 ? [clash] : [])]);
  });

  // Before anything of ours writes to the session.
  if (isPiItself()) mountRemote(pi, state, () => isSpare);
  followReplies(pi, state, isOurs);
  mountJobs(pi, state, renderersOf("bash"), () => (isSpare ? "spare" : hasClash ? "off" : "serving"));
  mountRecap(pi, state, isOurs, () => isSpare);
  pi.on("before_provider_request", ({ payload }) =>
    withLooseTools(payload, (name) => isOurs(name) || (name === "bash" && state.hasOurBash)),
  );
  // On another branch the model has seen other rows, so the next call replays that one.
  pi.on("session_tree", () => {
    state.workspace = undefined;
  });
  // The replay finds the compaction's entry too, so the ledger is the same as after a resume.
  pi.on("session_compact", () => {
    state.workspace = undefined;
  });
  pi.on("agent_end", () => state.versions?.save());
  pi.on("session_shutdown", () => state.versions?.save());

  pi.on("tool_execution_update", ({ toolName, toolCallId, partialResult }) => {
    if (toolName === "bash") state.bashUpdates.set(toolCallId, partialResult?.details);
  });
  pi.on("tool_result", async (event, context) => {
    const isCommand = event.toolName === "bash" || event.toolName === "nu";
    if (!isCommand || isSpare || state.config(context).settings.builtinTools.includes(event.toolName)) return undefined;
    return (await loadCommandResult()).patchCommandResult(event, state);
  });
  // Its line on a command's result comes after the filters.
  mountCheckpoints(pi, state, () => isSpare);

  if (process.env.PI_CONTEXT_HYGIENE_DEBUG === "1") (await loadHygieneReport()).registerHygieneReport(pi);
}
