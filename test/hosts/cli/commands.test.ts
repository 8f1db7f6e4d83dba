import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { ALL_TOOLS } from "../../../src/tools/index.ts";
import { needs } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, moveLines, replace, setLine } from "../../support/rows.ts";
import { openTerminal } from "../../support/terminal.ts";
import { openWorkspace } from "../../support/workspace.ts";
import { filesIn, hashline, hashlinePath } from "../hosts.ts";

const CONTROLS = "\x1b]0;title\x07\x9b2J";
const tools = openWorkspace({ "app.js": "function f() {\n  go(1);\n}\n", "notes.txt": `${CONTROLS}\n` });
const run = (...args) => hashline(tools.cwd, args);

test.each([
  ["read app.js --offset 2 --limit 1", "read", { path: "app.js", offset: 2, limit: 1 }],
  ["grep -iF GO( -C1 -g *.js", "grep", { pattern: "GO(", ignoreCase: true, literal: true, context: 1, glob: "*.js" }],
  ["grep -- --help app.js", "grep", { pattern: "--help", path: "app.js" }],
  ["ast-search go($A) --lang js", "ast_search", { pattern: "go($A)", lang: "js" }],
])("%s prints the tool's text", async (line, tool, args) => {
  expect(run(...line.split(" "))).toMatchObject({ status: 0, stdout: `${(await tools.call(tool, args)).text}\n` });
});

test("--json prints the value of a success or a failure, with no terminal code", async () => {
  const { stdout } = run("read", "notes.txt", "--json");
  expect(JSON.parse(stdout)).toEqual((await tools.call("read", { path: "notes.txt" })).value);
  expect(stdout).not.toMatch(/[\x1b\x9b]/);
  const failure = run("read", "missing", "--json");
  expect([failure.status, JSON.parse(failure.stdout).error.code]).toEqual([1, "file-not-found"]);
});

test("map prints the map alone, and fails where there is none", () => {
  expect(run("map", "app.js").stdout).toBe("Map (JavaScript)\n1-3 function f()\n");
  expect(run("map", "notes.txt")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("no map") });
});

test.each([
  [[], "Usage:"],
  [["raed"], "Did you mean read?"],
  [["read"], "missing required argument 'PATH'"],
  [["map", "a", "b"], "too many arguments"],
  [["grep", "-n"], "PATTERN is missing"],
  [["grep", "a", "-v"], "-v"],
  [["grep", "a", "-g", "*.js", "-g", "!b.js"], "not both"],
  [["find", "*", "--type", "pipe"], '"file" or "dir"'],
  [["write", "app.js"], "--content ''"],
  [["mcp", "--max-tokens", "10k"], "from 5000 to 250000"],
  [["read", "app.js", "--limit", "x"], "whole number"],
  [["grep", "a", "--nope"], "--nope"],
  [["edit", "app.js"], "JSON on stdin"],
])("%j is wrong usage", (args, reason) => {
  expect(run(...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
});

test("help has a flag for each declared argument of a tool, but those that are operands", () => {
  expect(run("edit", "--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("move_lines") });
  for (const { name, input } of ALL_TOOLS.filter(({ effect }) => effect === "looks")) {
    const flags = run(name.replace("_", "-"), "--help")
      .stdout.match(/--[\w-]+/g)
      .map((flag) => flag.replaceAll("-", ""));
    const declared = Object.entries(input().fields).flatMap(([argument, field]) =>
      field.undeclared ? [] : argument.toLowerCase(),
    );
    expect(
      declared.filter((argument) => !flags.includes(argument) && !/^(?:path|pattern|also)$/.test(argument)),
    ).toEqual([]);
  }
});

test("a closed pipe ends quietly", async () => {
  const child = spawn(process.execPath, [hashlinePath, "read", "app.js"], { cwd: tools.cwd });
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
});

test("doctor passes here, and fails on a bad setting", () => {
  const { status, stdout } = run("doctor");
  expect(status).toBe(0);
  for (const name of ["Node", "Pi", "ripgrep", "ast-grep", "Settings"])
    expect(stdout).toMatch(new RegExp(`^ok +${name} `, "m"));
  const bad = hashline(tools.cwd, ["doctor"], { env: { PI_HASHLINE_GREP_MAX_LINES: "lots" } });
  expect(bad).toMatchObject({ status: 1, stdout: expect.stringMatching(/^problem +Settings .*lots/m) });
});

describe("edit", () => {
  const ops = [setLine(anchor(1, "a"), "é")];
  const json = JSON.stringify(ops);

  function edit(input, flags = [], files = {}, env = {}) {
    const project = filesIn(makeProject({ "a.txt": "a\n", ...files }));
    return { ...project, ...hashline(project.cwd, ["edit", "a.txt", ...flags], { input, env }) };
  }

  test.each([
    ["a bare array with a BOM", `\ufeff${json}\r\n`],
    ["MCP's arguments", JSON.stringify({ path: "./a.txt", ops })],
    ["UTF-16LE", Buffer.from(`\ufeff${json}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${json}`, "utf16le").swap16()],
    ["UTF-16 with no BOM", Buffer.from(json, "utf16le")],
  ])("takes %s", (_, input) => {
    expect(edit(input).content("a.txt")).toBe("é\n");
  });

  test.each([
    ["not valid JSON", json.slice(0, -1)],
    ["neither UTF-8 nor UTF-16", Buffer.from(json, "latin1")],
    ["needs the refused call", JSON.stringify({ retry: true, ops })],
    ["not the file on the command line", JSON.stringify({ path: "b.txt", ops })],
  ])("refuses input that is %s", (reason, input) => {
    const { status, stderr, content } = edit(input);
    expect([status, content("a.txt")]).toEqual([2, "a\n"]);
    expect(stderr).toContain(reason);
  });

  test("refuses a field that it does not know", () => {
    const { status, stderr } = edit(JSON.stringify({ ops, backup: true }));
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^Nothing was written\. backup is no argument/)]);
    expect(stderr).not.toContain("retry:true");
  });

  test("replaces by regex in all files of a glob, and prints a patch of each", () => {
    const { cwd, content } = filesIn(makeProject({ "a.js": "f(1);\n", "lib/b.js": "f(2);\r\n", "c.txt": "f(3);\n" }));
    const input = JSON.stringify([
      { replace: { old_text: "f\\((\\d)\\)", new_text: "g($1)", match: "regex", all: true } },
    ]);
    const { stdout } = hashline(cwd, ["edit", "**/*.js", "--dry-run"], { input });
    spawnSync("git", ["apply", "-p0"], { cwd, input: stdout });
    expect(["a.js", "lib/b.js", "c.txt"].map(content)).toEqual(["g(1);\n", "g(2);\r\n", "f(3);\n"]);
  });

  test("moves symbols to the end of a new file", () => {
    const { cwd, content } = filesIn(makeProject({ "a.js": "function io_a() {}\n\nfunction b() {}\n" }));
    const input = JSON.stringify([{ move_lines: { symbol: "io_*", from_path: "a.js", after_anchor: "end" } }]);
    expect(hashline(cwd, ["edit", "io.js"], { input }).status).toBe(0);
    expect(["a.js", "io.js"].map(content)).toEqual(["function b() {}\n", "function io_a() {}\n"]);
  });

  test("has nothing to undo", () => {
    expect(edit('[{"undo":true}]')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/does not know what another did/),
    });
  });

  test("a dry run of a move writes neither file, and prints a patch of both that applies", () => {
    const move = moveLines(anchor(1, "x"), anchor(1, "x"), "0", "b.txt");
    const { cwd, stdout, content } = edit(JSON.stringify([move]), ["--dry-run"], { "b.txt": "x\r\ny\r\n" });
    expect([content("a.txt"), content("b.txt")]).toEqual(["a\n", "x\r\ny\r\n"]);
    spawnSync("git", ["apply", "-p0"], { cwd, input: stdout });
    expect([content("a.txt"), content("b.txt")]).toEqual(["x\na\n", "y\r\n"]);
  });

  test("colours the diff on a terminal, and passes on none of the file's codes", async (context) => {
    const [sh] = needs(context, "sh");
    const cwd = makeProject({ "a.txt": `a\n${CONTROLS}\n`, "ops.json": json });
    const command = [sh, "-c", '"$@" < ops.json', "sh", process.execPath, hashlinePath, "edit", "a.txt"];
    const { PATH, HOME, TMPDIR } = process.env;
    const terminal = openTerminal(command, { cwd, env: { PATH, HOME, TMPDIR } });
    await terminal.exited;
    const stdout = terminal.raw();
    expect(stdout).toContain("\x1b[32m+é");
    expect(stdout).toContain("\\u001b]0;title\\u0007\\u009b2J");
  });

  test("follows the strict setting, with anchors checked by hash", () => {
    const strictly = (operation) => edit(JSON.stringify([operation]), [], {}, { PI_HASHLINE_STRICT: "1" });
    expect(strictly(ops[0]).content("a.txt")).toBe("é\n");
    expect(strictly(replace("a", "b")).status).toBe(1);
    expect(strictly(setLine(anchor(1, "old"), "b")).stderr).toContain("not be as you saw it at line 1");
  });
});
