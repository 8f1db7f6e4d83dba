// The tools' declarations under the names that they have over MCP.
import { integer, type JsonSchema, listOf, object, string, toJsonSchema } from "../../base/schema.ts";
import type { Policy } from "../../ledger/policy.ts";
import { describeTool } from "../../tools/define.ts";
import { ALL_TOOLS, type ToolName } from "../../tools/index.ts";

export const READ_TOOL = "read_file";

const MCP_NAMES: Partial<Record<ToolName, string>> = { read: READ_TOOL, edit: "edit_file", write: "write_file" };

const strings = listOf(string);
const match = object(
  { path: string },
  { line: integer, line_hash: string, text: string, before: strings, after: strings, count: integer },
);
const GREP_OUTPUT = toJsonSchema(object({ matches: listOf(match) }, { notes: strings }));

function withOps(parameters: JsonSchema): JsonSchema {
  const { path, edits, ...others } = Object(parameters.properties);
  return { ...parameters, properties: { path, ops: edits, ...others }, required: ["path", "ops"] };
}

/** Each tool, and its entry in `tools/list`. */
export function declareMcpTools(policy: Policy) {
  return ALL_TOOLS.map((tool) => {
    const { name } = tool;
    const { description, parameters, annotations } = describeTool(tool, policy, READ_TOOL);
    const listed = {
      name: MCP_NAMES[name] ?? name,
      description: name === "grep" ? `${description} A match's anchor is line:line_hash.` : description,
      inputSchema: name === "edit" ? withOps(parameters) : parameters,
      ...(name === "grep" && { outputSchema: GREP_OUTPUT }),
      annotations,
    };
    return { tool, listed };
  });
}
