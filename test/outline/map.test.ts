import { readFileSync } from "node:fs";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { PI_DIST } from "../../bench/outline-accuracy.ts";
import { formatMap } from "../../src/outline/map.ts";
import { outliner } from "./helpers.ts";

it("names every method of Pi's largest class within the budget", async () => {
  const path = `${PI_DIST}/modes/interactive/interactive-mode.js`;
  const { InteractiveMode } = await import("@earendil-works/pi-coding-agent");
  const { text } = formatMap(await outliner.outline(path, readFileSync(path, "utf8")));
  const words = new Set(text.split(/[\s@]/));
  expect(Object.getOwnPropertyNames(InteractiveMode.prototype).filter((name) => !words.has(name))).toEqual([]);
  expect(encode(text).length).toBeLessThan(3300);
});

it("fills the budget from a class that is too large for it, and counts the rest", async () => {
  const methods = Array.from({ length: 3000 }, (_, index) => `  handleCase${index}(a) {}\n`).join("");
  const { text, symbols, omitted } = formatMap(await outliner.outline("a.js", `class A {\n${methods}}\n`));
  expect(symbols[0].children.length).toBeGreaterThan(300);
  expect(omitted).toContain(`${3000 - symbols[0].children.length} of the`);
  expect(encode(text).length).toBeLessThan(3300);
});

it("passes on no terminal codes", async () => {
  expect(formatMap(await outliner.outline("a.md", "# a\x1b[31m\n")).text).toBe("Map (Markdown)\n1 # a\\u001b[31m");
});
