import type { CallToolResult } from "@modelcontextprotocol/server";
import { ToolError } from "../../base/tool-error.ts";
import { formatSize } from "../../text/disk.ts";
import { escapeText } from "../../text/escape.ts";
import type { ValueOf } from "../../tools/index.ts";
import { type Call, fail, runTool, type ToolResult } from "../../workspace/run.ts";
import type { Failure, Tool } from "../../workspace/tool.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { structureGrep } from "./grep-content.ts";
import { readImage } from "./images.ts";

type Arguments = Record<string, unknown>;

/** The official client drops the connection at a message of 10 MiB, and escaping can make text seven times longer. */
const MAX_PATCH_BYTES = 1024 * 1024;

/** The tool knows `ops` as `edits`. A model that says `edits` has made a slip, which only strict mode refuses. */
async function runEdit(
  tool: Tool,
  { ops, edits, ...rest }: Arguments,
  workspace: Workspace,
  call: Call,
): Promise<ToolResult<unknown>> {
  if (ops != null && edits != null)
    return fail(
      tool,
      new ToolError("invalid-argument", "The call has both ops and edits.", { hint: "Put every operation in ops." }),
      workspace,
      call,
    );
  const operations = workspace.policy.lenient ? (ops ?? edits) : ops;
  const result = await runTool(tool, { ...rest, edits: operations }, workspace, call);
  const lacksOps = operations == null && !result.value.ok && result.value.error.code === "invalid-edit-variant";
  return lacksOps
    ? fail(
        tool,
        new ToolError("invalid-argument", "ops is missing.", { hint: "Give it as an array of operations." }),
        workspace,
        call,
      )
    : result;
}

function patchForPerson(patch: string | undefined): CallToolResult["content"][number] {
  const fits = patch && Buffer.byteLength(patch) <= MAX_PATCH_BYTES;
  const text = fits ? escapeText(patch) : `[The diff is over ${formatSize(MAX_PATCH_BYTES)}, and is not shown.]`;
  return { type: "text", text, annotations: { audience: ["user"] } };
}

function present(
  { text, lines, changes, ...result }: ToolResult<unknown>,
  { files, policy }: Workspace,
): CallToolResult {
  // The list of tools ties each name to its value, which one tool of it cannot tell the compiler.
  const value = result.value as ValueOf | Failure;
  const content: CallToolResult["content"] = [{ type: "text", text }];
  if (!value.ok) return { content, isError: true };
  if (value.tool === "grep") return { content, structuredContent: structureGrep(lines, value, files.show) };
  if (value.tool === "read" && value.data && value.mimeType)
    content.push({ type: "image", data: value.data, mimeType: value.mimeType });
  if (value.tool === "edit" && !policy.lenient && !value.noop) content.push(patchForPerson(changes[0]?.patch));
  return { content };
}

export async function callTool(
  tool: Tool,
  input: Arguments,
  workspace: Workspace,
  call: Call,
): Promise<CallToolResult> {
  const running =
    tool.name === "edit"
      ? runEdit(tool, input, workspace, call)
      : runTool(tool, input, workspace, { ...call, readImage });
  return present(await running, workspace);
}
