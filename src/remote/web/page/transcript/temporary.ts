import { type Change, diffWordsWithSpace } from "diff";
import { isRecord } from "../../../../base/guards.ts";
import { escapeText } from "../../../../text/escape.ts";
import { stripTerminalCodes } from "../../../../text/terminal.ts";
export interface StoredBlock {
  kind: string;
  lines: string[];
  firstLine?: number;
}
const MAX_OUTPUT_CHARS = 256 * 1024;
interface DiffLine {
  sign: string;
  number: string;
  text: string;
  /** How it differs from the line that it replaces, or that replaces it. */
  words?: Change[];
}

const DIFF_LINE = /^([-+ ])( *\d+) /;
/** Bounds on comparing words: pairs tried for one diff, lines tried for one line, and the size of one comparison. */
const WORDS = { maxPairs: 400, lookAhead: 4, maxChars: 2000, maxEditLength: 60 };
/** Lines that share less than this are different lines, and marks on them would be noise. */
const MIN_LIKENESS = 0.4;
export function parseDiffLine(line: string): DiffLine {
  const [prefix = "", sign = " ", number = ""] = DIFF_LINE.exec(line) ?? [];
  return { sign, number, text: line.slice(prefix.length) };
}

function compare(old: string, fresh: string): { words: Change[]; likeness: number } {
  const fits = old.length + fresh.length <= WORDS.maxChars;
  const words = (fits && diffWordsWithSpace(old, fresh, { maxEditLength: WORDS.maxEditLength })) || [];
  const weigh = (text: string) => text.replace(/\s/g, "").length;
  const kept = words.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : weigh(value)), 0);
  return { words, likeness: (2 * kept) / (weigh(old) + weigh(fresh) || 1) };
}

/** Pairs each removed line with the most alike of the next added lines of its block. */
export function markWords(lines: DiffLine[]): void {
  let [pairs, next] = [0, 0];
  for (const [at, old] of lines.entries()) {
    if (old.sign !== "-" || pairs >= WORDS.maxPairs) continue;
    if (next <= at) for (next = at; lines[next]?.sign === "-"; ) next++;
    let best: { words: Change[]; likeness: number; fresh?: DiffLine } = { words: [], likeness: MIN_LIKENESS };
    for (const fresh of lines.slice(next, next + WORDS.lookAhead)) {
      if (fresh.sign !== "+") break;
      pairs++;
      const compared = compare(old.text, fresh.text);
      if (compared.likeness > best.likeness) best = { ...compared, fresh };
    }
    if (!best.fresh) continue;
    old.words = best.fresh.words = best.words;
    next = lines.indexOf(best.fresh, next) + 1;
  }
}

export function printable(output: string): string {
  const tail = output.length > MAX_OUTPUT_CHARS ? `…${output.slice(-MAX_OUTPUT_CHARS)}` : output;
  const lines = stripTerminalCodes(tail).split("\n");
  return escapeText(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}
function migrate(lines: string[], value: unknown): StoredBlock[] {
  const [anchors, warnings] = [new Map<string, number>(), new Set<string>()];
  const visit = (part: unknown, depth: number): void => {
    if (typeof part !== "object" || part === null || depth > 6) return;
    if ("anchor" in part && "line" in part) anchors.set(`${part.anchor}|`, Number(part.line));
    else if ("code" in part && "message" in part) warnings.add(`Warning: ${part.message}`);
    for (const inner of Object.values(part)) visit(inner, depth + 1);
  };
  visit(value, 0);
  const blocks: StoredBlock[] = [];
  for (const line of lines) {
    const label = line.slice(0, line.indexOf("|") + 1);
    const number = Number(/^(?:>>> )?(\d+):[0-9a-f]{3}\|$/.exec(label)?.[1]);
    const kind = anchors.has(label) ? "rows" : number ? "marked" : warnings.has(line) ? "warning" : "note";
    const [last, text] = [blocks.at(-1), number ? line.slice(label.length) : line];
    if (last?.kind === kind && (!number || number === (last.firstLine ?? 0) + last.lines.length)) last.lines.push(text);
    else blocks.push({ kind, lines: [text], ...(number && { firstLine: number }) });
  }
  return blocks;
}
export function blocksOf({ content, details }: { content?: unknown; details?: unknown }): StoredBlock[] {
  const text = (Array.isArray(content) ? content.filter(isRecord) : []).map((part) => part.text ?? "").join("\n");
  return migrate(text ? text.split("\n") : [], isRecord(details) ? details.ptcValue : undefined);
}
