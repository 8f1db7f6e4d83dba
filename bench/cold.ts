// The first call of each tool in a new Pi process, which is when its engine loads.
import { makeProject } from "../test/support/project.ts";
import { runPi } from "./pi-process.ts";
import { median, printTable, sourceLines } from "./support.ts";

const ROUNDS = 7;
const CALLS = [
  ["read", { path: "a.js" }],
  ["edit", { path: "a.js", edits: [{ oldText: "value7 =", newText: "seven =" }] }],
  ["bash", { command: "echo hello" }],
];

async function firstCalls(stock, env) {
  const message = JSON.stringify(CALLS.map((call) => ({ calls: [call] })));
  const cwd = makeProject({ "a.js": sourceLines(300) });
  const isLast = ({ type }) => type === "agent_end";
  const records = await runPi({ stock, cwd, env, scripted: true, command: { type: "prompt", message }, isLast });
  const [starts, ends] = ["start", "end"].map((edge) =>
    records.filter(({ type }) => type === `tool_execution_${edge}`),
  );
  if (ends.length !== CALLS.length || ends.some(({ isError }) => isError))
    throw new Error(`A first call failed: ${JSON.stringify(ends.find(({ isError }) => isError) ?? records.at(-1))}`);
  return ends.map(({ at }, index) => at - starts[index].at);
}

export async function cold() {
  const sides = [
    () => firstCalls(false, {}),
    () => firstCalls(false, { JITI_FS_CACHE: "false" }),
    () => firstCalls(true, {}),
  ];
  const samples = sides.map(() => []);
  await sides[0]();
  for (let round = 0; round < ROUNDS; round++)
    for (const [side, run] of sides.entries()) samples[side].push(await run());
  printTable(
    "First call in a new process, ms",
    ["Tool", "Ours", "Ours, first time after an install", "Stock"],
    CALLS.map(([name], index) => [name, ...samples.map((runs) => median(runs.map((run) => run[index])))]),
  );
}
