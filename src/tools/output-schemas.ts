// JSON Schemas of the values in values.ts, with `text` added.
import { boolean, integer, type JsonSchema, type ObjectSchema, object, oneOf, string } from "./declarations.ts";
import type { ToolName } from "./values.ts";

type Fields = ObjectSchema["properties"];

const record = (always: Fields, sometimes: Fields = {}) => object({ ...always, ...sometimes }, ...Object.keys(always));
const listOf = (items: JsonSchema) => ({ type: "array", items });
const orNull = (schema: JsonSchema) => ({ anyOf: [schema, { type: "null" }] });

const lines = listOf(record({ line: integer, hash: string, anchor: string, raw: string, display: string }));
const lineRange = { startLine: integer, endLine: integer };
const symbol = record({ name: string, kind: string, ...lineRange }, { parentName: string });
const mapSymbol = record({ name: string, kind: string, signature: string, ...lineRange, children: listOf(object({})) });
const type = oneOf("file", "dir");
const folderEntries = listOf(record({ name: string, type }));
const listing = { totalEntries: integer, truncated: boolean };
const search = { totalMatches: integer, complete: boolean };

const SUCCESS: Record<ToolName, [always: Fields, sometimes?: Fields]> = {
  read: [
    {
      path: string,
      range: record({ ...lineRange, totalLines: integer }),
      lines,
      truncation: orNull(record({ outputLines: integer, totalLines: integer })),
      continuation: orNull(record({ nextOffset: integer })),
      symbol: orNull(symbol),
    },
    {
      encoding: string,
      map: record({ language: string, partial: boolean, symbols: listOf(mapSymbol) }, { omitted: string }),
      bundle: listOf(record({ symbol, lines })),
      entries: folderEntries,
      type: oneOf("image"),
      data: string,
      mimeType: string,
      note: string,
    },
  ],
  edit: [
    {
      path: string,
      summary: string,
      diff: string,
      firstChangedLine: orNull(integer),
      semanticSummary: record({
        classification: oneOf("no-op", "whitespace-only", "semantic"),
        symbols: record({ added: listOf(string), removed: listOf(string), changed: listOf(string) }),
      }),
      lines,
    },
    { noop: boolean },
  ],
  write: [{ path: string, lines }],
  grep: [
    {
      ...search,
      records: listOf(
        record({ path: string, line: integer, anchor: string, kind: oneOf("match", "context"), raw: string }),
      ),
    },
    { counts: listOf(record({ path: string, matches: integer })) },
  ],
  ast_search: [{ ...search, files: listOf(record({ path: string, ranges: listOf(record(lineRange)), lines })) }],
  ls: [{ path: string, entries: folderEntries, ...listing }],
  find: [{ entries: listOf(record({ path: string, type })), ...listing }],
};

export function outputSchemaOf(name: ToolName): JsonSchema {
  const [always, sometimes] = SUCCESS[name];
  const common = (ok: boolean) => ({ tool: { const: name }, ok: { const: ok }, text: string });
  const warnings = listOf(record({ code: string, message: string }));
  const error = record({ code: string, message: string }, { hint: string, details: object({ updatedAnchors: lines }) });
  return { anyOf: [record({ ...common(true), ...always, warnings }, sometimes), record({ ...common(false), error })] };
}
