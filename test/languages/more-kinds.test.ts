import { expect, it } from "vitest";
import { findSymbol } from "../../src/outline/lookup.ts";
import { reviewChange } from "../../src/outline/review.ts";
import { outliner } from "../outline/helpers.ts";

const errorIn = async (path, after) => (await reviewChange(outliner, { path, before: undefined, after })).syntaxError;

it.each([
  ["a.vue", "<template><b/></template>\n<script setup>\nfunction save() {\nsend(1);\n}\n</script>", "save", 3, 5],
  ["a.tf", 'variable "a" {}\n\nresource "aws_vpc" "this" {\ncidr = "x"\n}', "aws_vpc.this", 3, 5],
  ["a.tf", 'variable "a" {}\nlocals {\n  a = 1\n}\n', "local.a", 3, 3],
  ["prod.tfvars", 'a = 1\nzones = [\n  "a",\n]\n', "zones", 2, 4],
  ["GNUmakefile", ".RECIPEPREFIX = >\nall:\n> true\n", "all", 2, 3],
  ["Dockerfile.dev", "# escape=`\nFROM a AS b\nRUN c `\n  d\n", "b", 2, 4],
  ["a.scss", "$a: (b: 1);\n@mixin c($d) {\n  .e-#{$d} { f: url(//g/h;i); } // it's }\n}\n", "@mixin c($d)", 2, 4],
  ["a.css", "@layer a, b;\n@layer a {\n  c:is(d, e) { --f: { g: h } }\n}\n", "c:is(d, e)", 3, 3],
  ["INDEX.HTM", "<p>😀</p>\n<script>\nfunction f() {}\n</script>", "f", 3, 3],
])("in %s finds %j", async (path, text, selector, startLine, endLine) => {
  const outline = await outliner.outline(path, text);
  expect(outline.partial).toBe(false);
  expect(findSymbol(outline, selector).match.symbol).toMatchObject({ startLine, endLine });
});

it("does not take other files for Makefiles or Dockerfiles", () => {
  for (const name of ["Makefile.PL", "Dockerfile.dockerignore", "makefiles"])
    expect(outliner.canOutline(name)).toBe(false);
});

it("is unsure of a target whose lines hold half a conditional", async () => {
  const text = "ifdef A\nall: a\nelse\nall: b\nendif\n\ttrue\n\nwhole:\nifdef A\n\ttrue\nendif\n";
  const { symbols } = await outliner.outline("Makefile", text);
  expect(symbols.map(({ name, unsure = false }) => [name, unsure]).slice(1)).toEqual([
    ["all", true],
    ["whole", false],
  ]);
});

it.each([
  ["a.vue", "<template/>\n<script>\nlet a = ;\n</script>", 3],
  ["a.vue", "<template/>\n<script>\nlet a;\n", 2],
  ["a.svelte", "<p/>\n<style>\na {\n</style>", 3],
  ["a.astro", "---\nconst a = (;\n---\n", 2],
  ["a.html", "<p>\n<script>\nlet a: number;\n</script>", 3],
  ["a.tf", "a = 1\nb = = 2\n", 2],
  ["Makefile", "all:\n    $(CC) a.c\n", 2],
  ["Makefile", "ifdef A\nB = 1\n", 1],
  ["Dockerfile", "FROM a\nRUN b\n  && c\n", 3],
  ["a.proto", "message A {\n  int32 a = 1\n  int32 b = 2;\n}\n", 2],
  ["a.proto", "message A {\n  enum B {\n}\n", 1],
])("reports the error in %s %j", async (path, text, line) => {
  expect((await errorIn(path, text))?.line).toBe(line);
});

it.each([
  ["a.html", "<script>\nconst a = {{ data | tojson }};\n</script>"],
  ["a.html", '<script type="text/x-template"><b></script>'],
  ["a.vue", '<script lang="coffee">\nf = -> 1\n</script>'],
  ["Makefile", "$(info a b)\nifdef A\n  $(error no)\nendif\nexport\n"],
  ["Dockerfile.j2", "FROM a\n{% if b %}\nRUN c\n{% endif %}\n"],
])("lets %s %j pass", async (path, text) => {
  expect(await errorIn(path, text)).toBeUndefined();
});
