// Some clients show the model a result's structured content in place of its text. So it says all that the text says,
// and it is taken from the text, whose lines are already clipped, escaped and within the budget.
import type { GrepValue } from "../tools/values.ts";

interface ContentMatch {
  path: string;
  line: number;
  line_hash: string;
  text: string;
  /** Context rows and symbol headings, as the text has them. */
  before?: string[];
  after?: string[];
}

type ShowPath = (absolute: string) => string;

/** Takes the lines that it uses off the front of `lines`. */
function takeMatches(lines: string[], records: GrepValue["records"], show: ShowPath): ContentMatch[] {
  const matches: ContentMatch[] = [];
  let before: string[] = [];
  for (const [at, { path, line, anchor, kind }] of records.entries()) {
    const previous = records[at - 1];
    const opensFile = previous?.path !== path;
    if (opensFile) lines.shift();
    const headings = lines[0]?.startsWith(`${anchor}|`) ? [] : lines.splice(0, 1);
    const row = lines.shift() ?? "";
    const last = matches.at(-1);
    const trailsLast = !opensFile && previous?.line === line - 1 && before.length + headings.length === 0;
    before.push(...headings);
    if (kind === "match") {
      const [line_hash, text] = [anchor.slice(anchor.indexOf(":") + 1), row.slice(anchor.length + 1)];
      matches.push({ path: show(path), line, line_hash, text, ...(before.length > 0 && { before }) });
      before = [];
    } else if (last && trailsLast) last.after = [...(last.after ?? []), row];
    else before.push(row);
  }
  return matches;
}

export function structureGrep(text: string, { records, counts }: GrepValue, show: ShowPath) {
  const lines = text.split("\n").slice(counts?.length);
  const matches =
    counts?.map(({ path, matches: count }) => ({ path: show(path), count })) ?? takeMatches(lines, records, show);
  return { matches, ...(lines.length > 0 && { notes: lines }) };
}
