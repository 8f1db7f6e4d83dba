import {
  type AgentToolResult,
  createReadToolDefinition,
  detectSupportedImageMimeTypeFromFile,
  type ExtensionAPI,
  type ExtensionToolContext,
} from "@earendil-works/pi-coding-agent";
import type { ValueOf } from "../../../tools/index.ts";
import { runTool } from "../../../workspace/run.ts";
import type { Failure, Tool, ToolContext } from "../../../workspace/tool.ts";
import { hygieneOfTool } from "../hygiene/hygiene.ts";
import type { SessionState } from "../session/state.ts";
import { createApprover, createReadScreen, editDetails, resultText, standInFor } from "./guards.ts";
import { announcedTexts, argumentsAfterHooks } from "./hook-input.ts";

export { linesTakenBy } from "../../../tools/edit/move/preview.ts";

interface Execution {
  tool: Tool;
  id: string;
  input: unknown;
  signal: AbortSignal | undefined;
  context: ExtensionToolContext;
  pi: ExtensionAPI;
  state: SessionState;
}

async function readImage(path: string, { id, signal, context, pi }: Execution): ReturnType<ToolContext["readImage"]> {
  if (!(await detectSupportedImageMimeTypeFromFile(path))) return undefined;
  const reader = createReadToolDefinition(context.cwd, {
    autoResizeImages: pi.getSettings().images?.autoResize ?? true,
  });
  const result = await reader.execute(id, { path }, signal, undefined, context);
  return { ...result.content.find((block) => block.type === "image"), note: resultText(result) };
}

export async function executeInPi(execution: Execution): Promise<AgentToolResult<unknown>> {
  const { tool, id, input, signal, context, state } = execution;
  const standIn = standInFor(id, context);
  if (standIn) return standIn(id, input, context);

  const { reply } = state;
  const [started, isModel] = [state.calls.get(id), reply.callIds.has(id)];
  const workspace = await state.openWorkspace(context);
  const asOf = isModel ? reply.asOf : started ? started.asOf : workspace.ledger.now;
  const given = argumentsAfterHooks(started?.args, input);
  const result = await runTool(tool, given, workspace, {
    turn: { audience: isModel ? "model" : "script", asOf: asOf ?? workspace.resumedAt },
    reply: reply.name,
    signal,
    confirms: isModel,
    readImage: (path) => readImage(path, execution),
    approve: createApprover(id, context, announcedTexts(input)),
    screenRead: createReadScreen(id, context),
  });
  const { text, layout, changes } = result;
  if (isModel) state.undelivered.set(id, result.delivered);

  // The list of tools ties each name to its value, which one tool of it cannot tell the compiler.
  const value = result.value as ValueOf | Failure;
  const edited = value.ok && value.tool === "edit" ? value : undefined;
  if (tool.name === "edit" && !edited?.noop) state.figures[edited ? "editsApplied" : "editsRefused"]++;
  const { data, mimeType } = value.ok && value.tool === "read" ? value : {};
  // The other file of a move has had a nested call of its own.
  const own = changes.filter(({ named }) => named || !changes[0]?.named);
  const diff = await own[0]?.diff?.();
  return {
    content: [{ type: "text", text }, ...(data && mimeType ? [{ type: "image" as const, data, mimeType }] : [])],
    details: {
      ...(edited && editDetails(edited, own.map(({ patch }) => patch).join(""))),
      ...(edited && !workspace.policy.lenient && { strict: true }),
      ...(diff && { diff }),
      ptcValue: value,
      ...(value.ok && { contextHygiene: hygieneOfTool(value, input, own, workspace.files) }),
      layout,
    },
    // Our values are plain JSON, which their types cannot tell the compiler.
    structuredContent: { ...value, text } as unknown as AgentToolResult<unknown>["structuredContent"],
    isError: !value.ok,
  };
}
