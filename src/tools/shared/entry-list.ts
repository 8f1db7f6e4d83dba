import { type Block, type Delivery, type ListBlock, note } from "../../report/blocks.ts";

interface EntryList<Entry> {
  /** Already cut to the caller's limit. */
  entries: Entry[];
  total: number;
  pathOf(entry: Entry): string;
  ifNone: string;
}

/** A path a line, and a last line if any are left out. */
export function listEntries<Entry extends { type: "file" | "dir" }>({
  entries,
  total,
  pathOf,
  ifNone,
}: EntryList<Entry>) {
  const list: ListBlock = {
    kind: "list",
    lines: entries.map((entry) => pathOf(entry) + (entry.type === "dir" ? "/" : "")),
  };
  function tell(delivery: Delivery): string | undefined {
    const advice = delivery.isCut(list) ? "No more fit: narrow the listing" : "Raise limit or narrow the listing";
    return delivery.countOf(list) < total ? `[${delivery.countOf(list)} of ${total} entries. ${advice}.]` : undefined;
  }
  const blocks: Block[] = total === 0 ? [note(ifNone)] : [list, { kind: "tally", about: [list], tell }];
  return {
    blocks,
    value: (delivery: Delivery) => ({
      entries: entries.slice(0, delivery.countOf(list)),
      totalEntries: total,
      truncated: delivery.countOf(list) < total,
    }),
  };
}
