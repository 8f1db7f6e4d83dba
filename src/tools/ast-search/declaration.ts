import { atLeast, listOf, object, string, undeclared } from "../../base/schema.ts";
import { declare, lineRange, lines, search } from "../define.ts";

const input = object(
  { pattern: string },
  { lang: string, path: string, limit: undeclared(atLeast(1)), glob: undeclared(string) },
);

export const astSearch = declare({
  name: "ast_search",
  snippet: "Search syntax",
  effect: "looks",
  describe: () => ({ description: "Search by ast-grep pattern, like f($A, $$$B)." }),
  input: () => input,
  output: object({ ...search, files: listOf(object({ path: string, ranges: listOf(object(lineRange)), lines })) }),
});
