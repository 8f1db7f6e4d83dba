import * as fc from "fast-check";
import { expect, test } from "vitest";
import { versionOf } from "../../src/change/version.ts";
import { witnessedChanges } from "../../src/change/witness.ts";
import { UTF8 } from "../../src/text/encoding.ts";
import { TextFile } from "../../src/text/text-file.ts";

const version = (lines, ending = "\n") =>
  versionOf(new TextFile(Buffer.from(lines.map((line) => line + ending).join("")), UTF8));

/** For each old line, its new index or "-". Lines are separated by spaces, and `_` is an indent. */
function followed(before, after, ending) {
  const [a, b] = [before, after].map((text) => text.split(" ").map((line) => line.replaceAll("_", " ")));
  const changes = witnessedChanges(version(a), version(b, ending));
  return a.map((_, index) => (changes.map(index).isKept ? changes.map(index).index : "-")).join(" ");
}

test.each([
  ["a line added above", "a b c", "x a b c", "1 2 3"],
  ["repeated lines, by their neighbours", "f r } g r }", "x f r } g r }", "1 2 3 4 5 6"],
  ["a block that moved", "a b c d e f g h i", "e f g h i a b c d", "5 6 7 8 0 1 2 3 4"],
  ["no short block that moved", "a b c d e f g h i j", "a d e f g h b c i j", "0 - - 1 2 3 4 5 8 9"],
  ["a unique line that kept its place among changed ones", "a b c d e", "a x c y e", "0 - 2 - 4"],
  ["no line that merely recurs in new text", "a b r c d", "a x y r z w v d", "0 - - - 7"],
  ["neither of two copies side by side", "a b c d", "a b c b c d", "0 - - 5"],
  ["no twin that slid into a deleted line's place", "a } } b", "a } b", "0 - - 2"],
  ["no end of a run that also stands among the new lines", "a b c d } e f", "a b c d } x } y f", "0 1 2 3 - - 8"],
  ["a line whose neighbours were indented, but not those", "a b c d", "x _a b _c _d", "- 2 - -"],
  ["nothing where all lines are alike", "} } }", "} } } }", "- - -"],
])("it follows %s", (_, before, after, expected) => expect(followed(before, after)).toBe(expected));

test("other line endings change nothing", () => expect(followed("a } } b", "x a } } b", "\r\n")).toBe("1 2 3 4"));

test("it keeps only equal lines, and each once", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "d", " a", "}", "}", ""), { maxLength: 30 });
  let count = 0;
  const property = fc.property(lines, fc.nat(30), fc.nat(4), lines, (a, at, removed, added) => {
    const b = a.toSpliced(at, removed, ...added.slice(0, 4));
    const { kept } = witnessedChanges(version(a), version(b));
    const pairs = kept.flatMap(({ from, to, length }) => Array.from({ length }, (_, n) => [from + n, to + n]));
    expect(pairs.map(([x]) => a[x])).toEqual(pairs.map(([, y]) => b[y]));
    expect(new Set(pairs.map(([, y]) => y)).size).toBe(pairs.length);
    count += pairs.length;
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
  expect(count).toBeGreaterThan(1000);
});

test("in a large file it follows unchanged stretches, and neither copy of one that was doubled", () => {
  const lines = Array.from({ length: 9000 }, (_, n) => (n % 3 ? "}" : `line ${n}`));
  const changed = ["top", ...lines.slice(0, 6000), ...lines.slice(4500, 6000), ...lines.slice(6000)];
  expect(witnessedChanges(version(lines), version(changed)).kept).toEqual([
    { from: 0, to: 1, length: 4498 },
    { from: 6000, to: 7501, length: 3000 },
  ]);
});
