// A plain `pi` in a terminal, joined by the server.
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { attempt } from "../../../../src/base/attempt.ts";
import { nameOf, proofOf } from "../../../../src/remote/running-server.ts";
import {
  eventually,
  greet,
  isRunning,
  PICTURE,
  runBin,
  script,
  startHub,
  startReceiver,
  startServer,
  withToken,
} from "../../../remote/support.ts";
import { makeProject, writeFiles } from "../../../support/project.ts";
import { openPi, storedIn } from "./support.ts";

const holdOn = (file) => script({ calls: [["wait_for", { file }]] }, { text: `Past ${file}.` });
const said = (value) => JSON.stringify(value);
const fateOf = (client, id, fate) => client.frame((frame) => frame.promptId === id && frame.fate === fate);

/** The TCP and Unix sockets on which a process listens, by Linux's tables. */
function listenersOf(pid) {
  const held = readdirSync(`/proc/${pid}/fd`).map((fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)));
  const rowsOf = (name) =>
    (attempt(() => readFileSync(`/proc/net/${name}`, "utf8")) ?? "").split("\n").map((row) => row.trim().split(/\s+/));
  const tcp = [...rowsOf("tcp"), ...rowsOf("tcp6")].flatMap((row) => (row[3] === "0A" ? row[9] : []));
  const unix = rowsOf("unix").flatMap((row) => (row[3] === "00010000" ? row[6] : []));
  return [...tcp, ...unix].filter((inode) => held.includes(`socket:[${inode}]`));
}

describe("a Pi in a terminal", () => {
  let [hub, lobby, folders] = [undefined, undefined, 0];
  beforeAll(async () => {
    hub = await startHub({ args: ["--max-sessions", "1", "--ui-timeout", "1"] });
    lobby = await hub.greet({ lobby: true });
  });
  afterAll(() => hub.stop());

  function newDesk(env = {}) {
    const cwd = join(hub.roots[0], `desk-${++folders}`);
    mkdirSync(cwd);
    return { cwd, env: { ...hub.env, ...env } };
  }
  const listedIn = async ({ cwd }) => (await lobby.ask("list")).sessions.filter((session) => session.cwd === cwd);

  async function joinAt(desk, hello = {}) {
    const terminal = await openPi(desk);
    const { id } = await eventually(async () => (await listedIn(desk)).find((session) => session.terminal));
    const client = await hub.greet({
      session: id,
      updates: true,
      fates: true,
      lazy: true,
      clientName: "Phone",
      ...hello,
    });
    onTestFinished(client.close);
    return { terminal, client, id };
  }

  it("is listed as live, and a client and the keyboard drive that very process", async () => {
    const desk = newDesk();
    const { terminal, client, id } = await joinAt(desk);
    expect(client.first.live.terminal).toEqual({});
    await terminal.shows("Attached: Phone");
    expect(said(await client.run("from afar"))).toContain("You said: from afar");
    await terminal.shows("You said: from afar");
    await terminal.say("at the desk");
    await client.frame(({ payload }) => payload?.message?.content?.[0]?.text === "You said: at the desk");
    expect(Number((await client.request({ type: "bash", command: "echo $PPID" })).data.output)).toBe(terminal.pid);
    await terminal.say("!echo typed-$((1+1))", "typed-2");
    await client.frame(({ type, messages }) => type === "snapshot" && said(messages).includes("typed-2"));
    expect((await hub.cli(["list"])).stdout).toContain("idle, in a terminal");

    await client.request({ type: "set_model", provider: "other", modelId: "second" });
    await terminal.shows("A client chose the model Second model.");
    const from = client.frames.length;
    terminal.enter("/model scripted/scripted");
    await client.frame(({ sessionState }) => sessionState?.model.id === "scripted", from);
    expect((await client.request({ type: "new_session" })).error).toContain("can only be done there");
    await lobby.ask("rename", { session: id, name: "Desk" });
    expect(await listedIn(desk)).toMatchObject([{ id, name: "Desk", state: "idle", terminal: true }]);

    await client.close();
    await eventually(() => !terminal.screen().includes("Attached:"), terminal.screen);
    const sent = await runBin("pi-client", ["send", "by a script"], desk).done;
    expect(sent).toMatchObject({ code: 0, stdout: "You said: by a script\n" });
    const asking = runBin("pi-client", ["send", "/confirm"], desk);
    await eventually(() => asking.stderr.includes("at the terminal: Deploy?"));
    terminal.press("Enter");
    expect((await asking.done).stdout).toBe("confirm gave true\n");
    expect(storedIn(desk)).toMatchObject([{ prompts: ["from afar", "at the desk", "by a script"] }]);
  });

  it("lets either side answer a dialog, and names one that only it can show", async () => {
    const { terminal, client, id } = await joinAt(newDesk());
    const notified = (text) => client.frame(({ method, message }) => method === "notify" && message === text);
    terminal.enter("/select");
    const select = await client.frame(({ method }) => method === "select");
    await terminal.shows("Which colour?");
    client.send({ type: "extension_ui_response", id: select.id, value: "red" });
    await terminal.shows('select gave "red"');
    expect(terminal.screen()).not.toContain("Which colour?");

    void client.request({ type: "prompt", message: "/confirm" });
    const confirm = await client.frame(({ method }) => method === "confirm");
    await terminal.shows("Deploy?");
    terminal.press("Enter");
    await notified("confirm gave true");
    await client.frame((frame) => frame.type === "dialog_closed" && frame.id === confirm.id);

    terminal.enter("/editor");
    await client.frame((frame) => frame.terminal?.question === "Edit the note");
    expect((await lobby.ask("list")).sessions.find((session) => session.id === id).state).toBe("waiting");
    const from = client.frames.length;
    terminal.press("Escape");
    await client.frame((frame) => frame.terminal && !frame.terminal.question, from);
  });

  it("keeps each queued prompt in one place, whoever steers or stops", async () => {
    const desk = newDesk();
    const { terminal, client, id } = await joinAt(desk);
    const queue = (promptId, fields) =>
      client.request({ type: "prompt", message: promptId, promptId, streamingBehavior: "steer", ...fields });
    async function hold(file) {
      const from = client.frames.length;
      terminal.enter(holdOn(file));
      await client.event("tool_execution_update", from);
      return () => client.event("agent_settled", from);
    }

    let settled = await hold("first");
    await queue("steered", { images: [PICTURE] });
    await terminal.shows("Steering: steered");
    writeFiles(desk.cwd, { first: "" });
    await Promise.all([fateOf(client, "steered", "taken"), settled()]);

    settled = await hold("never");
    await queue("stopped from the list");
    terminal.enter("typed here");
    await terminal.shows("Steering: typed here");
    expect(await lobby.ask("stop", { session: id })).toEqual({});
    await Promise.all([fateOf(client, "stopped from the list", "returned"), settled()]);
    await terminal.shows(/─\n *typed here *\n─/);
    terminal.press("C-c");

    settled = await hold("never");
    await Promise.all([queue("to the editor"), queue("with a picture", { images: [PICTURE] })]);
    await terminal.shows("Steering: with a picture");
    terminal.press("Escape");
    await Promise.all([
      fateOf(client, "to the editor", "taken"),
      fateOf(client, "with a picture", "returned"),
      settled(),
    ]);
    await terminal.shows(/─\n *to the editor/);
    const [{ prompts, messages }] = storedIn(desk);
    expect(prompts).toEqual([holdOn("first"), "steered", holdOn("never"), holdOn("never")]);
    expect(messages.flatMap(({ promptId }) => promptId ?? [])).toEqual(["steered"]);
  });

  it("leaves its clients with their session when it reloads, moves on or is killed", async () => {
    const desk = newDesk();
    const { terminal, client, id } = await joinAt(desk);
    await terminal.say("first");
    const { token } = await hub.pair("--read-only", "--session", id);
    const viewer = await greet(hub.url, { ...withToken(token), updates: true, clientName: "Forged" });
    await terminal.shows("Attached: Phone, a read-only link");
    expect((await viewer.request({ type: "prompt", message: "no" })).code).toBe("READ_ONLY");

    await terminal.say("/reload", "Reloaded");
    expect(said(await client.run("after the reload"))).toContain("You said: after the reload");
    await terminal.shows("You said: after the reload");

    let from = client.frames.length;
    terminal.enter("/new");
    await client.frame(({ type, live }) => type === "snapshot" && !live.terminal, from);
    const next = await eventually(async () => (await listedIn(desk)).find((one) => one.terminal && one.id !== id));
    await terminal.say("not for the viewer");
    expect(said(await client.run("under the server"))).toContain("You said: under the server");
    await viewer.frame(({ payload }) => payload?.message?.content?.[0]?.text === "You said: under the server");
    expect(said(viewer.frames)).not.toContain("not for the viewer");
    await Promise.all([viewer.close(), client.close()]);

    const other = await hub.greet({ session: next.id, updates: true, fates: true });
    await other.request({ type: "prompt", message: holdOn("never") });
    await other.event("tool_execution_update");
    await other.request({ type: "prompt", message: "queued", promptId: "queued", streamingBehavior: "followUp" });
    from = other.frames.length;
    await terminal.kill();
    await Promise.all([fateOf(other, "queued", "returned"), other.frame(({ code }) => code === "PI_PROCESS_ERROR")]);
    expect(said(await other.run("after the kill"))).toContain("You said: after the kill");
    expect(storedIn(desk).map(({ prompts }) => prompts)).toEqual([
      ["first", "after the reload", "under the server"],
      ["not for the viewer", holdOn("never"), "after the kill"],
    ]);
    await other.close();
  });

  it("keeps to itself by a setting, and the server starts no second Pi beside it", async () => {
    const desk = newDesk({ PI_HASHLINE_REMOTE_SHARE: "0" });
    const terminal = await openPi(desk);
    await terminal.say("in private");
    await terminal.say("/remote", "keeps it to itself");
    const [listed] = await listedIn(desk);
    expect([listed.state, listed.terminal]).toEqual(["stored", undefined]);
    const client = await hub.greet({ session: listed.id, lazy: true, fates: true });
    const refusal = await client.request({ type: "prompt", message: "no", promptId: "no" });
    expect(refusal).toMatchObject({
      code: "SESSION_IN_USE",
      message: expect.stringContaining(`process ${terminal.pid}`),
    });
    await fateOf(client, "no", "returned");
    expect((await lobby.ask("rename", { session: listed.id, name: "x" })).code).toBe("SESSION_IN_USE");
    await client.close();
  });

  it("can be stood in for by nobody but the owner, and only under the roots", async () => {
    const statusOf = (token, cwd, more) =>
      new Promise((resolve) => {
        const headers = { connection: "Upgrade", upgrade: "pi-terminal", authorization: `Bearer ${token}`, ...more };
        request(`${hub.address}/?${new URLSearchParams({ id: "forged", cwd, file: "x" })}`, { headers })
          .on("response", (response) => resolve(response.resume().statusCode))
          .on("upgrade", (_, socket) => resolve(socket.destroy() && 101))
          .end();
      });
    const [root, { token }] = [hub.roots[0], await hub.pair()];
    expect(await Promise.all([statusOf("", root), statusOf(token, root), statusOf(hub.token, makeProject())])).toEqual([
      403, 403, 403,
    ]);
    expect(await statusOf(hub.token, root, { origin: "https://other.example.com" })).toBe(403);
    expect(await statusOf(hub.token, root)).toBe(101);
    const phone = await greet(hub.url, { lobby: true, ...withToken(token) });
    expect((await phone.ask("give_way", { session: "forged" })).code).toBe("INVALID_COMMAND");
    await phone.close();
  });
});

describe("a Pi that starts before any server", () => {
  it("listens on nothing, and /remote starts one and shows a code that no client sees", async () => {
    const desk = { cwd: makeProject(), env: { PI_CODING_AGENT_DIR: makeProject() } };
    onTestFinished(() => runBin("pi-server", ["stop"], desk).done);
    const terminal = await openPi(desk);
    await terminal.say("alone");
    if (process.platform === "linux") expect(listenersOf(terminal.pid)).toEqual([]);
    terminal.enter("/remote --port 0");
    const [, port, token, session] = await terminal.shows(/http:\/\/localhost:(\d+)\/#token=([\w-]+)&session=([\w-]+)/);
    expect(terminal.screen()).toMatch(/█.*Started pi-server/s);
    terminal.press("x");
    const client = await greet(`ws://127.0.0.1:${port}`, { session, updates: true, ...withToken(token) });
    expect(client.first).toMatchObject({ roots: [desk.cwd], live: { terminal: {} } });
    const { pid } = JSON.parse((await runBin("pi-server", ["status", "--json"], desk).done).stdout);
    if (process.platform === "linux") expect([pid, terminal.pid].map((one) => listenersOf(one).length)).toEqual([1, 0]);
    const before = client.frames.length;
    terminal.enter("/remote https://desk.example.com");
    const [, second] = await terminal.shows(/https:\/\/desk\.example\.com\/#token=([\w-]+)/);
    terminal.press("x");
    await client.run("joined");
    expect(said(client.frames.slice(before)) + readFileSync(storedIn(desk)[0].file)).not.toContain(second);

    await runBin("pi-server", ["stop"], desk).done;
    await terminal.say("alone again");
    expect(isRunning(terminal.pid)).toBe(true);
  });
});

describe("a notice for a Pi in a terminal", () => {
  it("waits while someone is at the keyboard, and comes once they have gone", async () => {
    const receiver = await startReceiver();
    const root = makeProject();
    const many = { roots: [root], maxSessions: 1, idleMs: 0, ownerToken: "owner" };
    const record = {};
    const server = await startServer({
      ...{ many, limits: { deskMs: 3000 }, notify: { url: receiver.url, format: "text", withText: true } },
      prove: (challenge) => proofOf(record.token, nameOf(record), challenge),
    });
    onTestFinished(() => server.stop().then(receiver.stop));
    Object.assign(record, { pid: process.pid, url: server.url, token: "owner", address: server.url });
    const agent = makeProject({ "pi-server/server.json": JSON.stringify(record) });
    const terminal = await openPi({ cwd: root, env: { PI_CODING_AGENT_DIR: agent } });
    await eventually(() => server.logged.some((line) => line.includes("has joined")));
    const typing = setInterval(() => terminal.press("Right"), 100);
    onTestFinished(() => clearInterval(typing));
    await terminal.say("seen");
    await terminal.say(script({ calls: [["ask", {}]] }, { text: "Unseen." }), "Deploy?");
    clearInterval(typing);
    const bodies = () => receiver.received.map(({ body }) => body.replace(/ in \S+/, ""));
    await eventually(() => bodies().length > 0);
    terminal.press("Enter");
    await eventually(() => bodies().length > 1);
    expect(bodies()).toEqual(["Pi is waiting for an answer\nDeploy?", "Pi has finished\nUnseen."]);
  });
});
