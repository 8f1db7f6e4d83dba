import { afterAll, beforeAll, expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { anchor, copyLines, insertAfter, moveLines, replace, replaceLines, setLine } from "../support/rows.ts";
import { filesIn, hashline, overMcp, startMcp } from "./hosts.ts";

const ABC = "a\nb\nc\n";
const [a, b, c] = [anchor(1, "a"), anchor(2, "b"), anchor(3, "c")];
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");
const FRENCH = "Le café est déjà prêt, à côté de la fenêtre.";

/** The file before, the operations, and the file after, or null for a refusal. `source` is other.txt before and after. */
const CASES = {
  "sets a line": [ABC, [setLine(b, "B")], "a\nB\nc\n"],
  "deletes a range": [ABC, [replaceLines(a, b, "")], "c\n"],
  "takes a batch against one snapshot": [
    ABC,
    [insertAfter("0", "x\ny"), setLine(c, "C"), setLine(a, "")],
    "x\ny\nb\nC\n",
  ],
  "fills an empty file": ["", [insertAfter("0", "x\n")], "x\n"],
  "replaces text everywhere": ["x1 x2\nx3\n", [replace("x", "$&", true)], "$&1 $&2\n$&3\n"],
  "replaces a symbol": [
    "function f() {\n  return 1;\n}\nf();\n",
    [{ replace_symbol: { symbol: "f", new_body: "const f = () => 2;" } }],
    "const f = () => 2;\nf();\n",
  ],
  "moves lines": [ABC, [moveLines(a, a, c)], "b\nc\na\n"],
  "copies lines": [ABC, [copyLines(b, c, "0")], "b\nc\na\nb\nc\n"],
  "moves lines from another file": ["z\n", [moveLines(a, b, "0", "other.txt")], "a\nb\nz\n", [ABC, "c\n"]],
  "keeps CRLF, a BOM and an open last line": ["\ufeffa\r\nb\r\nc", [setLine(b, "é\n😀")], "\ufeffa\r\né\r\n😀\r\nc"],
  "keeps mixed line endings": ["a\r\nb\nc\r\n", [setLine(b, "B")], "a\r\nB\nc\r\n"],
  "keeps UTF-16": [utf16(ABC), [replace("b", "ß")], utf16("a\nß\nc\n")],
  "keeps a legacy encoding": [latin1(`${FRENCH}\nb\n`), [setLine(b, "été")], latin1(`${FRENCH}\nété\n`)],
  "repairs operations sent as a string": [ABC, JSON.stringify([setLine(`${b}|b`, "B")]), "a\nB\nc\n"],
  "repairs the stock edit's shape": [ABC, [{ oldText: "b", newText: "B" }], "a\nB\nc\n"],
  "changes nothing for equal text": [ABC, [setLine(b, "b")], ABC],
  "refuses a whole batch for one wrong hash": [ABC, [setLine(a, "A"), setLine(anchor(2, "old"), "B")], null],
  "refuses overlapping operations": [ABC, [replaceLines(a, c, "x"), setLine(b, "y")], null],
  "refuses ambiguous text": ["x\nx\n", [replace("x", "y")], null],
  "refuses an unknown operation": [ABC, [{ delete_line: { anchor: a } }], null],
};

let pi;
let mcp;
beforeAll(async () => {
  [pi, mcp] = await Promise.all([startPi(), startMcp(makeProject())]);
});
afterAll(() => mcp.close());

const shell = filesIn(makeProject());

test.each(Object.keys(CASES))("every host %s", async (name) => {
  const [before, edits, after, source] = CASES[name];
  const path = `${name.replace(/\W+/g, "-")}.${name.includes("symbol") ? "js" : "txt"}`;
  const files = { [path]: before, ...(source && { "other.txt": source[0] }) };
  for (const host of [pi, mcp, shell]) host.put(files);
  for (const read of Object.keys(files)) {
    expect((await mcp.call("read_file", { path: read })).text).toBe((await pi.call("read", { path: read })).text);
  }

  const inPi = await pi.call("edit", { path, edits });
  const inMcp = await mcp.call(...overMcp("edit", { path, edits }));
  const inShell = hashline(shell.cwd, ["edit", path], { input: JSON.stringify({ edits }) });

  const refused = after === null;
  expect([inPi.isError, inMcp.isError, inShell.status]).toEqual([refused, refused, refused ? 1 : 0]);
  for (const host of [pi, mcp, shell]) {
    expect(host.bytes(path)).toEqual(Buffer.from(after ?? before));
    if (source) expect(host.content("other.txt")).toBe(source[1]);
  }
  expect(inMcp.text).toBe(inPi.text);
  expect(refused ? inShell.stderr : inShell.stdout).toContain(inPi.text);
});
