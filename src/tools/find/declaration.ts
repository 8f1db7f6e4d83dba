import { atLeast, boolean, listOf, object, oneOf, string } from "../../base/schema.ts";
import { declare, entryType, listing } from "../define.ts";

const input = object(
  { pattern: string },
  {
    path: string,
    type: oneOf("file", "dir", "any"),
    maxDepth: atLeast(1),
    regex: boolean,
    sortBy: oneOf("name", "mtime", "size"),
    reverse: boolean,
    modifiedSince: { ...string, description: "An ISO date, or an age: 30m, 12h, 7d" },
    minSize: { ...string, description: "Bytes, or 10k, 2MB" },
    maxSize: string,
    limit: atLeast(1),
  },
);

export const find = declare({
  name: "find",
  snippet: "Find files",
  effect: "looks",
  deferred: true,
  describe: () => ({ description: "Find files by glob, or by regex on the name. Honours ignore files." }),
  input: () => input,
  output: object({ entries: listOf(object({ path: string, type: entryType })), ...listing }),
});
