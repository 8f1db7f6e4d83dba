import { expect, test } from "vitest";
import { makeProject } from "../../support/project.ts";
import { openWorkspace } from "../../support/workspace.ts";
import { emptyTally } from "./oracle.ts";
import { playTrial } from "./trial.ts";

const TRIALS = 60;

async function play(rows, host, alter = (workspace) => workspace, isEnough = () => false) {
  const [tally, cwd] = [emptyTally(), makeProject()];
  const open = (files, options) => alter(openWorkspace(files, { ...options, cwd }), files, { ...options, cwd });
  for (let seed = 1; seed <= TRIALS && !isEnough(tally); seed++) await playTrial({ seed, rows, host, open, tally });
  return tally;
}

// The last figure is a little over the share of safe edits that the benchmark finds refused.
test.each([
  ["hashed", "pi", 0.05],
  ["hashed", "mcp", 0.09],
  ["numbered", "pi", 0.14],
  ["numbered", "mcp", 0.26],
])("no edit lands wrongly with %s rows in %s", async (rows, host, mostRefused) => {
  const tally = await play(rows, host);
  expect(tally.wrong).toEqual([]);
  expect(tally.applied).toBeGreaterThan(400);
  expect(tally.edits - tally.safe).toBeGreaterThan(120);
  expect(tally.safeRefused / tally.safe).toBeLessThan(mostRefused);
  expect(tally.undone).toBeGreaterThan(15);
});

test("the oracle catches a product that takes an anchor for whatever line has it now", async () => {
  const forgetful = (_workspace, files, options) => openWorkspace(files, { ...options, stateless: true });
  expect((await play("hashed", "pi", forgetful, ({ wrong }) => wrong.length > 0)).wrong).not.toEqual([]);
});

test("the oracle catches a product that counts rows which the model never got", async () => {
  const leaky = (workspace) => ({
    ...workspace,
    async reply(calls) {
      await workspace.call("read", { path: calls[0][1].path });
      return workspace.reply(calls);
    },
  });
  expect((await play("hashed", "pi", leaky, ({ wrong }) => wrong.length > 0)).wrong).not.toEqual([]);
});

test("a ledger that is rebuilt before every reply gives the same results as a live one", async () => {
  const cwd = makeProject();
  async function storyOf(seed, rows, isRebuilt) {
    const story = [];
    function open(files, options) {
      const workspace = openWorkspace(files, { ...options, cwd });
      const reply = async (calls) => (await (isRebuilt && workspace.resume())) || workspace.reply(calls);
      return { ...workspace, reply };
    }
    await playTrial({ seed, rows, host: seed % 2 ? "pi" : "mcp", open, log: (text) => story.push(text) });
    return story;
  }
  for (let seed = 1; seed <= 16; seed++) {
    const rows = seed > 8 ? "numbered" : "hashed";
    expect(await storyOf(seed, rows, true)).toEqual(await storyOf(seed, rows, false));
  }
});
