import { expect, it } from "vitest";
import { placesOf } from "../../src/outline/places.ts";
import { findMishaps } from "../../src/outline/replacement.ts";
import { outliner } from "./helpers.ts";

async function mishapsOf(path, text, newTexts) {
  const outlineOf = (source) => outliner.outline(path, source);
  const before = await outlineOf(text);
  const replacements = Object.entries(newTexts).map(([name, newText]) => ({
    symbol: placesOf(before.symbols).find(({ symbol }) => symbol.name === name).symbol,
    lines: newText ? newText.split("\n") : [],
  }));
  const mishaps = await findMishaps(before, text.split("\n"), replacements, outlineOf);
  return mishaps.map(({ kind, symbol, lost, isCertain }) =>
    [isCertain ? "refuse" : "warn", kind, symbol.name, ...lost].join(" "),
  );
}

const FILES = {
  "a.ts":
    "export function sum(n) {\n  const m = n;\n  return m;\n}\n\nclass Till {\n  open() {\n    go();\n  }\n  shut() {}\n}\n",
  "a.py": "class Till:\n    total = 0\n    def open(self):\n        go()\n\n    def shut(self):\n        pass\n",
  "a.c": "int sum(int n) {\n  return n;\n}\n\nint last(void) {\n  return 0;\n}\n",
  "a.go": "package a\n\nfunc sum(n int) int {\n\treturn n\n}\n\nfunc last() {}\n",
  "a.md": "# A\n\n## B\n\ntext\n\n## C\n",
  "a.json": '[\n{"a": 1},\n{"b": 2},\n{"c": 3}\n]\n',
};

it.each([
  ["a.ts", { sum: "  return 2 * n;" }, "refuse bare-body sum"],
  ["a.ts", { sum: "const twice = 2 * n;\nreturn twice;" }, "refuse bare-body sum"],
  ["a.ts", { sum: "return n ? sum(n - 1) : 0;" }, "refuse bare-body sum"],
  ["a.ts", { sum: "{\n  return 1;\n}" }, "refuse bare-body sum"],
  ["a.ts", { Till: "  open() {\n    run();\n  }" }, "refuse bare-body Till"],
  ["a.py", { open: "        run()" }, "refuse bare-body open"],
  ["a.py", { Till: "def open(self):\n    run()" }, "refuse bare-body Till"],
  ["a.c", { sum: "  int m = 2;\n  return m;" }, "refuse bare-body sum"],
  ["a.go", { sum: "return 2 * n" }, "refuse bare-body sum"],
  ["a.ts", { sum: "register(1);" }, "warn gone sum"],
  ["a.py", { open: "def open(self):\n    go()" }, "refuse lost-siblings open Till.shut"],
  ["a.c", { sum: "int sum(int n) {\n  return n;\n}\n/* old:" }, "warn lost-siblings sum last"],
  ["a.md", { B: "## B\n\n```\ntext" }, "warn lost-siblings B A.C"],
])("in %s, %j: %s", async (path, newTexts, expected) => {
  expect(await mishapsOf(path, FILES[path], newTexts)).toEqual([expected]);
});

it.each([
  ["a.ts", { sum: "function total() {\n  return 1;\n}", shut: "  shut() {\n  }\n  more() {}" }],
  ["a.ts", { sum: "export const sum = memo(add);" }],
  ["a.ts", { sum: 'export { sum } from "./sum.ts";' }],
  ["a.ts", { sum: "", open: "  // Removed." }],
  ["a.ts", { sum: "export function sum(n) {\n  return n +;\n}" }],
  ["a.py", { open: "    @cache\n    def start(self):\n        go()" }],
  ["a.c", { sum: "int sum(int n) {\n  return n;\n}\n/* Now documented. */" }],
  ["a.md", { B: "# B\n" }],
  ["a.json", { "[0]": "" }],
])("in %s, %j is as meant", async (path, newTexts) => {
  expect(await mishapsOf(path, FILES[path], newTexts)).toEqual([]);
});
