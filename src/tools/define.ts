// What the tools' declarations share. This file loads at start-up.
import { lazy } from "../base/lazy.ts";
import {
  boolean,
  integer,
  type JsonSchema,
  listOf,
  object,
  oneOf,
  type Static,
  string,
  toJsonSchema,
  undeclared,
} from "../base/schema.ts";
import type { Policy } from "../ledger/policy.ts";
import type { Tool, ToolDeclaration } from "../workspace/tool.ts";

export type InputOf<Declaration extends ToolDeclaration> = Static<ReturnType<Declaration["input"]>>;
export type FieldsOf<Declaration extends ToolDeclaration> = Static<Declaration["output"]>;

export const declare = <const Name extends string, Input, Fields>(declaration: ToolDeclaration<Name, Input, Fields>) =>
  declaration;

/** Joins a declaration to its `run`, which loads with the first call. */
export function defineTool<Name extends string, Input, Fields>(
  declaration: ToolDeclaration<Name, Input, Fields>,
  load: () => Promise<Pick<Tool<Name, Input, Fields>, "run">>,
): Tool<Name, Input, Fields> {
  const loadOnce = lazy(load);
  return { ...declaration, run: async (input, context) => (await loadOnce()).run(input, context) };
}

export const lines = listOf(object({ line: integer, hash: string, anchor: string, raw: string, display: string }));
export const notebookForm = undeclared(oneOf("cells", "json"));
export const lineRange = { startLine: integer, endLine: integer };
export const symbol = object({ name: string, kind: string, ...lineRange }, { parentName: string });
export const entryType = oneOf("file", "dir");
export const folderEntries = listOf(object({ name: string, type: entryType }));
export const listing = { totalEntries: integer, truncated: boolean };
export const search = { totalMatches: integer, complete: boolean };

/** A tool as a host lists it. */
export function describeTool(tool: ToolDeclaration, policy: Policy, readTool = "read") {
  const changes = tool.effect === "changes";
  return {
    ...tool.describe(policy, readTool),
    parameters: toJsonSchema(tool.input(policy), 1),
    annotations: { readOnlyHint: !changes, destructiveHint: changes, openWorldHint: false },
  };
}

/** The schema of a tool's value, with `text` added. */
export function outputSchemaOf({ name, output }: ToolDeclaration): JsonSchema {
  const warnings = listOf(object({ code: string, message: string }));
  const error = object(
    { code: string, message: string },
    { hint: string, details: object({}, { updatedAnchors: lines }) },
  );
  const variant = (ok: boolean, { fields, required = [] }: ToolDeclaration["output"]) => {
    const { properties } = toJsonSchema({ kind: "object", fields: { text: string, ...fields } });
    return {
      type: "object",
      properties: { tool: { const: name }, ok: { const: ok }, ...Object(properties) },
      required: ["tool", "ok", "text", ...required],
    };
  };
  const success = {
    ...output,
    fields: { ...output.fields, warnings },
    required: [...(output.required ?? []), "warnings"],
  };
  return { anyOf: [variant(true, success), variant(false, object({ error, warnings }))] };
}
