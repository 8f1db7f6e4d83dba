// A session keeps a result's text once. Its layout says which lines are what, so that drawing needs no parsing.
// Sessions store the layout: add fields, never change them. This file also runs in the browser.
import { isRecord } from "../base/guards.ts";
import { type LineKind, labelOf, type RowFormat, WARNING_LABEL } from "./row-format.ts";

export interface Layout {
  rows: RowFormat;
  /** Of the text. Another extension may have changed it, and the layout then says nothing. */
  length: number;
  /** Runs of lines. Rows are numbered on from `firstLine`. */
  runs: [kind: LineKind, count: number, firstLine?: number][];
}

/** Lines of one kind, as a person should see them: rows have their numbers apart, and no hashes. */
export interface StoredBlock {
  kind: LineKind;
  lines: string[];
  /** For rows. */
  firstLine?: number;
}

export function layoutOf(lines: { kind: LineKind; row?: { line: number } }[], text: string, rows: RowFormat): Layout {
  const runs: Layout["runs"] = [];
  for (const { kind, row } of lines) {
    const last = runs.at(-1);
    if (last?.[0] === kind && (!row || row.line === (last[2] ?? 0) + last[1])) last[1]++;
    else runs.push(row ? [kind, 1, row.line] : [kind, 1]);
  }
  return { rows, length: text.length, runs };
}

function isLayoutOf(layout: unknown, text: string): layout is Layout {
  return (
    isRecord(layout) && layout.length === text.length && Array.isArray(layout.runs) && layout.runs.every(Array.isArray)
  );
}

/** A result stored before there were layouts: the lines that its value lists as rows or warnings are those. */
function migrate(lines: string[], value: unknown): StoredBlock[] {
  const [anchors, warnings] = [new Set<string>(), new Set<string>()];
  const isRefusal = isRecord(value) && value.ok === false;
  const visit = (part: unknown, depth: number): void => {
    if (typeof part !== "object" || part === null || depth > 6) return;
    if ("anchor" in part) anchors.add(`${part.anchor}|`);
    else if ("code" in part && "message" in part) warnings.add(WARNING_LABEL + part.message);
    for (const inner of Object.values(part)) visit(inner, depth + 1);
  };
  visit(value, 0);
  const blocks: StoredBlock[] = [];
  for (const line of lines) {
    const label = line.slice(0, line.indexOf("|") + 1);
    // A refusal's value lists only the rows in question, and not those around them.
    const isRow = anchors.has(label) || (isRefusal && /^(?:>>> )?\d+:[0-9a-f]{3}\|$/.test(label));
    const number = isRow ? Number.parseInt(label.replace(">>> ", ""), 10) : undefined;
    const kind = isRow ? (label.startsWith(">") ? "marked" : "rows") : warnings.has(line) ? "warning" : "note";
    const [last, text] = [blocks.at(-1), number ? line.slice(label.length) : line];
    if (last?.kind === kind && (!number || number === (last.firstLine ?? 0) + last.lines.length)) last.lines.push(text);
    else blocks.push({ kind, lines: [text], ...(number && { firstLine: number }) });
  }
  return blocks;
}

/** A result of any tool or release as blocks. What is not ours comes as one note. */
export function blocksOf({ content, details }: { content?: unknown; details?: unknown }): StoredBlock[] {
  const parts = Array.isArray(content) ? content.filter(isRecord) : [];
  const text = parts
    .flatMap((part) => (part.type === "text" && typeof part.text === "string" ? [part.text] : []))
    .join("\n");
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const { layout, ptcValue } = isRecord(details) ? details : {};
  if (!isLayoutOf(layout, text)) return migrate(lines, ptcValue);
  let at = 0;
  return layout.runs.map(([kind, count, firstLine]) => {
    const own = lines.slice(at, at + count);
    at += count;
    if (firstLine === undefined) return { kind, lines: own };
    const labelLength = (offset: number) => labelOf(kind, firstLine + offset, "000", layout.rows).length;
    return { kind, firstLine, lines: own.map((line, offset) => line.slice(labelLength(offset))) };
  });
}
