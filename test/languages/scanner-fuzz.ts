// Feeds damaged and repetitive text to the scanners that this project wrote, in this process.
// Usage: node --max-old-space-size=1024 test/languages/scanner-fuzz.ts SECONDS [SCANNER...]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { lexicon as csharp } from "../../src/languages/grammars/csharp.ts";
import { findIndentationProblem } from "../../src/languages/grammars/python-indentation.ts";
import { openItemMacros } from "../../src/languages/grammars/rust-item-macros.ts";
import { languageFor } from "../../src/languages/index.ts";
import { resolveConditionals } from "../../src/languages/scanner/conditionals.ts";
import { scanDeclarations } from "../../src/languages/scanner/keyword-scanner.ts";
import { dialect as kotlin } from "../../src/languages/scanner/kotlin.ts";
import { dialect as swift } from "../../src/languages/scanner/swift.ts";
import { overwrite, tokenize } from "../../src/languages/scanner/tokens.ts";
import { mayOverflow } from "../../src/languages/scripts/script-depth.ts";
import { assemble } from "../../src/outline/assemble.ts";
import { formatMap } from "../../src/outline/map.ts";
import { embeddedBlocks } from "../../src/search/structure/embedded.ts";
import { prepareInput } from "../../src/search/structure/parser-input.ts";
import { openMacros } from "../../src/search/structure/rust-macros.ts";
import { repoRoot } from "../support/project.ts";
import { createRandom } from "../support/random.ts";

const SIGNS = [..."\"'`\\#$%&()*+,-./:;<=>@[]{}|~ \t\n\n\r\0é", "😀", "\r\n", '"""', "/*", "${", "$(", "<<", "<!--"];
SIGNS.push("\n#if A\n", "\n#else\n", "\n#endif\n", "cfg_a! {", "\\(", 'R"(');
const PUMPED_LENGTH = 300_000;
/** A linear scanner needs a small part of this for a pumped text; a quadratic one needs many times as much. */
const SLOW_MS = 2500;

function assertNested(symbols, first, last) {
  for (const { name, startLine, endLine, children } of symbols) {
    assert(first <= startLine && startLine <= endLine && endLine <= last, `${name}: ${startLine}-${endLine}`);
    assertNested(children, 1, endLine);
  }
}

const mapping = (sample) => ({
  sample,
  async check(text) {
    const { parse } = await languageFor(sample).load();
    const outline = assemble("Fuzz", text, await parse({ path: sample, text }));
    assertNested(outline.symbols, 1, text.split(/\r\n?|\n/).length);
    formatMap(outline);
  },
});

/** Without the grammar that checks the syntax, which is not ours. */
const byKeywords = (sample, dialect) => ({
  sample,
  check(text) {
    const findings = scanDeclarations(tokenize(text, dialect.lexicon), text, dialect);
    for (const { name, start, nameAt, end } of findings.declarations) assert(name && start <= nameAt && nameAt < end);
    assertNested(assemble("Fuzz", text, findings).symbols, 1, text.split("\n").length);
  },
});

const keepingOffsets = (sample, prepare) => ({
  sample,
  check: (text) => assert.equal(prepare(text).length, text.length),
});

const embedding = (host) => ({
  sample: `sample.${host}`,
  check(text) {
    for (const { outer, inner } of embeddedBlocks(text, host)) {
      const offsets = [0, outer.start, inner.start, inner.end, outer.end, text.length];
      assert.deepEqual(
        offsets,
        offsets.toSorted((a, b) => a - b),
      );
    }
  },
});

const folding = (language, sample) => ({
  sample,
  async check(text) {
    const line = text
      .toWellFormed()
      .replaceAll("\n", " ")
      .padEnd(1)
      .repeat(1 + 5000 / (text.length + 1));
    const { bytes, offsetOf } = await prepareInput(line, language);
    const folded = bytes.toString();
    assert(folded.replaceAll("\n", "") === line);
    const half = folded.slice(0, folded.indexOf("\n", folded.length >> 1));
    assert.equal(offsetOf(Buffer.byteLength(half)), half.replaceAll("\n", "").length);
  },
});

export const SCANNERS = {
  ...Object.fromEntries(
    ["c", "cpp", "css", "csv", "dockerfile", "jsonl", "md", "mk", "proto", "rst", "sql", "toml"].map((ending) => [
      ending,
      mapping(`sample.${ending}`),
    ]),
  ),
  ...Object.fromEntries(["astro", "html", "svelte", "vue"].map((host) => [host, embedding(host)])),
  kotlin: byKeywords("sample.kt", kotlin),
  swift: byKeywords("sample.swift", swift),
  "csharp-conditionals": keepingOffsets("Sample.cs", (text) =>
    overwrite(text, resolveConditionals(tokenize(text, csharp).tokens).skipped),
  ),
  "rust-item-macros": keepingOffsets("sample.rs", (text) => openItemMacros(text).text),
  "fold-c": folding("cpp", "sample.cpp"),
  "fold-css": folding("css", "sample.css"),
  "fold-lua": folding("lua", "sample.lua"),
  "fold-python": folding("python", "sample.py"),
  "fold-script": folding("javascript", "sample.js"),
  "python-indentation": {
    sample: "sample.py",
    check: (text) => assert((findIndentationProblem(text)?.at ?? 0) <= text.length),
  },
  "rust-macros": {
    sample: "sample.rs",
    check: (text) => assert.equal((openMacros(text, "")?.text ?? text).length, text.length),
  },
  // No damage may hide from it the deep code that follows.
  "script-depth": {
    sample: "sample.js",
    check: (text) => assert(mayOverflow(`${text}\n*/\n${"(".repeat(900)}`)),
  },
};

/** A sample with a few cuts, copies and stray signs; `pumped`, also with one short piece repeated many times. */
export function fuzzedText(scanner, seed, pumped = false) {
  const { int, pick, chance } = createRandom(seed);
  let text = readFileSync(join(repoRoot, "test/fixtures/outline", SCANNERS[scanner].sample), "utf8");
  const piece = (most) => (chance(0.4) ? pick(SIGNS) : text.substr(int(0, text.length), int(1, most)));
  for (let left = int(1, 12); left > 0; left--) {
    const at = int(0, text.length);
    text = text.slice(0, at) + (chance(0.3) ? "" : piece(60)) + text.slice(at + pick([0, 0, 1, int(0, 80)]));
  }
  if (!pumped) return text;
  const unit = piece(pick([2, 8, 30])) + (chance(0.5) ? piece(3) : "") || "a";
  const at = int(0, text.length);
  return text.slice(0, at) + unit.repeat(PUMPED_LENGTH / unit.length) + (chance(0.5) ? text.slice(at) : "");
}

if (import.meta.main) {
  const [seconds, ...names] = process.argv.slice(2);
  for (const scanner of names.length > 0 ? names : Object.keys(SCANNERS)) {
    const deadline = performance.now() + 1000 * Number(seconds);
    let [seed, faults] = [0, 0];
    while (performance.now() < deadline && faults < 4) {
      const text = fuzzedText(scanner, ++seed, seed % 20 === 0);
      const before = process.cpuUsage();
      try {
        await SCANNERS[scanner].check(text);
        const ms = process.cpuUsage(before).user / 1000;
        assert(ms < SLOW_MS, `took ${Math.round(ms)} ms`);
      } catch (error) {
        faults++;
        process.exitCode = 1;
        console.log(
          `${scanner}, seed ${seed}: ${error.message.slice(0, 200)} ${JSON.stringify(text.substr(text.length >> 1, 40))}`,
        );
      }
    }
    console.log(`${scanner}: ${seed} texts, ${faults} faults`);
  }
}
