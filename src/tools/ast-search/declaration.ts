import { atLeast, listOf, object, oneOf, string, undeclared } from "../../base/schema.ts";
import { declare, lineRange, lines, notebookForm, search, symbol } from "../define.ts";

const input = object(
  { pattern: string },
  {
    lang: string,
    path: string,
    limit: undeclared(atLeast(1)),
    glob: undeclared(string),
    scope: undeclared(oneOf("symbol", "name")),
    notebook: notebookForm,
  },
);

const file = object({ path: string, ranges: listOf(object(lineRange)), lines }, { symbols: listOf(symbol) });

export const astSearch = declare({
  name: "ast_search",
  snippet: "Search syntax",
  effect: "looks",
  describe: () => ({ description: "Search by ast-grep pattern, like f($A, $$$B)." }),
  input: () => input,
  output: object({ ...search, files: listOf(file) }),
});
