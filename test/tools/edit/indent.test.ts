import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { HOSTS, useHost } from "../../hosts/both.ts";
import { hashline } from "../../hosts/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, insertAfter, replaceLines, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

const at = (text, line) => anchor(line, text.split(/\r?\n/)[line - 1]);
const indent = (text, first, last, levels) => ({
  indent_lines: { start_anchor: at(text, first), end_anchor: at(text, last), levels },
});
const PY = "def f():\n    a = 1\n\n    if a:\n        b()\n    return a\n";

describe.each(HOSTS)("in %s", (name) => {
  const host = useHost(name);

  test("a block is wrapped in one call, its anchors keep working, and undo gives them back too", async () => {
    const path = await host.shown("a.py", PY);
    const wrap = [
      insertAfter(at(PY, 1), "    try:"),
      indent(PY, 2, 5, 1),
      insertAfter(at(PY, 5), "    finally:\n        done()"),
    ];
    await host.edit(path, ...wrap);
    const wrapped =
      "def f():\n    try:\n        a = 1\n\n        if a:\n            b()\n    finally:\n        done()\n    return a\n";
    expect(host.content(path)).toBe(wrapped);
    await host.edit(path, replaceLines(at(PY, 2), at(PY, 5), "        c()"));
    expect(host.content(path)).toBe("def f():\n    try:\n        c()\n    finally:\n        done()\n    return a\n");
    await host.edit(path, { undo: true });
    expect((await host.edit(path, { undo: true })).text).toContain("(+3 -6)");
    expect(host.content(path)).toBe(PY);
    await host.edit(path, setLine(at(PY, 5), "        d()"));
    expect(host.content(path)).toBe(PY.replace("b()", "d()"));
  });

  test.each([
    ["an outdent that would eat text", [indent(PY, 1, 2, -1)], /line 1 of .* is not indented enough/],
    ["no levels", [indent(PY, 2, 2)], /levels is missing/],
    ["absurd levels", [indent(PY, 2, 2, 1e6)], /up to 50/],
    ["a change inside the range", [indent(PY, 2, 5, 1), setLine(at(PY, 4), "x")], /overlap/],
    ["a stale anchor", [indent("x\ny\n", 1, 2, 1)], /does not match/],
  ])("%s is refused", async (_, edits, cause) => {
    const path = await host.shown("a.py", PY);
    expect((await host.edit(path, ...edits)).text).toMatch(cause);
    expect(host.content(path)).toBe(PY);
  });

  test("a change of a multi-line string's content is refused once", async () => {
    const text = "function f() {\n  run(`a\n  b`);\n}\n";
    const path = await host.shown("a.js", text);
    expect((await host.edit(path, indent(text, 2, 3, 1))).text).toMatch(/^Nothing.*multi-line string, in line 3\./);
    await host.call("edit", { path, retry: true });
    expect(host.content(path)).toBe("function f() {\n    run(`a\n    b`);\n}\n");
  });

  test("a move says that its lines kept their depth, takes the new one when asked, and keeps its anchors", async () => {
    const text = "if (a) {\n  b();\n}\nif (c) {\n  d();\n}\n";
    const path = await host.shown("a.js", text);
    const move = { start_anchor: at(text, 4), end_anchor: at(text, 6), after_anchor: at(text, 1) };
    const inner = { ...move, start_anchor: at(text, 5), end_anchor: at(text, 5), after_anchor: "0", copy: true };
    expect((await host.edit(path, { move_lines: inner })).text).toContain("With reindent:true");
    await host.edit(path, { undo: true });
    await host.edit(path, { move_lines: { ...move, reindent: true } });
    await host.edit(path, setLine(at(text, 5), "    e();"));
    expect(host.content(path)).toBe("if (a) {\n  if (c) {\n    e();\n  }\n  b();\n}\n");
  });
});

async function edited(path, content, ...edits) {
  const host = openWorkspace({ [path]: content });
  await host.call("read", { path });
  return { ...(await host.call("edit", { path, edits })), now: host.content(path), bytes: host.bytes(path), host };
}

test.each([
  [
    "tabs",
    "a.c",
    "f() {\n\tg();\n  \n\th(1,\n\t  2);\n}\n",
    [2, 5, 1],
    "f() {\n\t\tg();\n  \n\t\th(1,\n\t\t  2);\n}\n",
  ],
  ["three spaces, out", "a.py", "if a:\n   if b:\n      c\n", [3, 3, -2], "if a:\n   if b:\nc\n"],
  ["CRLF, with no last ending", "a.js", "{\r\n  a\r\n}", [1, 3, 1], "  {\r\n    a\r\n  }"],
  [
    "deeper continuations",
    "a.js",
    "f(\n    a);\ng(\n    b);\n{\n  c\n}\n",
    [5, 5, 1],
    "f(\n    a);\ng(\n    b);\n  {\n  c\n}\n",
  ],
  ["block comments", "a.js", "/**\n * a\n */\nf(\n    b)\n", [4, 4, 1], "/**\n * a\n */\n    f(\n    b)\n"],
  ["none, in Go", "a.go", "a\n", [1, 1, 1], "\ta\n"],
])("a level is the file's own: %s", async (_, path, text, range, expected) => {
  expect((await edited(path, text, indent(text, ...range))).now).toBe(expected);
});

test("a level that the file does not give is named", async () => {
  expect((await edited("a.py", "a\n", indent("a\n", 1, 1, 1))).text).toContain("a level is 4 spaces");
});

test("UTF-16 and invalid bytes stay as they are", async () => {
  const op = { indent_lines: { symbol: "f", levels: 1 } };
  const wide = (text) => iconv.encode(text, "utf-16le", { addBOM: true });
  expect((await edited("a.py", wide("def f():\n  é\n"), op)).bytes).toEqual(wide("  def f():\n    é\n"));
  const raw = (text) => Buffer.from(text, "latin1");
  expect((await edited("a.py", raw("def f():\n  a # \xff\n"), op)).bytes).toEqual(raw("  def f():\n    a # \xff\n"));
});

test.each([
  ["a.py", "x = '''a\nb'''\n", true],
  ["a.py", "# it's\nx = 1  # it's\n", false],
  ["a.sh", "cat <<'EOF'\nb\nEOF\n", true],
  ["a.rb", "a << b\nb\n", false],
  ["a.rb", "x = <<~SQL\nb\nSQL\n", true],
  ["a.rs", 'fn f<\'a>() { g("a\nb"); }\n', true],
  ["a.rs", "let q = '\"';\nlet r = '\"';\n", false],
  ["a.go", "x := `a\nb`\n", true],
  ["a.ts", "const a = /`/; // `\nconst b = '`';\n", false],
  ["a.md", "```\nb\n```\n", false],
])("%s with %j: whether line 2 lies in a string", async (path, text, isString) => {
  expect((await edited(path, text, indent(text, 1, 2, 1))).text.includes("multi-line string")).toBe(isString);
});

test("a docstring is shifted with a warning, and a string whose first line alone moves with none", async () => {
  const text = 'def f():\n    """A.\n    B."""\n    g("""c\nd""")\n';
  const { value, now } = await edited("a.py", text, indent(text, 1, 4, 1));
  expect(now).toBe('    def f():\n        """A.\n        B."""\n        g("""c\nd""")\n');
  expect(value.warnings.filter(({ code }) => code === "string-content")).toEqual([
    { code: "string-content", message: "The docstring in line 3 is shifted too." },
  ]);
});

test("undo takes an indent back beside somebody else's change, also after a resume", async () => {
  const { host } = await edited("a.py", `${PY}\n\nx = 1\ny = 2\n`, indent(PY, 4, 5, 1));
  host.put({ "a.py": host.content("a.py").replace("y = 2", "y = 3") });
  await host.resume();
  await host.call("edit", { path: "a.py", edits: [{ undo: true }] });
  expect(host.content("a.py")).toBe(`${PY}\n\nx = 1\ny = 3\n`);
});

const CLASS = "class A:\n    def m(self):\n        g(1,\n          2)\n\n\ndef f():\n    return 1\n";
test.each([
  ["a function beside a method", { symbol: "f" }, 4, "          2)\n\n    def f():\n        return 1\n"],
  [
    "a statement after a continued one",
    { start_anchor: at(CLASS, 8), end_anchor: at(CLASS, 8) },
    4,
    "2)\n        return 1\n",
  ],
  ["a method at the end", { symbol: "m" }, "end", "\ndef m(self):\n    g(1,\n      2)\n"],
])("reindent puts %s", async (_, source, after, expected) => {
  const after_anchor = after === "end" ? after : at(CLASS, after);
  const { now } = await edited("a.py", CLASS, { copy_lines: { ...source, after_anchor, reindent: true } });
  expect(now.replace(/\n{3}/g, "\n\n")).toContain(expected);
});

test("lines from another file take its kind of indentation, or go by levels", async () => {
  const target = "class B:\n\tx = 1\n";
  const host = openWorkspace({ "a.py": CLASS, "b.py": target });
  await host.call("read", { path: "b.py" });
  const copy = (more) => ({ copy_lines: { symbol: "f", from_path: "a.py", after_anchor: at(target, 2), ...more } });
  await host.call("edit", { path: "b.py", edits: [copy({ reindent: true })] });
  expect(host.content("b.py")).toMatch(/\n\tdef f\(\):\n\t\treturn 1\n$/);
  await host.call("edit", { path: "a.py", edits: [{ move_lines: { symbol: "m", after_anchor: "end", levels: -1 } }] });
  expect(host.content("a.py")).toMatch(/\ndef m\(self\):\n {4}g\(1,\n {6}2\)\n$/);
});

test("a method that is last in its file leaves its class by a move to the end", async () => {
  const move = { move_lines: { symbol: "m", after_anchor: "end", reindent: true } };
  const { now } = await edited("a.py", "class A:\n    x = 1\n\n    def m():\n        pass\n", move);
  expect(now).toBe("class A:\n    x = 1\n\ndef m():\n    pass\n");
});

test("the command line indents", () => {
  const cwd = makeProject({ "a.py": PY });
  const { stdout } = hashline(cwd, ["edit", "a.py"], { input: JSON.stringify([indent(PY, 5, 5, -1)]) });
  expect(stdout).toContain("-        b()\n+    b()\n");
});
