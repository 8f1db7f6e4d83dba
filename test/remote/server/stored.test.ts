// Sessions with no Pi, and what a Pi must take up from its file.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LIMITS } from "../../../src/remote/protocol/limits.ts";
import { CHOICES_VARIABLE } from "../../../src/remote/server/pi/hooks.ts";
import { createReplayBuffer } from "../../../src/remote/server/session/replay.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { greet, SCRIPTED, script, startHub, storeSession, withToken } from "../support.ts";

const said = (frames) => JSON.stringify(frames);
const idOf = (client) => client.first.sessionState.sessionId;
const DAY_MS = 86_400_000;

describe("a server", () => {
  let [hub, lobby] = [];
  const store = (options) => storeSession(hub.env.PI_CODING_AGENT_DIR, hub.roots[0], options);
  const summaryOf = async (id) => (await lobby.ask("list")).sessions.find((session) => session.id === id);
  beforeAll(async () => {
    hub = await startHub({ args: ["--max-sessions", "1"] });
    lobby = await hub.greet({ lobby: true });
  });
  afterAll(() => hub.stop());

  it("starts and stops nothing for a viewer, however full it is", async () => {
    const other = await hub.greet({ fresh: true });
    await other.run("another project's work");
    await other.close();
    const { id, file } = store({ turns: 3, name: "Old", at: Date.now() - 20 * DAY_MS });
    const [before, { token }] = [readFileSync(file, "utf8"), await hub.pair("--read-only", "--session", id)];
    const viewers = [
      await greet(hub.url, { ...withToken(token), tail: 2 }),
      await hub.greet({ session: id, mode: "ro", tail: 2 }),
      await hub.greet({ session: id, lazy: true, tail: 2 }),
    ];
    for (const { first, ask } of viewers) {
      expect(first).toMatchObject({
        sessionState: { sessionName: "Old", model: { name: "scripted" } },
        stats: { userMessages: 3 },
      });
      expect((await ask("history", { before: first.earlier.cursor })).messages).toHaveLength(4);
    }
    expect((await viewers[0].request({ type: "get_messages" })).data.messages).toHaveLength(6);
    expect((await viewers[1].request({ type: "get_commands" })).error).toContain("stored");
    expect([(await summaryOf(id)).state, (await summaryOf(idOf(other))).state]).toEqual(["stored", "idle"]);
    expect(readFileSync(file, "utf8")).toBe(before);

    await viewers[2].request({ type: "get_commands" });
    expect(await summaryOf(id)).toMatchObject({
      state: "idle",
      updatedAt: expect.toSatisfy((at) => at < Date.now() - DAY_MS),
    });
    await viewers[2].run("awake");
    await viewers[0].frame((frame) => said(frame).includes("You said: awake"));
    await Promise.all(viewers.map((viewer) => viewer.close()));
  });

  it("shows the real history, whatever has left the model's context, live and stored", async () => {
    const writer = await hub.greet({ fresh: true });
    await writer.run("early");
    await writer.run("make room");
    expect(said(await writer.request({ type: "get_messages" }))).not.toContain("You said: early");
    const live = await hub.greet({ session: idOf(writer), mode: "ro" });
    await lobby.ask("stop", { session: idOf(writer) });
    const stored = await hub.greet({ session: idOf(writer), mode: "ro" });
    expect(said(live.first.messages)).toMatch(
      /You said: early.*You said: make room.*Recap: old replies left.*A late note/,
    );
    expect(stored.first.messages).toEqual(live.first.messages);
  });

  it("follows an extension that goes back in the tree, or closes its own dialog", async () => {
    const client = await hub.greet({ fresh: true, updates: true });
    for (const text of ["kept", "undone"]) await client.run(text);
    await client.request({ type: "prompt", message: "/rewind" });
    const { messages } = await client.frame(({ type }) => type === "snapshot");
    expect([said(messages).includes("You said: kept"), said(messages).includes("undone")]).toEqual([true, false]);

    const asking = client.request({ type: "prompt", message: "/withdraw withdrawn" });
    const { id } = await client.frame(({ title }) => title === "Staying?");
    writeFiles(hub.roots[0], { withdrawn: "" });
    await client.frame(({ type }) => type === "dialog_closed");
    expect((await hub.greet({ session: idOf(client), mode: "ro" })).first.live.dialogs).toMatchObject([{ id }]);
    client.send({ type: "extension_ui_response", id, confirmed: true });
    await asking;

    // Pi's own fork, which would go back to the server's --model.
    await client.request({ type: "set_model", provider: "other", modelId: "second" });
    const from = client.frames.length;
    await client.request({ type: "clone" });
    const { sessionState } = await client.frame(({ type }) => type === "snapshot", from);
    expect(sessionState.model.id).toBe("second");
    expect(said(await client.request({ type: "get_commands" }))).not.toContain("pi-server");
    await lobby.ask("stop", { session: sessionState.sessionId });
  });

  it("gives a queued prompt to the client that takes it back, and refuses one that it has given up", async () => {
    const phone = await hub.greet({ fresh: true, clientId: "phone", share: true, fates: true });
    const session = idOf(phone);
    await phone.request({ type: "prompt", message: script({ calls: [["wait_for", { file: "never" }]] }) });
    await phone.event("tool_execution_update");
    await phone.request({ type: "prompt", message: "mine", streamingBehavior: "followUp", promptId: "a" });
    const desk = await hub.greet({ session, clientId: "desk", share: true, takeover: true });
    expect((await desk.request({ type: "clear_queue", own: [] })).data.others).toEqual([{ text: "mine", images: [] }]);
    await phone.frame(({ promptId, fate }) => promptId === "a" && fate === "taken");
    expect(await desk.ask("fate", { session, promptId: "late" })).toEqual({ fate: "returned" });
    expect((await desk.request({ type: "prompt", message: "late", promptId: "late" })).code).toBe("INVALID_COMMAND");
    await lobby.ask("stop", { session });
  });

  it("keeps a command that pi-server stop cuts short, and a named session of the release before", async () => {
    const client = await hub.greet({ fresh: true });
    void client.request({ type: "bash", command: "echo so far; sleep 600" });
    await client.event("bash_execution_update");
    await hub.stop();
    const named = { id: randomUUID(), cwd: hub.roots[0], name: "Only a name", updatedAt: 1 };
    const file = join(client.first.sessionState.sessionFile, "..", `old_${named.id}.jsonl`);
    writeFiles(hub.env.PI_CODING_AGENT_DIR, {
      "pi-server/sessions.json": said({ folders: [], unwritten: [{ ...named, file }] }),
    });
    hub = await startHub({ roots: hub.roots, env: hub.env });
    lobby = await hub.greet({ lobby: true });
    const { messages } = (await hub.greet({ session: idOf(client) })).first;
    expect(messages).toMatchObject([{ role: "bashExecution", output: "so far\n", cancelled: true }]);
    expect(await summaryOf(named.id)).toMatchObject({ name: "Only a name" });
  });
});

it("gives a session its own model or the default, though an extension is slow to offer it", async () => {
  const slow = `import { fauxProvider } from "@earendil-works/pi-ai";
    export default (pi) => {
      const { provider } = fauxProvider({ provider: "slow", models: [{ id: "usual" }, { id: "own" }] });
      // Pi loses this race only at times. Here it always does: the variable is there until Pi has chosen.
      const resolve = async (...args) => (process.env.${CHOICES_VARIABLE} ? undefined : provider.auth.apiKey.resolve(...args));
      pi.registerProvider({ ...provider, auth: { apiKey: { ...provider.auth.apiKey, resolve } } });
    };`;
  const agent = makeProject({
    "settings.json": said({ defaultProvider: "slow", defaultModel: "usual" }),
    "extensions/slow.ts": slow,
  });
  const hub = await startHub({ piArgs: SCRIPTED.slice(0, -2), env: { PI_CODING_AGENT_DIR: agent } });
  onTestFinished(hub.stop);
  const first = await hub.greet({ fresh: true });
  expect(first.first.sessionState.model.id).toBe("usual");
  const { id } = storeSession(agent, hub.roots[0]);
  expect((await hub.greet({ session: id })).first.sessionState.model.id).toBe("scripted");
});

it("the replay buffer sheds to its share of memory only what every client has been sent", () => {
  const buffer = createReplayBuffer(LIMITS);
  const start = buffer.newest();
  for (let count = 0; count < 1000; count++) buffer.append("x".repeat(744));
  buffer.shed(start + 100, 10_000);
  expect([buffer.reaches(start + 99), buffer.reaches(start + 100)]).toEqual([false, true]);
  buffer.shed(buffer.newest(), 10_000);
  expect([buffer.reaches(start + 989), buffer.reaches(start + 990)]).toEqual([false, true]);
});
