// A file's own indentation, and the depth of a place in it.
import { basename } from "node:path";
import { indentWidth } from "../../../languages/scanner/tokens.ts";
import { indexesOf } from "../../../text/rows.ts";
import type { Span, TextFile } from "../../../text/text-file.ts";

/** This many blocks say how a file is indented. */
const SAMPLE_BLOCKS = 200;
const MAX_STATEMENT_LINES = 200;
const OPENS_BLOCK = /[{:]\s*(?:(?:\/\/|#\s).*)?$/;
const OPENS = /[{:([]\s*(?:(?:\/\/|#\s).*)?$/;
const CLOSES = /^\s*(?:[})\]]|<\/|(?:end|fi|done|esac)\b)/;
const COMMENT = /^\s*(?:\/\/|#|\/?\*|--)/;

export const marginOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";
export const hasText = (line: string) => /\S/.test(line);

/** The distinct values, the commonest first. */
const byCount = (values: string[]) =>
  [...Map.groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length).map(([value]) => value);

const levelsOfFiles = new WeakMap<TextFile, string[]>();

/** What the file's lines add to the margin of the line above, the likeliest level first. */
function levelsOf(file: TextFile): string[] {
  const known = levelsOfFiles.get(file);
  if (known) return known;
  const [inBlocks, others]: [string[], string[]] = [[], []];
  for (let [at, previous] = [0, ""]; at < file.lineCount && inBlocks.length < SAMPLE_BLOCKS; at++) {
    const line = file.text(at);
    // The stars of a block comment stand one column in.
    if (!hasText(line) || (/^\s* \*/.test(line) && /^\s*\/?\*/.test(previous))) continue;
    const [margin, outer] = [marginOf(line), marginOf(previous)];
    const step = margin.startsWith(outer) ? /^(?:\t| +)/.exec(margin.slice(outer.length))?.[0] : undefined;
    if (step) (OPENS_BLOCK.test(previous) ? inBlocks : others).push(step);
    previous = line;
  }
  // A continued line may be aligned at any column, so a block's first line counts for more.
  const levels = [...byCount(inBlocks), ...byCount(others)];
  levelsOfFiles.set(file, levels);
  return levels;
}

/** One level. In a file with both tabs and spaces, the lines of `span` decide. Undefined if no line is indented. */
export function levelIn(file: TextFile, span: Span): string | undefined {
  const [kind = ""] = byCount(indexesOf(span).flatMap((index) => /^[ \t](?=.*\S)/.exec(file.text(index))?.[0] ?? []));
  return levelsOf(file).find((level) => level.startsWith(kind)) ?? levelsOf(file)[0];
}

export function usualLevel(path: string): string {
  if (/\.(?:go|mk)$|^(?:gnu)?makefile/i.test(basename(path))) return "\t";
  return /\.(?:[cm]?[jt]sx?|jsonc?|ya?ml|html?|vue|svelte|s?css|rb|exs?|md|sh|tf)$/i.test(path) ? "  " : "    ";
}

export const nameOfLevel = (level: string) => (level === "\t" ? "a tab" : `${level.length} spaces`);

/** The nearest line with text from `index` on, in the direction `step`, and before `limit`. */
export function lineWithText(file: TextFile, index: number, step: 1 | -1, limit = file.lineCount): number | undefined {
  for (let at = index; at >= 0 && at < limit; at += step) if (hasText(file.text(at))) return at;
  return undefined;
}

/** Where the statement starts that ends at `index`, as far as brackets and chained calls tell. */
function startOfStatement(file: TextFile, index: number): number {
  let open = 0;
  for (let at = index; at >= Math.max(0, index - MAX_STATEMENT_LINES); at--) {
    const line = file.text(at);
    const code = COMMENT.test(line) ? "" : line.replace(/"[^"]*"|'[^']*'/g, "");
    open += code.replace(/[^([{]/g, "").length - code.replace(/[^)\]}]/g, "").length;
    if (open >= 0 && !/^\s*(?:\.\w|[?:]\s|&&|\|\|)/.test(line)) return at;
  }
  return index;
}

/** The margin of a statement that goes before the line `at`: that of the one above, or of the block which that opens. */
export function marginAt(file: TextFile, at: number, level: string): string {
  const [above, below] = [lineWithText(file, at - 1, -1), lineWithText(file, at, 1)];
  if (above === undefined) return marginOf(below === undefined ? "" : file.text(below));
  const [upper, lower] = [file.text(above), below === undefined ? "" : file.text(below)];
  if (indentWidth(lower) > indentWidth(upper)) return marginOf(lower);
  if (OPENS.test(upper) && !COMMENT.test(upper)) return marginOf(upper) + level;
  // After a blank line, it goes with what follows.
  if (above < at - 1 && !CLOSES.test(lower)) return marginOf(lower);
  return marginOf(file.text(startOfStatement(file, above)));
}
