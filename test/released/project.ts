import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../support/project.ts";
import { anchor, numbered } from "../support/rows.ts";

export const PRICE = "const TAX = 0.19;\n\nexport function total(net) {\n  return net + net * TAX;\n}\n";
export const LETTERS = "a\nb\nc\nd\ne\n";
/** The anchors of LETTERS. */
export const [A, B, C, D, E] = [..."abcde"].map((letter, at) => anchor(at + 1, letter));
export const PYTEST = `${numbered(30, (n) => `tests/test_a.py::test_${n} PASSED [ 50%]`)}=== 30 passed in 0.10s ===\n`;

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** Files that the cases only look at. */
export function makeSampleProject() {
  const cwd = makeProject({
    "src/price.js": PRICE,
    "src/cart.py": "class Cart:\n    def add(self, item):\n        return item\n\ndef add(a):\n    return a\n",
    "src/deep/twins.js": "class A {\n  go() {}\n}\nclass B {\n  go() {}\n}\n",
    "data/letters.txt": LETTERS,
    "data/crlf.txt": "\ufeffone\r\ntwo\x1b\r\n",
    "data/utf16.txt": Buffer.from("\ufeffgrüß\n", "utf16le"),
    "data/empty.txt": "",
    "data/long.txt": `${"x".repeat(2100)}needle\n`,
    "data/many.txt": numbered(2100, () => "-"),
    "data/blob.bin": Buffer.from([0, 1, 2, 0]),
    "data/pixel.png": Buffer.from(PIXEL, "base64"),
    "odd/read-only.txt": LETTERS,
    "odd/huge.txt": numbered(2000),
    "bad-rules/.ignore": "a{\n",
    "bad-rules/a.txt": "a\n",
    "bin/pytest": `#!/bin/sh\ncat <<END\n${PYTEST}END\n`,
  });
  chmodSync(join(cwd, "bin/pytest"), 0o755);
  chmodSync(join(cwd, "odd/read-only.txt"), 0o444);
  truncateSync(join(cwd, "odd/huge.txt"), 65 * 2 ** 20);
  symlinkSync("loop", join(cwd, "odd/loop"));
  execFileSync("mkfifo", [join(cwd, "odd/pipe")]);
  for (const [path, year] of Object.entries({ "src/price.js": 2001, "src/cart.py": 2003, "src/deep/twins.js": 2002 })) {
    utimesSync(join(cwd, path), new Date(year, 5), new Date(year, 5));
  }
  return cwd;
}
