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

export function structureGrep(lines: PrintedLine[], { counts }: ValueOf<"grep">, show: (absolute: string) => string) {
  const matches: ContentMatch[] = [];
  const notes: string[] = [];
  let before: string[] = [];
  for (const [at, { kind, label, text, row, block }] of lines.entries()) {
    const [previous, last] = [lines[at - 1], matches.at(-1)];
    if (kind === "file" || kind === "list") continue;
    if (block.kind !== "rows" || !block.named) notes.push(text);
    else if (row?.matches) {
      matches.push({
        path: block.source.path.shown,
        line: row.line,
        line_hash: row.hash,
        text,
        ...(before.length > 0 && { before }),
      });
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
