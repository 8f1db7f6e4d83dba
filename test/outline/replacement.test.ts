import { beforeAll, expect, it } from "vitest";
import { startPi } from "../support/pi-session.ts";

let pi;
let files = 0;
beforeAll(async () => {
  pi = await startPi({ tools: ["read", "edit"] });
});

/** Reads a new file in real Pi, and edits it. */
async function edit(name, text, edits) {
  const path = `${files++}/${name}`;
  pi.put({ [path]: text });
  await pi.call("read", { path });
  const result = await pi.call("edit", { path, edits });
  return { ...result, path, isWritten: pi.content(path) !== text };
}

const replacing = (newTexts) =>
  Object.entries(newTexts).map(([symbol, new_body]) => ({ replace_symbol: { symbol, new_body } }));
const lossesOf = ({ value }) =>
  value.warnings.filter(({ code }) => code === "symbol-lost").map(({ message }) => message);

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
  ["a.ts", { sum: "  return 2 * n;" }, "lacks the head of sum"],
  ["a.ts", { sum: "const twice = 2 * n;\nreturn twice;" }, "lacks the head of sum"],
  ["a.ts", { sum: "return n ? sum(n - 1) : 0;" }, "lacks the head of sum"],
  ["a.ts", { sum: "{\n  return 1;\n}" }, "lacks the head of sum"],
  ["a.ts", { Till: "  open() {\n    run();\n  }" }, "lacks the head of Till"],
  ["a.py", { open: "        run()" }, "lacks the head of open"],
  ["a.py", { Till: "def open(self):\n    run()" }, "lacks the head of Till"],
  ["a.c", { sum: "  int m = 2;\n  return m;" }, "lacks the head of sum"],
  ["a.go", { sum: "return 2 * n" }, "lacks the head of sum"],
  ["a.py", { open: "def open(self):\n    go()" }, "would swallow or hide Till.shut"],
])("refuses in %s %j", async (name, newTexts, cause) => {
  const result = await edit(name, FILES[name], replacing(newTexts));
  expect(result).toMatchObject({ isError: true, isWritten: false, text: expect.stringContaining(cause) });
});

it.each([
  ["a.ts", { sum: "register(1);" }, "sum is gone"],
  ["a.c", { sum: "int sum(int n) {\n  return n;\n}\n/* old:" }, "no longer finds last"],
  ["a.md", { B: "## B\n\n```\ntext" }, "no longer finds A.C"],
])("warns in %s of %j", async (name, newTexts, loss) => {
  const result = await edit(name, FILES[name], replacing(newTexts));
  expect([result.isWritten, ...lossesOf(result)]).toEqual([true, expect.stringContaining(loss)]);
  expect(result.text).toContain(loss);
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
])("writes in %s %j", async (name, newTexts) => {
  const result = await edit(name, FILES[name], replacing(newTexts));
  expect([result.isWritten, ...lossesOf(result)]).toEqual([true]);
});

it("lets another operation supply the head", async () => {
  const head = { insert_after: { anchor: "0", new_text: "int twice(int n)" } };
  const result = await edit("a.c", FILES["a.c"], [head, ...replacing({ sum: "{\n  return 2 * n;\n}" })]);
  expect([result.isWritten, ...lossesOf(result)]).toEqual([true]);
});

it.each([
  { replace_symbol: { symbol: "sum", new_body: "int sum(void) {}" } },
  { move_lines: { symbol: "sum", after_anchor: "end" } },
])("refuses an unsure range, and shows its rows: %j", async (operation) => {
  const result = await edit("a.c", FILES["a.c"].replace("return n;", "if (n) {"), [operation]);
  expect(result).toMatchObject({ isError: true, isWritten: false });
  expect(result.text).toMatch(/not sure where sum[\s\S]*\| {2}if \(n\) \{/);
});

it("does not take Swift's empty tuple for a syntax error", async () => {
  const newTexts = { f: "func f() -> R {\n  ()\n  return .success(())\n}" };
  const result = await edit("a.swift", "func f() {\n}\n", replacing(newTexts));
  expect([result.isWritten, result.value.warnings]).toEqual([true, []]);
});
