import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import { openWorkspace } from "../support/workspace.ts";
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
  ["hashed", "pi", 0.11],
  ["hashed", "mcp", 0.19],
  ["numbered", "pi", 0.2],
  ["numbered", "mcp", 0.38],
])("no edit lands wrongly with %s rows in %s", async (rows, host, mostRefused) => {
  const tally = await play(rows, host);
  expect(tally.wrong).toEqual([]);
  expect(tally.applied).toBeGreaterThan(400);
  expect(tally.edits - tally.safe).toBeGreaterThan(120);
  expect(tally.safeRefused / tally.safe).toBeLessThan(mostRefused);
  expect(tally.undone).toBeGreaterThan(15);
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
