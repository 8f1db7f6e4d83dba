import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { searchStructure } from "../../../src/search/structure/search.ts";
import { makeProject } from "../../support/project.ts";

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

it("searches the scripts and styles of components and pages at the file's own lines", async () => {
  const root = makeProject({
    "a.astro": "---\nconst a: number = send(1);\n---\n<p>é</p>\n<script>\nsend(2)\n</script>\n",
    "b.html": "<!-- <script>send(0)</script> -->\n<SCRIPT>send(1)</SCRIPT>\n<style>\na { color: red }\n</style>",
    "c.svelte": '<script lang="ts">\r\n  send(1 as number);\r\n</script>\r\n',
    "d.vue": "<template><b/></template>\n<script setup>\nfunction save() {\nsend(1);\n}\n</script>",
  });
  expect(await search(root, "send($A)")).toMatchObject({
    hits: ["a.astro:2", "a.astro:6", "b.html:2", "c.svelte:2", "d.vue:4"],
  });
  expect((await search(root, "send($A)", { lang: "ts" })).hits).toEqual(["a.astro:2", "a.astro:6", "c.svelte:2"]);
  expect((await search(root, "send($A)", { lang: "vue" })).hits).toEqual(["d.vue:4"]);
  expect((await search(root, "send($A)", { glob: "*.svelte" })).hits).toEqual(["c.svelte:2"]);
  expect((await search(root, "color: $V")).hits).toEqual(["b.html:4"]);
  expect((await search(root, "<p>$$$</p>")).hits).toEqual(["a.astro:4"]);
});

it("names the files that hold the pattern's text but could not be searched, and no others", async () => {
  const root = makeProject({
    "a.js": "const f = () => send(1);",
    "b.pl": "send(2);",
    "c.pl": "other(2);",
    "d.vue": '<template><b @click="send(3)"/></template>',
    "e.py": "'const f = () => send(4)'",
  });
  expect((await search(root, "send($A)")).warnings).toEqual([
    expect.stringMatching(/No parser for \.pl .*: b\.pl\.$/),
    expect.stringMatching(/markup of: d\.vue\.$/),
  ]);
  expect(await search(root, "const $F = () => send($A)")).toMatchObject({
    hits: ["a.js:1"],
    warnings: [expect.stringMatching(/does not parse as python.*: e\.py\.$/)],
  });
});

it("searches prose only when lang asks", async () => {
  const root = makeProject({
    "README.md": "# Set\n\nSee `Other::new()` and (this).\n",
    "a.rs": "fn f() { Set::new(); }",
  });
  expect(await search(root, "Set::new()")).toMatchObject({ hits: ["a.rs:1"], warnings: [] });
  expect((await search(root, "Other::new()")).warnings).toEqual([expect.stringMatching(/"markdown": README/)]);
  expect((await search(root, "# $TITLE", { lang: "markdown" })).totalMatches).toBeGreaterThan(0);
});

it("counts every match of a minified file", async () => {
  const script = "go(`a,${b({c:1})};`,/[/,'];/,'é;{');".repeat(20_000);
  const root = makeProject({ "a.js": `\n${script}\ngo()`, "b.css": ".a{color:red}".repeat(20_000) });
  const found = await search(root, "go($$$)", { limit: 30_000 });
  expect(found).toMatchObject({ totalMatches: 20_001, complete: true });
  expect(new Set(found.hits)).toEqual(new Set(["a.js:2", "a.js:3"]));
  expect(await search(root, "color: red", { lang: "css" })).toMatchObject({ totalMatches: 20_000, complete: true });
});
