/** Kinds whose children are locals. */
export const CALLABLE_KINDS: ReadonlySet<string> = new Set([
  "function",
  "method",
  "constructor",
  "macro",
  "test",
  "call",
]);

/** Kinds that hold a value: the first to leave a map that is over its budget. */
export const VALUE_KINDS: ReadonlySet<string> = new Set(["variable", "constant", "field", "variant", "column"]);

/** Kinds of data files and documents, whose names are not identifiers. */
export const DATA_KINDS: ReadonlySet<string> = new Set(["key", "item", "section", "document", "heading", "record"]);
