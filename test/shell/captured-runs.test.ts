import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { measureCommandOutput } from "../../bench/command-output.ts";
import { filterOutput } from "../../src/shell/filter-output.ts";
import { FILTERS } from "../../src/shell/filters/index.ts";
import { stripTerminalCodes } from "../../src/text/terminal.ts";
import { loadCases, SETS, startReplay } from "./cases.ts";

const cases = SETS.flatMap(loadCases).map((run) => ({ ...run, plain: stripTerminalCodes(run.output) }));

describe("captured runs in a real Pi session", () => {
  it.each([
    ["sample", 0.3],
    ["more-tools", 0.45],
    ["other-projects", 0.45],
  ])("%s keeps every fact, never grows, and costs at most %f of stock's tokens", async (set, ratio) => {
    const measured = await measureCommandOutput(set);
    expect(measured.cases.filter(({ missing }) => missing.length > 0)).toEqual([]);
    expect(measured.cases.filter(({ ours, stock }) => ours > stock)).toEqual([]);
    expect(measured.ours / measured.stock).toBeLessThanOrEqual(ratio);
  });

  it("leaves verbatim cases as stock Pi shows them", async () => {
    const [ours, stock] = [await startReplay(), await startReplay({ stock: true })];
    const verbatim = cases.filter((run) => run.verbatim);
    expect(verbatim.length).toBeGreaterThan(5);
    for (const run of verbatim) {
      expect((await ours.play(run)).text, run.name).toBe(stripTerminalCodes((await stock.play(run)).text));
    }
  });
});

describe("filters", () => {
  it("each have a captured run that they shorten", () => {
    const used = new Set(cases.flatMap(({ command, plain }) => filterOutput(command, plain).filters));
    expect(FILTERS.map(({ name }) => name).filter((name) => !used.has(name))).toEqual(["script"]);
  });

  const unknownLine = fc
    .tuple(
      fc.constantFrom("", " ", "  ", "    ", "      ", "\t", "# ", "> ", "* ", "- ", "[INFO] ", "debug1: ", "#7 0.5 "),
      fc.constantFrom("quota exceeded on /dev/sda1", "Segmentation fault", "héllo wörld", "zq", "see notes/todo.txt:3"),
      fc.nat(),
    )
    .map(([lead, words, id]) => `${lead}${words} x${id}`);

  it.each(cases)("keep an unknown line planted anywhere in $name", ({ command, plain }) => {
    const lines = plain.split("\n");
    const survives = (at, line) => {
      const { text } = filterOutput(command, lines.toSpliced(at, 0, line).join("\n"));
      expect(text).toContain(line);
    };
    return fc.assert(fc.property(fc.nat(lines.length), unknownLine, survives), { seed: 4, numRuns: 40 });
  });
});
