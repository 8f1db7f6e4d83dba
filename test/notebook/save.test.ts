import { expect, test } from "vitest";
import { codeOfView } from "../../src/notebook/code.ts";
import { parseNotebook, viewOf } from "../../src/notebook/notebook.ts";
import { saveView } from "../../src/notebook/save.ts";
import { code, markdown, notebookOf, picture, playNotebookTrial, stream, WRITERS } from "./notebooks.ts";

const open = (cells) => parseNotebook(WRITERS.jupyter(notebookOf(cells)));
/** As a write does: no row is known to be an old one. */
const retype = (notebook, view) => JSON.parse(saveView(notebook, view, () => undefined)).cells;

test("random edits give the JSON that the notebook's own writer would, or are refused for their shape", () => {
  const outcomes = Array.from({ length: 3000 }, (_, seed) => playNotebookTrial(seed));
  for (const outcome of ["saved", "refused", "no notebook"])
    expect(outcomes.filter((one) => one === outcome).length).toBeGreaterThan(300);
});

test("an output is one short row, whatever its size", () => {
  const error = { ename: "KeyError", evalue: "'\x1b[31mx'", output_type: "error", traceback: ["long"] };
  const outputs = [stream("1\n2\n"), stream("epoch\n".repeat(5000)), picture("A".repeat(900_000)), error];
  expect(viewOf(open([code("a", "run()", outputs)])).replace(/output \w{6}/g, "output ID")).toBe(
    [
      "[cell: code]",
      "run()",
      "[output ID] 1⏎2",
      `[output ID: 5000 lines] ${"epoch⏎".repeat(20)}…`,
      "[output ID: image/png]",
      "[output ID: error] KeyError: 'x'\n",
    ].join("\n"),
  );
});

test("retyped cells keep their ids, by their content or else by their place", () => {
  const notebook = open([code("a", "one"), markdown("b", "two"), code("c", "three")]);
  const cells = retype(notebook, "[cell: code]\nthree\n[cell: code]\none\n[cell: markdown]\n2\n[cell: raw]\n");
  expect(cells.map(({ id }) => id)).toEqual(["c", "a", "b", expect.stringMatching(/^\w{8}$/)]);
});

test("source keeps its form and its line endings, and an older format gets no ids", () => {
  const cells = [{ cell_type: "raw", metadata: {}, source: "a\r\nb" }];
  const notebook = parseNotebook(JSON.stringify({ cells, nbformat: 4, nbformat_minor: 2 }));
  expect(retype(notebook, `${viewOf(notebook)}c\n[cell: raw]\nd\n`)).toEqual([
    { ...cells[0], source: "a\r\nb\r\nc" },
    { ...cells[0], source: "d" },
  ]);
});

test("a cell's pictures are not dropped by making code of it", () => {
  const notebook = open([{ ...markdown("a", "x"), attachments: { "a.png": { "image/png": "AA" } } }]);
  expect(() => saveView(notebook, "[cell: code]\nx\n", (row) => row)).toThrow("holds pictures");
});

test.each([
  ["<<<<<<< ours", "not valid JSON"],
  ['{"worksheets": []}', "no list of cells"],
  ['{"cells": [{"cell_type": "code", "source": 1}]}', "cell 1 is malformed"],
])("%s is no notebook", (json, cause) => {
  expect(parseNotebook(json)).toContain(cause);
});

test("the program of a notebook has no prose and none of IPython's own lines", () => {
  const rows = [
    ["[cell: markdown]", ""],
    ["def no():", ""],
    ["[cell: code]", ""],
    ["if a:", "if a:"],
    ["  %timeit f(1,", "  pass"],
    ["    2)", ""],
    ["files = !ls \\", "pass"],
    ["  -l", ""],
    ["x = (1", "x = (1"],
    ["  % 2)", "  % 2)"],
    ["[cell: code]", ""],
    ["%%bash", ""],
    ["echo (", ""],
  ];
  expect(codeOfView(rows.map(([row]) => row).join("\n"), ".py").split("\n")).toEqual(rows.map(([, line]) => line));
});
