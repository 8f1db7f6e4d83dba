import { beforeEach, describe, expect, test } from "vitest";
import { Ledger } from "../../src/ledger/ledger.ts";
import { startPi } from "../support/pi-session.ts";
import {
  anchor,
  insertAfter,
  moveLines,
  numbered,
  replace,
  replaceLines,
  row,
  rowsIn,
  setLine,
} from "../support/rows.ts";

let pi;
const path = "f.txt";
const at = (line) => anchor(line, `line ${line}`);
const edit = (...edits) => pi.call("edit", { path, edits });
const change = (from, to) => pi.put({ [path]: pi.content(path).replace(from, to) });

async function shown(content) {
  pi.put({ [path]: content });
  await pi.call("read", { path });
}

async function expectRefusal(operation, code = "hash-mismatch") {
  const before = pi.content(path);
  const result = await edit(operation);
  expect(result.text).toMatch(/^Nothing was written\./);
  expect([result.isError, result.value.error.code, pi.content(path)]).toEqual([true, code, before]);
  return result;
}

const marked = ({ text }) =>
  rowsIn(text)
    .filter((one) => one.marked)
    .map(({ content }) => content);

beforeEach(async () => {
  pi = await startPi();
});

describe("after our own edits", () => {
  test("older anchors follow their lines through inserts, deletions and moves", async () => {
    await shown(numbered(6));
    await edit(insertAfter("0", "top\ntop 2"));
    await edit(setLine(at(2), ""));
    await edit(moveLines(at(5), at(6), "0"));
    await edit(setLine(at(4), "four"), setLine(at(6), "six"));
    expect(pi.content(path)).toBe("line 5\nsix\ntop\ntop 2\nline 1\nline 3\nfour\n");
  });

  test("a replaced line is stale, though a twin has slid into its place", async () => {
    await shown("a\n}\n}\nb\n");
    await edit(setLine(anchor(2, "}"), ""));
    expect((await expectRefusal(setLine(anchor(2, "}"), "x"))).text).toContain(
      "replaced or deleted by an edit of yours",
    );
  });

  test("an anchor that could mean two lines shows both, and either then works", async () => {
    await shown("a\n}\nb\n");
    await edit(insertAfter(anchor(1, "a"), "}\nnew"));
    const refusal = await expectRefusal(setLine(anchor(2, "}"), "x"));
    expect(refusal.text).toContain(`could mean ${anchor(4, "}")} or ${anchor(2, "}")}`);
    await edit(setLine(anchor(2, "}"), "x"), setLine(anchor(4, "}"), "y"));
    expect(pi.content(path)).toBe("a\nx\nnew\ny\nb\n");
  });

  test("a fresh read settles an anchor", async () => {
    await shown("a\n}\nb\n");
    await edit(insertAfter(anchor(1, "a"), "}\nnew"));
    await pi.call("read", { path });
    await edit(setLine(anchor(2, "}"), "x"));
    expect(pi.content(path)).toBe("a\nx\nnew\n}\nb\n");
  });

  test("a range from an older view does not swallow an edit made inside it", async () => {
    await shown(numbered(9));
    await edit(insertAfter(at(4), "mine"));
    await pi.call("read", { path, offset: 1, limit: 3 });
    expect(marked(await expectRefusal(replaceLines(at(2), at(7), "")))).toEqual(["mine"]);
  });

  test("a range may run from an old anchor to one from an edit's result", async () => {
    await shown(numbered(4));
    await edit(insertAfter(at(3), "mine"));
    await edit(replaceLines(at(2), anchor(4, "mine"), "x"));
    expect(pi.content(path)).toBe("line 1\nx\nline 4\n");
  });

  test("lines that a replace only quotes keep their anchors", async () => {
    await shown(numbered(3));
    await edit(replace("line 1\nline 2\nline 3", "line 1\ntwo\nmore\nline 3"));
    await edit(setLine(at(3), "three"));
    expect(pi.content(path)).toBe("line 1\ntwo\nmore\nthree\n");
  });

  test("calls of one message mean what was shown before it, whatever their siblings show", async () => {
    await shown("a\n}\nb\n");
    const results = await pi.callAll([
      ["edit", { path, edits: [insertAfter(anchor(1, "a"), "}")] }],
      ["read", { path }],
      ["edit", { path, edits: [setLine(anchor(2, "}"), "old brace")] }],
    ]);
    expect(results.map(({ isError }) => isError)).toEqual([false, false, false]);
    expect(pi.content(path)).toBe("a\n}\nold brace\nb\n");
  });
});

describe("after an outside change", () => {
  test("lines that are unchanged and in place can be edited", async () => {
    await shown(numbered(9));
    change("line 1\n", "one\n");
    change("line 8\n", "eight\nand more\n");
    await edit(replaceLines(at(3), at(5), "x"));
    expect(pi.content(path)).toBe("one\nline 2\nx\nline 6\nline 7\neight\nand more\nline 9\n");
  });

  test("a change inside a range is marked, and the retry succeeds", async () => {
    await shown(numbered(200));
    change("line 100\n", "line 100 \n");
    expect(marked(await expectRefusal(replaceLines(at(2), at(199), "")))).toEqual(["line 100 "]);
    await edit(replaceLines(at(2), at(199), ""));
    expect(pi.content(path)).toBe("line 1\nline 200\n");
  });

  test("a search that shows only a range's ends does not vouch for its inside", async () => {
    await shown(numbered(9));
    change("line 5", "theirs");
    await pi.call("grep", { pattern: "line [28]" });
    expect(marked(await expectRefusal(replaceLines(at(2), at(8), "")))).toEqual(["theirs"]);
  });

  test("shifted lines are followed", async () => {
    await shown(numbered(60));
    pi.put({ [path]: numbered(30, (line) => `new ${line}`) + numbered(60) });
    expect((await edit(setLine(at(40), "x"))).text).toContain(row(70, "x"));
    expect(pi.content(path)).toContain("line 39\nx\nline 41");
  });

  test("a block that was cut and pasted far away is found", async () => {
    await shown(numbered(90));
    change("line 2\nline 3\n", "");
    change("line 80\n", "line 80\nline 2\nline 3\n");
    expect((await expectRefusal(setLine(at(3), "x"))).text).toContain(`>>> ${row(80, "line 3")}`);
  });

  test("a copy of the block inserted right there is refused, with both places", async () => {
    await shown(numbered(6));
    change("line 3\nline 4\n", "line 3\nline 4\nline 3\nline 4\n");
    expect(marked(await expectRefusal(setLine(at(3), "x")))).toEqual(["line 3", "line 3"]);
    expect((await edit(setLine(at(3), "x"))).isError).toBe(false);
  });

  test("the anchor of a removed line does not pass to a twin that we later type near its place", async () => {
    await shown("a\nb\ntwin\nc\n");
    change("twin\n", "");
    await edit(setLine(anchor(2, "b"), "b\ntwin"), replace("c", "C"));
    await pi.call("grep", { pattern: "twin" });
    await edit(replace("twin\nC", "x"));
    await edit(replace("x", "twin"));
    await expectRefusal(setLine(anchor(3, "twin"), "y"));
  });

  test("a changed line with the same hash is refused", async () => {
    const twin = Array.from({ length: 50_000 }, (_, n) => `other ${n}`).find((text) => anchor(2, text) === at(2));
    await shown(numbered(3));
    change("line 2", twin);
    await expectRefusal(setLine(at(2), "x"));
  });

  test("a very large change leaves the lines around it editable", async () => {
    await shown(numbered(10));
    change(
      "line 5\n",
      numbered(5000, (line) => `new ${line}`),
    );
    await edit(setLine(at(2), "x"), setLine(at(9), "y"));
    expect(pi.content(path)).toMatch(/^line 1\nx\n[\s\S]*line 8\ny\nline 10\n$/);
  });

  test("an emptied file is refused with the way on", async () => {
    await shown(numbered(3));
    pi.put({ [path]: "" });
    expect((await expectRefusal(replaceLines(at(1), at(3), "x"))).text).toContain('anchor "0"');
  });
});

describe("with no record", () => {
  test("even a right anchor is refused once, with its lines", async () => {
    pi.put({ [path]: numbered(50) });
    const refusal = await expectRefusal(replaceLines(at(5), at(45), ""), "file-not-read");
    expect(refusal.text).toContain(row(25, "line 25"));
    expect((await edit(replaceLines(at(5), at(45), ""))).isError).toBe(false);
  });

  test("an anchor that was never shown is refused, though the file was read in part", async () => {
    pi.put({ [path]: numbered(50) });
    await pi.call("read", { path, limit: 5 });
    expect((await expectRefusal(setLine(at(30), "x"))).text).toContain("has not been shown");
  });

  test("a full ledger forgets the least recently used file, and knows that it did", () => {
    const ledger = new Ledger({ maxFiles: 2, maxRows: 100 });
    const version = { id: "v", lineCount: 1 };
    for (const key of ["a", "b", "a", "c"])
      ledger.append({ type: "delivered", key, version, to: "model", as: "read", spans: [[0, 1]], hashes: "abc" });
    const seen = ["a", "b", "never"].map((key) =>
      ledger.asOf({ audience: "model", asOf: ledger.now }, key, () => undefined),
    );
    expect(seen.map(({ isEmpty, isUntracked }) => [isEmpty, isUntracked])).toEqual([
      [false, false],
      [true, true],
      [true, false],
    ]);
  });
});
