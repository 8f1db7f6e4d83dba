// A session keeps a result's text once. Its layout says which lines are what, so that drawing needs no parsing.
// Sessions store the layout: add fields, never change them. This file also runs in the browser.
import type { LineKind, RowFormat } from "./row-format.ts";

export interface Layout {
  rows: RowFormat;
  /** Of the text. Another extension may have changed it, and the layout then says nothing. */
  length: number;
  /** Runs of lines. Rows are numbered on from `firstLine`. */
  runs: [kind: LineKind, count: number, firstLine?: number][];
}

/** Lines of one kind, as a person should see them: rows have their numbers apart, and no hashes. */
export interface StoredBlock {
  kind: LineKind;
  lines: string[];
  /** For rows. */
  firstLine?: number;
}

export function layoutOf(lines: { kind: LineKind; row?: { line: number } }[], text: string, rows: RowFormat): Layout {
  const runs: Layout["runs"] = [];
  for (const { kind, row } of lines) {
    const last = runs.at(-1);
    if (last?.[0] === kind && (!row || row.line === (last[2] ?? 0) + last[1])) last[1]++;
    else runs.push(row ? [kind, 1, row.line] : [kind, 1]);
  }
  return { rows, length: text.length, runs };
}
