import { LRUCache } from "lru-cache";
import { ABSENT, type Version, versionOf } from "../change/version.ts";
import { type Notebook, parseNotebook, viewOf } from "../notebook/notebook.ts";
import { UTF8 } from "../text/encoding.ts";
import type { FilePath } from "../text/paths.ts";
import { TextFile } from "../text/text-file.ts";

export interface Cells {
  notebook: Notebook;
  view: Version;
}

const NO_CELLS = `${JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, undefined, 1)}\n`;

/** By the id of the JSON. One call asks several times. */
const parsed = new LRUCache<string, Cells | string>({
  maxSize: 80 * 1024 * 1024,
  sizeCalculation: (cells) => 1000 + (typeof cells === "string" ? 0 : cells.notebook.json.length),
});

export const asJson = ({ absolute, real, shown }: FilePath): FilePath => ({ absolute, real, shown });

/** The cells in a version of the JSON, or a clause that says why it has none. An empty file is a new notebook. */
export function cellsIn(json: Version): Cells | string {
  if (json.file.encoding.guessed) return "it is not valid UTF-8";
  let cells = parsed.get(json.id);
  if (cells !== undefined) return cells;
  const notebook = parseNotebook(json.lineCount === 0 ? NO_CELLS : json.file.decode());
  if (typeof notebook === "string") cells = notebook;
  else
    cells = { notebook, view: json === ABSENT ? json : versionOf(new TextFile(Buffer.from(viewOf(notebook)), UTF8)) };
  parsed.set(json.id, cells);
  return cells;
}
