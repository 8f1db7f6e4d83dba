// Feeds the scanners of C, C++, C#, Rust, Kotlin and Swift damaged code, and checks what holds of any outline.
// A slice runs as a test. Usage for longer: node --max-old-space-size=512 test/outline/fuzz.ts SECONDS [SEED]
import assert from "node:assert";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { parse as scanC } from "../../src/languages/c.ts";
import { resolveConditionals } from "../../src/languages/conditionals.ts";
import { lexicon as csharp } from "../../src/languages/csharp.ts";
import { scanDeclarations } from "../../src/languages/keyword-scanner.ts";
import { dialect as kotlin } from "../../src/languages/kotlin.ts";
import { openItemMacros } from "../../src/languages/rust-macros.ts";
import { dialect as swift } from "../../src/languages/swift.ts";
import { overwrite, tokenize } from "../../src/languages/tokens.ts";
import { assemble } from "../../src/outline/assemble.ts";
import { placesOf } from "../../src/outline/places.ts";

export const PIECES = [
  ..."{}()[]<>;:,.=@#$*&~?!'\"`\\/ \t\n\r😀",
  ...`/* */ // """ R"( )" r#" "# \${ \\( $" @" :: -> LIB_API NEEDS(a) a Foo 1 int class struct enum typedef template
    namespace operator requires public: using fun val object companion constructor get() func var case init extension
    fn impl static cfg_a!{`.split(/\s+/),
  ...["if A", "if 0", "else", "endif", "define A(b)"].map((directive) => `\n#${directive}\n`),
];

function checkOutline(text, findings) {
  for (const { start, end, nameAt, name } of findings.declarations) {
    assert(name && 0 <= start && start <= nameAt && nameAt < end && end <= text.length, `${name} lies in its extent`);
  }
  const { symbols, partial, doubtfulLines = [] } = assemble("any", text, findings);
  const lineCount = text.split("\n").length;
  for (const { startLine, endLine } of [...placesOf(symbols).map(({ symbol }) => symbol), ...doubtfulLines]) {
    assert(1 <= startLine && startLine <= endLine && endLine <= lineCount, "a range lies in the file");
  }
  assert.equal(partial, doubtfulLines.length > 0);
}

const checkScan = (dialect) => (text) =>
  checkOutline(text, scanDeclarations(tokenize(text, dialect.lexicon), text, dialect));
const checkOffsets = (prepare) => (text) => assert.equal(prepare(text).length, text.length);

/** By the fixture that each starts from. */
export const SCANNERS = {
  "sample.c": (text) => checkOutline(text, scanC({ text })),
  "sample.cpp": (text) => checkOutline(text, scanC({ text })),
  "sample.kt": checkScan(kotlin),
  "sample.swift": checkScan(swift),
  "sample.rs": checkOffsets((text) => openItemMacros(text).text),
  "Sample.cs": checkOffsets((text) => overwrite(text, resolveConditionals(tokenize(text, csharp).tokens).skipped)),
};

export function fuzz(name, options) {
  const sample = readFileSync(new URL(`../fixtures/outline/${name}`, import.meta.url), "utf8");
  const noise = fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom("", " ")), { maxLength: 12 });
  const splices = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(30), noise), { minLength: 1, maxLength: 10 });
  const splice = (text, [at, length, pieces]) => text.slice(0, at) + pieces.flat().join("") + text.slice(at + length);
  const damaged = fc.tuple(fc.constantFrom(sample, ""), splices).map(([text, all]) => all.reduce(splice, text));
  return fc.assert(fc.property(damaged, SCANNERS[name]), options);
}

if (import.meta.main) {
  const [seconds = 60, seed = 1] = process.argv.slice(2).map(Number);
  const names = Object.keys(SCANNERS);
  for (const name of names) {
    let runs = 0;
    const end = Date.now() + (seconds * 1000) / names.length;
    for (; Date.now() < end; runs += 1000) await fuzz(name, { seed: seed + runs, numRuns: 1000 });
    console.log(`${name}: ${runs} texts`);
  }
}
