// `node scripts/run.mjs bench/soak.ts [MINUTES]`: the server's memory while many sessions stream and their clients return.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { attach } from "../src/remote/client/remote.ts";
import { nodeTransport } from "../src/remote/terminal/dial.ts";
import { script, startHub, startRelay } from "../test/remote/support.ts";
import { makeProject, piCliPath } from "../test/support/project.ts";
import { isolate, printTable } from "./support.ts";

const SESSIONS = 20;
const CUT_MS = 5000;
const MINUTES = Number(process.argv[2] ?? 10);
const PROMPT = script({ text: "word ".repeat(1000) });

isolate();
const hub = await startHub({
  roots: [makeProject()],
  args: ["--pi-cli-path", piCliPath],
  env: { SCRIPTED_MODEL_SPEED: "200" },
});
const relay = await startRelay(hub.port);
const residentMb = () => Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(hub.pid)])) / 1024);
const remotes = [];
let [answers, going] = [0, true];

async function converse(remote) {
  while (going) {
    await remote.request({ type: "prompt", message: PROMPT, streamingBehavior: "followUp" });
    await remote.until(({ live }) => !live.running);
    answers++;
  }
}

try {
  while (remotes.length < SESSIONS) {
    const options = { transport: nodeTransport(relay.url), token: hub.token, tail: 60 };
    remotes.push(await attach({ ...options, target: { fresh: true } }));
  }
  const rows = [[0, 0, residentMb()]];
  const cutting = setInterval(relay.cut, CUT_MS);
  const talks = Promise.all(remotes.map(converse));
  while (rows.length <= MINUTES) {
    await Promise.race([sleep(60_000), talks]);
    rows.push([rows.length, answers, residentMb()]);
  }
  going = false;
  clearInterval(cutting);
  await talks;
  printTable(
    `${SESSIONS} streaming sessions, all cut off every ${CUT_MS / 1000} s`,
    ["Minute", "Answers", "Server, MB"],
    rows,
  );
} finally {
  for (const remote of remotes) remote.close();
  relay.stop();
  await hub.stop();
}
