// What the searches say of all that they leave out.
import { type Delivery, type RowsBlock, type WarningBlock, warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";

const MAX_NAMED = 3;

/** What a search could not cover, the first few by name. */
export function searchWarnings(problems: string[]): WarningBlock[] {
  const rest = problems.length - MAX_NAMED;
  const messages = [...problems.slice(0, MAX_NAMED), ...(rest > 0 ? [`and ${rest} more such problems`] : [])];
  return messages.map((message) => warning("incomplete-search", escapeLine(message)));
}

/** The last line of a search that leaves something out. */
export function cutNote(shown: number, total: number, full: boolean, noun = "matches"): string | undefined {
  if (shown >= total && !full) return undefined;
  return `[${shown} of ${total} ${noun} shown. ${full ? "Output is full: narrow the search" : "Raise limit or narrow the search"}.]`;
}

export function countMatches(blocks: RowsBlock[], delivery: Delivery): { shown: number; full: boolean } {
  const shown = blocks.flatMap((block) => delivery.rowsOf(block)).reduce((sum, { matches = 0 }) => sum + matches, 0);
  return { shown, full: blocks.some((block) => delivery.isCut(block)) };
}
