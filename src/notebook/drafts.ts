// From edited rows back to cells, each with the old cell that it continues.
import { ToolError } from "../base/tool-error.ts";
import {
  CELL_KINDS,
  type Cell,
  headerOf,
  isMarker,
  lineOfRow,
  type Notebook,
  rowOfLine,
  rowsOfCell,
} from "./notebook.ts";

/** For a row of the new view, the row of the old view that it was, if any. Both count from 0. */
export type Origins = (row: number) => number | undefined;

export interface CellDraft extends Pick<Cell, "kind" | "source" | "outputs"> {
  /** Where its header is. */
  row: number;
  /** The old cell whose id and metadata it keeps, by index. */
  was: number | undefined;
  /** For each line of its source, the old cell that it stood in. */
  from: (number | undefined)[];
}

const HEADERS = `A cell starts with a row of its own: ${CELL_KINDS.map(headerOf).join(", ")}.`;

export function refusal(row: number, cause: string, hint: string): ToolError {
  return new ToolError("invalid-edit-variant", `Line ${row + 1} of the result ${cause}.`, { hint });
}

/** Each old row's cell, and its line if it is source. */
function placesOf({ cells }: Notebook): { cell: number; line: string | undefined }[] {
  return cells.flatMap(({ source, outputs }, cell) =>
    [undefined, ...source, ...outputs.map(() => undefined)].map((line) => ({ cell, line })),
  );
}

function splitCells(notebook: Notebook, view: string, oldLineAt: (row: number) => string | undefined): CellDraft[] {
  const outputs = new Map(notebook.cells.flatMap((cell) => cell.outputs.map((output) => [output.note, output])));
  const drafts: CellDraft[] = [];
  for (const [row, text] of (view === "" ? [] : view.replace(/\n$/, "").split("\n")).entries()) {
    const draft = drafts.at(-1);
    const marker = isMarker(text) ? text.trimEnd() : undefined;
    const kind = CELL_KINDS.find((one) => headerOf(one) === marker);
    if (kind) drafts.push({ kind, source: [], outputs: [], row, was: undefined, from: [] });
    else if (marker?.startsWith("[cell:")) throw refusal(row, "is not a cell's header", HEADERS);
    else if (!draft) throw refusal(row, "is in no cell", HEADERS);
    else if (marker) {
      const output = outputs.get(marker);
      const hint = "An output row can be kept, moved or deleted, but only running the cell changes it.";
      if (!output) throw refusal(row, "is not an output of this notebook", hint);
      if (draft.kind !== "code") throw refusal(row, `is an output in a ${draft.kind} cell`, "Delete that row too.");
      draft.outputs.push(output);
    } else if (draft.outputs.length > 0) {
      throw refusal(row, "is source after its cell's output", `Put it above the output rows. ${HEADERS}`);
    } else {
      // The old line has its own ending, and any half of a surrogate pair that the view could not hold.
      const old = oldLineAt(row);
      const isKept = old?.replace(/\r?\n$/, "").toWellFormed() === lineOfRow(text);
      draft.source.push(old !== undefined && isKept ? old : lineOfRow(text));
    }
  }
  return drafts;
}

/** Headers all look alike, so a cell's content says more of who it is than its header's fate. */
function identify(drafts: CellDraft[], { cells }: Notebook, cellAt: (row: number) => number | undefined): void {
  const free = new Set(cells.keys());
  const sourceOfDraft = (cell: CellDraft | Cell) => rowsOfCell(cell).join("\n");
  const [oldTexts, texts] = [cells.map(sourceOfDraft), drafts.map(sourceOfDraft)];
  const twins = new Map<string | undefined, number[]>();
  for (const [index, text] of [...oldTexts.entries()].reverse()) {
    if (!twins.has(text)) twins.set(text, []);
    twins.get(text)?.push(index);
  }
  function nextTwin(text: string | undefined): number | undefined {
    const left = twins.get(text) ?? [];
    while (left.length > 0 && !free.has(left.at(-1) as number)) left.pop();
    return left.at(-1);
  }
  const rules: ((draft: CellDraft, index: number) => (number | undefined)[])[] = [
    ({ row }, index) => (oldTexts[cellAt(row) ?? -1] === texts[index] ? [cellAt(row)] : []),
    ({ source }, index) => (source.length > 0 ? [nextTwin(texts[index])] : []),
    ({ row }) => [cellAt(row)],
    ({ row, source, outputs }) => [...source, ...outputs].map((_, at) => cellAt(row + 1 + at)),
    // Retyped whole, in the place of a cell of its kind or with its source.
    ({ kind, source }, index) => {
      const place = index === 0 ? 0 : (drafts[index - 1]?.was ?? Number.NaN) + 1;
      const old = cells[place];
      return old?.kind === kind || old?.source.map(rowOfLine).join("\n") === source.map(rowOfLine).join("\n")
        ? [place]
        : [];
    },
  ];
  for (const rule of rules) {
    for (const [index, draft] of drafts.entries())
      draft.was ??= rule(draft, index).find((cell) => cell !== undefined && free.delete(cell));
  }
}

export function draftsOf(notebook: Notebook, view: string, origins: Origins): CellDraft[] {
  const places = placesOf(notebook);
  const placeAt = (row: number) => places[origins(row) ?? -1];
  const drafts = splitCells(notebook, view, (row) => placeAt(row)?.line);
  identify(drafts, notebook, (row) => placeAt(row)?.cell);
  for (const draft of drafts) {
    const { source, was, row } = draft;
    draft.from = source.map((_, at) => placeAt(row + 1 + at)?.cell);
    const ending = notebook.cells[was ?? -1]?.source[0]?.endsWith("\r\n") ? "\r\n" : "\n";
    for (const [index, line] of source.entries()) {
      if (index === source.length - 1) source[index] = line.replace(/\r?\n$/, "");
      else if (!line.endsWith("\n")) source[index] = line + (line.endsWith("\r") ? "\r\n" : ending);
    }
  }
  return drafts;
}
