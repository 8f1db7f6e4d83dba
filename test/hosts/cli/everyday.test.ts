// The commands as hands type them.
import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { makeProject } from "../../support/project.ts";
import { numbered, row } from "../../support/rows.ts";
import { filesIn, hashline, hashlinePath } from "../hosts.ts";

const { cwd, put, bytes, content } = filesIn(
  makeProject({
    "src/a.js": "function pay() {\n  total(1);\n}\nfunction paid() {}\n",
    "src/b.md": "subtotal\n--force\n",
    "lib/c.txt": numbered(9),
    "other/d.js": "total(2);\n",
  }),
);
const run = (line, options) => hashline(cwd, line.split(" "), options);
const linesOf = (line) => run(line).stdout.split("\n").slice(0, -1);
const rows = (...lines) => lines.map((line) => row(line, `line ${line}`));

describe("grep", () => {
  test.each([
    ["-rn total src lib", ["src/a.js", row(2, "  total(1);"), "src/b.md", row(1, "subtotal")]],
    ["-rl total src other src/a.js", ["src/a.js", "src/b.md", "other/d.js"]],
    ["-lw total src", ["src/a.js"]],
    ["-l total --include *.md -g d.*", ["other/d.js", "src/b.md"]],
    ["-l total -g !*.md -g !d.*", ["src/a.js"]],
    ["-Fe --force -e sub src", ["src/b.md", row(1, "subtotal"), row(2, "--force")]],
    ["-e -h lib", ["No matches."]],
    ["5 lib -A1 -B 2", ["lib/c.txt", ...rows(3, 4, 5, 6)]],
    ["5 lib -C2 -A 0", ["lib/c.txt", ...rows(3, 4, 5)]],
    ["total src/a.js --scope name", ["src/a.js", "[pay (function) 1-3]", row(2, "  total(1);")]],
  ])("%s", (line, expected) => {
    expect(linesOf(`grep ${line}`)).toEqual(expected);
  });

  test("names a path that is missing", () => {
    const { stdout, stderr } = run("grep total src gone");
    expect(stdout + stderr).toContain("gone");
  });
});

describe("read", () => {
  test("takes several paths, with the options for each, and goes on past one that is missing", () => {
    const { status, stdout, stderr } = run("read lib/c.txt gone other/d.js --offset -1");
    expect(stdout).toBe(`${["lib/c.txt", ...rows(9), "other/d.js", row(1, "total(2);")].join("\n")}\n`);
    expect([status, stderr]).toEqual([1, expect.stringContaining("gone")]);
  });

  test("gives a line of JSON for each place", () => {
    const values = linesOf("read lib/c.txt:2-3 src/a.js#paid --json").map((line) => JSON.parse(line));
    expect(values.map(({ lines }) => lines.map(({ line }) => line))).toEqual([[2, 3], [4]]);
  });

  test("finds symbols in a folder, and maps one", () => {
    expect(run("read src --symbol pay --symbol pai*").stdout).toMatch(/\|function pay.*\|function paid/s);
    expect(run("read src --map").stdout).toMatch(/a\.js.*pay.*paid/s);
  });
});

test.each([
  ["ls src", "src/a.js\nsrc/b.md\n", /^$/],
  ["ls src --limit 1", "src/a.js\n", /1 of 2 entries/],
  ["find *.js --reverse", "src/a.js\nother/d.js\n", /^$/],
  ["find l* --type dir --max-depth 1", "lib/\n", /^$/],
  ["find *.rs", "", /^No/],
  ["grep -l absent", "", /^No matches/],
])("%s gives a pipe only paths", (line, stdout, remark) => {
  expect(run(line)).toMatchObject({ status: 0, stdout, stderr: expect.stringMatching(remark) });
});

describe("write", () => {
  test.each([
    ["UTF-8", "é\n"],
    ["UTF-8 with a BOM", "\ufeffé\n"],
    ["UTF-16LE", Buffer.from("\ufeffé\n", "utf16le")],
    ["UTF-16BE", Buffer.from("\ufeffé\n", "utf16le").swap16()],
  ])("takes %s, and makes the folders", (name, input) => {
    const path = `new/${name.replaceAll(" ", "-")}/a.txt`;
    expect(run(`write ${path}`, { input }).stdout).toBe(`Created ${path} (1 line)\n`);
    expect(bytes(path)).toEqual(Buffer.from("é\n"));
  });

  test("keeps an old file's line endings, and empties it only when told to", () => {
    put({ "w.txt": "old\r\n" });
    run("write w.txt", { input: "new\n" });
    for (const input of ["", Buffer.from("é", "latin1"), Buffer.from("new", "utf16le")])
      expect(run("write w.txt", { input }).stderr).toContain("Nothing was written");
    expect(content("w.txt")).toBe("new\r\n");
    run("write w.txt --content ");
    expect(content("w.txt")).toBe("");
  });
});

test("--notebook cells reads, searches and edits a notebook's cells", () => {
  const cell = { cell_type: "code", id: "a", metadata: {}, execution_count: null, outputs: [], source: ["x = 1"] };
  put({ "n.ipynb": `${JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n` });
  expect(run("read n.ipynb --notebook cells").stdout).toContain("|x = 1");
  const [anchor] = /^\d+:\w+/m.exec(run("grep ^x n.ipynb --notebook cells").stdout);
  run("edit n.ipynb --notebook cells", { input: JSON.stringify([{ set_line: { anchor, new_text: "x = 2" } }]) });
  expect(JSON.parse(content("n.ipynb")).cells[0].source).toEqual(["x = 2"]);
});

// The tests run on the Node that Pi needs. In CI, npm runs on the lowest that the commands allow.
test("the commands work on npm's own Node", () => {
  const onOwnNode = (args, input) =>
    spawnSync(process.env.npm_node_execpath ?? process.execPath, [hashlinePath, ...args], {
      cwd,
      input,
      encoding: "utf8",
    });
  put({ "n.js": "function f() {}\n" });
  expect(onOwnNode(["edit", "n.js"], '{"old_string":"{}","new_string":"{ g(); }"}').stderr).toBe("");
  expect(onOwnNode(["read", "n.js#f"]).stdout).toContain(row(1, "function f() { g(); }"));
});
