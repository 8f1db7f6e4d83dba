import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { makeProject, writeFiles } from "../../support/project.ts";
import { eventually, isRunning, SCRIPTED, START_JOB, script, startHub, storeSession } from "../support.ts";

const idOf = (client) => client.first.sessionState.sessionId;
const said = (frames) => JSON.stringify(frames);
const piOf = async (client) => Number((await client.request({ type: "bash", command: "echo $PPID" })).data.output);
const summaryIn = async (lobby, id) => (await lobby.ask("list")).sessions.find((session) => session.id === id);
const heard = (lobby, id, state) =>
  eventually(() =>
    lobby.frames
      .findLast(({ type }) => type === "sessions")
      .sessions.find((session) => session.id === id && session.state === state),
  );

const SWITCHER = `import { existsSync, writeFileSync } from "node:fs";
export default (pi) => {
  pi.registerCommand("go", { handler: async (file, context) => void (await context.switchSession(file)) });
  pi.on("session_shutdown", async () => {
    if (existsSync("hold")) writeFileSync("held", "");
    while (existsSync("hold")) await new Promise((resolve) => setTimeout(resolve, 10));
  });
};`;

describe("one server with many sessions", () => {
  let [hub, root, outside, lobby, api, web] = [];
  const store = (cwd, options) => storeSession(hub.env.PI_CODING_AGENT_DIR, cwd, options);

  beforeAll(async () => {
    const files = { "api/src/main.ts": "api\n", "api/.gitignore": "dist\n", "api/dist/main.js": "", "web/x": "" };
    [root, outside] = [makeProject({ ...files, "switcher.ts": SWITCHER }), makeProject()];
    symlinkSync(outside, join(root, "way-out"), "junction");
    symlinkSync(join(root, "api"), join(outside, "way-in"), "junction");
    hub = await startHub({ roots: [root], piArgs: [...SCRIPTED, "-e", "switcher.ts"] });
    lobby = await hub.greet({ lobby: true });
    [api, web] = await Promise.all(["api", "web"].map((name) => hub.greet({ cwd: join(root, name), updates: true })));
  });
  afterAll(() => hub.stop());

  it("keeps the sessions of two folders apart", async () => {
    await Promise.all([api.run("for the api"), web.run("for the web")]);
    expect(said(api.frames)).toContain("You said: for the api");
    expect(said(api.frames)).not.toContain("for the web");
    expect(said(web.frames)).not.toContain("for the api");
    expect((await web.request({ type: "bash", command: "ls" })).data.output).toBe("x\n");
    expect(await summaryIn(lobby, idOf(api))).toMatchObject({
      cwd: join(root, "api"),
      preview: "for the api",
      model: "scripted/scripted",
      state: "idle",
      clients: 1,
    });
    expect(said(api.frames)).not.toContain("pi-server:");
  });

  it("tells the lobby when a session works, waits and is idle", async () => {
    const run = api.run(script({ calls: [["wait_for", { file: "go-on" }]] }, { calls: [["ask", {}]] }));
    await heard(lobby, idOf(api), "working");
    writeFiles(root, { "api/go-on": "" });
    await heard(lobby, idOf(api), "waiting");
    const { id } = await api.frame(({ method }) => method === "confirm");
    api.send({ type: "extension_ui_response", id, confirmed: true });
    await run;
    await heard(lobby, idOf(api), "idle");
  });

  it("goes on streaming one session while the Pi of another is killed", async () => {
    const [victim, from, fromWeb] = [await piOf(api), api.frames.length, web.frames.length];
    const answer = "word ".repeat(500);
    const run = web.run(script({ text: answer, calls: [["wait_for", { file: "go-on" }]] }, { text: answer }));
    await web.event("message_update", fromWeb);
    process.kill(victim, "SIGKILL");
    await api.frame(({ code }) => code === "PI_PROCESS_ERROR", from);
    writeFiles(root, { "web/go-on": "" });
    const frames = await run;
    const deltas = frames.map(({ payload }) => payload?.assistantMessageEvent).filter((e) => e?.type === "text_delta");
    expect(deltas.map(({ delta }) => delta).join("")).toBe(answer + answer);
    expect(frames.filter(({ type }) => type === "error")).toEqual([]);
    const snapshot = await api.frame(({ type }) => type === "snapshot", from);
    expect(snapshot.sessionState.sessionId).toBe(idOf(api));
    expect(said(snapshot.messages)).toContain("You said: for the api");
  });

  it("refuses a folder that is not under a root once symlinks are resolved", async () => {
    mkdirSync(`${root}-twin`);
    const folders = [outside, join(root, "way-out"), `${root}/..`, `${root}-twin`, join(root, "missing"), "api", ""];
    for (const cwd of [...folders, join(root, "web/x")]) {
      expect((await hub.greet({ cwd })).first, cwd).toMatchObject({ code: "FORBIDDEN_FOLDER" });
      expect(await lobby.ask("folders", { path: cwd }), cwd).toMatchObject({ code: "FORBIDDEN_FOLDER" });
    }
    expect(await lobby.ask("folders", { path: root })).toEqual({
      folders: [join(root, "api"), join(root, "web")],
      more: false,
    });
    const viewer = await hub.greet({ cwd: join(outside, "way-in"), mode: "ro" });
    expect(idOf(viewer)).toBe(idOf(api));
    await viewer.close();
  });

  it("neither lists nor opens a session that is stored for a folder outside", async () => {
    for (const { id, file } of [store(outside), store(join(root, "way-out"))]) {
      expect(await summaryIn(lobby, id)).toBeUndefined();
      expect((await hub.greet({ session: id })).first.code).toBe("SESSION_NOT_FOUND");
      expect((await lobby.ask("rename", { session: id, name: "x" })).code).toBe("SESSION_NOT_FOUND");
      expect((await web.request({ type: "switch_session", sessionPath: file })).code).toBe("FORBIDDEN_FOLDER");
    }
  });

  it("lets no second Pi open a session's file, by a command or by an extension", async () => {
    const { sessionFile } = api.first.sessionState;
    expect((await web.request({ type: "switch_session", sessionPath: sessionFile })).code).toBe("SESSION_IN_USE");
    await web.request({ type: "prompt", message: `/go ${sessionFile}` });
    await web.frame(({ method, message }) => method === "notify" && message.includes("has that session open"));
    expect((await web.request({ type: "get_state" })).data.sessionId).toBe(idOf(web));
  });

  it("starts one Pi for a crowd that asks for the same folder at once", async () => {
    mkdirSync(join(root, "crowd"));
    const crowd = await Promise.all(
      ["a", "b", "c"].map((clientId) => hub.greet({ cwd: join(root, "crowd"), clientId, share: true })),
    );
    expect(new Set(crowd.map(({ first }) => first.serverId)).size).toBe(1);
    expect(await lobby.ask("stop", { session: idOf(crowd[0]) })).toEqual({});
    await Promise.all(crowd.map(({ closed }) => closed));
    expect(crowd[0].frames.at(-1).code).toBe("SESSION_STOPPED");
    expect(await summaryIn(lobby, idOf(crowd[0]))).toBeUndefined();
  });

  it("follows a Pi into a fork, and leaves the first session stored", async () => {
    const from = web.frames.length;
    writeFiles(root, { "web/hold": "" });
    const cloned = web.request({ type: "clone" });
    await eventually(() => existsSync(join(root, "web/held")));
    await web.request({ type: "get_state" });
    // Who asks for the first session meanwhile must not be handed the second.
    expect((await hub.greet({ session: idOf(web), mode: "ro" })).first.code).toBe("SESSION_MOVED");
    rmSync(join(root, "web/hold"));
    await cloned;
    const { sessionId } = (await web.frame(({ type }) => type === "snapshot", from)).sessionState;
    expect(await summaryIn(lobby, sessionId)).toMatchObject({ state: "idle", clients: 1, preview: "for the web" });
    expect(await summaryIn(lobby, idOf(web))).toMatchObject({ state: "stored", clients: 0 });
    const back = await web.request({ type: "switch_session", sessionPath: web.first.sessionState.sessionFile });
    expect(back.data).toEqual({ cancelled: false });
    expect(await summaryIn(lobby, sessionId)).toMatchObject({ state: "stored" });
  });

  it("lists, renames and pages a stored session, also with a torn last line", async () => {
    const { id, file } = store(root, { turns: 125, name: "Old" });
    appendFileSync(file, '{"type":"message","id":"torn","mess');
    const listed = await summaryIn(lobby, id);
    expect(listed).toMatchObject({ state: "stored", name: "Old", preview: "Question 0", messageCount: 250 });
    await lobby.ask("rename", { session: id, name: " New\nname " });
    expect(await summaryIn(lobby, id)).toMatchObject({ state: "stored", name: "New name" });

    const client = await hub.greet({ session: id, tail: 40 });
    expect(client.first.sessionState.sessionName).toBe("New name");
    expect(client.first.stats.cost).toBeCloseTo(listed.cost);
    expect(client.first.messages).toHaveLength(40);
    await client.run("one more, so that the history grows between pages");
    let { messages, earlier } = client.first;
    while (earlier) {
      const page = await client.ask("history", { before: earlier.cursor, limit: 99 });
      [messages, earlier] = [[...page.messages, ...messages], page.earlier];
    }
    expect(messages).toEqual((await client.request({ type: "get_messages" })).data.messages.slice(0, 250));
    await lobby.ask("rename", { session: id, name: "Running" });
    expect(await summaryIn(lobby, id)).toMatchObject({ state: "idle", name: "Running" });
    await lobby.ask("stop", { session: id });
    expect(await summaryIn(lobby, id)).toMatchObject({ state: "stored", name: "Running" });
  });

  it("lists a session file however it was saved, and skips what is none", async () => {
    const { id, file } = store(root, { turns: 2, name: "Größe" });
    const clean = await summaryIn(lobby, id);
    const text = readFileSync(file, "utf8");
    writeFiles(join(file, ".."), { "empty.jsonl": "", "other.jsonl": "null\n", "folder.jsonl/x": "" });
    for (const saved of [text.replaceAll("\n", "\r\n"), `\ufeff${text}`, text.replaceAll("\n", "\n\n"), text.trim()]) {
      writeFileSync(file, saved);
      expect(await summaryIn(lobby, id)).toEqual({ ...clean, updatedAt: expect.any(Number) });
    }
  });

  it("completes file names from the session's own folder", async () => {
    expect(await api.ask("files", { query: "MAIN" })).toEqual({ paths: ["src/main.ts"], more: false });
    expect((await api.ask("files", { query: "sr" })).paths).toEqual(["src/", "src/main.ts"]);
    expect((await api.ask("files", { query: "../web" })).paths).toEqual([]);
    expect((await web.ask("files", { query: "main" })).paths).toEqual([]);
  });

  it("passes the turn to write between clients that share, and back", async () => {
    await api.close();
    const join = (clientId, more) => hub.greet({ session: idOf(api), clientId, clientName: clientId, ...more });
    const control = (client) => client.frames.findLast(({ type }) => type === "control");
    const desk = await join("desk", { share: true });
    const phone = await join("phone", { share: true });
    expect(phone.first.control).toEqual({ writing: false, writer: "desk" });
    expect((await phone.request({ type: "prompt", message: "no" })).code).toBe("READ_ONLY");
    await phone.ask("take_over");
    expect(said(await phone.run("from the phone"))).toContain("You said");
    expect((await desk.request({ type: "abort" })).code).toBe("READ_ONLY");
    expect(control(desk)).toMatchObject({ writing: false, writer: "phone" });
    await phone.ask("hand_back");
    await eventually(() => control(desk).writing);

    expect((await join("old")).first.code).toBe("CLIENT_ALREADY_CONNECTED");
    const script = await join("script", { takeover: true });
    await eventually(() => control(desk).writer === "script");
    await script.close();
    await eventually(() => control(desk).writing);
    await Promise.all([desk.close(), phone.close()]);
  });

  it.each([
    [{ method: "erase" }, "INVALID_FRAME"],
    [{ method: "constructor" }, "INVALID_FRAME"],
    [{ method: "rename", session: "x", name: "  " }, "INVALID_FRAME"],
    [{ method: "folders", path: "a\0b" }, "INVALID_FRAME"],
    [{ method: "history", before: "1 user 1", limit: 0 }, "INVALID_FRAME"],
    [{ method: "history", before: "1 user 1" }, "INVALID_COMMAND"],
    [{ method: "stop", session: "../../x" }, "SESSION_NOT_FOUND"],
  ])("answers the request %j in the lobby with %s", async ({ method, ...fields }, code) => {
    expect((await lobby.ask(method, fields)).code).toBe(code);
  });

  it("shows its sessions on the command line, and a second start changes nothing", async () => {
    await lobby.ask("rename", { session: idOf(web), name: "Shop \x1b[31mfront" });
    const [list, json, status, again, logs] = await Promise.all(
      [["list"], ["list", "--json"], ["status"], ["start", "--port", "0"], ["logs"]].map((words) => hub.cli(words)),
    );
    expect(list.stdout).toMatch(/web +Shop front +scripted\/scripted +idle +\$0\.00/);
    expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({ id: idOf(web), state: "idle" }));
    expect(hub.started.stdout).toContain(`http://localhost:${hub.port}`);
    for (const { stdout, code } of [status, again]) {
      expect([stdout, code]).toEqual([expect.stringContaining(`${hub.address} (process ${hub.pid})`), 0]);
    }
    expect(again.stdout).toContain("already running");
    expect(logs.stdout).toContain("killed by SIGKILL");
    expect(logs.stdout).not.toContain(hub.token);
  });

  it("continues a conversation after stop and start, on the model that was chosen", async () => {
    const pi = await piOf(web);
    await web.request({ type: "set_model", provider: "other", modelId: "second" });
    const empty = await hub.greet({ cwd: join(root, "crowd"), fresh: true });
    expect((await hub.stop()).code).toBe(0);
    expect(await web.closed).toBe(1001);
    expect(isRunning(pi)).toBe(false);
    expect(await hub.cli(["status"])).toMatchObject({ code: 1, stdout: expect.stringContaining("pi-server start") });

    hub = await startHub({ roots: hub.roots, env: hub.env });
    // A client of version 1 as it was first released: no word of a folder.
    expect((await hub.greet()).first).toMatchObject({ type: "welcome", cwd: root });
    const again = await hub.greet({ cwd: join(root, "web") });
    expect(again.first.sessionState).toMatchObject({ sessionId: idOf(web), model: { id: "second" } });
    expect(said(again.first.messages)).toContain("You said: for the web");
    await again.request({ type: "set_model", provider: "scripted", modelId: "scripted" });
    expect(said(await again.run("and now"))).toContain("You said: and now");
    expect((await hub.greet({ session: idOf(empty) })).first.code).toBe("SESSION_NOT_FOUND");
    const begunAgain = await hub.greet({ session: idOf(empty), cwd: join(root, "crowd"), lazy: true });
    expect(idOf(begunAgain)).toBe(idOf(empty));
  });
});

describe("the running sessions", () => {
  it("are limited, and an unused one makes room", async () => {
    const hub = await startHub({ args: ["--max-sessions", "1", "--idle-timeout", "0"] });
    onTestFinished(hub.stop);
    const first = await hub.greet();
    const pi = await piOf(first);
    expect((await hub.greet({ fresh: true })).first).toMatchObject({ code: "TOO_MANY_SESSIONS" });
    await first.close();
    const second = await eventually(async () => (await hub.greet({ fresh: true })).first.sessionState);
    expect(second.sessionId).not.toBe(idOf(first));
    expect(isRunning(pi)).toBe(false);
  });

  it("keep their Pi while a background job runs, however idle they are", async () => {
    const hub = await startHub({ args: ["--idle-timeout", "1", "--max-sessions", "1"] });
    onTestFinished(hub.stop);
    const [lobby, client] = await Promise.all([hub.greet({ lobby: true }), hub.greet({ updates: true })]);
    const pi = await piOf(client);
    await client.run(START_JOB);
    await client.frame(({ type, jobs }) => type === "state" && jobs?.[0]?.command === "sleep 300");
    await client.close();
    await eventually(async () => (await heard(lobby, idOf(client), "idle")).clients === 0);
    expect((await hub.greet({ fresh: true })).first.code).toBe("TOO_MANY_SESSIONS");
    expect(await summaryIn(lobby, idOf(client))).toMatchObject({ state: "idle", jobs: 1 });
    const back = await hub.greet({ session: idOf(client) });
    expect([back.first.live.jobs.length, await piOf(back)]).toEqual([1, pi]);
    await back.request({ type: "prompt", message: "/hashline stop 1" });
    await back.close();
    await heard(lobby, idOf(client), "stored");
  });

  it("stop when idle with no client, never at work, and come back from a folder of the project's choice", async () => {
    const hub = await startHub({ args: ["--idle-timeout", "1"], piArgs: [...SCRIPTED, "--session-dir", "kept"] });
    onTestFinished(hub.stop);
    const [lobby, client] = await Promise.all([hub.greet({ lobby: true }), hub.greet()]);
    const pi = await piOf(client);
    const message = script({ calls: [["wait_for", { file: "go-on" }]] }, { text: "Finished alone." });
    await client.request({ type: "prompt", message });
    await client.close();
    await eventually(async () => (await heard(lobby, idOf(client), "working")).clients === 0);
    writeFiles(hub.roots[0], { "go-on": "" });
    await heard(lobby, idOf(client), "stored");
    expect(isRunning(pi)).toBe(false);
    expect(existsSync(join(hub.roots[0], "kept"))).toBe(true);
    expect(said((await hub.greet()).first.messages)).toContain("Finished alone.");
  });
});
