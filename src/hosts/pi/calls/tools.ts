import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import type { Policy } from "../../../ledger/policy.ts";
import { describeTool, outputSchemaOf } from "../../../tools/define.ts";
import type { Tool } from "../../../workspace/tool.ts";
import type { SessionState } from "../session/state.ts";
import { prepareArguments, withWrittenPaths } from "./hook-input.ts";

/** Pi decides whether these are on. Ours take their place, and must not turn on what the user turned off. */
const PI_DEFAULTS = ["read", "edit", "write"];

const loadExecutor = lazy(() => import("./execute.ts"));
let executor: Awaited<ReturnType<typeof loadExecutor>> | undefined;

/** Pi's definition of one of our tools. */
export function definitionOf(tool: Tool, policy: Policy, pi: ExtensionAPI, state: SessionState): ToolDefinition {
  const { description, guidelines, parameters, annotations } = describeTool(tool, policy);
  const linesOf = (operation: Record<string, unknown>) =>
    state.workspace && executor?.linesTakenBy(operation, state.workspace);
  const keptFor = (input: Record<string, unknown>) => state.workspace?.refused.keptFor(tool, input);
  return {
    name: tool.name,
    label: tool.name,
    description,
    promptSnippet: tool.snippet,
    promptGuidelines: guidelines,
    parameters,
    annotations,
    outputSchema: outputSchemaOf(tool),
    ...(tool.deferred && { exposure: "deferred" }),
    ...(PI_DEFAULTS.includes(tool.name) && { defaultActive: false }),
    // One such tool makes its whole reply run in the order written.
    ...((tool.effect === "changes" || !policy.lenient) && { executionMode: "sequential" }),
    prepareArguments: (given) => prepareArguments(tool, given, policy, state.config().cwd, linesOf, keptFor),
    async execute(id, hooked, signal, _onUpdate, context) {
      executor = await loadExecutor();
      const input = withWrittenPaths(state.calls.get(id)?.args, hooked, state.config().cwd);
      return executor.executeInPi({ tool, id, input, signal, context, pi, state });
    },
  };
}
