import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { placesOf } from "../../../src/outline/places.ts";
import { fixture, fixtureFolder, outliner } from "../../outline/helpers.ts";
import { startPi } from "../../support/pi-session.ts";

let pi;
let files = 0;
beforeAll(async () => {
  pi = await startPi({ tools: ["read", "edit"] });
});

const symbolsIn = async (path, text) =>
  placesOf((await outliner.outline(path, text)).symbols).map(({ symbol }) => symbol);
/** An item's number changes when one before it goes. */
const nameOf = ({ name }) => name.replace(/^(?:\[\d+\]|document \d+)$/, "item");
const saving = fc.record({
  ending: fc.constantFrom("\n", "\r\n"),
  bom: fc.constantFrom("", "\ufeff"),
  trimmed: fc.boolean(),
});

// A table's symbols are its columns, which all share one line.
it.each(readdirSync(fixtureFolder).filter((name) => /^sample\.(?!csv|jsonl|ipynb)/i.test(name)))(
  "in %s, a symbol's own text changes no byte, and its removal leaves every sibling",
  async (name) => {
    const clean = fixture(name);
    const symbols = await symbolsIn(name, clean);
    const replaceable = fc.constantFrom(...symbols.filter(({ sharesLines }) => !sharesLines));
    const property = fc.asyncProperty(replaceable, saving, async (chosen, { ending, bom, trimmed }) => {
      const path = `${files++}/${name}`;
      const saved = bom + (trimmed ? clean.trimEnd() : clean).replaceAll("\n", ending);
      const { startLine, endLine } = chosen;
      const symbol = `${chosen.name}@${startLine}-${endLine}`;
      const replaceBy = (new_body) => pi.call("edit", { path, edits: [{ replace_symbol: { symbol, new_body } }] });
      pi.put({ [path]: saved });
      await pi.call("read", { path });

      const own = clean.split("\n").slice(startLine - 1, endLine);
      const same = await replaceBy(`${own.join("\n")}\n`);
      expect(same.value.error?.code ?? "no-op").toBe("no-op");
      expect(pi.content(path)).toBe(saved);

      expect((await replaceBy("")).isError).toBe(false);
      const left = await symbolsIn(name, pi.content(path).replace(/^\ufeff/, ""));
      const others = symbols.filter((other) => other.startLine < startLine || other.endLine > endLine);
      expect(left.map(nameOf)).toEqual(others.map(nameOf));
    });
    await fc.assert(property, { seed: 14, numRuns: 3, endOnFailure: true });
  },
);
