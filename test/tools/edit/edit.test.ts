import { beforeAll, describe, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import {
  anchor,
  copyLines,
  insertAfter,
  moveLines,
  numbered,
  replace,
  replaceLines,
  row,
  rowsIn,
  setLine,
} from "../../support/rows.ts";

let pi;
let count = 0;
beforeAll(async () => {
  pi = await startPi();
});

async function editFresh(content, edits, path = `f${count++}.txt`) {
  pi.put({ [path]: content });
  await pi.call("read", { path });
  const result = await pi.call("edit", { path, edits });
  return { ...result, path, after: pi.content(path), warnings: result.value?.warnings?.map(({ code }) => code) };
}

const [a, b, c] = [anchor(1, "a"), anchor(2, "b"), anchor(3, "c")];

describe("operations", () => {
  test.each([
    ["empty text deletes", [setLine(b, "")], "a\nc\n"],
    ["a newline is one blank line", [setLine(b, "\n")], "a\n\nc\n"],
    ["only one trailing newline is dropped", [setLine(b, "x\n\n")], "a\nx\n\nc\n"],
    ["text is literal", [setLine(b, "  $& \\n +x")], "a\n  $& \\n +x\nc\n"],
    [
      "inserts at one anchor keep their order",
      [insertAfter(a, "1"), setLine(b, "x"), insertAfter(a, "2")],
      "a\n1\n2\nx\nc\n",
    ],
    ["an insert may follow a replaced line", [insertAfter(b, "y"), replaceLines(a, b, "x")], "x\ny\nc\n"],
    ["replacements all see the old text", [replace("a", "b"), replace("b", "a")], "b\na\nc\n"],
    ["a replacement may join lines", [replace("a\n", "a "), replace("b", "B")], "a B\nc\n"],
    ["a copy takes the lines as they were", [copyLines(a, b, c), setLine(a, "x")], "x\nb\nc\na\nb\n"],
    ["two moves swap", [moveLines(a, a, c), moveLines(c, c, "0")], "c\nb\na\n"],
    ["everything can be deleted", [replaceLines(a, c, "")], ""],
  ])("%s", async (_, edits, expected) => {
    expect((await editFresh("a\nb\nc\n", edits)).after).toBe(expected);
  });

  test.each([
    ["overlapping-edit", [setLine(c, "ok"), replaceLines(a, b, "x"), setLine(b, "y")]],
    ["overlapping-edit", [replaceLines(a, c, "x"), insertAfter(b, "y")]],
    ["overlapping-edit", [replace("a\nb", "x"), replace("b\nc", "y")]],
    ["overlapping-edit", [replace("a\nb", "x\nb"), setLine(b, "y")]],
    ["overlapping-edit", [moveLines(a, c, b)]],
    ["invalid-edit-variant", [replaceLines(c, a, "x")]],
    ["invalid-edit-variant", [{ ...setLine(a, "x"), ...insertAfter(a, "y") }]],
    ["invalid-edit-variant", [{ set_line: { anchor: a, new_text: null } }]],
    ["invalid-edit-variant", [{ delete_line: { anchor: a } }]],
    ["invalid-edit-variant", [replace("", "x")]],
    ["invalid-edit-variant", []],
    ["invalid-anchor", [setLine("2", "x")]],
    ["invalid-anchor", [setLine("0", "x")]],
    ["hash-mismatch", [setLine(a, "ok"), setLine("9:abc", "x")]],
    ["text-not-found", [setLine(a, "ok"), replace("zebra", "x")]],
    ["ambiguous-match", [replace("\n", " ")]],
    ["unencodable-text", [setLine(a, "half \ud83d")]],
  ])("%s writes nothing: %j", async (code, edits) => {
    const { text, value, after, isError } = await editFresh("a\nb\nc\n", edits);
    expect([isError, value.error.code, after]).toEqual([true, code, "a\nb\nc\n"]);
    expect(text).toMatch(/^Nothing was written\./);
    expect(value.error.hint).toBeTruthy();
  });

  test('"0" is the top of an empty file too, and lies after a BOM', async () => {
    expect((await editFresh("", [insertAfter("0", "x")])).after).toBe("x\n");
    expect((await editFresh("\ufeffa\r\n", [insertAfter("0", "x")])).after).toBe("\ufeffx\r\na\r\n");
  });

  test("a last line that ends in a lone CR keeps it", async () => {
    const { path } = await editFresh("a\nb\r", [insertAfter(anchor(2, "b\r"), "c")]);
    expect((await pi.call("read", { path })).value.lines.map(({ raw }) => raw)).toEqual(["a", "b\r", "c"]);
  });

  test("overlapping occurrences are ambiguous", async () => {
    expect((await editFresh("aaa\n", [replace("aa", "b")])).value.error.code).toBe("ambiguous-match");
  });

  test("replace needs no read", async () => {
    pi.put({ "unread.txt": "a\n" });
    await pi.call("edit", { path: "unread.txt", edits: [replace("a", "b")] });
    expect(pi.content("unread.txt")).toBe("b\n");
  });

  test.each([
    ["\tif (ready) go();", "  if (ready) go();", "the file has a tab"],
    ["  if (ready) go();", "\tif (ready) go();", "old_text has a tab"],
    ["if (ready)  go();", "if (ready) go();", "spaces or tabs differ"],
    ["if (ready)\u00a0go();", "if (ready) go();", "special space U+00A0"],
    ["if (rea\u200bdy) go();", "if (ready) go();", "invisible U+200B"],
    ["say(“hi”);", 'say("hi");', "look-alike U+201C"],
    ["if (r\u0435ady) go();", "if (ready) go();", "look-alike U+0435"],
    ["const total = price * count;", "const total = cost * count;", "Closest lines"],
  ])("a miss on %j shows the line and the difference", async (line, oldText, expected) => {
    const { text } = await editFresh(`${numbered(20)}${line}\n${numbered(20)}`, [replace(oldText, "x")]);
    expect(text).toContain(expected);
    expect(text).toContain(row(21, line));
  });
});

describe("slips", () => {
  test.each([
    ["a JSON string", JSON.stringify([setLine(b, "x")])],
    ["one object", setLine(b, "x")],
    ["stock Pi's shape", [{ oldText: "b", newText: "x" }]],
    ["a flat item", [{ op: "set_line", anchor: b, new_text: "x" }]],
    ["a whole row", [setLine(`>>> ${row(2, "b")}`, "x")]],
    ["upper case", [setLine(b.toUpperCase(), "x")]],
    ["nulls", [{ ...setLine(b, "x"), replace: null }]],
    ["a switch as a string", [{ replace: { old_text: "b", new_text: "x", all: "true" } }]],
  ])("%s is understood", async (_, edits) => {
    expect((await editFresh("a\nb\nc\n", edits)).after).toBe("a\nx\nc\n");
  });

  test("broken JSON is refused in our words", async () => {
    const { text, after } = await editFresh("a\n", '[{"set_line":');
    expect([text.split(".")[0], after]).toEqual(["Nothing was written", "a\n"]);
  });

  test("pasted anchors of this file are stripped", async () => {
    const { after, warnings } = await editFresh("a\nb\nc\n", [replaceLines(a, b, `${a}|A\nx`)]);
    expect([after, warnings]).toEqual(["A\nx\nc\n", ["anchors-stripped"]]);
  });
});

describe("the result", () => {
  test("is a summary and the fresh rows, with Pi's details", async () => {
    const { text, details, path } = await editFresh("a\nb\nc\n", [setLine(b, "x\ny")]);
    expect(text).toBe(`Edited ${path} (+2 -1)\n${row(2, "x")}\n${row(3, "y")}`);
    expect(details).toMatchObject({
      diff: " 1 a\n-2 b\n+2 x\n+3 y\n 3 c",
      patch: `--- ${path}\n+++ ${path}\n@@ -1,3 +1,4 @@\n a\n-b\n+x\n+y\n c\n`,
      firstChangedLine: 2,
    });
  });

  test("shows only the ends of a long block, and few of many places", async () => {
    const block = await editFresh("a\n", [insertAfter(a, numbered(500))]);
    expect(rowsIn(block.text).map(({ line }) => line)).toEqual([2, 501]);
    expect(block.value.lines.map(({ line }) => line)).toEqual([2, 3, 500, 501]);
    const many = await editFresh(numbered(500), [replace("line", "row", true)]);
    expect(many.text).toMatch(/\(\+500 -500\)\n(.*\n){3}\[and 497 more places\]$/);
  });

  test("says when nothing had to change", async () => {
    const { text, value, after } = await editFresh("a\r\nb\nc", [replaceLines(a, c, "a\nb\nc")]);
    expect([text.split(":")[0], value.noop, after]).toEqual(["No change", true, "a\r\nb\nc"]);
  });

  test("names an item that changed nothing beside one that did", async () => {
    expect((await editFresh("a\nb\nc\n", [setLine(a, "x"), setLine(b, "b")])).text).toContain("Item 2 changed nothing");
  });

  test("warns of a line that repeats its neighbour, and writes it", async () => {
    const { after, warnings } = await editFresh("a\nb\nc\n", [setLine(b, "x\nc")]);
    expect([after, warnings]).toEqual(["a\nx\nc\nc\n", ["duplicate-line"]]);
  });

  test("names every bad item of a call at once", async () => {
    const { text } = await editFresh("a\nb\nc\n", [replace("yak", ""), setLine("2:000", ""), replace("zebra", "")]);
    expect(text).toMatch(/2:000 does not match[\s\S]*Item 1: "yak"[\s\S]*Item 3: "zebra"/);
  });

  test("names an escape that was copied into old_text", async () => {
    expect((await editFresh("\x1b[1m\n", [replace("\\u001b[1m", "")])).text).toContain(
      "must hold the character itself",
    );
  });
});

describe("long lines", () => {
  const long = `${"x".repeat(3000)}END`;

  test("text with the clip marker is refused", async () => {
    pi.put({ "long.txt": `${long}\n` });
    const [shown] = rowsIn((await pi.call("read", { path: "long.txt" })).text);
    const { text } = await pi.call("edit", { path: "long.txt", edits: [setLine(shown.anchor, `y${shown.content}`)] });
    expect(text).toMatch(/^Nothing was written.*Use replace/);
    expect((await pi.call("write", { path: "long.txt", content: shown.content })).isError).toBe(true);
  });

  test("overwriting a line is refused until all of it has been seen", async () => {
    expect((await editFresh(`${long}\n`, [setLine(anchor(1, long), "y")])).text).toMatch(
      /^Nothing was written.*only clipped/,
    );
    pi.put({ "seen.txt": `${long}\n` });
    await pi.call("read", { path: "seen.txt" });
    await pi.call("read", { path: "seen.txt", offset: 1, charOffset: 2000 });
    expect(
      (await pi.call("edit", { path: "seen.txt", edits: [setLine(anchor(1, long), "y")] })).value.warnings,
    ).toEqual([]);
  });
});

test("parallel edits of one file all land", async () => {
  pi.put({ "busy.txt": numbered(30) });
  await pi.call("read", { path: "busy.txt" });
  await pi.callAll(
    Array.from({ length: 30 }, (_, n) => [
      "edit",
      {
        path: n % 2 ? "busy.txt" : "./busy.txt",
        edits: [setLine(anchor(n + 1, `line ${n + 1}`), `new ${n + 1}\nextra`)],
      },
    ]),
  );
  expect(pi.content("busy.txt")).toBe(numbered(30, (line) => `new ${line}\nextra`));
});
