import { ToolError } from "../base/tool-error.ts";
import { failureOf, runTool } from "../tools/run-tool.ts";
import type { ReadValue, ToolResult } from "../tools/values.ts";
import type { Workspace } from "../tools/workspace.ts";
import { type Invocation, parseArguments } from "./command.ts";
import { openWorkspace, report } from "./shell-host.ts";

/** A read gives at least one row, and then the map. */
function mapAlone(text: string, value: ReadValue, workspace: Workspace): ToolResult {
  if (!value.map) {
    const reason = value.warnings[0]?.message ?? `${workspace.show(value.path)} is a folder.`;
    const hint = value.entries ? "Name a file." : undefined;
    return failureOf("read", new ToolError(value.entries ? "path-is-directory" : "unknown-language", reason, { hint }));
  }
  const range = { ...value.range, startLine: 0, endLine: 0 };
  return { text: text.slice(text.search(/^Map \(/m)), value: { ...value, range, lines: [], continuation: null } };
}

export async function run({ args, signal }: Invocation): Promise<number> {
  const { values, positionals } = parseArguments(args, { json: { type: "boolean" } }, ["PATH"]);
  const workspace = openWorkspace();
  const input = { path: positionals[0], map: true, limit: 1 };
  const { text, value } = await runTool("read", input, workspace, { signal, issuedAt: 0 });
  const result = value.ok && value.tool === "read" ? mapAlone(text, value, workspace) : { text, value };
  return report(result, values.json === true);
}
