// Notebooks as their writers lay them out, and a seeded trial of random edits to one.
import assert from "node:assert/strict";
import { ToolError } from "../../src/base/tool-error.ts";
import { parseNotebook, viewOf } from "../../src/notebook/notebook.ts";
import { textOfOutput } from "../../src/notebook/outputs.ts";
import { saveView } from "../../src/notebook/save.ts";
import { createRandom } from "../support/random.ts";

const stored = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const byNumber = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const code = (id, source, outputs = []) => ({
  cell_type: "code",
  execution_count: 1,
  id,
  metadata: {},
  outputs,
  source: stored(source),
});
export const markdown = (id, source) => ({ cell_type: "markdown", id, metadata: {}, source: stored(source) });
export const stream = (text) => ({ name: "stdout", output_type: "stream", text: stored(text) });
export const picture = (data) => ({
  data: { "image/png": data, "text/plain": ["<Figure size 640x480>"] },
  metadata: {},
  output_type: "display_data",
});
export const notebookOf = (cells) => ({
  cells,
  metadata: { language_info: { name: "python" } },
  nbformat: 4,
  nbformat_minor: 5,
});

export const WRITERS = {
  jupyter: (value) => `${JSON.stringify(value, null, 1)}\n`,
  colab: (value) => JSON.stringify(value, null, 2),
  windows: (value) => `${JSON.stringify(value, null, "\t")}\n`.replaceAll("\n", "\r\n"),
  oneLine: (value) => JSON.stringify(value),
  spaced: (value) => JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, ""),
  ascii: (value) => JSON.stringify(value, null, 1).replace(/[^\x00-\x7f]/g, byNumber),
  html: (value) => JSON.stringify(value, null, 1).replace(/[<>&]/g, byNumber).replaceAll("/", "\\/"),
};

const HEADERS = ["[cell: code]", "[cell: markdown]", "[cell: raw]"];
const LINES = ["", "x = 1", '  print("a\\n")', "é😀\u2028", "</b> & c", "\t}", "]", "a\rb", "\0", "\\[cell: code]"];
const ODD_LINES = ["[cell: code]", "[output 123abc] x", "\\\\[cell: x", "\ud800", "cr\r"];

function randomNotebook({ int, pick, chance }) {
  const text = () => Array.from({ length: int(0, 4) }, () => pick(chance(0.1) ? ODD_LINES : LINES)).join("\n");
  const output = () =>
    pick([
      stream(text().repeat(pick([1, 40]))),
      picture(`iVBOR${int(0, 3)}`),
      { ename: "E", evalue: text(), output_type: "error", traceback: ["\x1b[31mE\x1b[0m"] },
      { data: { "application/json": { a: [[{ source: [1] }]] } }, metadata: {}, output_type: "display_data" },
    ]);
  const cells = Array.from({ length: int(0, 6) }, (_, index) =>
    chance(0.7) ? code(`c${index}`, text(), Array.from({ length: int(0, 2) }, output)) : markdown(`c${index}`, text()),
  );
  // It shows a writer's escapes even where no cell does.
  return { ...notebookOf(cells), metadata: { title: "é</&>" } };
}

function editAtRandom(rows, { int, pick, chance }) {
  for (let edits = int(0, 3); edits > 0; edits--) {
    const typed = () => ({ text: pick(chance(0.3) ? HEADERS : LINES) });
    const taken = rows.splice(int(0, rows.length), int(0, 3));
    const fresh = Array.from({ length: int(0, 3) }, typed);
    rows.splice(int(0, rows.length), 0, ...pick([taken, fresh, [...taken, ...taken.map(({ text }) => ({ text }))]]));
  }
}

/** Whether the rows are cells: a header, source, and in a code cell outputs. */
function areCells(rows) {
  const letterOf = ({ text }) => "cmm"[HEADERS.indexOf(text)] ?? (/^\[output [0-9a-f]{6}[:\]]/.test(text) ? "o" : "s");
  return /^(?:cs*o*|ms*)*$/.test(rows.map(letterOf).join(""));
}

/** Gives what became of the edit, and throws if a promise is broken. */
export function playNotebookTrial(seed) {
  const random = createRandom(seed);
  const write = random.pick(Object.values(WRITERS));
  const before = randomNotebook(random);
  const intact = write(before);
  const cut = random.int(0, intact.length);
  const junk = random.pick(["", '"', "[", "0", "null", " ", '"source": 1,', '"cells": [],', '"outputs": {},']);
  const isDamaged = random.chance(0.2);
  const json = isDamaged ? intact.slice(0, cut) + junk + intact.slice(cut + random.int(0, 3)) : intact;
  const notebook = parseNotebook(json);
  if (typeof notebook === "string") {
    assert(isDamaged, notebook);
    return "no notebook";
  }
  for (const { outputs } of notebook.cells) outputs.forEach(textOfOutput);

  const oldView = viewOf(notebook).toWellFormed();
  const rows = oldView
    .split("\n")
    .slice(0, -1)
    .map((text, was) => ({ text, was }));
  editAtRandom(rows, random);
  const view = rows.map(({ text }) => `${text}\n`).join("");
  let saved: string;
  try {
    saved = saveView(notebook, view, (row) => rows[row].was);
  } catch (error) {
    assert(error instanceof ToolError && !areCells(rows), error);
    return "refused";
  }
  assert(areCells(rows));
  assert.equal(viewOf(parseNotebook(saved)).toWellFormed(), view);
  if (rows.every(({ was }, row) => was === row) && view === oldView) assert.equal(saved, json);
  if (isDamaged) return "saved";

  const after = JSON.parse(saved);
  assert.equal(saved, write(after), "as its own writer would write it");
  assert.deepEqual({ ...after, cells: [] }, { ...before, cells: [] });
  assert.equal(new Set(after.cells.map(({ id }) => id)).size, after.cells.length);
  for (const cell of after.cells) {
    const like = cell.cell_type === "code" ? code("", "") : markdown("", "");
    assert.deepEqual(Object.keys(cell), Object.keys(like));
  }
  let start = 0;
  for (const cell of notebook.cells) {
    const length = 1 + cell.source.length + cell.outputs.length;
    const at = rows.findIndex(({ was }) => was === start);
    const stays = Array.from({ length }, (_, step) => at >= 0 && rows[at + step]?.was === start + step).every(Boolean);
    if (stays && HEADERS.includes(rows[at + length]?.text ?? HEADERS[0]))
      assert.deepEqual(
        after.cells.find(({ id }) => id === cell.value.id),
        cell.value,
      );
    start += length;
  }
  return "saved";
}
