import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { generate } from "selfsigned";
import { WebSocket } from "ws";
import { LIMITS } from "../../src/remote/protocol/limits.ts";
import { createPiServer } from "../../src/remote/server/server.ts";
import { isRunning } from "../support/processes.ts";
import { makeProject, piCliPath, repoRoot } from "../support/project.ts";

export const SCRIPTED = [
  ...["test/support/scripted-model.ts", "test/remote/test-extension.ts"].flatMap((file) => [
    "-e",
    join(repoRoot, file),
  ]),
  ...["--model", "scripted/scripted"],
];

/** A prompt that makes the scripted model play these turns. */
export const script = (...turns) => JSON.stringify(turns);

export const START_JOB = script({ calls: [["bash", { command: "sleep 300", background: true }]] });

/** Polls until `probe` gives something, and says what it was waiting for if that never comes. */
export async function eventually(probe, explain = () => String(probe)) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(10)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Timed out on: ${explain()}`);
}

export { isRunning };

/** The real server in this process, with a real Pi. */
export async function startServer({ limits = {}, files = {}, ...options } = {}) {
  const cwd = makeProject(files);
  const logged = [];
  const server = createPiServer({
    ...{ host: "127.0.0.1", port: 0, cwd, command: [process.execPath, piCliPath], piArgs: SCRIPTED },
    ...{ uiTimeoutMs: 0, allowedOrigins: [], limits: { ...LIMITS, ...limits }, log: (line) => logged.push(line) },
    ...options,
  });
  const { port, ended } = await server.start();
  return { ...server, port, ended, cwd, logged, url: `ws://127.0.0.1:${port}` };
}

export const binPath = (name) => join(repoRoot, "bin", `${name}.js`);

/** One of our programs as a process. */
export function runBin(name, args, { env = {}, input, cwd = makeProject() } = {}) {
  const child = spawn(process.execPath, [binPath(name), ...args], { cwd, env: { ...process.env, ...env } });
  const run = {
    child,
    cwd,
    stdout: "",
    stderr: "",
    done: once(child, "close").then(([code]) => ({ ...output(), code })),
  };
  const output = () => ({ stdout: run.stdout, stderr: run.stderr });
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      run[stream] += text;
    });
  }
  if (input !== undefined) child.stdin.end(input);
  return run;
}

export async function serveProcess(args = [], options = {}) {
  const run = runBin("pi-server", ["serve", "--port", "0", ...args, "--", ...SCRIPTED], options);
  await eventually(() => run.stdout.includes("\n") || run.child.exitCode !== null);
  const url = /listening on (\S+)/.exec(run.stdout)?.[1];
  if (!url) throw new Error(`The server did not start: ${run.stderr}`);
  const stop = () => {
    run.child.kill();
    return run.done;
  };
  return Object.assign(run, { url, stop });
}

/**
 * `pi-server start` as a user runs it, with a Pi folder of its own. `cli` runs another of its commands, and `env`
 * lets `pi-client` find it. To start it again on the same sessions, pass the same `roots` and `env`.
 */
export async function startHub({ roots = [makeProject()], args = [], piArgs = SCRIPTED, env: given = {} } = {}) {
  const env = { PI_CODING_AGENT_DIR: given.PI_CODING_AGENT_DIR ?? makeProject(), ...given };
  const cli = (words, cwd = roots[0]) => runBin("pi-server", words, { env, cwd }).done;
  const rootFlags = roots.flatMap((root) => ["--root", root]);
  const started = await cli(["start", "--port", "0", ...rootFlags, ...args, "--", ...piArgs]);
  if (started.code !== 0) throw new Error(`The server did not start: ${started.stderr}`);
  const record = JSON.parse(readFileSync(join(env.PI_CODING_AGENT_DIR, "pi-server", "server.json"), "utf8"));
  return {
    ...record,
    ...{ roots, env, cli, started, port: Number(new URL(record.address).port) },
    /** Gives `{ id, link, token, session }`. */
    pair: async (...words) => JSON.parse((await cli(["pair", "--json", ...words])).stdout),
    greet: (hello = {}, options = {}) => greet(record.url, { ...withToken(record.token), ...hello }, options),
    stop: () => cli(["stop"]),
  };
}

/** An HTTP server that keeps what it is sent. */
export async function startReceiver(respond = (response) => response.end("{}")) {
  const received = [];
  const server = createHttpServer(async (request, response) => {
    const post = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    received.push(post);
    respond(response, post);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { received, port, url: `http://127.0.0.1:${port}`, stop: () => server.close().closeAllConnections() };
}

/** A certificate for localhost, and its key. */
export async function makeCertificate() {
  const { cert, private: key } = await generate([{ name: "commonName", value: "localhost" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "localhost" }] }],
  });
  return { cert, key };
}

/** One pixel. */
export const PICTURE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
};

export const withToken = (token) => ({ auth: { type: "token", token } });

/** Writes a session as Pi would have stored it: `turns` questions and answers, the answers at a cent each. */
export function storeSession(agentFolder, cwd, options = {}) {
  const { id = randomUUID(), turns = 1, name, answer = "An answer.", model = "scripted", at = Date.now() } = options;
  const { promptOf = (turn) => [{ type: "text", text: `Question ${turn}` }] } = options;
  const timestamp = new Date(at).toISOString();
  const cost = { input: 0, output: 0.01, cacheRead: 0, cacheWrite: 0, total: 0.01 };
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost };
  const source = { api: "faux", provider: "scripted", model, usage, stopReason: "stop" };
  const said = (role, text, turn) => ({ role, content: [{ type: "text", text }], timestamp: 1.7e12 + turn });
  const entries = [
    ...(name ? [{ type: "session_info", name }] : []),
    ...Array.from({ length: turns }, (_, turn) => [
      { type: "message", message: { ...said("user", "", turn), content: promptOf(turn) } },
      { type: "message", message: { ...said("assistant", answer, turn), ...source } },
    ]).flat(),
  ].map(({ type, ...rest }, at) => ({ type, id: `e${at}`, parentId: at ? `e${at - 1}` : null, timestamp, ...rest }));
  const folder = join(agentFolder, "sessions", `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);
  const file = join(folder, `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`);
  mkdirSync(folder, { recursive: true });
  const lines = [{ type: "session", version: 3, id, timestamp, cwd }, ...entries];
  writeFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  return { id, file };
}

/** A bare `ws` client that keeps every frame. */
export async function openSocket(url, options = {}) {
  const socket = new WebSocket(url, options);
  const frames = [];
  const closed = new Promise((resolve) => socket.on("close", resolve));
  socket.on("message", (data) => frames.push(JSON.parse(data.toString())));
  await once(socket, "open");
  socket.on("error", () => {});
  let lastId = 0;
  const client = {
    socket,
    frames,
    closed,
    send: (frame) => socket.send(JSON.stringify(frame)),
    events: () => frames.filter(({ type }) => type === "event").map(({ payload }) => payload),
    frame: (fits, from = 0) =>
      eventually(
        () => frames.slice(from).find(fits),
        () => `${fits} after ${JSON.stringify(frames.slice(-3)).slice(0, 2000)}`,
      ),
    event: async (type, from = 0) => (await client.frame((frame) => frame.payload?.type === type, from)).payload,
    /** Pi's response, or the server's error. */
    async request(payload) {
      const [id, from] = [`c${++lastId}`, frames.length];
      client.send({ type: "command", payload: { id, ...payload } });
      const frame = await client.frame(
        (next) => (next.type === "error" && next.id === id) || (next.payload?.id === id && next.payload.command),
        from,
      );
      return frame.payload ?? frame;
    },
    /** The `data` of the server's own reply, or its error. */
    async ask(method, fields = {}) {
      const id = `r${++lastId}`;
      client.send({ type: "request", id, method, ...fields });
      const frame = await client.frame((next) => next.id === id);
      return frame.data ?? frame;
    },
    async run(message) {
      const from = frames.length;
      await client.request({ type: "prompt", message });
      await client.event("agent_settled", from);
      return frames.slice(from);
    },
    close() {
      socket.close();
      return closed;
    },
  };
  return client;
}

/** Says hello. `first` is the welcome, or the refusal. */
export async function greet(url, hello = {}, options = {}) {
  const client = await openSocket(url, options);
  client.send({ type: "hello", protocolVersion: 1, clientId: "test", ...hello });
  return Object.assign(client, { first: await client.frame(() => true) });
}

/** A TCP relay in front of a server, which stands for a network that fails. */
export async function startRelay(port) {
  const pairs = new Set();
  const relay = {
    port,
    down: false,
    /** Return a prefix of the chunk to lose the rest of it. */
    toServer: (chunk) => chunk,
    toClient: (chunk) => chunk,
    /** The connections so far stay open, and carry nothing more. */
    stall() {
      for (const pair of pairs) for (const socket of pair) socket.pause();
    },
    cut() {
      for (const pair of pairs) for (const socket of pair) socket.destroy();
      pairs.clear();
    },
  };
  const listener = createServer((near) => {
    const far = connect(relay.port, "127.0.0.1");
    pairs.add([near, far]);
    for (const [from, to, filter] of [
      [near, far, "toServer"],
      [far, near, "toClient"],
    ]) {
      let broken = false;
      from.setNoDelay().on("data", (chunk) => {
        if (broken) return;
        const passed = relay[filter](chunk);
        broken = passed.length < chunk.length;
        if (broken) to.end(passed, () => from.destroy());
        else to.write(chunk);
      });
      from.on("error", () => {}).on("close", () => to.end());
    }
    if (relay.down) relay.cut();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    relay.cut();
    listener.close();
  };
  return Object.assign(relay, { stop, url: `ws://127.0.0.1:${listener.address().port}` });
}
