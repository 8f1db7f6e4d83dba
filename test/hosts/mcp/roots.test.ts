import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeProject } from "../../support/project.ts";
import { anchor, copyLines, moveLines, replace } from "../../support/rows.ts";
import { filesIn, hashline, startMcp } from "../hosts.ts";

const PRIVATE = "hidden(1);\n";
const top = filesIn(
  makeProject({ "app/a.js": "shown(1);\n", "lib/b.js": "shared(1);\n", "app-private/key.js": PRIVATE }),
);
const at = (path) => join(top.cwd, path);
const LINKS = {
  "file-link.js": "../app-private/key.js",
  "folder-link": "../app-private",
  "dangling.js": "../app-private/new.js",
  "loop.js": "loop.js",
  "inner-link.js": "../lib/b.js",
};
for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, at(`app/${name}`));

let mcp;
beforeAll(async () => {
  mcp = await startMcp(top.cwd, ["--root", "app", "--root", at("lib")]);
});
afterAll(() => mcp.close());

test.each(
  [
    "../app-private/key.js",
    "../app-private/missing.js",
    at("app-private/key.js"),
    `file://${at("app-private/key.js")}`,
    "@../app-private/key.js",
    "~/key.js",
    "..",
    "file-link.js",
    "folder-link",
    "folder-link/key.js",
    "folder-link/new/deep.js",
    "dangling.js",
  ].map((path, index) => [index, path]),
)("every tool refuses outside path %i", async (_, path) => {
  const first = anchor(1, PRIVATE.trim());
  for (const [name, args] of [
    ["read_file", { path }],
    ["write_file", { path, content: "lost" }],
    ["edit_file", { path, ops: [replace("hidden", "lost")] }],
    ["edit_file", { path: "a.js", ops: [copyLines(first, first, "0", path)] }],
    ["edit_file", { path: "a.js", ops: [moveLines(first, first, "0", path)] }],
    ["grep", { path, pattern: "hidden" }],
    ["ast_search", { path, pattern: "hidden($A)" }],
    ["ls", { path }],
    ["find", { path, pattern: "*" }],
  ]) {
    expect(await mcp.call(name, args)).toMatchObject({
      isError: true,
      text: expect.stringContaining("outside the allowed"),
    });
  }
  expect(readdirSync(at("app-private"))).toEqual(["key.js"]);
  expect([top.content("app-private/key.js"), top.content("app/a.js")]).toEqual([PRIVATE, "shown(1);\n"]);
});

test("searches tell nothing of what lies outside", async () => {
  for (const [name, args] of [
    ["grep", { pattern: "hidden" }],
    ["grep", { pattern: "hidden", summary: true }],
    ["grep", { pattern: "hidden", glob: "../app-private/*" }],
    ["ast_search", { pattern: "hidden($A)", lang: "javascript" }],
  ]) {
    const [verdict, ...notes] = (await mcp.call(name, args)).text.split("\n");
    expect(verdict).toMatch(/^No matches(?:\.|: no file fits the glob\. [^/]*)$/);
    expect(notes).toEqual(args.glob ? [] : ["[Symlinks are searched only if given as path: inner-link.js]"]);
  }
  expect((await mcp.call("find", { pattern: "*", type: "any" })).text).toBe("a.js\ninner-link.js");
  expect((await mcp.call("find", { pattern: "../app-private/*" })).text).not.toContain("key.js");
  expect((await mcp.call("ls", {})).text).not.toContain("folder-link/");
  expect((await mcp.call("read_file", { path: "file-lonk.js" })).text).not.toContain("file-link");
});

test("starts at the first root when run elsewhere, says so, and reaches the other root", async () => {
  expect(mcp.client.getInstructions()).toContain(`Relative paths start at ${at("app")}.`);
  await mcp.call("edit_file", { path: "inner-link.js", ops: [replace("shared", "edited")] });
  expect((await mcp.call("read_file", { path: "../lib/b.js" })).text).toContain("edited(1);");
});

test("a root that is no folder is wrong usage", () => {
  const stderr = expect.stringContaining("is not a folder");
  expect(hashline(top.cwd, ["mcp", "--root", "app/a.js/x"])).toMatchObject({ status: 2, stdout: "", stderr });
});
