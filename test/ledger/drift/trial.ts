// One seeded session of a model that works on a drifting file.
import { createRandom } from "../../support/random.ts";
import { numberedAnchor } from "../../support/shown-rows.ts";
import { isOutdated } from "./attention.ts";
import { newFile, reworked, someRange, textOf } from "./code.ts";
import { chooseOperation, doomedItems, expectedOf } from "./operations.ts";
import { emptyTally, Oracle, PATH, Parted } from "./oracle.ts";

const STEPS = 24;
const FEWEST_LINES = 10;

function look(random, { lines }) {
  const [start, end] = someRange(random, lines.length, 20);
  // A search starts a process, which takes longer than ten edits.
  if (random.chance(0.04)) {
    return { name: "grep", args: { pattern: random.pick(["return", "count", "function"]), context: random.int(0, 1) } };
  }
  return { name: "read", args: random.chance(0.45) ? {} : { offset: start + 1, limit: end - start } };
}

function edit(random, oracle) {
  const someRows = () => (random.chance(0.5) ? oracle.views.at(-1) : random.pick(oracle.views.slice(-4))).rows;
  let rows = someRows();
  function choose() {
    const operation = chooseOperation(random, rows, undefined, someRows());
    if (oracle.isCareless || !isOutdated(operation, oracle)) return operation;
    oracle.tally.outdated++;
    rows = someRows();
    return choose();
  }
  const operations = Array.from({ length: random.chance(0.15) ? 2 : 1 }, choose);
  if (operations.length > 1 && expectedOf(operations, oracle.lines, oracle.known).overlaps) operations.pop();
  return { operations, doom: random.chance(0.05) ? { at: random.int(0, 1), items: doomedItems(random) } : undefined };
}

/** No program could tell a change that leaves the same bytes. */
function rework(random, { lines }) {
  const change = reworked(random, lines);
  return change.lines.length >= FEWEST_LINES && textOf(change.lines) !== textOf(lines) ? change : undefined;
}

function outside(random, oracle) {
  const change = rework(random, oracle);
  if (change) oracle.changeOutside(change);
}

function severalCalls(random, oracle) {
  const some = () => (random.chance(0.35) ? look : edit)(random, oracle);
  return oracle.reply(Array.from({ length: random.int(2, 3) }, some));
}

async function write(random, oracle) {
  const written = rework(random, oracle);
  if (written) await oracle.reply([{ written }, ...(random.chance(0.3) ? [edit(random, oracle)] : [])]);
}

async function script(random, oracle) {
  const rows = await oracle.script(look(random, oracle));
  if (rows.length === 0 || random.chance(0.4)) return;
  if (random.chance(0.25)) outside(random, oracle);
  await oracle.script({ operations: [chooseOperation(random, rows)] });
}

/** An edit by a line number that a compiler or `grep -n` has just given. */
function numberFromShell(random, oracle) {
  const number = random.int(1, oracle.lines.length);
  const { text } = oracle.lines[number - 1];
  const { rows } = oracle.viewOf("shell", [{ line: number, anchor: numberedAnchor(number, text), content: text }]);
  return oracle.reply([{ operations: [chooseOperation(random, rows, ["set", "insert"])], unshown: true }]);
}

const weighted = (table) => table.flatMap(([weight, step]) => Array(weight).fill(step));
const HASHED_STEPS = weighted([
  [36, (random, oracle) => oracle.reply([edit(random, oracle)])],
  [16, (random, oracle) => oracle.reply([look(random, oracle)])],
  [16, severalCalls],
  [16, outside],
  [6, script],
  [4, write],
  [4, (_random, oracle) => oracle.reply([{ undo: true }])],
  [2, (_random, oracle) => oracle.resume()],
]);
const STEPS_OF = { hashed: HASHED_STEPS, numbered: [...HASHED_STEPS, ...weighted([[4, numberFromShell]])] };

/**
 * Plays the trial `seed` in a workspace from `open`, and adds its outcomes to `tally`. Each step has a generator of its
 * own, so that `skip` can leave steps out and the others stay much the same.
 */
export async function playTrial({ seed, rows, host, open, tally = emptyTally(), skip = [], log, peer, isCareless }) {
  const random = createRandom(seed);
  const lines = newFile(random);
  const workspace = await open({ [PATH]: textOf(lines) }, { rows, host });
  const oracle = Object.assign(new Oracle({ workspace, host, lines, tally, log, peer }), { isCareless });
  try {
    await oracle.reply([{ name: "read" }]);
    for (let step = 0; step < STEPS && oracle.lines.length >= FEWEST_LINES; step++) {
      const own = createRandom(random.int(0, 2 ** 32 - 1));
      if (!skip.includes(step)) await own.pick(STEPS_OF[rows])(own, oracle);
    }
  } catch (error) {
    if (!(error instanceof Parted)) throw error;
    if (error.cause) tally.wrong.push({ seed, rows, host, cause: error.cause });
  }
  return tally;
}

/** The story of a trial that went wrong, without the steps that it does not need. */
export async function shrink(trial) {
  const skip = [];
  for (let before = -1; before < skip.length; ) {
    before = skip.length;
    for (let step = STEPS - 1; step >= 0; step--) {
      if (!skip.includes(step) && (await playTrial({ ...trial, skip: [...skip, step] })).wrong.length > 0)
        skip.push(step);
    }
  }
  const story = [];
  const { wrong } = await playTrial({ ...trial, skip, log: (text) => story.push(text) });
  return [...story, `WRONG: ${wrong[0]?.cause}`].join("\n");
}
