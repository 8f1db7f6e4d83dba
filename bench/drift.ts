// `npm run bench:drift`: the simulation of test/ledger/drift, at length.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { measureDrift, printDrift } from "./drift-runs.ts";
import { isolate } from "./support.ts";

const USAGE = `Usage: npm run bench:drift -- [OPTION...]

  --edits N                Play trials until each row format has had N edits. Default: 1000000
  --trials N               Or play N trials of each
  --seed N                 The first trial's seed. Default: 1
  --rows hashed|numbered   Only this row format
  --careless               The model also uses anchors that it has since been shown on other lines
  --stories N              Print the first N wrong landings, each without the steps that it does not need. Default: 1

Odd seeds play as Pi does, and even ones as an MCP client. Ctrl+C prints the figures so far.`;

function readOptions() {
  const flags = ["edits", "trials", "seed", "rows", "stories"].map((name) => [name, { type: "string" }]);
  const { rows, careless, ...counts } = parseArgs({
    options: { ...Object.fromEntries(flags), careless: { type: "boolean" } },
  }).values;
  if (rows !== undefined && rows !== "hashed" && rows !== "numbered") throw new Error(`There is no format "${rows}".`);
  const numbers = Object.entries(counts).map(([name, text]) => {
    if (!/^\d+$/.test(text)) throw new Error(`--${name} must be a whole number, not "${text}".`);
    return [name, Number(text)];
  });
  return {
    edits: counts.trials ? Infinity : 1_000_000,
    formats: rows && [rows],
    isCareless: careless,
    ...Object.fromEntries(numbers),
  };
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}

// Each edit syncs a file, which on a disk takes longer than all else.
if (existsSync("/dev/shm")) process.env.TMPDIR = "/dev/shm";
isolate();
const stop = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort());
const runs = await measureDrift({ ...options, signal: stop.signal });
await printDrift(runs, options.stories);
process.exitCode = runs.some(({ tally }) => tally.wrong.length > 0) ? 1 : 0;
