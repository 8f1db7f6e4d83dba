import { PAGE } from "../text/rows.ts";
import type { EntryType } from "./values.ts";

interface EntryList<Entry> {
  /** Already cut to the caller's limit. */
  entries: Entry[];
  total: number;
  pathOf(entry: Entry): string;
  ifNone: string;
}

const FOOTER_BYTES = 200;

/** A path a line, as many as a page holds, and a last line if any are left out. */
export function listEntries<Entry extends { type: EntryType }>({ entries, total, pathOf, ifNone }: EntryList<Entry>) {
  const lines: string[] = [];
  let bytes = FOOTER_BYTES;
  for (const entry of entries) {
    const line = pathOf(entry) + (entry.type === "dir" ? "/" : "");
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > PAGE.maxBytes) break;
    lines.push(line);
  }
  const shown = entries.slice(0, lines.length);
  const advice =
    shown.length < entries.length ? "No more fit: narrow the listing" : "Raise limit or narrow the listing";
  if (shown.length < total) lines.push(`[${shown.length} of ${total} entries. ${advice}.]`);
  return { text: lines.join("\n") || ifNone, entries: shown, truncated: shown.length < total };
}
