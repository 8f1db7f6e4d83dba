import {
  type AgentToolResult,
  createReadToolDefinition,
  detectSupportedImageMimeTypeFromFile,
  type ExtensionAPI,
  type ExtensionToolContext,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../base/guards.ts";
import { NOTHING_WRITTEN, ToolError } from "../base/tool-error.ts";
import { runTool } from "../tools/run-tool.ts";
import type { FailureValue, ToolName } from "../tools/values.ts";
import type { Call } from "../tools/workspace.ts";
import { hygieneOfTool } from "./hygiene.ts";
import type { SessionState } from "./session-state.ts";

interface Execution {
  name: ToolName;
  id: string;
  input: unknown;
  signal: AbortSignal | undefined;
  issuedAt: number;
  context: ExtensionToolContext;
  pi: ExtensionAPI;
  state: SessionState;
  pendingMoves: Map<string, { issuedAt: number; beforeWrite(): Promise<void> }>;
}

type Content = AgentToolResult<unknown>["content"];

const textOf = (content: Content) => content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

async function readImage(
  path: string,
  { id, signal, context, pi }: Execution,
): ReturnType<NonNullable<Call["readImage"]>> {
  if (!(await detectSupportedImageMimeTypeFromFile(path))) return undefined;
  const reader = createReadToolDefinition(context.cwd, {
    autoResizeImages: pi.getSettings().images?.autoResize ?? true,
  });
  const { content } = await reader.execute(id, { path }, signal, undefined, context);
  const image = content.find((block) => block.type === "image");
  return { ...image, note: textOf(content) };
}

function isFailure(value: unknown): value is FailureValue {
  return isRecord(value) && value.ok === false && isRecord(value.error);
}

/** Runs the edit as a nested call, so that other extensions' `tool_call` hooks can stop it. */
async function editThroughHooks(
  input: unknown,
  beforeWrite: () => Promise<void>,
  execution: Execution,
): Promise<string> {
  const { id, issuedAt, context, pendingMoves } = execution;
  let proceeded: Promise<void> | undefined;
  pendingMoves.set(id, { issuedAt, beforeWrite: () => (proceeded ??= beforeWrite()) });
  try {
    const { result, isError } = await context.executeTool("edit", input);
    const text = textOf(result.content);
    if (!isError && proceeded) return text;
    const value: unknown = isRecord(result.details) && result.details.ptcValue;
    if (isFailure(value))
      throw new ToolError(value.error.code, value.error.message.replace(`${NOTHING_WRITTEN} `, ""), value.error);
    throw new ToolError("blocked", `The change to from_path was blocked: ${text}`, {
      hint: "copy_lines leaves that file as it is.",
    });
  } finally {
    pendingMoves.delete(id);
  }
}

export async function executeInPi(execution: Execution): Promise<AgentToolResult<unknown>> {
  const { name, id, input, signal, issuedAt, context, state, pendingMoves } = execution;
  // Pi names a nested call "<parent id>/<n>".
  const move = name === "edit" ? pendingMoves.get(id.replace(/\/\d+$/, "")) : undefined;
  const workspace = await state.workspace(context.cwd);
  const { text, value, patch } = await runTool(name, input, workspace, {
    signal,
    issuedAt,
    readImage: (path) => readImage(path, execution),
    editThroughHost: (edit, beforeWrite) => editThroughHooks(edit, beforeWrite, execution),
    ...move,
  });

  const edited = value.ok && value.tool === "edit" ? value : undefined;
  if (name === "edit" && !move && !edited?.noop) state.figures[edited ? "editsApplied" : "editsRefused"]++;
  const image =
    value.ok && value.tool === "read" && value.data && value.mimeType
      ? { data: value.data, mimeType: value.mimeType }
      : undefined;
  return {
    content: [{ type: "text", text }, ...(image ? [{ type: "image" as const, ...image }] : [])],
    details: {
      ...(edited && { diff: edited.diff, patch, firstChangedLine: edited.firstChangedLine ?? undefined }),
      ...(edited && workspace.strict && { strict: true }),
      ptcValue: value,
      ...(value.ok && { contextHygiene: hygieneOfTool(value, input, workspace) }),
    },
    // Our values are plain JSON, which their interfaces cannot tell the compiler.
    structuredContent: { ...value, text } as unknown as AgentToolResult<unknown>["structuredContent"],
    isError: !value.ok,
  };
}
