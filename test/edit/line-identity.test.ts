import { expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { emptyTally, playTrial } from "./identity-oracle.ts";

const TRIALS = 300;
const TRIALS_PER_SESSION = 10;

test("on repetitive code no edit lands wrongly, and at most 5% of safe edits are refused", {
  timeout: 600_000,
}, async () => {
  const tally = emptyTally();
  for (let first = 1; first <= TRIALS; first += TRIALS_PER_SESSION) {
    const pi = await startPi();
    for (let seed = first; seed < first + TRIALS_PER_SESSION; seed++)
      await playTrial(seed, pi, `trial-${seed}.txt`, tally);
    pi.session.dispose();
  }
  expect(tally.wrong).toEqual([]);
  expect(tally.safe).toBeGreaterThan(1000);
  expect(tally.unsafe).toBeGreaterThan(200);
  expect(tally.refusedThoughSafe.length / tally.safe).toBeLessThanOrEqual(0.05);
});
