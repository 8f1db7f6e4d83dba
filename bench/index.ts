// `npm run bench [-- PART...]`: prints Markdown tables.
import { availableParallelism, cpus } from "node:os";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { SETS } from "../test/shell/cases.ts";
import { checkpoints } from "./checkpoints.ts";
import { cold } from "./cold.ts";
import { measureCommandOutput } from "./command-output.ts";
import { measureDrift, printDrift } from "./drift-runs.ts";
import { headline } from "./headline.ts";
import { hurting } from "./hurting-files.ts";
import { mcp } from "./mcp.ts";
import { measureOutlineSpeed } from "./outline-speed.ts";
import { page } from "./page.ts";
import { recapStall as recap } from "./recap-stall.ts";
import { remote } from "./remote.ts";
import { scaling } from "./scaling.ts";
import { SIDES } from "./sides.ts";
import { isolate, printTable, times, withoutCheckpoints } from "./support.ts";
import { TASKS } from "./tasks/catalog.ts";
import { printTasks } from "./tasks/report.ts";
import { runTask } from "./tasks/run-task.ts";

async function tasks() {
  const results = [];
  for (const task of TASKS) {
    const result = { task };
    for (const side of SIDES) result[side] = await runTask(task, side);
    results.push(result);
  }
  printTasks("Whole tasks, SCRIPTED model", results);
}

const safety = async () => printDrift(await measureDrift({ edits: 20_000 }));

async function output() {
  const rows = [];
  for (const set of SETS) {
    const { ours, stock, factsKept, factsTotal, cases } = await measureCommandOutput(set);
    rows.push([set, cases.length, ours, stock, times(ours / stock), `${factsKept} of ${factsTotal}`]);
  }
  printTable("Command output", ["Set", "Runs", "Our tokens", "Stock's", "Ratio", "Facts kept"], rows);
}

function maps() {
  const rows = measureOutlineSpeed().map((row) => Object.values(row));
  printTable("Maps, ms", ["Language", "Lines", "Cold", "From memory", "From disk"], rows);
}

const PARTS = {
  headline,
  tasks,
  output,
  safety,
  maps,
  hurting: () => withoutCheckpoints(hurting),
  cold,
  mcp,
  scaling: () => withoutCheckpoints(scaling),
  recap,
  checkpoints,
  remote,
  page,
};
const asked = process.argv.slice(2);
if (!asked.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench [-- PART...], where a part is one of: ${Object.keys(PARTS).join(", ")}`);
  process.exit(2);
}

isolate();
console.log(
  `Pi ${VERSION}, Node ${process.versions.node}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) await PARTS[name]();
