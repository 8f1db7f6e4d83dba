// The measures that have a limit, each beside stock Pi.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { startPi } from "../test/support/pi-session.ts";
import { makeProject } from "../test/support/project.ts";
import { countTokens, nextRequest } from "../test/support/provider-view.ts";
import { rowsIn, setLine } from "../test/support/rows.ts";
import { measureCommandOutput } from "./command-output.ts";
import { runPi } from "./pi-process.ts";
import { alternate, PI_DIST, printTable, sourceLines, succeed, times, withoutCheckpoints } from "./support.ts";

const ROUNDS = 31;
const LARGE_MODULE = join(PI_DIST, "modes/interactive/interactive-mode.js");

const startBoth = async (options, around = withoutCheckpoints) => ({
  ours: await around(() => startPi(options)),
  stock: await startPi({ ...options, stock: true, tools: ["read", "bash", "edit", "write", "grep"] }),
});

async function tokensOf(sides, name, args, check = (_text) => true) {
  const [ours, stock] = [await succeed(sides.ours, name, args), await succeed(sides.stock, name, args)];
  if (!check(ours.text)) throw new Error(`Our ${name} left something out.`);
  return { ours: countTokens(ours.text), stock: countTokens(stock.text) };
}

/** Past its limit stock shows any 100 matches, so both search a copy of real code that has exactly 100. */
async function hundredMatches(inPi) {
  const pattern = "throw new Error";
  const { records } = (await succeed(inPi, "grep", { pattern, glob: "*.js", path: "core" })).value;
  const upTo = ({ path, line }) => [
    relative(PI_DIST, path),
    readFileSync(path, "utf8").split("\n").slice(0, line).join("\n"),
  ];
  const sides = await startBoth({ files: Object.fromEntries(records.map(upTo)) });
  return tokensOf(sides, "grep", { pattern, limit: 101 }, (text) => rowsIn(text).length === 100);
}

function timeOf({ ours, stock }, name, args) {
  const timed = (pi) => async () => (await succeed(pi, name, args)).turnMs;
  return alternate({ ours: timed(ours), stock: timed(stock) }, ROUNDS);
}

function startUp() {
  const cwd = makeProject();
  const isLast = ({ type }) => type === "response";
  const timed = (stock) => async () =>
    (await runPi({ stock, cwd, command: { type: "get_state" }, isLast })).find(isLast).at;
  return alternate({ ours: timed(false), stock: timed(true) }, ROUNDS);
}

/** With `drifts`, something else adds a line at each end of the file before every edit. */
async function largeEdit(drifts = false) {
  const path = "large.js";
  const { ours, stock } = await startBoth({ files: { [path]: sourceLines(100_000) } });
  const line = (round) => `export const value50000 = compute(${50_000 + round}, "item");`;
  let [{ anchor }] = rowsIn((await succeed(ours, "read", { path, offset: 50_001, limit: 1 })).text);
  const drift = (pi, round) => drifts && pi.put({ [path]: `// top ${round}\n${pi.content(path)}// end ${round}\n` });
  const sides = {
    async ours(round) {
      drift(ours, round);
      const { text, turnMs } = await succeed(ours, "edit", { path, edits: [setLine(anchor, line(round + 1))] });
      [{ anchor }] = rowsIn(text);
      return turnMs;
    },
    async stock(round) {
      drift(stock, round);
      const edits = [{ oldText: line(round), newText: line(round + 1) }];
      return (await succeed(stock, "edit", { path, edits })).turnMs;
    },
  };
  const medians = await alternate(sides, ROUNDS);
  if (ours.content(path) !== stock.content(path)) throw new Error("The two sides wrote different files.");
  return medians;
}

/** The entries that a read of 300 lines, a search and an edit add to a session. */
async function storedBytes() {
  const [path, old] = ["a.js", 'export const value7 = compute(7, "item");'];
  const sides = await startBoth({ files: { [path]: sourceLines(300) } }, (start) => start());
  const sizeOf = async (pi) => {
    await pi.call("read", { path });
    await pi.call("grep", { pattern: "value1[0-9] " });
    await pi.call("edit", { path, edits: [{ oldText: old, newText: `${old} // checked` }] });
    const entries = pi.session.sessionManager.getBranch().filter(({ message }) => message?.role !== "system");
    return Buffer.byteLength(JSON.stringify(entries));
  };
  return { ours: await sizeOf(sides.ours), stock: await sizeOf(sides.stock) };
}

export async function headline() {
  const prompt = async (stock) => (await nextRequest(await startPi({ stock }))).tokens;
  const inPi = await startBoth({ cwd: PI_DIST });
  const output = await measureCommandOutput();
  const rows = [
    ["Tools plus system prompt, tokens", 1.25, { ours: await prompt(false), stock: await prompt(true) }],
    ["First read of a file over the cap, tokens", 0.5, await tokensOf(inPi, "read", { path: LARGE_MODULE })],
    ["grep with 100 matches, all shown, tokens", 1, await hundredMatches(inPi.ours)],
    [`Captured command output, tokens (${output.factsKept} of ${output.factsTotal} facts kept)`, 0.3, output],
    [
      "Read of 300 lines, tokens",
      undefined,
      await tokensOf(inPi, "read", { path: LARGE_MODULE, offset: 1000, limit: 300 }),
    ],
    ["A read, a search and an edit in the stored session, bytes", undefined, await storedBytes()],
    ["Start-up, warm, ms", 1.1, await startUp()],
    [
      "Read of 300 lines, ms",
      1.3,
      await timeOf(await startBoth({ files: { "a.js": sourceLines(300) } }), "read", { path: "a.js" }),
    ],
    [
      "grep of a source tree, a rare name, ms",
      1.5,
      await timeOf(inPi, "grep", { pattern: "withFileMutationQueue", glob: "*.js" }),
    ],
    [
      "grep of a source tree, a regex, ms",
      1.5,
      await timeOf(inPi, "grep", { pattern: "function create\\w+Tool\\(", glob: "*.js" }),
    ],
    ["grep of a source tree, a common word, ms", 1.3, await timeOf(inPi, "grep", { pattern: "return", glob: "*.js" })],
    ["One-line edit in a 100,000-line file, ms", 0.5, await largeEdit()],
    ["The same after an outside change, ms", 0.5, await largeEdit(true)],
  ];
  printTable(
    "Beside stock Pi",
    ["Measure", "Ours", "Stock", "Ratio", "Limit", "Holds"],
    rows.map(([name, limit, { ours, stock }]) => [
      name,
      ours,
      stock,
      times(ours / stock),
      ...(limit ? [times(limit), ours / stock <= limit ? "yes" : "NO"] : ["none", ""]),
    ]),
  );
}
