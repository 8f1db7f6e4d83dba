import type { Snapshot } from "../edit/ledger.ts";
import type { FilePath } from "../text/paths.ts";
import { type AnchoredLine, formatRow, type PAGE } from "../text/rows.ts";
import type { Call, Workspace } from "./workspace.ts";

export interface ListedRow {
  line: AnchoredLine;
  /** How many matches start on this line. */
  matches: number;
  /** A line to print above the row. */
  heading?: string | undefined;
}

const sizeOf = (text: string) => Buffer.byteLength(text) + 1;

/** A search's text: each path once, then its rows. All of it, closing notes included, stays within the budget. */
export function createSearchListing(budget: typeof PAGE, workspace: Workspace, call: Call) {
  const items: { text: string[]; path: FilePath; row: ListedRow | undefined }[] = [];
  let [lines, bytes, full] = [0, 0, false];

  const exceeds = (extra: string[]) =>
    lines + extra.length > budget.maxLines ||
    extra.reduce((sum, text) => sum + sizeOf(text), bytes - 1) > budget.maxBytes;

  function count(text: string[], sign: 1 | -1): void {
    lines += sign * text.length;
    for (const line of text) bytes += sign * sizeOf(line);
  }

  function add(text: string[], path: FilePath, row?: ListedRow): boolean {
    full ||= exceeds(text);
    if (full) return false;
    count(text, 1);
    items.push({ text, path, row });
    return true;
  }

  return {
    isFull: () => full,
    /** Adds a line about a file that is no row. */
    addLine: (text: string, path: FilePath) => add([text], path),

    addFile(path: FilePath, snapshot: Snapshot | undefined, rows: Iterable<ListedRow>): void {
      const shown: AnchoredLine[] = [];
      for (const row of rows) {
        const text = [
          ...(shown.length === 0 ? [path.shown] : []),
          ...(row.heading ? [row.heading] : []),
          formatRow(row.line),
        ];
        if (!add(text, path, row)) break;
        shown.push(row.line);
      }
      if (snapshot) workspace.ledger.show(snapshot, shown, "glimpse", call.issuedAt);
    },

    /** Drops rows from the end until the notes fit too. */
    finish(notesFor: (shown: { matches: number; items: number; full: boolean }) => string[]) {
      let matches = items.reduce((sum, { row }) => sum + (row?.matches ?? 0), 0);
      const notes = () => notesFor({ matches, items: items.length, full });
      while (items.length > 0 && exceeds(notes())) {
        const { text, row } = items.pop() ?? { text: [] };
        count(text, -1);
        matches -= row?.matches ?? 0;
        full = true;
      }
      const text = [...items.flatMap((item) => item.text), ...notes()].slice(0, budget.maxLines).join("\n");
      // Only a budget too small for the notes alone cuts here.
      const fitted =
        sizeOf(text) - 1 > budget.maxBytes
          ? Buffer.from(text)
              .toString("utf8", 0, budget.maxBytes)
              .replace(/\ufffd$/, "")
          : text;
      return { text: fitted, matches, full, items };
    },
  };
}

/** The last line of a search that leaves something out. */
export function cutNote(shown: number, total: number, full: boolean, noun = "matches"): string[] {
  if (shown >= total && !full) return [];
  return [
    `[${shown} of ${total} ${noun} shown. ${full ? "Output is full: narrow the search" : "Raise limit or narrow the search"}.]`,
  ];
}
