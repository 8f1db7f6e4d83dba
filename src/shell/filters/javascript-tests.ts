import { dropNoise, dropPasses, type Filter, indentOf, runs } from "../filter.ts";
import { dropNodeFrames } from "./stack-frames.ts";

export const vitest: Filter = {
  name: "vitest",
  claims: runs("vitest(?! list| bench)"),
  signature: /^ RUN {2}v\d|^ Test Files {2}\d/,
  frames: [{ opens: /^ RUN {2}v\d/, closes: /^ {3}Duration {2}[\d.]+m?s/ }],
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
  frames: [{ opens: /^ ?(?:PASS|FAIL) +\S/, closes: /^Ran all test suites/ }],
  apply: (lines) =>
    dropNodeFrames(
      dropPasses(lines, {
        pass: /^ {2,}[✓√] /,
        total: /^Tests: .*\b(\d+) passed, /,
        noise: [/^Snapshots: +0 total$/],
        labels: [/^ ?PASS +(?:\S+ )?\S+\.[cm]?[jt]sx?(?: \([\d.]+ m?s\))?$/],
        quoted: [
          { from: /^ +console\.\w+$/, until: /^ +at .*:\d+:\d+\)?$/ },
          { from: /^ {2}● /, until: /^ ?(?:PASS|FAIL) |^Test Suites: / },
        ],
      }),
    ),
};

const MOCHA_TOTAL = /^ {2}(\d+) passing \(\d+\w+\)$/;

export const mocha: Filter = {
  name: "mocha",
  claims: runs("_?mocha"),
  signature: MOCHA_TOTAL,
  frames: [{ closes: MOCHA_TOTAL }],
  apply: (lines) =>
    dropPasses(dropNodeFrames(lines), {
      pass: /^(?: {2})+[✔✓√] /,
      total: MOCHA_TOTAL,
      quoted: [{ from: /^ {2}\d+ failing$/, until: /^> / }],
    }),
};

const runsNodeTest = runs("(?:node|tsx) (?:\\S+ ){0,8}?--test");

export const nodeTest: Filter = {
  name: "node-test",
  claims: runsNodeTest,
  signature: /^ℹ tests \d+$/,
  frames: [{ closes: /^ℹ duration_ms [\d.]+$/ }],
  apply: (lines) =>
    dropPasses(dropNodeFrames(lines), {
      pass: /^ *✔ .* \([\d.]+ms\)$/,
      total: /^ℹ (?:pass|suites|todo) (\d+)$/,
      labels: [/^ *▶ \S/],
      depthOf: indentOf,
      quoted: [{ from: /^✖ failing tests:$/, until: /^> / }],
    }),
};

const TAP_PASS = /^ *ok \d+(?!.*(?:# *(?:SKIP|TODO)|\{$))(?: |$)/i;
const TAP_DURATION = /^ +duration_ms: [\d.]+$/;

/** Drops a YAML block's timing, and its markers if nothing else was in it. */
function dropEmptyBlocks(lines: string[]): string[] {
  const isTiming = (index: number) => TAP_DURATION.test(lines[index] ?? "") && /^ +---$/.test(lines[index - 1] ?? "");
  const rest = lines.filter(
    (line, index) => !isTiming(index) && !(isTiming(index - 1) && /^ +type: '\w+'$/.test(line)),
  );
  const opensEmpty = (index: number) => /^ +---$/.test(rest[index] ?? "") && /^ +\.\.\.$/.test(rest[index + 1] ?? "");
  return rest.filter((_, index) => !opensEmpty(index) && !opensEmpty(index - 1));
}

const runsTap = runs("tape?|bats|prove|(?:vitest|mocha) .*(?:--reporter|-R)[= ]tap(?:-flat)?");

export const tap: Filter = {
  name: "tap",
  claims: (invocation) => runsNodeTest(invocation) || runsTap(invocation),
  signature: /^TAP version \d+$|^1\.\.\d+$/,
  frames: [{ opens: /^TAP version \d+$/, closes: /^# duration_ms [\d.]+$/ }],
  apply(lines) {
    // Under Node's own reporter, such lines are a test's output.
    if (lines.some((line) => nodeTest.signature?.test(line)) && !lines.some((line) => line.startsWith("TAP version")))
      return lines;
    // A passing test that has a block left keeps its line, or the block would seem to be another test's.
    const rest = dropEmptyBlocks(dropNodeFrames(lines));
    const ownsBlock = (index: number) => /^ +---$/.test(rest[index + 1] ?? "");
    const owners = new Set(rest.filter((line, index) => TAP_PASS.test(line) && ownsBlock(index)));
    return dropNoise(rest, {
      noise: [/^ +1\.\.\d+$/],
      labels: [/^ *# Subtest: /],
      passes: [{ test: (line) => TAP_PASS.test(line) && !owners.has(line) }],
      depthOf: indentOf,
      quoted: [{ from: /^ +---$/, until: /^ +\.\.\.$/ }],
    });
  },
};
