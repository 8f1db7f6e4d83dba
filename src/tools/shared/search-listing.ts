// What the searches say of all that they leave out.
import { lazy } from "../../base/lazy.ts";
import { listSome } from "../../base/quote.ts";
import { type Block, type Delivery, note, type RowsBlock, type WarningBlock, warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import type { ToolContext } from "../../workspace/tool.ts";

const MAX_NAMED = 3;

const loadWalk = lazy(() => import("../../search/files/walk.ts"));

/** For a search of a folder that found nothing: the links behind which it has not looked. */
export async function noteLinks(root: string, glob: string | undefined, context: ToolContext): Promise<Block[]> {
  const { files, signal } = context;
  const all = await (await loadWalk()).unfollowedLinks({ root, glob, cwd: files.cwd, signal });
  const links = all.filter(files.allows).map(files.show);
  return links.length > 0 ? [note(`[Symlinks are searched only if given as path: ${listSome(links, 5)}]`)] : [];
}

/** What a search could not cover, the first few by name. */
export function searchWarnings(problems: string[]): WarningBlock[] {
  const rest = problems.length - MAX_NAMED;
  const messages = [...problems.slice(0, MAX_NAMED), ...(rest > 0 ? [`and ${rest} more such problems`] : [])];
  return messages.map((message) => warning("incomplete-search", escapeLine(message)));
}

/** The last line of a search that leaves something out. */
export function cutNote(shown: number, total: number, full: boolean, noun = "matches", more = ""): string | undefined {
  if (shown >= total && !full) return undefined;
  return `[${shown} of ${total} ${noun} shown. ${full ? "Output is full: narrow the search" : "Raise limit or narrow the search"}.${more}]`;
}

export function countMatches(blocks: RowsBlock[], delivery: Delivery): { shown: number; full: boolean } {
  const shown = blocks.flatMap((block) => delivery.rowsOf(block)).reduce((sum, { matches = 0 }) => sum + matches, 0);
  return { shown, full: blocks.some((block) => delivery.isCut(block)) };
}
