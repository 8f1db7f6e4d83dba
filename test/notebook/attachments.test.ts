import { expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { insertAfter } from "../support/rows.ts";
import { markdown, notebookOf, WRITERS } from "./notebooks.ts";

const path = "a.ipynb";
const LINK = "![image.png](attachment:image.png)";
const pictures = (data, name = "image.png") => ({ [name]: { "image/png": data } });
const showing = (id, source, attachments) => ({ attachments, ...markdown(id, source) });
const saved = (...cells) => WRITERS.jupyter(notebookOf(cells));

/** Rows 1 to 3 and 4 to 6 are cells with different pictures of one name, and 7 and 8 a cell with none. */
async function open() {
  const cells = [showing("a", `One\n${LINK}`, pictures("AAAA")), showing("b", `Two\n${LINK}`, pictures("BBBB"))];
  const pi = await startPi({
    files: { [path]: saved(...cells, markdown("c", "End")), "b.ipynb": saved(markdown("d", "x")) },
  });
  const rows = (await pi.call("read", { path })).value.lines;
  const at = (line) => rows[line - 1].anchor;
  return {
    ...pi,
    at,
    edit: (...edits) => pi.call("edit", { path, edits }),
    range: (first, last, after) => ({ start_anchor: at(first), end_anchor: at(last), after_anchor: at(after) }),
    attachments: () => JSON.parse(pi.content(path)).cells.map((cell) => cell.attachments),
  };
}

test("a copy of a cell has its picture, written as Jupyter would", async () => {
  const pi = await open();
  await pi.edit({ copy_lines: pi.range(4, 6, 8) });
  expect(pi.attachments()).toEqual([pictures("AAAA"), pictures("BBBB"), undefined, pictures("BBBB")]);
  expect(pi.content(path)).toBe(WRITERS.jupyter(JSON.parse(pi.content(path))));
});

test("a picture follows its line into another cell, and through a split", async () => {
  const pi = await open();
  await pi.edit({ move_lines: pi.range(6, 6, 8) }, insertAfter(pi.at(2), "[cell: markdown]"));
  expect(pi.attachments().map((one) => one?.["image.png"]["image/png"])).toEqual(["AAAA", "AAAA", "BBBB", "BBBB"]);
});

test("a change that would lose a picture, or show the wrong one, is refused", async () => {
  const pi = await open();
  const before = pi.content(path);
  expect((await pi.edit({ copy_lines: pi.range(6, 6, 8) })).text).toContain("the name of several pictures");
  expect((await pi.edit({ move_lines: pi.range(6, 6, 2) })).text).toContain("another picture of that name");
  const move = { move_lines: { ...pi.range(4, 6, 1), from_path: path, after_anchor: "0" } };
  expect((await pi.call("edit", { path: "b.ipynb", edits: [move] })).text).toContain("shows an attached picture");
  expect(pi.content(path)).toBe(before);
});

test("text about attachments is only text", async () => {
  const pi = await open();
  const { isError } = await pi.edit(
    insertAfter(pi.at(8), "Type `![](attachment:x.png)`.\n```\n![](attachment:y.png)\n```"),
  );
  expect([isError, pi.attachments()[2]]).toEqual([false, undefined]);
});
