import { atLeast, boolean, integer, listOf, object, oneOf, string, undeclared } from "../../base/schema.ts";
import { declare, notebookForm, search } from "../define.ts";

const input = object(
  { pattern: string },
  {
    path: string,
    glob: string,
    literal: undeclared(boolean),
    ignoreCase: boolean,
    context: atLeast(0),
    limit: atLeast(1),
    summary: undeclared(boolean),
    scope: oneOf("symbol", "name"),
    notebook: notebookForm,
    word: undeclared(boolean),
    multiline: undeclared(boolean),
    before: undeclared(atLeast(0)),
    after: undeclared(atLeast(0)),
    namesOnly: undeclared(boolean),
    /** More patterns, and more paths. */
    patterns: undeclared(listOf(string)),
    also: undeclared(listOf(string)),
  },
);

const record = object({ path: string, line: integer, anchor: string, kind: oneOf("match", "context"), raw: string });

export const grep = declare({
  name: "grep",
  snippet: "Search text",
  effect: "looks",
  describe: () => ({
    description: "Search by regex. scope shows each hit's function, or its name.",
  }),
  input: () => input,
  output: object(
    { ...search, records: listOf(record) },
    { counts: listOf(object({ path: string, matches: integer })) },
  ),
});
