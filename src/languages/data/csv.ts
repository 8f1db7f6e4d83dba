import { plural } from "../../base/plural.ts";
import type { Extent, Parser } from "../findings.ts";
import { shorten } from "../signature.ts";

const DELIMITERS = [",", "\t", ";", "|"];
/** The delimiter and the header are chosen from this many rows. */
const SAMPLE_ROWS = 30;

/** Rows that hold anything, with their number of fields. A quoted field may hold delimiters and line breaks. */
function* rowsOf(text: string, from: number, delimiter: string): Generator<Extent & { width: number }> {
  let start = from;
  let width = 1;
  let filled = false;
  let fieldStart = true;
  for (let at = from; at <= text.length; at++) {
    const char = text[at];
    if (char === "\n" || char === undefined) {
      if (filled) yield { start, end: at, width };
      [start, width, filled, fieldStart] = [at + 1, 1, false, true];
    } else if (char === delimiter) {
      width++;
      fieldStart = true;
    } else if (char !== " " && char !== "\r") {
      if (char === '"' && fieldStart) {
        let close = text.indexOf('"', at + 1);
        while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
        filled ||= close !== at + 1;
        at = Math.max(at, close);
      } else filled = true;
      fieldStart = false;
    }
  }
}

/** The header is the first row as wide as most rows: titles and comments may stand above it. */
function layoutWith(text: string, from: number, delimiter: string) {
  const sample: (Extent & { width: number })[] = [];
  for (const row of rowsOf(text, from, delimiter)) if (sample.push(row) === SAMPLE_ROWS) break;
  const votes = (width: number) => (width > 1 ? sample.filter((row) => row.width === width).length : 0);
  const usual = sample.map(({ width }) => width).sort((a, b) => votes(b) - votes(a) || b - a)[0] ?? 1;
  const fieldsOf = ({ start, end }: Extent) =>
    text
      .slice(start, end)
      .split(delimiter)
      .filter((field) => /[^\s"]/.test(field));
  const isHeader = (row: Extent & { width: number }) =>
    row.width >= usual && fieldsOf(row).length >= Math.min(2, usual);
  return { delimiter, header: sample.find(isHeader) ?? sample[0], score: votes(usual) };
}

export const parse: Parser = ({ path, text: raw }) => {
  // Excel for Mac can end rows with CR alone.
  const text = raw.includes("\n") ? raw : raw.replaceAll("\r", "\n");
  // Excel may name the delimiter on a line of its own.
  const from = /^"?sep=."?\r?\n/.exec(text)?.[0].length ?? 0;
  const candidates = /\.tsv$/i.test(path) ? ["\t", ...DELIMITERS] : DELIMITERS;
  const { delimiter, header } = candidates
    .map((candidate) => layoutWith(text, from, candidate))
    .reduce((best, layout) => (layout.score > best.score ? layout : best));
  if (!header) return { declarations: [], note: "0 rows" };

  let rows = 0;
  for (const _ of rowsOf(text, header.end + 1, delimiter)) rows++;
  const { start, end, width } = header;
  const signature = `header: ${shorten(text.slice(start, end).replaceAll("\t", " | "), 2000)}`;
  return {
    declarations: [{ kind: "record", name: "header", signature, start, end }],
    note: `${plural(width, "column")}, ${plural(rows, "row")} below the header`,
  };
};
