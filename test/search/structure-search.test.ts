import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { searchStructure } from "../../src/search/structure-search.ts";
import { makeProject } from "../support/project.ts";

async function search(path, pattern, options = {}) {
  const result = await searchStructure({ path, pattern, limit: 100, ...options });
  const hits = result.files.flatMap((file) =>
    file.ranges.map(({ startLine }) => `${relative(path, file.path)}:${startLine}`),
  );
  return { ...result, hits };
}

it("searches each language in path order, past ignored files, links and a broken sgconfig.yml", async () => {
  const root = makeProject({
    ".git/hook.js": "go(0)",
    ".gitignore": "out/",
    ".hidden.py": "go(1)",
    "a.ts": "go(1)\ngo(2)",
    "b.c": "void f() { go(1); }",
    "b.h": "void f() { go(1); }",
    "out/c.ts": "go(3)",
    "sgconfig.yml": "ruleDirs: 7",
    "tasks.rake": "go(1)",
    tool: "#!/usr/bin/env node\ngo(1)",
  });
  symlinkSync(root, join(root, "loop"));
  const { hits } = await search(root, "go($A)");
  expect(hits).toEqual([".hidden.py:1", "a.ts:1", "a.ts:2", "b.c:1", "b.h:1", "tasks.rake:1", "tool:2"]);
  expect(await search(root, "go($A)", { lang: "TS", limit: 1 })).toMatchObject({ hits: ["a.ts:1"], totalMatches: 2 });
});

it("matches a qualified call in Go", async () => {
  const root = makeProject({ "a.go": "package a\nfunc f() { fmt.Println(1) }" });
  expect((await search(root, "fmt.Println($A)")).hits).toEqual(["a.go:2"]);
});

it("decodes UTF-16, or says that it skipped the file", async () => {
  const root = makeProject({ "a.js": Buffer.from("\ufeff\ngo(1)", "utf16le") });
  const decode = (bytes) => bytes.toString("utf16le", 2);
  expect((await search(root, "go($A)", { decode })).hits).toEqual(["a.js:2"]);
  expect((await search(root, "go($A)")).warnings).toEqual([expect.stringContaining("a.js")]);
});

it("tells no match from a bad pattern or language", async () => {
  const root = makeProject({ "a.ts": "go(1)", "README.md": "# A" });
  expect(await search(root, "stop($A)")).toMatchObject({ hits: [], complete: true, warnings: [] });
  for (const pattern of ["go(((", "a; b", "if (a) {", " "]) {
    await expect(search(root, pattern)).rejects.toMatchObject({ code: "invalid-pattern" });
  }
  await expect(search(root, "a", { lang: "cobol" })).rejects.toMatchObject({ code: "unknown-language" });
});
