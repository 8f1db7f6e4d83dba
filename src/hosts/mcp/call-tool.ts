import type { CallToolResult } from "@modelcontextprotocol/server";
import { plural } from "../../base/plural.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Budget } from "../../report/fit.ts";
import { escapeText } from "../../text/escape.ts";
import type { ValueOf } from "../../tools/index.ts";
import { type Call, fail, runTool, type ToolResult } from "../../workspace/run.ts";
import type { Failure, Tool } from "../../workspace/tool.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { jsonOfGrepLine, structureGrep } from "./grep-content.ts";
import { readImage } from "./images.ts";
import { estimateTokens } from "./tokens.ts";

type Arguments = Record<string, unknown>;

export interface McpCall extends Call {
  maxTokens: number;
}

/** For what a client puts around a result, the braces of structured content, and the note on a diff that was cut. */
const FRAME_TOKENS = 100;

/** The runner cuts to this, and not the client, so that rows which do not arrive never count as shown. */
function budgetFor(tool: Tool, tokens: number): Budget {
  const asText = { most: tokens, measure: estimateTokens };
  if (tool.name !== "grep") return [asText];
  return [asText, { most: tokens, measure: (_, line) => estimateTokens(jsonOfGrepLine(line)) }];
}

const isGiven = (value: unknown) => value != null && value !== "" && !(Array.isArray(value) && value.length === 0);

/** The tool knows `ops` as `edits`. A model that says `edits` has made a slip, which only strict mode refuses. */
async function runEdit(tool: Tool, { ops, edits, ...rest }: Arguments, workspace: Workspace, call: Call) {
  const refuse = (cause: string, hint: string) =>
    fail(tool, new ToolError("invalid-argument", cause, { hint }), workspace, call);
  if (isGiven(ops) && isGiven(edits)) return refuse("The call has both ops and edits.", "Put every operation in ops.");
  const operations = workspace.policy.lenient && isGiven(edits) ? edits : ops;
  const result = await runTool(tool, { ...rest, edits: operations }, workspace, call);
  const lacksOps = operations == null && !result.value.ok && result.value.error.code === "invalid-edit-variant";
  return lacksOps ? refuse("ops is missing.", "Give it as an array of operations.") : result;
}

/** Clients pass it to the model whatever its audience, so it gets only the room that the text has left. */
function patchForPerson(patch: string | undefined, room: number): CallToolResult["content"][number] {
  const lines = patch?.split(/(?<=\n)/) ?? [];
  let [text, left, count] = ["", room, 0];
  for (const line of lines) {
    const escaped = escapeText(line);
    left -= estimateTokens(escaped);
    if (left < 0) break;
    [text, count] = [text + escaped, count + 1];
  }
  if (!patch) text = "[The diff is too large to show.]";
  else if (count < lines.length) text += `[${plural(lines.length - count, "more line")} of the diff did not fit.]`;
  return { type: "text", text, annotations: { audience: ["user"] } };
}

function present(result: ToolResult<unknown>, { files, policy }: Workspace, tokens: number): CallToolResult {
  const { text, lines, changes } = result;
  // The list of tools ties each name to its value, which one tool of it cannot tell the compiler.
  const value = result.value as ValueOf | Failure;
  const content: CallToolResult["content"] = [{ type: "text", text }];
  if (!value.ok) return { content, isError: true };
  if (value.tool === "grep") return { content, structuredContent: structureGrep(lines, value, files.show) };
  if (value.tool === "read" && value.data && value.mimeType)
    content.push({ type: "image", data: value.data, mimeType: value.mimeType });
  if (value.tool === "edit" && !policy.lenient && !value.noop)
    content.push(patchForPerson(changes[0]?.patch, tokens - estimateTokens(text)));
  return { content };
}

export async function callTool(
  tool: Tool,
  input: Arguments,
  workspace: Workspace,
  { maxTokens, ...given }: McpCall,
): Promise<CallToolResult> {
  const tokens = maxTokens - FRAME_TOKENS;
  const call = { ...given, readImage, budget: budgetFor(tool, tokens) };
  const run = tool.name === "edit" ? runEdit : runTool;
  return present(await run(tool, input, workspace, call), workspace, tokens);
}
