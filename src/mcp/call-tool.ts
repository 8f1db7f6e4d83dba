import type { CallToolResult } from "@modelcontextprotocol/server";
import { createArgumentReader } from "../base/arguments.ts";
import { ToolError } from "../base/tool-error.ts";
import { formatSize } from "../text/disk.ts";
import { escapeText } from "../text/escape.ts";
import { failureOf, runTool } from "../tools/run-tool.ts";
import type { ToolName, ToolResult } from "../tools/values.ts";
import type { Call, Workspace } from "../tools/workspace.ts";
import { structureGrep } from "./grep-content.ts";
import { readImage } from "./images.ts";

type Arguments = Record<string, unknown>;

/** The official client drops the connection at a message of 10 MiB, and escaping can make text seven times longer. */
const MAX_PATCH_BYTES = 1024 * 1024;

/** The tool knows `ops` as `edits`. A model that says `edits` has made a slip, which only strict mode refuses. */
async function runEdit({ ops, edits, ...rest }: Arguments, workspace: Workspace, call: Call): Promise<ToolResult> {
  if (ops != null && edits != null) {
    const hint = "Put every operation in ops.";
    return failureOf("edit", new ToolError("invalid-argument", "The call has both ops and edits.", { hint }));
  }
  const operations = workspace.strict ? ops : (ops ?? edits);
  const result = await runTool("edit", { ...rest, edits: operations }, workspace, call);
  const lacksOps = operations == null && !result.value.ok && result.value.error.code === "invalid-edit-variant";
  return lacksOps ? failureOf("edit", createArgumentReader({}).invalid("ops", "an array of operations")) : result;
}

function patchForPerson(patch: string | undefined): CallToolResult["content"][number] {
  const fits = patch && Buffer.byteLength(patch) <= MAX_PATCH_BYTES;
  const text = fits ? escapeText(patch) : `[The diff is over ${formatSize(MAX_PATCH_BYTES)}, and is not shown.]`;
  return { type: "text", text, annotations: { audience: ["user"] } };
}

function present({ text, value, patch }: ToolResult, workspace: Workspace): CallToolResult {
  const content: CallToolResult["content"] = [{ type: "text", text }];
  if (!value.ok) return { content, isError: true };
  if (value.tool === "grep") return { content, structuredContent: structureGrep(text, value, workspace.show) };
  if (value.tool === "read" && value.data && value.mimeType)
    content.push({ type: "image", data: value.data, mimeType: value.mimeType });
  if (value.tool === "edit" && workspace.strict && !value.noop) content.push(patchForPerson(patch));
  return { content };
}

export async function callTool(
  tool: ToolName,
  input: Arguments,
  workspace: Workspace,
  call: Call,
): Promise<CallToolResult> {
  const running =
    tool === "edit" ? runEdit(input, workspace, call) : runTool(tool, input, workspace, { ...call, readImage });
  return present(await running, workspace);
}
