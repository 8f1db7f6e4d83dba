// Files of each density, all longer than a result.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "../../support/project.ts";
import { numbered } from "../../support/rows.ts";

export const digest = (line, encoding) => createHash("sha512").update(String(line)).digest(encoding);
const source = readFileSync(join(repoRoot, "src/shell/command.ts"), "utf8");
export const DENSE_TEXTS = {
  code: source.repeat(9),
  minified: source
    .replace(/\s+/g, "")
    .repeat(12)
    .replace(/.{1900}/g, "$&\n"),
  indented: numbered(3000, (line) => `${" ".repeat(80)}value ${line}`),
  hex: numbered(3000, (line) => digest(line, "hex")),
  base64: numbered(3000, (line) => digest(line, "base64")),
  letters: numbered(3000, (line) =>
    digest(line, "base64")
      .toLowerCase()
      .replace(/[^a-z]/g, ""),
  ),
  figures: numbered(3000, (line) => [...digest(line).subarray(0, 12)].map((byte) => byte / 8).join(",")),
  chinese: numbered(3000, (line) => `锚点是地址，账本才是证明。龜鑑饕餮，第${line}行。`),
  emoji: numbered(3000, (line) =>
    String.fromCodePoint(...[...digest(line).subarray(0, 20)].map((byte) => 0x1f400 + byte)),
  ),
  quotes: numbered(3000, () => '"\\"\t'.repeat(30)),
};
