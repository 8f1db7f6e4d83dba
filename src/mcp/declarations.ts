// The tools' declarations under the names that they have over MCP.
import { declareTools, integer, type ObjectSchema, object, string } from "../tools/declarations.ts";
import type { ToolName } from "../tools/values.ts";

export const READ_TOOL = "read_file";

const MCP_NAMES: Partial<Record<ToolName, string>> = { read: READ_TOOL, edit: "edit_file", write: "write_file" };

const strings = { type: "array", items: string };
const match = object(
  { path: string, line: integer, line_hash: string, text: string, before: strings, after: strings, count: integer },
  "path",
);
const GREP_OUTPUT = object({ matches: { type: "array", items: match }, notes: strings }, "matches");

function withOps({ properties: { edits, ...others }, required = [] }: ObjectSchema): ObjectSchema {
  return object({ ...others, ops: { ...edits } }, ...required.map((name) => (name === "edits" ? "ops" : name)));
}

/** Each tool's own name, and its entry in `tools/list`. */
export function declareMcpTools(strict: boolean) {
  return declareTools(strict, READ_TOOL).map(({ name, description, parameters, annotations }) => ({
    tool: name,
    listed: {
      name: MCP_NAMES[name] ?? name,
      description: name === "grep" ? `${description} A match's anchor is line:line_hash.` : description,
      inputSchema: name === "edit" ? withOps(parameters) : parameters,
      ...(name === "grep" && { outputSchema: GREP_OUTPUT }),
      annotations,
    },
  }));
}
