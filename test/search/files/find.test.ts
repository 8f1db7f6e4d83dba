import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { findEntries } from "../../../src/search/files/find.ts";
import { compileGlob } from "../../../src/text/glob.ts";
import { makeProject } from "../../support/project.ts";

async function find(root, pattern, options = {}) {
  const { entries } = await findEntries({ root, pattern, limit: 1000, ...options });
  return entries.map(({ path }) => relative(root, path));
}

it("ignores what git ignores", async () => {
  const names = ["a.log", "keep.log", "top", "build/x", "doc/a/b.tmp", "doc/c.md", "#x", "1.o", "sub/a.log", "sub/top"];
  const root = makeProject({
    ...Object.fromEntries(names.map((name) => [name, ""])),
    ".gitignore": "*.log\r\n!keep.log\n/top\nbuild/\ndoc/**/*.tmp\n\\#x\n[0-9].o  \n",
    "sub/.gitignore": "!a.log\n",
  });
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" });
  git("init");
  expect((await find(root, "*")).sort()).toEqual(git("ls-files", "-o", "--exclude-standard").trim().split("\n").sort());
  expect(await find(join(root, "build"), "*")).toEqual(["x"]);
});

it("lets a nested repository follow its own rules", async () => {
  const root = makeProject({
    ".git/HEAD": "",
    ".gitignore": "*.log",
    "a.log": "",
    "inner/.git/HEAD": "",
    "inner/b.log": "",
  });
  expect(await find(root, "*.log")).toEqual(["inner/b.log"]);
});

it("finds empty folders, and lists a looping link without entering it", async () => {
  const root = makeProject({ ".gitignore": "skipped/", "a/b/c.ts": "" });
  for (const name of ["empty", "skipped"]) mkdirSync(join(root, name));
  symlinkSync(root, join(root, "loop"));
  expect(await find(root, "*", { type: "dir" })).toEqual(["a", "a/b", "empty", "loop"]);
  expect(await find(root, "*.ts", { maxDepth: 2 })).toEqual([]);
});

it("filters and sorts by size and time before it applies the limit", async () => {
  const root = makeProject({ a: "1", b: "333", c: "22" });
  utimesSync(join(root, "c"), 1, 1);
  expect(await find(root, "*", { sortBy: "size", reverse: true, limit: 2 })).toEqual(["b", "c"]);
  expect(await find(root, "*", { minSize: 2, modifiedSince: new Date(5000) })).toEqual(["b"]);
});

it("runs a regex, and refuses one that never ends", async () => {
  const root = makeProject({ [`${"a".repeat(60)}!`]: "", "x/b.ts": "" });
  expect(await find(root, "^b\\.ts$", { regex: true })).toEqual(["x/b.ts"]);
  await expect(find(root, "^(a+)+$", { regex: true })).rejects.toMatchObject({ code: "invalid-pattern" });
});

it.each([
  [".env.ts", "*.{ts,js}", true],
  ["src/a.ts", "src/**/*.ts", true],
  ["src/a/b.ts", "src/*.ts", false],
  ["b1", "[!a]?", true],
  ["[id].tsx", "[id].tsx", true],
  ["a".repeat(200), `${"*a".repeat(30)}*b*`, false],
])("matches %s against %s: %s", (name, glob, expected) => {
  expect(compileGlob(glob)(name.split("/"))).toBe(expected);
});
