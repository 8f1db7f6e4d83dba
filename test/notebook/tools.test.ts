import { describe, expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { insertAfter, moveLines, replace, replaceLines, setLine } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";
import { code, markdown, notebookOf, picture, stream, WRITERS } from "./notebooks.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const LOG = `total is 3\n${Array.from({ length: 3000 }, (_, n) => `epoch ${n}\n`).join("")}`;
const path = "a.ipynb";

const title = markdown("m", "# Sales");
const sum = code("s", '%matplotlib inline\ndef total(rows):\n    return sum(rows)\nprint("total is", 3)', [
  stream(LOG),
]);
const plot = code("p", "plot()", [picture(PIXEL)]);
const saved = (...cells) => WRITERS.jupyter(notebookOf(cells));
const files = { [path]: saved(title, sum, plot) };

const withSource = (cell, source) => ({ ...cell, source: code("", source).source });
const read = async (host, args = {}) => (await host.call("read", { path, ...args })).value.lines;
const edit = (host, ...edits) => host.call("edit", { path, edits });
const idIn = ({ raw }) => raw.slice(8, 14);

test("in Pi a notebook is read, searched and edited as cells, and its outputs are shown on request", async () => {
  const pi = await startPi({ files });
  const rows = await read(pi);
  expect(rows.map(({ raw }) => raw.replace(/output \w+/, "output").slice(0, 31))).toEqual([
    "[cell: markdown]",
    "# Sales",
    "[cell: code]",
    "%matplotlib inline",
    "def total(rows):",
    "    return sum(rows)",
    'print("total is", 3)',
    "[output: 3001 lines] total is 3",
    "[cell: code]",
    "plot()",
    "[output: image/png]",
  ]);
  const [hit] = (await pi.call("grep", { pattern: '^print\\("total' })).value.records;
  const result = await edit(pi, setLine(hit.anchor, 'print("é")\nprint("\\t")'));
  expect(result.value.warnings).toEqual([]);
  await edit(pi, setLine(rows[9].anchor, "draw()"));
  const source = '%matplotlib inline\ndef total(rows):\n    return sum(rows)\nprint("é")\nprint("\\t")';
  expect(pi.content(path)).toBe(saved(title, withSource(sum, source), withSource(plot, "draw()")));

  const log = await pi.call("read", { path, symbol: idIn(rows[7]), offset: 2999, limit: 2 });
  expect(log.text).toContain("epoch 2997\nepoch 2998\n[Lines 2999-3000 of 3001. Next: offset=3001]");
  expect((await pi.call("read", { path, symbol: idIn(rows[7]) })).text).toMatch(/Next: offset=1998]$/);
  const shown = await pi.call("read", { path, symbol: idIn(rows[10]) });
  expect(shown.content).toContainEqual(expect.objectContaining({ type: "image", mimeType: "image/png" }));
  expect((await read(pi, { notebook: "json" }))[1].raw).toBe(' "cells": [');
});

describe.each(["hashed", "numbered"])("with %s rows", (format) => {
  test("cells are added, moved, retyped and removed, and undo takes each back", async () => {
    const host = openWorkspace(files, { rows: format });
    const at = (await read(host)).map(({ anchor }) => anchor);
    await edit(host, moveLines(at[8], at[10], "0"));
    expect(host.content(path)).toBe(saved(plot, title, sum));
    await edit(host, replaceLines(at[2], at[7], ""), insertAfter(at[10], "[cell: code]\nx = 1"));
    const added = { ...code(expect.stringMatching(/^\w{8}$/), "x = 1"), execution_count: null };
    expect(JSON.parse(host.content(path)).cells).toEqual([plot, added, title]);
    await edit(host, { undo: true });
    await edit(host, { undo: true });
    expect(host.content(path)).toBe(files[path]);
    await edit(host, replaceLines((await read(host))[8].anchor, "end", "[cell: markdown]\nplot()"));
    expect(host.content(path)).toBe(saved(title, sum, markdown("p", "plot()")));
  });
});

test.each([
  [() => insertAfter("0", "x = 1"), "is in no cell"],
  [() => insertAfter("end", "x = 1"), "is source after its cell's output"],
  [() => insertAfter("end", "[cell: python]"), "is not a cell's header"],
  [(at) => setLine(at[10], "[output 123456] 4"), "is not an output of this notebook"],
  [(at) => setLine(at[8], "[cell: markdown]"), "is an output in a markdown cell"],
  [() => replace("nbformat", "x"), 'notebook:"json" edits its JSON'],
])("an edit that no notebook can hold is refused: %#", async (operation, cause) => {
  const host = openWorkspace(files);
  const at = (await read(host)).map(({ anchor }) => anchor);
  expect((await edit(host, operation(at))).text).toMatch(new RegExp(`^Nothing was written.*${cause}`));
  expect(host.content(path)).toBe(files[path]);
});

test("a script gets the JSON, and anchors of either form outlast edits of the other", async () => {
  const host = openWorkspace(files);
  const cells = await read(host);
  const [hit] = (await host.script("grep", { pattern: '"python"' })).value.records;
  expect((await host.script("read", { path })).value.lines[0].raw).toBe("{");
  await edit(host, insertAfter(cells[1].anchor, "More"));
  await host.script("edit", {
    path,
    edits: [setLine(hit.anchor, '   "name": "R"'), replace('"# Sales\\n",', '"# A\\n", "B\\n",')],
  });
  await host.resume();
  await edit(host, setLine(cells[9].anchor, "draw()"));
  expect(JSON.parse(host.content(path))).toEqual({
    ...notebookOf([withSource(title, "# A\nB\nMore"), sum, withSource(plot, "draw()")]),
    metadata: { language_info: { name: "R" } },
  });
});

test("a bare number that was shown in both forms is refused", async () => {
  const host = openWorkspace(files, { rows: "numbered" });
  await read(host);
  await read(host, { notebook: "json", limit: 5 });
  expect((await edit(host, setLine("2", "# New"))).value.error.code).toBe("invalid-anchor");
  await edit(host, setLine("2|#", "# New"));
  expect(host.content(path)).toBe(saved(withSource(title, "# New"), sum, plot));
});

test("what Jupyter saves in between is an outside change, to edit and to write", async () => {
  const host = openWorkspace(files);
  const rows = await read(host);
  host.put({ [path]: saved(markdown("n", "New"), title, sum, withSource(plot, "theirs()")) });
  expect((await host.call("write", { path, content: saved(title) })).value.error.code).toBe("file-changed");
  expect((await edit(host, setLine(rows[9].anchor, "mine()"))).value.error.code).toBe("hash-mismatch");
  expect(host.content(path)).toContain("theirs()");
});

test("a rename over a folder changes source, and leaves outputs and headers alone", async () => {
  const host = openWorkspace({ ...files, "b.py": "total(code)\n" });
  const edits = [replace("total", '"sum"', true), replace("code", "text", true)];
  expect((await host.call("edit", { path: ".", edits })).text).toContain("a.ipynb: 2");
  const source = sum.source.join("").replaceAll("total", '"sum"');
  expect(host.content(path)).toBe(saved(title, withSource(sum, source), plot));
});

test("the code of the cells has symbols and a syntax check", async () => {
  const host = openWorkspace(files);
  expect((await read(host, { symbol: "total" })).map(({ line }) => line)).toEqual([5, 6]);
  await edit(host, { replace_symbol: { symbol: "total", new_body: "def total(rows):\n    return 0" } });
  expect(host.content(path)).toBe(files[path].replace("sum(rows)", "0"));
  expect((await edit(host, replace("plot()", "plot("))).text).toContain("New syntax error");
});

test("write takes cells, for a new notebook and for an old one", async () => {
  const host = openWorkspace(files);
  const view = (await read(host)).map(({ raw }) => raw).join("\n");
  await host.call("write", { path, content: view.replace("plot()", "draw()") });
  expect(host.content(path)).toBe(saved(title, sum, withSource(plot, "draw()")));
  await host.call("write", { path: "new.ipynb", content: "[cell: code]\nx = 1\n" });
  expect(JSON.parse(host.content("new.ipynb"))).toMatchObject({ cells: [{ source: ["x = 1"] }], nbformat: 4 });
});

test("a match in an output alone, and a file that is no notebook, are named", async () => {
  const host = openWorkspace({ ...files, "broken.ipynb": "{\n<<<<<<< ours\n" });
  for (const where of [".", path])
    expect((await host.call("grep", { pattern: "epoch 2999", path: where })).text).toContain(
      "outputs or metadata of a.",
    );
  expect((await host.call("grep", { pattern: "epoch 2999", notebook: "json" })).value.totalMatches).toBe(1);
  expect((await host.call("read", { path: "broken.ipynb" })).text).toMatch(/ours\n.*it is not valid JSON/);
});

test("undo of a change to many cells that are alike is told in cells, and gives the very bytes back", async () => {
  const cells = Array.from({ length: 1500 }, (_, n) => code(undefined, `x${n} = old(${n})`, [stream("1\n")]));
  const json = WRITERS.jupyter({ ...notebookOf(cells), nbformat_minor: 4 });
  const host = openWorkspace({ "a.ipynb": json });
  await host.call("edit", { path: "a.ipynb", edits: [replace("old", "fresh", true)] });
  const { text } = await host.call("edit", { path: "a.ipynb", edits: [{ undo: true }] });
  expect(text).toMatch(/^Undid the last change to a.ipynb \(\+1500 -1500\)\n2:\w+\|x0 = old\(0\)\n/);
  expect(host.content("a.ipynb")).toBe(json);
});
