import type { Block, Delivery, RowsBlock, ShownRow } from "./blocks.ts";
import { type LineKind, labelOf, type RowFormat, WARNING_LABEL } from "./row-format.ts";

/** One line of a result. `label` is what stands before its text and is for the model alone. */
export interface PrintedLine {
  kind: LineKind;
  label: string;
  text: string;
  row?: ShownRow;
  block: Block;
}

/** A row with what goes above it, given the row before. */
export function printRow(block: RowsBlock, row: ShownRow, previous: ShownRow | undefined, format: RowFormat) {
  const lines: PrintedLine[] = [];
  const add = (kind: LineKind, text: string) => lines.push({ kind, label: "", text, block });
  if (block.named && !previous) add("file", block.source.path.shown);
  if (block.gaps && previous && previous.line !== row.line - 1) add("note", "…");
  if (row.heading) add("note", row.heading);
  const kind = row.marked ? "marked" : "rows";
  if (block.source.isPast) add("list", `~${row.line}|${row.display}`);
  else lines.push({ kind, label: labelOf(kind, row.line, row.hash, format), text: row.display, row, block });
  return lines;
}

export function printBlock(block: Block, delivery: Delivery, format: RowFormat): PrintedLine[] {
  const plain = (kind: LineKind, texts: string[]) => texts.map((text) => ({ kind, label: "", text, block }));
  switch (block.kind) {
    case "rows":
      return delivery.rowsOf(block).flatMap((row, at, rows) => printRow(block, row, rows[at - 1], format));
    case "file":
      return plain("file", [block.path.shown]);
    case "note":
      return plain("note", block.text.split("\n"));
    case "warning":
      return plain("warning", (WARNING_LABEL + block.message).split("\n"));
    case "tally":
      return plain("note", block.tell(delivery)?.split("\n") ?? []);
    default:
      return plain(block.kind, block.lines.slice(0, delivery.countOf(block)));
  }
}

export function printedText(lines: PrintedLine[]): string {
  return lines.map(({ label, text }) => label + text).join("\n");
}
