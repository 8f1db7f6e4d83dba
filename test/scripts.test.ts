import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, repoRoot } from "./support/project.ts";

const launch = (script, args = [], env = {}) =>
  spawnSync(process.execPath, [join(repoRoot, "scripts/run.mjs"), script, ...args], {
    encoding: "utf8",
    env: { ...process.env, ...env },
    input: "",
  });

test("the demo labels its model, is refused once and ends with every change", () => {
  const { status, stdout } = launch("scripts/demo.ts");
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/SCRIPTED[\s\S]*Nothing was written[\s\S]*return Math\.round\(Math\.abs/),
  ]);
});

test("npm start passes arguments to a Pi that has our tools, in the caller's folder", () => {
  const script = JSON.stringify([{ calls: [["read", { path: "a.txt" }]] }]);
  const args = [
    "-e",
    join(repoRoot, "test/support/scripted-model.ts"),
    "--model",
    "scripted/scripted",
    "--mode",
    "json",
    "-p",
    script,
  ];
  expect(launch("scripts/start.ts", args, { INIT_CWD: makeProject({ "a.txt": "a" }) }).stdout).toContain("1:92c|a");
});

test.each([
  ["imports upward", { "text/a.ts": 'import "../tools/b.ts";' }],
  ["cycle", { "edit/a.ts": 'export * from "./b.ts";', "edit/b.ts": 'import("./a.ts");' }],
  ["cycle", { "text/a/a.ts": 'import "../b/b.ts";', "text/b/c.ts": 'import "../a/d.ts";' }],
  ["may not be installed", { "mcp/a.ts": 'import "@earendil-works/pi-tui";' }],
])("the import check fails on: %s", (problem, files) => {
  const { status, stdout } = launch("scripts/check-imports.ts", [makeProject(files)]);
  expect([status, stdout]).toEqual([1, expect.stringContaining(problem)]);
});
