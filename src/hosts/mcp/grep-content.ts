// Some clients show the model a result's structured content in place of its text, so it says all that the text says.
import type { PrintedLine } from "../../report/print.ts";
import type { ValueOf } from "../../tools/index.ts";

interface ContentMatch {
  path: string;
  line: number;
  line_hash: string;
  text: string;
  /** Context rows and symbol headings, as the text has them. */
  before?: string[];
  after?: string[];
}

function matchOf({ text, row, block }: PrintedLine): ContentMatch | undefined {
  if (block.kind !== "rows" || !block.named || !row?.matches) return undefined;
  return { path: block.source.path.shown, line: row.line, line_hash: row.hash, text };
}

/** The most JSON that a line of the text can add to the structured content. */
export function jsonOfGrepLine(line: PrintedLine): string {
  const { kind, label, text } = line;
  if (kind === "file") return "";
  const entry = matchOf(line) ?? (kind === "list" ? { path: text, count: 0 } : undefined);
  return entry ? `${JSON.stringify(entry)},` : `,"before":${JSON.stringify([label + text])}`;
}

export function structureGrep(lines: PrintedLine[], { counts }: ValueOf<"grep">, show: (absolute: string) => string) {
  const matches: ContentMatch[] = [];
  const notes: string[] = [];
  let before: string[] = [];
  for (const [at, line] of lines.entries()) {
    const { kind, label, text, row, block } = line;
    const [previous, last, match] = [lines[at - 1], matches.at(-1), matchOf(line)];
    if (kind === "file" || kind === "list") continue;
    if (block.kind !== "rows" || !block.named) notes.push(text);
    else if (match) {
      matches.push({ ...match, ...(before.length > 0 && { before }) });
      before = [];
    } else if (last && row && previous?.row?.line === row.line - 1 && before.length === 0)
      last.after = [...(last.after ?? []), label + text];
    else before.push(label + text);
  }
  // Context whose match was cut away has no match to stand before.
  notes.unshift(...before);
  const counted = counts?.map(({ path, matches: count }) => ({ path: show(path), count }));
  return { matches: counted ?? matches, ...(notes.length > 0 && { notes }) };
}
