// Everything that this file imports eagerly adds to Pi's start-up, so engines load on first use.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import type { Settings } from "../settings/load.ts";
import { declareTools } from "../tools/declarations.ts";
import { createToolMounter, mountRenderers } from "./mount-tools.ts";
import { createNuTool } from "./nu-tool.ts";
import { createSessionState, type SessionState } from "./session-state.ts";

const loadCommandResult = lazy(() => import("./command-result.ts"));
const loadStatus = lazy(() => import("./status.ts"));
const loadHygieneReport = lazy(() => import("./hygiene-report.ts"));
const loadHandBack = lazy(() => import("./hand-back.ts"));

/** Gives a function that registers the tools as `settings` want them, and tells which ones they no longer want. */
function createRegistrar(pi: ExtensionAPI, state: SessionState) {
  const mount = createToolMounter(pi, state);
  const renderersOf = mountRenderers(pi, state);
  const nu = createNuTool(() => state.config().settings);
  const registered = new Set<string>();
  let wasStrict: boolean | undefined;
  return ({ builtinTools, edit: { strict } }: Settings): string[] => {
    for (const tool of [
      ...declareTools(strict).map((declaration) => mount(declaration, strict)),
      ...(nu ? [nu] : []),
    ]) {
      if (builtinTools.includes(tool.name) || (registered.has(tool.name) && strict === wasStrict)) continue;
      pi.registerTool({ ...tool, ...renderersOf(tool.name) });
      registered.add(tool.name);
    }
    wasStrict = strict;
    return builtinTools.filter((name) => registered.delete(name));
  };
}

export async function registerHashline(pi: ExtensionAPI): Promise<void> {
  const state = createSessionState();
  const register = createRegistrar(pi, state);
  register(state.config().settings);

  pi.on("session_start", async (_event, { cwd, hasUI, ui }) => {
    const { settings, warnings } = state.config(cwd);
    const unwanted = register(settings);
    if (unwanted.length > 0) (await loadHandBack()).handBack(pi, unwanted, cwd);
    if (warnings.length === 0) return;
    const message = `pi-hashline: ${warnings.join("\n")}`;
    if (hasUI) ui.notify(message, "warning");
    else console.error(message);
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant")
      state.noteIssued(message.content.flatMap((block) => (block.type === "toolCall" ? [block.id] : [])));
  });
  // On another branch the model has seen other rows, and knows nothing of the edits made on this one.
  pi.on("session_tree", () => state.ledger()?.clear());
  // Anchors can outlive a compaction in its summary, so only what spares a repeated map is forgotten.
  pi.on("session_compact", () => state.ledger()?.forgetMaps());

  pi.on("tool_execution_update", ({ toolName, toolCallId, partialResult }) => {
    if (toolName === "bash") state.bashUpdates.set(toolCallId, partialResult?.details);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => void state.bashUpdates.delete(toolCallId));
  pi.on("tool_result", async (event, { cwd }) => {
    const isCommand = event.toolName === "bash" || event.toolName === "nu";
    if (!isCommand || state.config(cwd).settings.builtinTools.includes(event.toolName)) return undefined;
    return (await loadCommandResult()).patchCommandResult(event, state, cwd);
  });

  pi.registerCommand("hashline", {
    description: "Show pi-hashline's settings, binaries and this session's figures",
    handler: async (_args, { cwd, hasUI, ui }) => {
      const status = await (await loadStatus()).describeStatus(state, cwd);
      if (hasUI) ui.notify(status, "info");
      else console.error(status);
    },
  });

  if (process.env.PI_CONTEXT_HYGIENE_DEBUG === "1") (await loadHygieneReport()).registerHygieneReport(pi);
}
