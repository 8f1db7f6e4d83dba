import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { enclosingSymbol, findSymbol, localDependencies } from "../../src/outline/lookup.ts";
import { placesOf } from "../../src/outline/places.ts";
import { fixture, fixtureFolder, outliner } from "./helpers.ts";

const find = async (name, selector) => findSymbol(await outliner.outline(name, fixture(name)), selector);

it.each([
  ["sample.ts", "Store.#items", 9],
  ["sample.ts", "parse@28", 27],
  ["Sample.java", "Store", 3],
  ["sample.go", "Stack.Push", 17],
  ["sample.rs", "Stack", 4],
  ["sample.rs", "Stack::default", 11],
  ["sample.json", "name", 2],
  ["sample.json", "people[0].name", 8],
  ["sample.json", "./a.js", 4],
  ["sample.md", "## Install v1.2", 10],
  ["sample.css", "@media (min-width: 600px)", 6],
])("in %s finds %s", async (name, selector, startLine) => {
  expect(await find(name, selector)).toMatchObject({ kind: "found", match: { symbol: { startLine } } });
});

it("lists overloads, and only suggests a near name or a stale line", async () => {
  const { candidates } = await find("sample.ts", "parse");
  expect(candidates.map(({ selector }) => selector)).toEqual(["parse@25", "parse@26", "parse@27"]);
  expect(await find("sample.ts", "store")).toMatchObject({ kind: "missing", near: ["Store"] });
  expect(await find("sample.ts", "add@2")).toEqual({ kind: "missing", near: ["add"] });
});

it("gives every symbol of every fixture a selector that finds it again", async () => {
  for (const name of readdirSync(fixtureFolder).filter((file) => /^sample\./i.test(file))) {
    const outline = await outliner.outline(name, fixture(name));
    for (const { symbol } of placesOf(outline.symbols)) {
      const { selector } = findSymbol(outline, `${symbol.name}@${symbol.startLine}`).match;
      expect(findSymbol(outline, selector).match.symbol).toBe(symbol);
    }
  }
});

it("puts a line in its method, and a field in its class", async () => {
  const outline = await outliner.outline("sample.ts", fixture("sample.ts"));
  expect([20, 9, 1].map((line) => enclosingSymbol(outline, line)?.selector)).toEqual(["add", "Store", undefined]);
});

it("follows the names that code uses, and not those in comments, strings or other objects", async () => {
  const text = [
    "const LIMIT = 1;",
    "function unused() {}",
    "function shown() {}",
    "class A {",
    "  helper() {}",
    "  other() {}",
    "  run(x) {",
    "    // unused()",
    "    return this.helper(LIMIT, 'unused', x.other(), `${shown()}`);",
    "  }",
    "}",
  ].join("\n");
  const outline = await outliner.outline("a.js", text);
  const used = localDependencies(outline, findSymbol(outline, "run").match.symbol, text);
  expect(used.map(({ selector }) => selector)).toEqual(["LIMIT", "shown", "helper"]);
});
