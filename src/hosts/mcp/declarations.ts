// The tools' declarations under the names that they have over MCP.
import type { Tool as ListedTool } from "@modelcontextprotocol/server";
import { integer, type JsonSchema, listOf, object, string, toJsonSchema } from "../../base/schema.ts";
import type { Policy } from "../../ledger/policy.ts";
import { escapeLine } from "../../text/escape.ts";
import { describeTool } from "../../tools/define.ts";
import { ALL_TOOLS, type ToolName } from "../../tools/index.ts";
import { maxCharactersIn } from "./tokens.ts";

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
export function declareMcpTools(policy: Policy, maxTokens: number) {
  return ALL_TOOLS.map((tool) => {
    const { name } = tool;
    const { description, parameters, annotations } = describeTool(tool, policy, READ_TOOL);
    const listed: ListedTool = {
      name: MCP_NAMES[name] ?? name,
      description: name === "grep" ? `${description} A match's anchor is line:line_hash.` : description,
      inputSchema: { ...(name === "edit" ? withOps(parameters) : parameters), type: "object" },
      ...(name === "grep" && { outputSchema: GREP_OUTPUT }),
      annotations,
      // Without these Claude Code lists only the name, and saves a result of over 50,000 characters to a file.
      _meta: { "anthropic/alwaysLoad": true, "anthropic/maxResultSizeChars": maxCharactersIn(maxTokens) },
    };
    return { tool, listed };
  });
}

/** Codex shows only the first 250 characters of this until the model asks for the tools, so those must say why to ask. */
export function instructionsFor(policy: Policy, cwd: string, roots: string[]): string {
  const rules = ALL_TOOLS.flatMap((tool) => describeTool(tool, policy, READ_TOOL).guidelines ?? []);
  return [
    "Read, search and edit files with read_file, grep, ast_search and edit_file, in place of other file tools and the shell.",
    "They read by symbol, edit by line anchor without retyping old text, and refuse an edit of lines that have since changed.",
    ...rules.map((rule) => `${rule}.`),
    escapeLine(`Relative paths start at ${cwd}. Paths must lie within ${roots.join(", ")}.`),
  ].join(" ");
}
