// Jobs are calls of `bash` itself, so that gates, hooks and `--tools` treat them as any command. This file loads at start-up.
import type { ExtensionAPI, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { lazy } from "../../../base/lazy.ts";
import type { SessionState } from "../session/state.ts";
import type { BashTool } from "./bash.ts";

const loadBash = lazy(() => import("./bash.ts"));

/** Arguments that Pi's own bash would ignore. The last is another agent's name for the first. */
const JOB_ARGUMENTS = ["background", "job", "until", "stop", "run_in_background"];

export function mountJobs(
  pi: ExtensionAPI,
  state: SessionState,
  renderers: ToolRenderers,
  standing: () => "serving" | "off" | "spare",
): void {
  let bash: BashTool | undefined;
  pi.on("before_agent_start", async (_event, context) => {
    if (standing() !== "serving" || state.config(context).settings.builtinTools.includes("bash")) return;
    bash ??= new (await loadBash()).BashTool(pi, state, renderers);
    bash.stepIn();
  });

  pi.on("tool_call", ({ toolName, input, parentToolCallId }) => {
    if (toolName !== "bash" || standing() === "spare" || (state.hasOurBash && !parentToolCallId)) return undefined;
    const { parameters } = pi.getAllTools().find(({ name }) => name === "bash") ?? {};
    const declared = isRecord(parameters) && isRecord(parameters.properties) ? parameters.properties : {};
    const ignored = Object.entries(input).find(
      ([name, value]) => value && JOB_ARGUMENTS.includes(name) && !(name in declared),
    );
    if (!ignored) return undefined;
    const where = parentToolCallId ? "in a script" : "with this session's bash";
    return {
      block: true,
      reason: `Not run: there are no jobs ${where}, so ${ignored[0]} cannot be used. To leave a command running, end it with > FILE 2>&1 &`,
    };
  });
}
