import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { LIMITS } from "../../src/remote/protocol/limits.ts";
import { createPiServer } from "../../src/remote/server/server.ts";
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

/** Polls until `probe` gives something, and says what it was waiting for if that never comes. */
export async function eventually(probe, explain = () => String(probe)) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(10)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Timed out on: ${explain()}`);
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // A killed process that nobody has reaped yet still takes signals.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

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
