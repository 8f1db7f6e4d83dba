import { dropNoise, type Filter, runs } from "../filter.ts";
import { dropNodeFrames } from "./stack-frames.ts";

export const vitest: Filter = {
  name: "vitest",
  claims: runs("vitest(?! list| bench)"),
  signature: /^ RUN {2}v\d|^ Test Files {2}\d/,
  apply: (lines) =>
    dropNoise(dropNodeFrames(lines), {
      noise: [
        // A test that passed on a retry, or a file with skipped tests, is news.
        /^ +✓ (?!.*(?:\(retry x\d+\)|\| \d+ (?:skipped|todo)))(?:.* \d+m?s|\S+ > .*|\S+ \(\d+ tests?\))$/,
        /^ {3}Start at {2}[\d:]+$/,
      ],
      quoted: [
        { from: /^std(?:out|err) \| /, until: /^$/ },
        { from: /^⎯+ (?:Failed|Unhandled)/, until: /^ Test Files / },
      ],
    })
      .filter((line) => !/^⎯+(?:\[\d+\/\d+\]⎯)?$/.test(line))
      // Each of these characters costs more than a token.
      .map((line) => line.replace(/^⎯+ ([^⎯]+) ⎯+$/, "$1")),
};

export const jest: Filter = {
  name: "jest",
  claims: runs("jest|react-scripts test"),
  signature: /^Test Suites: .*\d total$|^(?:PASS|FAIL) \S+\.[cm]?[jt]sx?\b/,
  apply: (lines) =>
    dropNodeFrames(
      dropNoise(lines, {
        noise: [/^ {2,}[✓√] /, /^Snapshots: +0 total$/],
        labels: [/^ ?PASS +(?:\S+ )?\S+\.[cm]?[jt]sx?(?: \([\d.]+ m?s\))?$/],
        quoted: [
          { from: /^ +console\.\w+$/, until: /^ +at .*:\d+:\d+\)?$/ },
          { from: /^ {2}● /, until: /^ ?(?:PASS|FAIL) |^Test Suites: / },
        ],
      }),
    ),
};

const MOCHA_PASS = /^(?: {2})+[✔✓√] /;
const MOCHA_TOTAL = /^ {2}(\d+) passing \(\d+\w+\)$/;

export const mocha: Filter = {
  name: "mocha",
  claims: runs("_?mocha"),
  signature: MOCHA_TOTAL,
  apply(lines) {
    const kept = dropNoise(lines, { noise: [MOCHA_PASS], quoted: [{ from: /^ {2}\d+ failing$/, until: /^> / }] });
    // Mocha does not set a test's own output apart. More ticks than passes means that some are such output.
    const ticks = (some: string[]) => some.filter((line) => MOCHA_PASS.test(line)).length;
    const passes = lines.reduce((sum, line) => sum + Number(MOCHA_TOTAL.exec(line)?.[1] ?? 0), 0);
    return dropNodeFrames(ticks(lines) - ticks(kept) > passes ? lines : kept);
  },
};

const runsNodeTest = runs("(?:node|tsx) (?:\\S+ ){0,8}?--test");

export const nodeTest: Filter = {
  name: "node-test",
  claims: runsNodeTest,
  signature: /^ℹ tests \d+$/,
  apply: (lines) =>
    dropNoise(dropNodeFrames(lines), {
      noise: [/^ *✔ .* \([\d.]+ms\)$/],
      labels: [/^ *▶ \S/],
      quoted: [{ from: /^✖ failing tests:$/, until: /^> / }],
    }),
};

const TAP_PASS = /^ *ok \d+(?!.*# *(?:SKIP|TODO))(?: |$)/i;
const TAP_BOOKKEEPING = /^ +(?:duration_ms: [\d.]+|type: '(?:test|suite)')$/;

/** Drops a YAML block's timing, and its markers if nothing else was in it. */
function dropEmptyBlocks(lines: string[]): string[] {
  const rest = lines.filter((line) => !TAP_BOOKKEEPING.test(line));
  const opensEmpty = (index: number) => /^ +---$/.test(rest[index] ?? "") && /^ +\.\.\.$/.test(rest[index + 1] ?? "");
  return rest.filter((_, index) => !opensEmpty(index) && !opensEmpty(index - 1));
}

const runsTap = runs("tape?|bats|prove");

export const tap: Filter = {
  name: "tap",
  claims: (invocation) => runsNodeTest(invocation) || runsTap(invocation),
  signature: /^TAP version \d+$|^1\.\.\d+$/,
  apply(lines) {
    // A passing test that has a block left keeps its line, or the block would seem to be another test's.
    const rest = dropEmptyBlocks(dropNodeFrames(lines));
    const ownsBlock = (index: number) => /^ +---$/.test(rest[index + 1] ?? "");
    const owners = new Set(rest.filter((line, index) => TAP_PASS.test(line) && ownsBlock(index)));
    return dropNoise(rest, {
      noise: [{ test: (line) => TAP_PASS.test(line) && !owners.has(line) }, /^ +1\.\.\d+$/],
      labels: [/^ *# Subtest: /],
      quoted: [{ from: /^ +---$/, until: /^ +\.\.\.$/ }],
    });
  },
};
