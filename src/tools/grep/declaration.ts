import { atLeast, boolean, integer, listOf, object, oneOf, string } from "../../base/schema.ts";
import { declare, search } from "../define.ts";

const input = object(
  { pattern: string },
  {
    path: string,
    glob: string,
    literal: boolean,
    ignoreCase: boolean,
    context: atLeast(0),
    limit: atLeast(1),
    summary: boolean,
    scope: oneOf("symbol", "name"),
  },
);

const record = object({ path: string, line: integer, anchor: string, kind: oneOf("match", "context"), raw: string });

export const grep = declare({
  name: "grep",
  snippet: "Search text",
  effect: "looks",
  describe: () => ({
    description: "Search files by regex. scope shows each hit's enclosing symbol, or only its name.",
  }),
  input: () => input,
  output: object(
    { ...search, records: listOf(record) },
    { counts: listOf(object({ path: string, matches: integer })) },
  ),
});
