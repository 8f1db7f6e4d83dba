// The wrong landings that the simulation found, each cut down to a few calls.
import { expect, test } from "vitest";
import { anchor, insertAfter, moveLines, numbered, replaceLines, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

const path = "a.txt";
const at = (line) => anchor(line, `line ${line}`);

async function afterRead(content = numbered(30), options = {}) {
  const w = openWorkspace({ [path]: content }, options);
  const read = (args) => w.call("read", { path, ...args });
  await read();
  return {
    read,
    edit: (...edits) => w.call("edit", { path, edits }),
    write: (text) => w.call("write", { path, content: text }),
    script: () => w.script("read", { path }),
    outside: (change) => w.put({ [path]: change(w.content(path)) }),
    lines: () => w.content(path).split("\n"),
  };
}

test("a range by old anchors does not take lines that were added inside it, though a read has shown them", async () => {
  const w = await afterRead();
  await w.edit(insertAfter(at(3), "added"));
  await w.read();
  await w.edit(setLine(at(1), "first"));
  await w.read();
  const refused = await w.edit(replaceLines(at(2), at(4), ""));
  expect(refused.text).toContain("lines between 2 and 5 changed");
  expect((await w.edit(replaceLines(at(2), anchor(5, "line 4"), ""))).isError).toBe(false);
  expect(w.lines().slice(0, 2)).toEqual(["first", "line 5"]);
});

test("a range by old anchors does not take a twin that was put beside its end", async () => {
  const w = await afterRead(numbered(30).replace("line 20", "}"));
  await w.edit(setLine(at(1), ""), replaceLines(at(2), at(2), ""));
  w.outside((text) => text.replace("}\n", "}\n}\n}\n"));
  await w.read();
  expect((await w.edit(replaceLines(at(18), anchor(20, "}"), ""))).isError).toBe(true);
});

test("a range may end at a line that an edit typed, and start at an anchor that it shifted", async () => {
  const w = await afterRead();
  await w.edit(insertAfter("0", "top"), insertAfter(at(3), "added"));
  expect((await w.edit(replaceLines(at(3), anchor(5, "added"), ""))).isError).toBe(false);
  expect(w.lines().slice(0, 4)).toEqual(["top", "line 1", "line 2", "line 4"]);
});

test("the anchor of a typed line does not pass to the twin that an undo brings back", async () => {
  const w = await afterRead();
  await w.edit(setLine(at(3), "added\nline 3"));
  w.outside((text) => `${text}end\n`);
  await w.edit({ undo: true });
  expect((await w.edit(setLine(anchor(4, "line 3"), "x"))).value.error.code).toBe("hash-mismatch");
});

test("lines that an undo moves back keep their anchors", async () => {
  const w = await afterRead();
  await w.edit(moveLines(at(2), at(3), at(10)));
  w.outside((text) => `${text}end\n`);
  await w.edit({ undo: true });
  expect((await w.edit(setLine(anchor(9, "line 2"), "x"))).isError).toBe(false);
  expect(w.lines().slice(0, 3)).toEqual(["line 1", "x", "line 3"]);
});

test("an undo does not choose between our line and a copy of it", async () => {
  const w = await afterRead();
  await w.edit(insertAfter(at(20), "ours"));
  w.outside((text) => `top\n${text.replace("ours\nline 21\n", "ours\nline 21\nours\nline 21\n")}`);
  expect((await w.edit({ undo: true })).value.error.code).toBe("file-changed");
});

test("a number and a bar name a blank line, whatever has that number now", async () => {
  const w = await afterRead("a\n\nb\n", { rows: "numbered" });
  await w.edit(insertAfter("0", "x\ny"));
  expect((await w.edit(setLine("2", "filled"))).text).toContain("could mean");
  await w.edit(insertAfter("0", "z"));
  expect((await w.edit(setLine("4|", "filled"))).isError).toBe(false);
  expect(w.lines()).toEqual(["z", "x", "y", "a", "filled", "b", ""]);
  expect((await w.edit(setLine("1|", "lost"))).isError).toBe(true);
});

test("over MCP, a read after a refusal does not give the refused anchor to a twin", async () => {
  const w = await afterRead(`${numbered(10)}twin\n`, { host: "mcp" });
  w.outside((text) => numbered(40, (n) => (n === 11 ? "twin" : `new ${n}`)) + text);
  const edit = () => w.edit(setLine(anchor(11, "twin"), "x"));
  expect((await edit()).text).not.toContain(`${anchor(11, "twin")}|`);
  await w.read();
  expect((await edit()).text).toContain("could mean");
  expect((await edit()).isError).toBe(false);
});

test("when two functions that end alike change places, the anchor of one's end does not pass to the other", async () => {
  const body = (name) => `function ${name}() {\n  begin();\n  work();\n  ${name}Only();\n  return null;\n}\n`;
  const w = await afterRead(body("a") + body("b") + numbered(10));
  w.outside(() => body("b") + body("a") + numbered(10));
  expect((await w.edit(setLine(anchor(11, "  return null;"), "x"))).value.error.code).toBe("hash-mismatch");
});

test("an undo does not take out a copy that stands where our lines stood", async () => {
  const w = await afterRead();
  await w.edit(insertAfter(at(10), "ours\nalso ours"));
  w.outside((text) => text.replace("also ours\n", "also ours\ntheirs\nours\nalso ours\n"));
  expect((await w.edit({ undo: true })).value.error.code).toBe("file-changed");
});

test("over MCP, an outdated anchor does not pass to a line that a read of the same reply shows", async () => {
  const w = await afterRead(numbered(30).replace("line 20", "twin").replace("line 16", "twin"), { host: "mcp" });
  w.outside((text) => `top\n${text}`);
  await w.read();
  await w.edit(insertAfter(anchor(1, "top"), "a\nb\nc"));
  await w.read();
  expect((await w.edit(setLine(anchor(20, "twin"), "x"))).text).toContain("could mean");
});

test("a range does not pass to other lines because a read has shown one end, and a result has reused the other's number", async () => {
  const w = await afterRead(numbered(30), { rows: "numbered" });
  await w.edit(
    insertAfter(
      "10",
      numbered(6, (n) => `new ${n}`),
    ),
  );
  await w.read({ offset: 20, limit: 1 });
  expect((await w.edit(replaceLines("11", "14", ""))).text).toContain("could mean");
});

test("an undo does not take back half of a move whose line has gone elsewhere", async () => {
  const w = await afterRead();
  await w.edit(moveLines(at(5), at(5), at(20)));
  w.outside((text) => `line 5\n${text.replace("line 5\n", "")}`);
  expect((await w.edit({ undo: true })).value.error.code).toBe("file-changed");
});

test("a range is checked from when its anchors were first shown, though a refusal has shown one again", async () => {
  const w = await afterRead();
  await w.write(numbered(30).replace("line 10\n", "line 10\nnew\nline 10\n"));
  await w.edit(setLine(at(10), "x"));
  expect((await w.edit(replaceLines(at(10), at(20), ""))).text).toContain("lines between 10 and 22 changed");
});

test("a range's old end does not pass to the line with its number because the start was shown again", async () => {
  const w = await afterRead(numbered(30), { rows: "numbered" });
  w.outside((text) => text.replace("line 10\n", "line 10\na\nb\n"));
  await w.read({ offset: 5, limit: 12 });
  expect((await w.edit(replaceLines("5", "20", ""))).text).toContain("20 could mean line 22 or line 20");
});

test("a script's read does not vouch for the inside of the model's range", async () => {
  const w = await afterRead();
  await w.edit(setLine(at(11), "eleven"));
  await w.script();
  await w.read({ offset: 10, limit: 3 });
  expect((await w.edit(replaceLines(at(9), at(12), ""))).text).toContain("lines between 9 and 12 changed");
});

test("a range may be quoted from between a change and its undo", async () => {
  const w = await afterRead();
  await w.edit(setLine(at(11), "eleven"));
  await w.read();
  await w.edit({ undo: true });
  expect((await w.edit(replaceLines(at(9), at(12), ""))).text).toContain("lines between 9 and 12 changed");
  expect((await w.edit(replaceLines(at(9), at(12), ""))).isError).toBe(false);
});

test("over MCP, the refusal of one range does not vouch for another", async () => {
  const w = await afterRead(numbered(30), { host: "mcp" });
  await w.edit(setLine(at(11), "eleven"));
  expect((await w.edit(replaceLines(at(9), at(12), ""))).isError).toBe(true);
  expect((await w.edit(replaceLines(at(10), at(13), ""))).isError).toBe(true);
  expect((await w.edit(replaceLines(at(9), at(12), ""))).isError).toBe(false);
});

test("over MCP, one anchor of a call proves that the read arrived which settles another", async () => {
  const w = await afterRead(numbered(30).replace("line 10\nline 11", "}\n}"), { host: "mcp" });
  await w.edit(insertAfter("0", "top"));
  await w.read();
  expect((await w.edit(setLine(anchor(11, "}"), "x"), setLine(anchor(21, "line 20"), "y"))).isError).toBe(false);
  expect(w.lines().slice(9, 12)).toEqual(["line 9", "x", "}"]);
});

test("over MCP, a range may be quoted from a read that is not proven to have arrived", async () => {
  const w = await afterRead(numbered(30), { host: "mcp" });
  await w.edit(setLine(at(11), "eleven"), insertAfter(at(20), "added"));
  await w.read();
  await w.edit(setLine(anchor(11, "eleven"), "XI"), setLine(anchor(26, "line 25"), "last"));
  await w.read();
  await w.edit({ undo: true });
  expect((await w.edit(replaceLines(at(9), at(12), ""))).isError).toBe(true);
});

test("a number may mean the line that bore it between an outside change and an edit of the same reply", async () => {
  const content = numbered(30).replace("line 10", "twin a").replace("line 9", "twin b");
  const w = openWorkspace({ [path]: content }, { rows: "numbered" });
  await w.call("read", { path });
  w.put({ [path]: `top\n${content}` });
  const edits = [insertAfter("0", "a\nb\nc\nd"), setLine("10|twin", "x")];
  const [, second] = await w.reply(edits.map((edit) => ["edit", { path, edits: [edit] }]));
  expect(second.text).toContain("10|twin could mean line 15 or line 14");
});

test("over MCP, the refusal of one end does not hand a range to a read that may not have arrived", async () => {
  const w = await afterRead(numbered(30).replace(/line (?:10|12|14|16)\n/g, "}\n"), { host: "mcp" });
  await w.edit(setLine(anchor(16, "}"), ""));
  w.outside((text) => `a\nb\n${text}`);
  const refused = await w.edit(setLine(anchor(16, "}"), "x"));
  expect(refused.text).toContain(`${anchor(16, "}")}|`);
  expect(refused.text).not.toContain(anchor(14, "}"));
  await w.read();
  expect((await w.edit(replaceLines(anchor(14, "}"), anchor(16, "}"), ""))).text).toContain(
    "could mean 16:8a8 or 14:8a8",
  );
});
