// What the model is told of each tool. Every word here is sent on every turn, and this file loads at start-up.
import type { ToolName } from "./values.ts";

export type JsonSchema = Record<string, unknown>;
export type ObjectSchema = { type: "object"; properties: Record<string, JsonSchema>; required?: string[] };

export interface Declaration {
  name: ToolName;
  description: string;
  /** A few words for a list of tools. */
  snippet: string;
  parameters: ObjectSchema;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; openWorldHint: false };
}

export const string = { type: "string" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };
export const oneOf = (...choices: string[]) => ({ type: "string", enum: choices });

export function object(properties: ObjectSchema["properties"], ...required: string[]): ObjectSchema {
  return required.length > 0 ? { type: "object", properties, required } : { type: "object", properties };
}

const LOOKS = { readOnlyHint: true, destructiveHint: false, openWorldHint: false } as const;
const CHANGES = { readOnlyHint: false, destructiveHint: true, openWorldHint: false } as const;

// The fields of an operation are not marked required: the engine's own errors for them say more, and carry a code.
const range = { start_anchor: string, end_anchor: string };
const transfer = object({ ...range, after_anchor: string, from_path: string });
const LINE_OPERATIONS = {
  set_line: object({ anchor: string, new_text: string }),
  replace_lines: object({ ...range, new_text: string }),
  insert_after: object({ anchor: string, new_text: string }),
};
const ALL_OPERATIONS = {
  ...LINE_OPERATIONS,
  replace: object({ old_text: string, new_text: string, all: boolean }),
  replace_symbol: object({ symbol: string, new_body: string }),
  move_lines: transfer,
  copy_lines: transfer,
};

function declareEdit(strict: boolean, readTool: string): Declaration {
  const rules =
    'One operation per item, all against the file as it was before the call. new_text is literal, without anchors; "" deletes. Anchor "0" is the top.';
  return {
    name: "edit",
    description: strict
      ? `Edit a file by the LINE:HASH anchors from ${readTool}. ${rules} Put all changes to a file in one call, and call ${readTool} again before the next.`
      : `Edit a file by the LINE:HASH anchors of any rows shown, search hits too; they stay valid after your own edits. ${rules} replace needs no anchors. from_path moves or copies from another file.`,
    snippet: "Change lines by anchor",
    parameters: object(
      { path: string, edits: { type: "array", items: object(strict ? LINE_OPERATIONS : ALL_OPERATIONS) } },
      "path",
      "edits",
    ),
    annotations: CHANGES,
  };
}

export function declareTools(strict: boolean, readTool = "read"): Declaration[] {
  return [
    {
      name: "read",
      description:
        "Read a file as LINE:HASH|text rows, an image or a folder. A large file gives a map: go on by symbol (name, Class.method) or offset. bundle adds what the symbol uses.",
      snippet: "View files (not cat or sed)",
      parameters: object(
        {
          path: string,
          offset: integer,
          limit: integer,
          symbol: string,
          bundle: oneOf("local"),
          map: boolean,
          charOffset: integer,
        },
        "path",
      ),
      annotations: LOOKS,
    },
    declareEdit(strict, readTool),
    {
      name: "write",
      description: "Create or overwrite a whole file. Makes folders.",
      snippet: "Create files",
      parameters: object({ path: string, content: string }, "path", "content"),
      annotations: CHANGES,
    },
    {
      name: "grep",
      description:
        "Search files by regex. Rows are anchored. summary gives counts only; scope shows the enclosing symbol.",
      snippet: "Search text",
      parameters: object(
        {
          pattern: string,
          path: string,
          glob: string,
          literal: boolean,
          ignoreCase: boolean,
          context: integer,
          limit: integer,
          summary: boolean,
          scope: oneOf("symbol"),
        },
        "pattern",
      ),
      annotations: LOOKS,
    },
    {
      name: "ast_search",
      description: "Search code by ast-grep pattern, like f($A, $$$REST). Rows are anchored.",
      snippet: "Search syntax",
      parameters: object({ pattern: string, lang: string, path: string, limit: integer }, "pattern"),
      annotations: LOOKS,
    },
    {
      name: "ls",
      description: "List a folder: folders first with /, dotfiles included.",
      snippet: "List a folder",
      parameters: object({ path: string, glob: string, limit: integer }),
      annotations: LOOKS,
    },
    {
      name: "find",
      description: "Find files by glob, or by regex on the name. Honours ignore files.",
      snippet: "Find files",
      parameters: object(
        {
          pattern: string,
          path: string,
          type: oneOf("file", "dir", "any"),
          maxDepth: integer,
          regex: boolean,
          sortBy: oneOf("name", "mtime", "size"),
          reverse: boolean,
          modifiedSince: { ...string, description: "An ISO date, or an age: 30m, 12h, 7d" },
          minSize: { ...string, description: "Bytes, or 10k, 2MB" },
          maxSize: string,
          limit: integer,
        },
        "pattern",
      ),
      annotations: LOOKS,
    },
  ];
}
