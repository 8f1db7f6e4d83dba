// Tokens that the model is shown for captured command output, with this extension and with stock Pi.
// Usage: node scripts/run.mjs bench/command-output.ts [--cases]
import { rmSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { loadCases, missingFacts, SETS, startReplay } from "../test/shell/cases.ts";
import { makeProject } from "../test/support/project.ts";

/** Plays each case of a fixture set through two real Pi sessions. `ours` and `stock` are o200k tokens. */
export async function measureCommandOutput(set = "sample") {
  const agentDir = makeProject();
  const ourPi = await startReplay({ agentDir });
  const stockPi = await startReplay({ stock: true, agentDir });
  const cases = [];
  for (const run of loadCases(set)) {
    const { text } = await ourPi.play(run);
    cases.push({
      name: run.name,
      ours: countTokens(text),
      stock: countTokens((await stockPi.play(run)).text),
      factsTotal: run.keep.length,
      missing: missingFacts(text, run.keep),
    });
  }
  for (const folder of [agentDir, ourPi.cwd, stockPi.cwd]) rmSync(folder, { recursive: true });
  const sum = (count) => cases.reduce((total, one) => total + count(one), 0);
  return {
    ours: sum(({ ours }) => ours),
    stock: sum(({ stock }) => stock),
    factsKept: sum(({ factsTotal, missing }) => factsTotal - missing.length),
    factsTotal: sum(({ factsTotal }) => factsTotal),
    cases,
  };
}

if (import.meta.main) {
  for (const set of SETS) {
    const { ours, stock, factsKept, factsTotal, cases } = await measureCommandOutput(set);
    if (process.argv.includes("--cases")) console.table(cases);
    const tokens = `${ours} of ${stock} tokens (${(ours / stock).toFixed(3)}x)`;
    console.log(`${set}: ${cases.length} cases, ${tokens}, ${factsKept} of ${factsTotal} facts kept`);
  }
}
