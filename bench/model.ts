// `npm run bench:model`: the whole tasks, done by a real model with stock Pi's tools and with ours in each row format.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { getAgentDir, ModelRuntime } from "@earendil-works/pi-coding-agent";
import { SIDES } from "./sides.ts";
import { isolate } from "./support.ts";
import { TASKS } from "./tasks/catalog.ts";
import { printTasks } from "./tasks/report.ts";
import { runTask } from "./tasks/run-task.ts";

const USAGE = `Usage: npm run bench:model -- --model PROVIDER/ID [--max-cost DOLLARS] [--only TEXT]

  --model     A model that your Pi can use. scripted/scripted plays the fixed plans, with no key.
  --max-cost  Stop after the reply that passes this sum. Default: 2.
  --only      Run the tasks whose name holds this text.

The model runs shell commands on this machine, as it does in Pi.`;

/** Dollars a million tokens. Made up, so that the cap can be tried without a model. */
const SCRIPTED_PRICE = { cost: { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 } };

function fail(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function readOptions() {
  try {
    const text = (fallback) => ({ type: "string", default: fallback });
    return parseArgs({ options: { model: text(""), "max-cost": text("2"), only: text("") } }).values;
  } catch (error) {
    return fail(error.message);
  }
}

async function findModel(name) {
  const agentDir = getAgentDir();
  const modelRuntime = await ModelRuntime.create({
    authPath: join(agentDir, "auth.json"),
    modelsPath: join(agentDir, "models.json"),
  });
  const model = (await modelRuntime.getAvailable()).find(({ provider, id }) => `${provider}/${id}` === name);
  if (!model) fail(`Pi has no usable model "${name}". List them with: npm start -- --list-models`);
  if (!model.cost.input && !model.cost.output)
    console.error(`${name} has no price, so only the limit on turns applies.`);
  return { model, modelRuntime };
}

const options = readOptions();
const cap = Number(options["max-cost"]);
const tasks = TASKS.filter(({ name }) => name.toLowerCase().includes(options.only.toLowerCase()));
if (!options.model) fail("--model is missing.");
if (!(cap > 0)) fail("--max-cost must be a positive number of dollars.");
if (tasks.length === 0) fail(`No task's name holds "${options.only}".`);

const scripted = options.model === "scripted/scripted";
// Credentials come from the user's Pi. Its extensions and settings must reach no side.
const player = scripted ? { price: SCRIPTED_PRICE } : await findModel(options.model);
isolate();

const results = [];
let spent = 0;
try {
  for (const [index, task] of tasks.entries()) {
    const result = { task };
    // The sides take turns to go first.
    for (const side of SIDES.map((_, at) => SIDES[(index + at) % SIDES.length])) {
      if (spent > cap) break;
      result[side] = await runTask(task, side, { ...player, budget: cap - spent });
      spent += result[side].cost;
    }
    // A task that the cap cut short says nothing of any side.
    if (spent > cap) break;
    results.push(result);
  }
} catch (error) {
  console.error(`Stopped by an error: ${error.message}`);
}
if (results.length > 0) printTasks(scripted ? "Whole tasks, SCRIPTED model" : `Whole tasks, ${options.model}`, results);
console.log(
  `\n${results.length} of ${tasks.length} tasks ran${spent > cap ? ": the cost cap was reached" : ""}. Cost: $${spent.toFixed(4)}${scripted ? " at a made-up price" : ""}.`,
);
process.exitCode = results.length === tasks.length ? 0 : 1;
