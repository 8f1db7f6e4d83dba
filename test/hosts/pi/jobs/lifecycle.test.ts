// A real Pi process: jobs end with their session, and print mode neither hangs nor drops one in silence.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RpcClient } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test } from "vitest";
import { ANSWER_AGAIN, lastCallFor } from "../../../../src/hosts/pi/jobs/wording.ts";
import { isRunning } from "../../../support/processes.ts";
import { extensionPath, makeProject, piCliPath, repoRoot, writeFiles } from "../../../support/project.ts";
import { eventually } from "./support.ts";

const RELOAD = `export default (pi) => pi.registerCommand("again", { handler: (_, context) => context.reload() });`;
const SERVER = { calls: [["bash", { command: "sleep 600 & echo $! > pid; echo up; wait", until: "up" }]] };
const MODEL = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
const FLAGS = ["-e", extensionPath, ...MODEL];

const serverIn = (cwd) => Number(readFileSync(join(cwd, "pid"), "utf8"));

test("jobs end at /reload, /new, /resume and exit, and the model is told", async () => {
  const cwd = makeProject({ "reload.js": RELOAD });
  const env = { PI_CODING_AGENT_DIR: join(cwd, "agent") };
  const client = new RpcClient({ cliPath: piCliPath, cwd, env, args: [...FLAGS, "-e", "./reload.js"] });
  await client.start();
  onTestFinished(() => client.stop());
  const { sessionFile } = await client.getState();
  for (const leave of [
    () => client.prompt("/again"),
    () => client.newSession(),
    () => client.switchSession(sessionFile),
    async () => {
      const news = (await client.getMessages()).filter(({ customType }) => customType === "hashline-job");
      expect(news.map(({ content }) => content)).toEqual(
        Array(2).fill(expect.stringMatching(/as the session closed\.$/)),
      );
      await client.stop();
    },
  ]) {
    await client.promptAndWait(JSON.stringify([SERVER]), undefined, 100_000);
    expect(isRunning(serverIn(cwd))).toBe(true);
    await leave();
    await eventually(() => isRunning(serverIn(cwd))).toBe(false);
  }
});

function print(turns, onLastCall) {
  const cwd = makeProject({});
  const [, { command }] = turns[0].calls[0];
  const lastCall = `${lastCallFor([{ id: 1, command }])}\n${ANSWER_AGAIN}`;
  writeFiles(cwd, { "script.json": JSON.stringify({ go: turns, [lastCall]: onLastCall }) });
  const env = {
    ...process.env,
    PI_CODING_AGENT_DIR: join(cwd, "agent"),
    SCRIPTED_MODEL_FILE: join(cwd, "script.json"),
    PI_HASHLINE_JOBS_AFTER_SECONDS: "1",
  };
  const options = { cwd, env, encoding: "utf8", input: "", timeout: 100_000 };
  return { cwd, ...spawnSync(process.execPath, [piCliPath, ...FLAGS, "--no-session", "-p", "go"], options) };
}

test("print mode lets a model that ended its turn wait for its command", () => {
  const slow = { calls: [["bash", { command: "until [ -e a ]; do sleep 0.02; done; sleep 0.3; echo 1 > pid" }]] };
  const wait = [
    ["bash", { command: "touch a" }],
    ["bash", { job: 1, timeout: 60 }],
  ];
  const { cwd, stdout, stderr, status } = print(
    [slow, { text: "I will wait." }],
    [{ calls: wait }, { text: "Built." }],
  );
  expect([stdout, stderr, status, serverIn(cwd)]).toEqual(["Built.\n", "", 0, 1]);
});

test("print mode asks once about a server, then stops it and says so", async () => {
  const { cwd, stdout, stderr, status } = print([SERVER, { text: "It works." }], [{ text: "It works, again." }]);
  expect([stdout, status]).toEqual(["It works, again.\n", 0]);
  expect(stderr).toMatch(/^pi-hashline: Job 1 .* was stopped as the session closed\.\n$/);
  await eventually(() => isRunning(serverIn(cwd))).toBe(false);
});
