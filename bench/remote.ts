// What pi-server adds to Pi: time for each command, time for each viewer, and memory behind a client that stalls.
// Usage: node bench/remote.ts

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocket } from "ws";
import { readLines } from "../src/remote/lines.ts";
import { OWN_EXTENSION } from "../src/remote/server/pi-arguments.ts";
import { greet, SCRIPTED, script, serveProcess } from "../test/remote/support.ts";
import { piCliPath } from "../test/support/project.ts";
import { median } from "./support.ts";

const ROUND_TRIPS = 2000;
const VIEWERS = 50;
const ANSWER = "word ".repeat(4000);
const ANSWERS = 5;
const STALLED_MB = 150;
const STEP_MB = 25;

const round = (value, digits = 2) => Number(value.toFixed(digits));
const residentMb = (pid) => round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024, 0);

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** A client that parses every frame and keeps none. */
async function attach(url, clientId, mode) {
  const socket = new WebSocket(url);
  const client = { socket, bytes: 0, text: "" };
  socket.on("message", (data) => {
    const { type, payload } = JSON.parse(data.toString());
    client.bytes += data.length;
    if (payload?.assistantMessageEvent?.type === "text_delta") client.text += payload.assistantMessageEvent.delta;
    socket.emit(`got ${payload?.type ?? type}`);
  });
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", protocolVersion: 1, clientId, mode }));
  await once(socket, "got welcome");
  const ask = (payload) => {
    socket.send(JSON.stringify({ type: "command", payload }));
    return once(socket, "got response");
  };
  return Object.assign(client, { ask });
}

async function roundTrip(writer, options) {
  const pi = spawn(process.execPath, [piCliPath, "--mode", "rpc", "-e", OWN_EXTENSION, ...SCRIPTED], options);
  readLines(pi.stdout, (line) => pi.emit(`got ${JSON.parse(line).type}`));
  const askPi = () => {
    pi.stdin.write('{"type":"get_state"}\n');
    return once(pi, "got response");
  };
  const [direct, served] = [[], []];
  // In turns, so that both meet the same load.
  for (let count = 0; count < ROUND_TRIPS; count++) {
    direct.push(await timed(askPi));
    served.push(await timed(() => writer.ask({ type: "get_state" })));
  }
  pi.stdin.end();
  await once(pi, "close");
  const [directMs, servedMs] = [median(direct), median(served)];
  return { directMs: round(directMs), servedMs: round(servedMs), addedMs: round(servedMs - directMs) };
}

async function fanOut(writer, url) {
  async function answerMs(audience) {
    const times = [];
    for (let count = 0; count < ANSWERS; count++) {
      const settled = Promise.all(audience.map(({ socket }) => once(socket, "got agent_settled")));
      times.push(
        await timed(() => Promise.all([settled, writer.ask({ type: "prompt", message: script({ text: ANSWER }) })])),
      );
      await writer.ask({ type: "new_session" });
    }
    return round(median(times), 0);
  }
  const aloneMs = await answerMs([writer]);
  const viewers = await Promise.all(
    Array.from({ length: VIEWERS }, (_, index) => attach(url, `viewer ${index}`, "ro")),
  );
  const watchedMs = await answerMs([writer, ...viewers]);
  for (const { socket } of viewers) socket.close();
  const complete = viewers.filter(({ text }) => text === ANSWER.repeat(ANSWERS)).length;
  return { viewers: VIEWERS, complete, answerCharacters: ANSWER.length, aloneMs, watchedMs };
}

async function stall(writer, server) {
  const stalled = await greet(server.url, { clientId: "stalled", mode: "ro" });
  stalled.socket.pause();
  const startBytes = writer.bytes;
  const samples = [residentMb(server.child.pid)];
  for (let passed = 0; passed < STALLED_MB; passed += STEP_MB) {
    await writer.ask({ type: "bash", command: `head -c ${STEP_MB * 1e6} /dev/zero | tr '\\0' x | fold` });
    samples.push(residentMb(server.child.pid));
  }
  stalled.socket.terminate();
  return {
    passedMb: round((writer.bytes - startBytes) / 1e6, 0),
    stepMb: STEP_MB,
    serverResidentMb: samples,
    dropped: server.stderr.includes("SLOW_CLIENT"),
  };
}

export async function measureRemote() {
  const cwd = mkdtempSync(join(tmpdir(), "bench-remote-"));
  const env = {
    ...process.env,
    PI_CODING_AGENT_DIR: join(cwd, "agent"),
    TMPDIR: cwd,
    PI_OFFLINE: "1",
    PI_SERVER_TOKEN: undefined,
  };
  async function onNewServer(measure) {
    const server = await serveProcess(["--pi-cli-path", piCliPath], { cwd, env });
    try {
      return await measure(await attach(server.url, "writer", "rw"), server);
    } finally {
      await server.stop();
    }
  }
  try {
    return {
      roundTrip: await onNewServer((writer) => roundTrip(writer, { cwd, env })),
      viewers: await onNewServer((writer, { url }) => fanOut(writer, url)),
      stalledClient: await onNewServer(stall),
    };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

if (import.meta.main) console.log(await measureRemote());
