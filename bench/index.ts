// `npm run bench [-- PART...]`: prints Markdown tables.
import { availableParallelism, cpus } from "node:os";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { cold } from "./cold.ts";
import { headline } from "./headline.ts";
import { scaling } from "./scaling.ts";
import { isolate } from "./support.ts";
import { TASKS } from "./tasks/catalog.ts";
import { printTasks } from "./tasks/report.ts";
import { runTask } from "./tasks/run-task.ts";

async function tasks() {
  const results = [];
  for (const task of TASKS)
    results.push({ task, ours: await runTask(task, "ours"), stock: await runTask(task, "stock") });
  printTasks("Whole tasks, SCRIPTED model", results);
}

const PARTS = { headline, cold, scaling, tasks };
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
