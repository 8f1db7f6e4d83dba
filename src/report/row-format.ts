export type RowFormat = "hashed" | "numbered";

export type LineKind = "rows" | "marked" | "file" | "map" | "list" | "note" | "warning";

export const WARNING_LABEL = "Warning: ";

/** What stands before a row's text. */
export function labelOf(kind: LineKind, line: number, hash: string, format: RowFormat): string {
  return `${kind === "marked" ? ">>> " : ""}${format === "hashed" ? `${line}:${hash}|` : `${line}\t`}`;
}
