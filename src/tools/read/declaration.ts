import {
  atLeast,
  boolean,
  integer,
  listOf,
  object,
  oneOf,
  orNull,
  type Schema,
  string,
  undeclared,
} from "../../base/schema.ts";
import { declare, folderEntries, lineRange, lines, notebookForm, symbol } from "../define.ts";

export interface MapSymbol {
  name: string;
  kind: string;
  signature: string;
  startLine: number;
  endLine: number;
  children: MapSymbol[];
}

const nested: Schema<MapSymbol> = { kind: "object" };
const mapSymbol = object({ name: string, kind: string, signature: string, ...lineRange, children: listOf(nested) });

/** With no rows, `range` runs from 0 to 0. */
const place = {
  path: string,
  range: object({ ...lineRange, totalLines: integer }),
  lines,
  /** Set when our cap, not the caller's `limit`, ended the rows. */
  truncation: orNull(object({ outputLines: integer, totalLines: integer })),
  continuation: orNull(object({ nextOffset: integer })),
  symbol: orNull(symbol),
};

const extras = {
  /** Set if it is not UTF-8. */
  encoding: string,
  /** Set if the rows are a notebook's cells. */
  notebook: oneOf("cells"),
  /** The full id of the commit that was read. Its lines have an empty `hash` and `anchor`. */
  rev: string,
  /** The text of a notebook's output. */
  output: string,
  map: object({ language: string, partial: boolean, symbols: listOf(mapSymbol) }, { omitted: string }),
  bundle: listOf(object({ symbol, lines })),
  entries: folderEntries,
  /** The map of a folder. */
  files: listOf(object({ path: string, symbols: listOf(string) })),
};

const input = object(
  { path: string },
  {
    offset: integer,
    limit: atLeast(1),
    symbol: string,
    also: listOf(string),
    bundle: undeclared(oneOf("local")),
    map: boolean,
    rev: string,
    charOffset: undeclared(atLeast(0)),
    notebook: notebookForm,
    endLine: undeclared(atLeast(1)),
  },
);

export const read = declare({
  name: "read",
  snippet: "View files",
  effect: "looks",
  describe: ({ rows }) => ({
    description: `Read a file as ${rows === "hashed" ? "LINE:HASH|text" : "numbered"} rows, an image or a folder. symbol: "Class.method, parse_*", in a file or folder. also: more places, like "a.py:10-40", "b.py#name". rev: git commit.`,
    guidelines: ["Look up all you need in one reply. Read single functions or line ranges, not whole files or classes"],
  }),
  input: () => input,
  repair(given) {
    // A list of paths, with no first one named apart.
    const name =
      given.path && !Array.isArray(given.path)
        ? undefined
        : ["path", "paths", "files"].find((one) => Array.isArray(given[one]));
    if (!name) return given;
    const { [name]: list, also, ...rest } = given;
    const [path, ...others] = [list, also ?? []].flat();
    return { ...rest, path, also: others };
  },
  // For an image, the value is also Pi's image block.
  output: object(place, {
    ...extras,
    also: listOf(object(place, extras)),
    type: oneOf("image"),
    data: string,
    mimeType: string,
    note: string,
  }),
});
