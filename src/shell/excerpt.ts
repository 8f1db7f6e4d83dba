// The lines that the guard examines. A line costs far more than a byte, so of very many it takes only some.
import { countLines } from "../text/count-lines.ts";
import { mayHoldError } from "./error-lines.ts";

/** With more lines, an output is not filtered, and only its ends and the places of errors are taken apart. */
const MAX_LINES = 250_000;
const MAX_EXCERPT_LINES = 50_000;
const BLOCK_LINES = 100;

export interface Excerpt {
  lines: string[];
  /** The index in the whole text of one of `lines`, or of their end. */
  indexOf: (at: number) => number;
  isWhole: boolean;
}

export const hasTooManyLines = (text: string) => countLines(text, MAX_LINES + 1) > MAX_LINES;

function blockStarts(text: string): number[] {
  // For short lines this is several times faster than a search for each.
  const [starts, block] = [[0], new RegExp(`(?:[^\\n]*\\n){${BLOCK_LINES}}`, "y")];
  while (block.test(text)) starts.push(block.lastIndex);
  return starts;
}

/** `endLines` at each end are always among the lines. */
export function excerptOf(text: string, endLines: number): Excerpt {
  if (!hasTooManyLines(text)) return { lines: text.split("\n"), indexOf: (at) => at, isWhole: true };

  const starts = blockStarts(text);
  const blockAt = (block: number) => text.slice(starts[block], (starts[block + 1] ?? text.length + 1) - 1);
  const endBlocks = Math.ceil(endLines / BLOCK_LINES) + 1;
  const chosen = new Set<number>();
  // A warning that repeats all through a log must not use up the room.
  const forms = new Set<string>();
  for (const block of starts.keys()) {
    if (block < endBlocks || block >= starts.length - endBlocks) chosen.add(block);
    if (chosen.size * BLOCK_LINES >= MAX_EXCERPT_LINES || !mayHoldError(blockAt(block))) continue;
    const form = blockAt(block).replace(/\d+/g, "");
    // What explains an error may stand in the next block.
    if (!forms.has(form)) chosen.add(block).add(Math.min(block + 1, starts.length - 1));
    forms.add(form);
  }
  const blocks = [...chosen];
  return {
    lines: blocks.flatMap((block) => blockAt(block).split("\n")),
    indexOf: (at) => (blocks[Math.floor(at / BLOCK_LINES)] ?? starts.length) * BLOCK_LINES + (at % BLOCK_LINES),
    isWhole: false,
  };
}
