// Time and memory at the usual size and at ten times that, and memory over a long session.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { code, notebookOf, stream, WRITERS } from "../test/notebook/notebooks.ts";
import { startPi } from "../test/support/pi-session.ts";
import { anchor, numbered, replace, rowsIn, setLine } from "../test/support/rows.ts";
import { median, printTable, sourceLines, succeed, times } from "./support.ts";

const MIB = 2 ** 20;
const ROUNDS = 7;

/** On Linux, `maxRSS` starts at the size of the process that started this one. */
const peakMib = () =>
  (process.platform === "linux"
    ? Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))[1])
    : process.resourceUsage().maxRSS) / 1024;

const readAndEdit = async (pi, round) => {
  const read = await succeed(pi, "read", { path: "a.js", offset: 1000, limit: 50 });
  return (
    read.ms +
    (await succeed(pi, "edit", { path: "a.js", edits: [setLine(rowsIn(read.text)[0].anchor, `// ${round}`)] })).ms
  );
};

/** Each case has its usual size, its files, and one timed round. */
const CASES = {
  "File, lines (read and edit)": [50_000, (size) => ({ "a.js": sourceLines(size) }), readAndEdit],
  "Tree, files (grep)": [
    1000,
    (size) => Object.fromEntries(Array.from({ length: size }, (_, n) => [`d${n % 100}/f${n}.js`, sourceLines(50)])),
    async (pi) => (await succeed(pi, "grep", { pattern: "value7 " })).ms,
  ],
  "Operations in one edit": [
    500,
    () => ({}),
    async (pi, round, size) => {
      const path = `${round}.txt`;
      await succeed(pi, "write", { path, content: numbered(size * 2) });
      const edits = Array.from({ length: size }, (_, n) => setLine(anchor(2 * n + 1, `line ${2 * n + 1}`), `new ${n}`));
      return (await succeed(pi, "edit", { path, edits })).ms;
    },
  ],
  "Whole words replaced in one edit": [
    1000,
    (size) => ({ "a.txt": numbered(size, (n) => `use(v0_${n});`) }),
    async (pi, round, size) => {
      const edits = Array.from({ length: size }, (_, n) => ({
        replace: { old_text: `v${round}_${n + 1}`, new_text: `v${round + 1}_${n + 1}`, match: "word" },
      }));
      return (await succeed(pi, "edit", { path: "a.txt", edits })).ms;
    },
  ],
  "Tree, files that hold the name (edit by syntax)": [
    500,
    (size) => ({
      ...Object.fromEntries(Array.from({ length: size }, (_, n) => [`d${n % 100}/f${n}.js`, "export { send };\n"])),
      "z.js": "send(0);\n",
    }),
    async (pi) => {
      const edits = [{ replace: { old_text: "send($A)", new_text: "send($A + 1)", match: "syntax", all: true } }];
      return (await succeed(pi, "edit", { path: "**/*.js", edits })).ms;
    },
  ],
  "Notebook, changed cells (undo)": [
    1000,
    (size) => {
      const cells = Array.from({ length: size }, (_, n) => code(undefined, `x${n} = old(${n})`, [stream("1\n")]));
      return { "a.ipynb": WRITERS.jupyter({ ...notebookOf(cells), nbformat_minor: 4 }) };
    },
    async (pi) => {
      await succeed(pi, "edit", { path: "a.ipynb", edits: [replace("old", "fresh", true)] });
      return (await succeed(pi, "edit", { path: "a.ipynb", edits: [{ undo: true }] })).ms;
    },
  ],
  "Command output, lines": [
    10_000,
    (size) => ({
      "package.json": '{"scripts":{"test":"cat run.tap"}}',
      "run.tap": `TAP version 13\n${numbered(size, (n) => `ok ${n} - case ${n}`)}1..${size}\n`,
    }),
    async (pi) => (await succeed(pi, "bash", { command: "npm test" })).ms,
  ],
};

/** Output of very many short lines, beside Pi alone. */
const FLOODS = {
  "5 million empty lines": "yes '' | head -5000000",
  "50 MB of them, behind a script runner": "npm run -s flood",
  "2 million numbers": "seq 2000000",
  "A million errors": "yes 'error: no' | head -1000000",
};

async function runFlood(name, side) {
  const files = { "package.json": JSON.stringify({ scripts: { flood: "yes '' | head -50000000" } }) };
  const pi = await startPi({ files, stock: side === "stock" });
  const samples = [];
  for (let index = 0; index <= 5; index++) samples.push((await succeed(pi, "bash", { command: FLOODS[name] })).ms);
  return { ms: median(samples.slice(1)), peak: peakMib() };
}

function floods() {
  const rows = Object.keys(FLOODS).map((name) => {
    const [ours, stock] = ["ours", "stock"].map((side) => inOwnProcess(name, side));
    return [name, ours.ms, stock.ms, times(ours.ms / stock.ms), ours.peak, stock.peak, times(ours.peak / stock.peak)];
  });
  printTable(
    "A flood of output (limit 3x)",
    ["Output", "ms", "Pi alone", "Ratio", "Peak MiB", "Pi alone", "Ratio"],
    rows,
  );
}

/** The time from a reply to the next request, for one read late in a long session. */
async function lateRead(side) {
  const pi = await startPi({ files: { "a.js": sourceLines(20) }, stock: side === "stock" });
  const calls = Array(50).fill(["read", { path: "a.js" }]);
  for (let count = 0; count < 2000; count += calls.length) await pi.callAll(calls);
  const samples = [];
  for (let index = 0; index <= ROUNDS; index++) samples.push((await succeed(pi, "read", { path: "a.js" })).turnMs);
  return median(samples.slice(1));
}

function collectGarbage() {
  setFlagsFromString("--expose-gc");
  for (let pass = 0; pass < 3; pass++) runInNewContext("gc")();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / MIB;
}

async function runCase(name, size) {
  const [, filesFor, round] = CASES[name];
  const pi = await startPi({ files: filesFor(size) });
  const samples = [];
  for (let index = 0; index <= ROUNDS; index++) samples.push(await round(pi, index, size));
  return { ms: median(samples.slice(1)), peak: peakMib() };
}

async function longSession() {
  const names = Array.from({ length: 20 }, (_, n) => `f${n}.js`);
  const pi = await startPi({ files: Object.fromEntries(names.map((name) => [name, sourceLines(300)])) });
  const marks = [];
  for (let calls = 0; calls < 5000; ) {
    const path = names[(calls / 4) % names.length];
    const rows = rowsIn((await succeed(pi, "read", { path })).text);
    await succeed(pi, "edit", { path, edits: [setLine(rows[calls % 293].anchor, `const changed${calls} = 1;`)] });
    await succeed(pi, "grep", { pattern: `changed${calls} ` });
    await succeed(pi, "read", { path, symbol: `changed${calls}` });
    // Pi keeps every result of a session; this measures what we keep.
    pi.session.sessionManager.newSession();
    pi.session.agent.state.messages = [];
    calls += 4;
    if (calls % 1000 === 0) marks.push(collectGarbage());
  }
  return marks;
}

/** Peak memory is a property of a process, so each measure gets its own. */
const inOwnProcess = (...args) =>
  JSON.parse(execFileSync(process.execPath, [import.meta.filename, ...args.map(String)], { encoding: "utf8" }));

export function scaling() {
  const rows = Object.entries(CASES).map(([name, [size]]) => {
    const [usual, large] = [inOwnProcess(name, size), inOwnProcess(name, size * 10)];
    return [name, size, usual.ms, large.ms, times(large.ms / usual.ms), usual.peak, large.peak];
  });
  printTable(
    "At ten times the size",
    ["What grows", "Usual size", "ms", "ms at 10x", "Ratio", "Peak MiB", "Peak MiB at 10x"],
    rows,
  );
  floods();
  const [ours, stock] = ["ours", "stock"].map((side) => inOwnProcess("late", side));
  printTable(
    "One read after 2,000 calls (limit 3x)",
    ["ms", "Pi alone", "Ratio"],
    [[ours, stock, times(ours / stock)]],
  );
  printTable(
    "Live memory over a long session",
    ["Calls", "1,000", "2,000", "3,000", "4,000", "5,000"],
    [["MiB", ...inOwnProcess()]],
  );
}

if (import.meta.main) {
  const [name, size] = process.argv.slice(2);
  const measure = () =>
    name === "late" ? lateRead(size) : name in FLOODS ? runFlood(name, size) : runCase(name, Number(size));
  console.log(JSON.stringify(await (name ? measure() : longSession())));
}
