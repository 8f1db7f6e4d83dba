// What `pi-server start` adds to Pi, and how it bears many sessions, long ones, a flood and a page that stalls.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { WebSocket } from "ws";
import { readLines } from "../src/remote/lines.ts";
import { OWN_EXTENSION } from "../src/remote/server/pi/arguments.ts";
import { SCRIPTED, script, startHub, storeSession, withToken } from "../test/remote/support.ts";
import { makeProject, piCliPath } from "../test/support/project.ts";
import { alternate, median, printTable } from "./support.ts";

const ROUND_TRIPS = 2000;
const VIEWERS = 50;
const SESSIONS = 20;
const STORED = 200;
const LONG_MESSAGES = 5000;
const ANSWER = "word ".repeat(4000);
const STORED_ANSWER = "word ".repeat(400);
const ROUNDS = 5;
const STEPS = 8;
const STEP_MB = 25;

const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
const residentMb = (pid) => Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024);
const flood = { type: "bash", command: `head -c ${STEP_MB * 1e6} /dev/zero | tr '\\0' x | fold` };

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function medianMs(action, rounds = ROUNDS) {
  const samples = [];
  while (samples.length < rounds) samples.push(await timed(action));
  return median(samples);
}

/** A client that parses every frame and keeps none but the first. */
async function attach(hub, hello = {}) {
  const socket = new WebSocket(hub.url);
  const client = { socket, text: "" };
  socket.on("message", (data) => {
    const frame = JSON.parse(data.toString());
    const { type, payload } = frame;
    if (payload?.assistantMessageEvent?.type === "text_delta") client.text += payload.assistantMessageEvent.delta;
    if (type === "error" && !client.first) socket.emit("error", new Error(frame.message));
    socket.emit(`got ${payload?.type ?? type}`, frame);
  });
  const exchange = async (frame, answer) => {
    socket.send(JSON.stringify(frame));
    return (await once(socket, `got ${answer}`))[0];
  };
  await once(socket, "open");
  const greeting = { type: "hello", protocolVersion: 1, clientId: "bench", updates: true, ...withToken(hub.token) };
  client.first = await exchange({ ...greeting, ...hello }, hello.lobby ? "sessions" : "welcome");
  return Object.assign(client, {
    command: (payload) => exchange({ type: "command", payload }, "response"),
    request: async (method, fields) => (await exchange({ type: "request", id: "1", method, ...fields }, "reply")).data,
    answer: () =>
      exchange({ type: "command", payload: { type: "prompt", message: script({ text: ANSWER }) } }, "agent_settled"),
  });
}

async function roundTrip(hub) {
  const writer = await attach(hub);
  const options = { cwd: hub.roots[0], env: { ...process.env, ...hub.env } };
  const pi = spawn(process.execPath, [piCliPath, "--mode", "rpc", "-e", OWN_EXTENSION, ...SCRIPTED], options);
  readLines(pi.stdout, (line) => pi.emit(`got ${JSON.parse(line).type}`));
  const askPi = () => pi.stdin.write('{"type":"get_state"}\n') && once(pi, "got response");
  const sides = { direct: () => timed(askPi), served: () => timed(() => writer.command({ type: "get_state" })) };
  const { direct, served } = await alternate(sides, ROUND_TRIPS);
  pi.stdin.end();
  await once(pi, "close");
  return [["Round trip of a command", `${ms(served)}, against ${ms(direct)} straight to Pi`]];
}

async function fanOut(hub) {
  const writer = await attach(hub);
  async function answerMs(viewers) {
    const samples = [];
    while (samples.length < ROUNDS) {
      const settled = viewers.map(({ socket }) => once(socket, "got agent_settled"));
      samples.push(await timed(() => Promise.all([writer.answer(), ...settled])));
      await writer.command({ type: "new_session" });
    }
    return ms(median(samples));
  }
  const alone = await answerMs([]);
  const viewers = await Promise.all(
    Array.from({ length: VIEWERS }, (_, index) => attach(hub, { clientId: `viewer ${index}`, mode: "ro" })),
  );
  const watched = await answerMs(viewers);
  const whole = viewers.filter(({ text }) => text === ANSWER.repeat(ROUNDS)).length;
  return [[`One answer to ${VIEWERS} viewers`, `${whole} get it whole in ${watched}, against ${alone} with none`]];
}

async function manySessions(hub) {
  const clients = [];
  while (clients.length < SESSIONS) {
    const cwd = join(hub.roots[0], `project-${clients.length}`);
    mkdirSync(cwd);
    clients.push(await attach(hub, { cwd }));
  }
  const alone = await timed(clients[0].answer);
  clients[0].text = "";
  const spans = await Promise.all(
    clients.map(async ({ socket, answer }) => {
      const began = once(socket, "got message_update").then(() => performance.now());
      await answer();
      return [await began, performance.now()];
    }),
  );
  const [starts, ends] = [0, 1].map((side) => spans.map((span) => span[side]));
  const atOnce = Math.max(...starts.map((time) => spans.filter(([from, to]) => from <= time && time < to).length));
  const whole = clients.filter(({ text }) => text === ANSWER).length;
  const together = Math.max(...ends) - Math.min(...starts);
  const piMb = residentMb(
    (await clients[1].command({ type: "bash", command: "echo $PPID" })).payload.data.output.trim(),
  );
  return [
    [
      `${SESSIONS} sessions streaming`,
      `${atOnce} at once, ${whole} whole, in ${ms(together)}, against ${ms(alone)} for one`,
    ],
    ["Memory then", `${residentMb(hub.pid)} MB for the server, ${piMb} MB for one Pi`],
  ];
}

async function listing(hub) {
  const lobby = await attach(hub, { lobby: true });
  for (let count = 0; count < STORED; count++) {
    const cwd = join(hub.roots[0], `project-${count % 10}`);
    mkdirSync(cwd, { recursive: true });
    storeSession(hub.env.PI_CODING_AGENT_DIR, cwd, { turns: 25, answer: STORED_ANSWER });
  }
  const list = async () => {
    const { sessions } = await lobby.request("list");
    if (sessions.length !== STORED) throw new Error(`${sessions.length} sessions were listed.`);
  };
  const [first, later] = [await timed(list), await medianMs(list)];
  return [[`List ${STORED} stored sessions of 50 messages`, `${ms(later)}; ${ms(first)} if no file was read before`]];
}

async function longSession(hub) {
  const store = (turns) => storeSession(hub.env.PI_CODING_AGENT_DIR, hub.roots[0], { turns, answer: STORED_ANSWER }).id;
  const [short, session] = [store(1), store(LONG_MESSAGES / 2)];
  const viewMs = await medianMs(() => attach(hub, { session, tail: 100, mode: "ro" }));
  await attach(hub, { fresh: true });
  let client;
  const open = async () => {
    client = await attach(hub, { session, tail: 100 });
  };
  const [shortMs, storedMs] = [await timed(() => attach(hub, { session: short })), await timed(open)];
  const runningMs = await medianMs(open);
  const pageMs = await medianMs(() => client.request("history", { before: client.first.earlier.cursor }));
  return [
    [
      `The last 100 of ${LONG_MESSAGES.toLocaleString("en-US")} messages`,
      `${ms(runningMs)}; each earlier page ${ms(pageMs)}`,
    ],
    ["The same from its file, with no Pi", ms(viewMs)],
    ["The same with Pi to start first", `${ms(storedMs)}, against ${ms(shortMs)} for 2 messages`],
  ];
}

async function stall(hub) {
  const writer = await attach(hub);
  const neighbour = await attach(hub, { fresh: true });
  const page = await attach(hub, { session: writer.first.sessionState.sessionId, clientId: "page", share: true });
  page.socket.pause();
  const ask = () => neighbour.command({ type: "get_state" });
  const quiet = await medianMs(ask, 200);
  const [memory, trips] = [[residentMb(hub.pid)], []];
  while (memory.length <= STEPS) {
    let flooding = true;
    writer.command(flood).then(() => {
      flooding = false;
    });
    while (flooding) trips.push(await timed(ask));
    memory.push(residentMb(hub.pid));
  }
  page.socket.terminate();
  const fate = (await hub.cli(["logs"])).stdout.includes("SLOW_CLIENT") ? "dropped" : "kept";
  const worst = trips.reduce((a, b) => Math.max(a, b));
  return [
    [
      `The server's memory at each ${STEP_MB} MB that passes a stalled page`,
      `${memory.join(", ")} MB; the page is ${fate}`,
    ],
    ["Another session's round trip in that flood", `${ms(median(trips))}, at worst ${ms(worst)}, against ${ms(quiet)}`],
  ];
}

export async function remote() {
  const rows = [];
  for (const measure of [roundTrip, fanOut, manySessions, listing, longSession, stall]) {
    // At a model's pace for the sessions side by side, so that they do overlap.
    const env = measure === manySessions ? { SCRIPTED_MODEL_SPEED: "1000" } : {};
    const hub = await startHub({ roots: [makeProject()], args: ["--pi-cli-path", piCliPath], env });
    try {
      rows.push(...(await measure(hub)));
    } finally {
      await hub.stop();
    }
  }
  printTable("Remote sessions", ["Measure", "Result"], rows);
}
