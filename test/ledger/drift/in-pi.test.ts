// The same trials through a real Pi, whose replies, nested calls and stored session the quick driver only imitates.
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { afterEach, expect, test, vi } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { makeProject } from "../../support/project.ts";
import { emptyTally } from "./oracle.ts";
import { playTrial } from "./trial.ts";

const TRIALS = Number(process.env.DRIFT_TRIALS_IN_PI) || 8;

async function openInPi(files) {
  const cwd = makeProject(files);
  const sessionManager = SessionManager.inMemory(cwd);
  let nested;
  const script = (api) =>
    api.registerTool({
      ...{ name: "script", label: "script", description: "script", parameters: { type: "object", properties: {} } },
      async execute(_id, { name, args }, _signal, _onUpdate, context) {
        const { result, isError } = await context.executeTool(name, args);
        nested = { isError, value: result.structuredContent, text: result.structuredContent.text };
        return { content: [{ type: "text", text: "Done." }], details: {} };
      },
    });
  const start = () => startPi({ cwd, sessionManager, extensions: [script] });
  let pi = await start();
  return {
    put: pi.put,
    content: pi.content,
    reply: (calls) => pi.callAll(calls),
    script: (name, args) => pi.call("script", { name, args }).then(() => nested),
    async resume() {
      await pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
      pi.session.dispose();
      pi = await start();
    },
  };
}

afterEach(() => vi.unstubAllEnvs());

test.each(["hashed", "numbered"])("no edit lands wrongly with %s rows", { timeout: 600_000 }, async (rows) => {
  vi.stubEnv("PI_HASHLINE_ROWS", rows);
  const tally = emptyTally();
  for (let seed = 1; seed <= TRIALS; seed++) await playTrial({ seed, rows, host: "pi", open: openInPi, tally });
  expect(tally.wrong).toEqual([]);
  expect(tally.applied).toBeGreaterThan(tally.edits / 2);
});
