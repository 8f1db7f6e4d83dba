// The tools' wider arguments, through the official client.
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { makeProject } from "../../support/project.ts";
import { anchor, insertAfter, numbered, replace, row, setLine } from "../../support/rows.ts";
import { startMcp } from "../hosts.ts";

const PARSERS = "def parse_a():\n    return 1\n\n\ndef parse_b():\n    return 2\n\n\ndef main():\n    parse_a()\n";
let mcp;
beforeAll(async () => {
  mcp = await startMcp(
    makeProject({ "src/p.py": PARSERS, "n.txt": numbered(9), "long.js": numbered(700, (n) => `function f${n}() {}`) }),
  );
});
afterAll(() => mcp.close());

const edit = (path, ...ops) => mcp.call("edit_file", { path, ops });

describe("looking", () => {
  test.each([
    [{ path: "n.txt:2-2", also: ["src/p.py#main"] }, [row(2, "line 2"), row(10, "    parse_a()")], "line 3"],
    [{ path: "src/p.py", symbol: "parse_*" }, ["|    return 1", "|    return 2"], "main"],
    [{ path: "src", symbol: "main" }, ["src/p.py", row(9, "def main():")], "return"],
    [{ path: "n.txt", offset: -1 }, [row(9, "line 9")], "line 8"],
    [{ path: "src", map: true }, ["p.py", "parse_b"], "return"],
    [{ path: "long.js" }, [row(1, "function f1() {}"), "f700"], "|function f700"],
    [{ file_path: "n.txt", start_line: 3, end_line: 3 }, [row(3, "line 3")], "line 4"],
  ])("read_file %j", async (args, present, absent) => {
    const { text } = await mcp.call("read_file", args);
    for (const part of present) expect(text).toContain(part);
    expect(text).not.toContain(absent);
  });

  test.each([
    ["read_file", { path: "src/p.py", symbol: "main", bundle: "local" }, "|    return 1"],
    ["read_file", { path: "n.txt", offset: 2, limit: 1, charOffset: 4 }, "] 2"],
    ["grep", { pattern: "parse_a(", literal: true, summary: true }, "src/p.py: 2"],
    ["ast_search", { pattern: "return $A", path: "src", limit: 1 }, "1 of 2"],
  ])("%s takes arguments that it does not declare: %j", async (tool, args, part) => {
    const { text } = await mcp.call(tool, args);
    expect(text).toContain(part);
    expect(text).not.toContain("Warning");
  });

  test("grep names each hit's symbol, and an unknown argument, in its structured content too", async () => {
    const { structuredContent } = await mcp.call("grep", { pattern: "  parse_a", scope: "name", limt: 3 });
    expect(structuredContent).toMatchObject({
      matches: [{ path: "src/p.py", line: 10, before: ["[main (function) 9-10]"] }],
      notes: [expect.stringMatching(/limt.*limit/)],
    });
  });
});

describe("changing", () => {
  test.each([
    ["word", "f", "g", "g(ff); // g(1)\n"],
    ["regex", "f(f)", "<$1>", "f(<f>); // f(1)\n"],
    ["syntax", "f($A)", "g($A, 0)", "g(ff, 0); // f(1)\n"],
  ])("replace matches by %s, in every file of a glob", async (match, old_text, new_text, after) => {
    const paths = [`${match}/a.js`, `${match}/b.js`];
    mcp.put(Object.fromEntries(paths.map((path) => [path, "f(ff); // f(1)\n"])));
    await edit(`${match}/*.js`, { replace: { old_text, new_text, match, all: true } });
    expect(paths.map(mcp.content)).toEqual([after, after]);
  });

  test("a glob stays within the roots", async () => {
    expect(await edit("../*/*.none", { replace: { old_text: "a", new_text: "b", all: true } })).toMatchObject({
      isError: true,
      text: expect.stringContaining("outside the allowed folders"),
    });
  });

  test("one call splits a module, and undo puts it back", async () => {
    mcp.put({ "old.py": PARSERS });
    await edit("new.py", insertAfter("0", "import os"), {
      move_lines: { symbol: "parse_*", from_path: "old.py", after_anchor: "end" },
    });
    expect(mcp.content("new.py")).toMatch(/^import os\n+def parse_a.*return 2\n$/s);
    expect(mcp.content("old.py")).toBe("def main():\n    parse_a()\n");
    await edit("new.py", { undo: true });
    expect(mcp.content("old.py")).toBe(PARSERS);
  });

  test("retry keeps the sound operations of a refused call", async () => {
    mcp.put({ "r.txt": "a\nb\n" });
    await mcp.call("read_file", { path: "r.txt" });
    const long = "A".repeat(200);
    expect((await edit("r.txt", setLine(anchor(1, "a"), long), replace("c", "B"))).text).toContain("retry");
    await mcp.call("edit_file", { path: "r.txt", retry: true, ops: [replace("b", "B")] });
    expect(mcp.content("r.txt")).toBe(`${long}\nB\n`);
  });
});

test("numbered rows are read, searched and edited", async () => {
  vi.stubEnv("PI_HASHLINE_ROWS", "numbered");
  const plain = await startMcp(makeProject({ "a.txt": "one\ntwo\n" })).finally(vi.unstubAllEnvs);
  onTestFinished(plain.close);
  expect((await plain.call("read_file", { path: "a.txt" })).text).toBe("1\tone\n2\ttwo");
  const { structuredContent } = await plain.call("grep", { pattern: "two", context: 1 });
  expect(structuredContent.matches).toMatchObject([{ line: 2, text: "two", before: ["1\tone"] }]);
  await plain.call("edit_file", { path: "a.txt", ops: [setLine("2|two", "2")] });
  expect(plain.content("a.txt")).toBe("one\n2\n");
});
