import { lazy } from "../base/lazy.ts";
import { messageOf, NOTHING_WRITTEN, ToolError, throwIfAborted } from "../base/tool-error.ts";
import { escapeText } from "../text/escape.ts";
import type { FailureValue, SuccessValue, ToolName, ToolResult } from "./values.ts";
import type { Call, Workspace } from "./workspace.ts";

type Runner = (input: unknown, workspace: Workspace, call: Call) => Promise<ToolResult<SuccessValue>>;

const RUNNERS: Record<ToolName, () => Promise<{ run: Runner }>> = {
  read: lazy(() => import("./read.ts")),
  edit: lazy(() => import("./edit.ts")),
  write: lazy(() => import("./write.ts")),
  grep: lazy(() => import("./grep.ts")),
  ast_search: lazy(() => import("./ast-search.ts")),
  ls: lazy(() => import("./ls.ts")),
  find: lazy(() => import("./find.ts")),
};

export function failureOf(tool: ToolName, thrown: unknown): ToolResult<FailureValue> {
  const error =
    thrown instanceof ToolError
      ? thrown
      : new ToolError("internal-error", `${tool} failed: ${escapeText(messageOf(thrown))}`, {
          hint: "This is a fault in pi-hashline. Reach your goal another way, and report it.",
        });
  const { code, hint, details } = error;
  const refused = (tool === "edit" || tool === "write") && code !== "partial-write";
  const message = refused ? `${NOTHING_WRITTEN} ${error.message}` : error.message;
  return {
    text: hint ? `${message}${message.includes("\n") ? "\n" : " "}${hint}` : message,
    value: { tool, ok: false, error: { code, message, ...(hint && { hint }), ...(details && { details }) } },
  };
}

/** The one way in for every host. It never throws: a failure is a value too. */
export async function runTool(tool: ToolName, input: unknown, workspace: Workspace, call: Call): Promise<ToolResult> {
  try {
    const { run } = await workspace.startQueue("", RUNNERS[tool]);
    throwIfAborted(call.signal);
    return await run(input, workspace, call);
  } catch (error) {
    return failureOf(tool, error);
  }
}
