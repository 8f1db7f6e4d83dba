// A notebook as lines: for each cell a header, its source, and a note for each output.
import { isRecord } from "../base/guards.ts";
import { type CellOutput, joinText, outputOf } from "./outputs.ts";

export const CELL_KINDS = ["code", "markdown", "raw"] as const;
export type CellKind = (typeof CELL_KINDS)[number];

export interface Cell {
  kind: CellKind;
  /** Its lines, each with its ending but the last. */
  source: string[];
  outputs: CellOutput[];
  value: Record<string, unknown>;
}

export interface Notebook {
  json: string;
  cells: Cell[];
  /** Whether every cell must have an id. */
  needsIds: boolean;
  /** The file ending of its language, such as `.py`. */
  ending: string | undefined;
}

const LIKE_MARKER = /^\\*\[(?:cell:|output [0-9a-f]{6}[:\]])/;

export const headerOf = (kind: CellKind) => `[cell: ${kind}]`;
/** A header, a note, or a slip for one. */
export const isMarker = (row: string) => row.startsWith("[") && LIKE_MARKER.test(row);
/** A line of source that looks like a marker gets one more backslash. */
export const rowOfLine = (line: string) => (LIKE_MARKER.test(line) ? "\\" : "") + line.replace(/\r?\n$/, "");
export const lineOfRow = (row: string) => (LIKE_MARKER.test(row) ? row.slice(1) : row);

function linesOf(stored: unknown): string[] | undefined {
  const text = joinText(stored);
  if (text === undefined) return undefined;
  // A list of one empty string is how a cell of one blank row is stored.
  if (text === "") return Array.isArray(stored) && stored.length > 0 ? [""] : [];
  return text.split("\n").map((line, index, all) => (index < all.length - 1 ? `${line}\n` : line));
}

function cellOf(value: unknown): Cell | undefined {
  if (!isRecord(value)) return undefined;
  const kind = CELL_KINDS.find((one) => one === value.cell_type);
  const [source, outputs = []] = [linesOf(value.source), kind === "code" ? value.outputs : []];
  if (!kind || !source || !Array.isArray(outputs) || !outputs.every(isRecord)) return undefined;
  return { kind, source, outputs: outputs.map(outputOf), value };
}

function endingOf(metadata: unknown): string | undefined {
  const { language_info: info, kernelspec: kernel } = isRecord(metadata) ? metadata : {};
  if (isRecord(info) && typeof info.file_extension === "string") return info.file_extension;
  const language = (isRecord(info) && info.name) || (isRecord(kernel) && kernel.language) || "python";
  return language === "python" ? ".py" : undefined;
}

/** Gives the notebook, or a clause that says why this is none. */
export function parseNotebook(json: string): Notebook | string {
  try {
    const root: unknown = JSON.parse(json);
    if (!isRecord(root) || !Array.isArray(root.cells)) return "it has no list of cells, as format 4 has";
    const cells = root.cells.map(cellOf);
    if (!cells.every((cell) => cell !== undefined)) return `its cell ${cells.indexOf(undefined) + 1} is malformed`;
    const needsIds = typeof root.nbformat_minor === "number" && root.nbformat_minor >= 5;
    return { json, cells, needsIds, ending: endingOf(root.metadata) };
  } catch (error) {
    return error instanceof RangeError ? "it is nested too deeply" : "it is not valid JSON";
  }
}

export function rowsOfCell({ kind, source, outputs }: Pick<Cell, "kind" | "source" | "outputs">): string[] {
  return [headerOf(kind), ...source.map(rowOfLine), ...outputs.map(({ note }) => note)];
}

export function viewOf({ cells }: Notebook): string {
  return cells.map((cell) => `${rowsOfCell(cell).join("\n")}\n`).join("");
}
