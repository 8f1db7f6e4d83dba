// pi-server as a process, with a bare WebSocket client and with pi-client.
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { makeProject, piCliPath, repoRoot } from "../../support/project.ts";

const TOKEN = "a-token-that-only-this-test-knows";
const ORIGIN = "https://app.example.com";
const PI_ARGUMENTS = [
  ...["-e", join(repoRoot, "test/support/scripted-model.ts"), "-e", join(import.meta.dirname, "dialog-extension.ts")],
  ...["--model", "scripted/scripted"],
];

async function until(probe) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(10)) {
    const found = probe();
    if (found) return found;
  }
  throw new Error(`Timed out on ${probe}`);
}

/** Keeps the type of what differs from run to run, and only the outline of what Pi defines. */
function outline(value, key) {
  if (["seq", "currentSeq", "serverId", "stats", "sessionState"].includes(key)) return `<${typeof value}>`;
  if (key === "id" && /^[\da-f-]{36}$/.test(value)) return "<uuid>";
  if (key === "payload") return { type: value.type, id: value.id, command: value.command, success: value.success };
  if (value?.role) return { role: value.role };
  if (Array.isArray(value)) return value.map((item) => outline(item));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, outline(field, name)]));
}

const distinct = (frames) => [...new Map(frames.map((frame) => [JSON.stringify(frame), frame])).values()];

async function connect(url, hello, options) {
  const socket = new WebSocket(url, options);
  const frames = [];
  socket.on("message", (data) => frames.push(JSON.parse(data)));
  await once(socket, "open");
  /** Sends `frame`, and gives all that comes up to the first frame that `ends` it. */
  async function exchange(frame, ends = () => true) {
    const from = frames.length;
    socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
    return frames.slice(from, from + (await until(() => frames.slice(from).findIndex(ends) + 1)));
  }
  const auth = { type: "token", token: TOKEN };
  const [first] = await exchange({ type: "hello", protocolVersion: 1, clientId: "pin", auth, ...hello });
  const command = (payload, ends) => exchange({ type: "command", payload }, ends);
  return { socket, frames, first, exchange, command };
}

const is = (type) => (frame) => frame.type === type || frame.payload?.type === type || frame.method === type;

async function talk(url, cases) {
  const note = (name, frames) => {
    cases[name] = Array.isArray(frames) ? { frames: distinct(outline(frames)) } : outline(frames);
  };
  const last = async (frames) => (await frames).at(-1);
  const writer = await connect(url, { updates: true }, { origin: ORIGIN });
  note("welcome", writer.first);
  note("ping", await last(writer.exchange({ type: "ping" }, is("pong"))));
  const prompt = (id, message) => ({ id, type: "prompt", message });
  const run = await writer.command(prompt("run", '[{"calls":[["ls",{}]]}]'), is("agent_settled"));
  note("a run", run.filter(is("event")));
  note("state", await until(() => writer.frames.find(is("state"))));
  const shell = await writer.command({ id: "sh", type: "bash", command: "echo hi" }, is("shell_end"));
  note("a shell command", [shell.find(is("shell_start")), shell.at(-1)]);
  await until(() => writer.frames.find(({ payload }) => payload?.id === "sh" && payload.command));

  const dialog = await last(writer.command(prompt("ask", "/ask"), is("confirm")));
  note("a dialog", dialog);
  const viewer = await connect(url, { clientId: "viewer", mode: "ro" });
  note("welcome of a viewer, with a dialog open", viewer.first);
  const answer = { type: "extension_ui_response", id: dialog.id, confirmed: true };
  await writer.exchange(answer, ({ statusKey }) => statusKey === "answer");
  note("an answered dialog", writer.frames.findLast(is("setStatus")));
  note("dialog_closed", await until(() => writer.frames.find(is("dialog_closed"))));
  await until(() => writer.frames.find(({ payload }) => payload?.id === "ask"));

  note("DIALOG_CLOSED", await last(writer.exchange(answer, is("error"))));
  note("INVALID_FRAME", await last(writer.exchange("{", is("error"))));
  note("INVALID_COMMAND", await last(writer.command({ id: "bad" }, is("error"))));
  note("READ_ONLY", await last(viewer.command(prompt("no", "hi"), is("error"))));
  for (const [code, hello] of Object.entries({
    INVALID_HELLO: { clientId: 7 },
    INCOMPATIBLE_PROTOCOL: { protocolVersion: 99 },
    UNAUTHORIZED: { auth: { type: "token", token: "wrong" } },
    CLIENT_ALREADY_CONNECTED: { clientId: "rival" },
    FRAME_TOO_LARGE: { padding: "x".repeat(400_000) },
  })) {
    note(code, (await connect(url, hello)).first);
  }

  const { serverId, currentSeq } = writer.first;
  const back = await connect(url, { updates: true, serverId, lastSeq: currentSeq });
  const { resumed, messages, commands } = back.first;
  note("welcome on resuming", { resumed, messages, commands });
  note("REPLACED", await until(() => writer.frames.find(({ code }) => code === "REPLACED")));
  const { live, ...snapshot } = await last(back.command({ id: "new", type: "new_session" }, is("snapshot")));
  note("snapshot", { ...snapshot, live: { running: live.running } });
  return back;
}

export async function capture({ start, run }) {
  const cases = {};
  const cwd = makeProject({ token: TOKEN, "wrong-token": `not-${TOKEN}`, "work/a.txt": "" });
  const flags = [
    ...["--port", "0", "--host", "127.0.0.1", "--cwd", "work", "--pi-cli-path", piCliPath],
    ...["--ui-timeout", "100000", "--token-file", "token", "--allow-origin", ORIGIN],
  ];
  const server = start("pi-server", ["serve", ...flags, "--", ...PI_ARGUMENTS], { cwd });
  try {
    await until(() => server.output.stdout.includes("\n") || server.child.exitCode !== null);
    const port = /listening on ws:\/\/\S+?:(\d+)/.exec(server.output.stdout)?.[1];
    if (!port) throw new Error(`The server did not start: ${server.output.stderr}`);
    const url = `ws://127.0.0.1:${port}`;
    cases["GET /healthz"] = { status: (await fetch(`http://127.0.0.1:${port}/healthz`)).status };
    const writer = await talk(url, cases);

    const client = async (args, options) => {
      const { exitCode, stdout } = await run("pi-client", args, { cwd, ...options });
      return { exitCode, stdout };
    };
    cases["pi-client send --takeover"] = await client(["send", url, "hi", "--token-file", "token", "--takeover"]);
    cases.TAKEN_OVER = await until(() => writer.frames.find(({ code }) => code === "TAKEN_OVER"));
    cases["pi-client send -"] = await client(["send", url, "-"], { input: "piped", env: { PI_SERVER_TOKEN: TOKEN } });
    cases["pi-client connect, refused"] = await client(["connect", url, "--read-only", "--token-file", "wrong-token"]);
    cases["pi-client, wrong usage"] = await client(["connect", "--nonsense"]);
  } finally {
    server.child.kill();
    cases["pi-server, stopped"] = { exitCode: (await server.done).exitCode };
  }
  for (const args of ["serve --nonsense", "serve --tls-cert token --tls-key token"]) {
    cases[`pi-server ${args}`] = { exitCode: (await run("pi-server", args.split(" "), { cwd })).exitCode };
  }
  return cases;
}
