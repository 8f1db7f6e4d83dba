import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { CHECKPOINT_ENTRY } from "../../../src/checkpoint/runs.ts";
import { advanceLive } from "../../../src/remote/protocol/live.ts";
import { writeFiles } from "../../support/project.ts";
import { eventually, greet, openSocket, script, startServer } from "../support.ts";

let server;
const clients = [];
async function attach(hello = {}) {
  const client = await greet(server.url, hello);
  clients.push(client);
  return client;
}
const view = (clientId, hello = {}) => attach({ clientId, mode: "ro", ...hello });
const isDialog = (frame) => frame.method === "confirm";
const notified = async (client) => (await client.frame((frame) => frame.method === "notify")).message;
const textOf = (message) => message.content.map((block) => block.text ?? "").join("");

beforeAll(async () => {
  server = await startServer();
});
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
afterAll(() => server.stop());

describe("a run", () => {
  it("reaches a bare client in Pi's order, with rising seq", async () => {
    const client = await attach();
    expect(client.first).toMatchObject({ type: "welcome", protocolVersion: 1, messages: [] });
    expect(client.first.sessionState.model.name).toBe("Scripted model");
    const frames = await client.run(
      script({ thinking: "Hm.", calls: [["bash", { command: "echo hi" }]] }, { text: "Said." }),
    );
    const names = frames
      // A checkpoint's entry comes whenever git is done.
      .filter(({ payload }) => payload.message?.role !== "system" && payload.entry?.customType !== CHECKPOINT_ENTRY)
      .map(
        ({ payload }) => payload.assistantMessageEvent?.type ?? [payload.type, payload.message?.role].join(" ").trim(),
      )
      .filter((name, index, all) => name !== all[index - 1]);
    expect(names).toEqual([
      ...["response", "agent_start", "turn_start", "message_start user", "message_end user", "message_start assistant"],
      ...["thinking_start", "thinking_delta", "thinking_end", "toolcall_start", "toolcall_delta", "toolcall_end"],
      ...["message_end assistant", "tool_execution_start", "tool_execution_update", "tool_execution_end"],
      ...["message_start toolResult", "message_end toolResult", "turn_end assistant", "turn_start"],
      ...["message_start assistant", "text_start", "text_delta", "text_end", "message_end assistant"],
      ...["turn_end assistant", "agent_end", "agent_settled"],
    ]);
    expect(frames.map(({ seq }) => seq)).toEqual(frames.map((_, index) => client.first.currentSeq + 1 + index));
  });

  it("carries line separators and astral characters both ways, and stays attachable", async () => {
    const text = "a\u2028b\u2029c 😀";
    await (await attach()).run(text);
    expect(textOf((await view("later")).first.messages.at(-1))).toBe(`You said: ${text}`);
  });

  it("takes a command sent right behind hello", async () => {
    const client = await openSocket(server.url);
    clients.push(client);
    client.send({ type: "hello", protocolVersion: 1, clientId: "eager" });
    expect(await client.request({ type: "get_state" })).toMatchObject({ success: true });
    expect(client.frames[0].type).toBe("welcome");
  });
});

describe("clients", () => {
  it("get only their own responses, even under the same ids", async () => {
    const [writer, viewer] = [await attach(), await view("test")];
    await Promise.all([writer.request({ type: "get_state" }), viewer.request({ type: "get_commands" })]);
    await writer.run("hello");
    await viewer.event("agent_settled");
    const responses = (client) => client.events().flatMap(({ type, command }) => (type === "response" ? command : []));
    expect(responses(writer)).toEqual(["get_state", "prompt"]);
    expect(responses(viewer)).toEqual(["get_commands"]);
  });

  it("are one writer at a time, unless the second takes over", async () => {
    const first = await attach();
    expect((await attach({ clientId: "b" })).first.message).toBe("Another client already connected");
    expect((await attach({ clientId: "b", takeover: true })).first.type).toBe("welcome");
    await first.closed;
    expect(first.frames.at(-1).code).toBe("TAKEN_OVER");
  });

  it("replace their own dead connection at once", async () => {
    const dead = await attach();
    dead.socket.pause();
    expect((await attach()).first.type).toBe("welcome");
    dead.socket.resume();
    await dead.frame(({ code }) => code === "REPLACED");
  });

  it("can change nothing as viewers", async () => {
    const [writer, viewer] = [await attach(), await view("v", { takeover: true })];
    for (const type of ["prompt", "bash", "abort", "new_session", "export_html", "get_anything"]) {
      expect((await viewer.request({ type, message: "hi", command: "touch made" })).code).toBe("READ_ONLY");
    }
    void writer.request({ type: "prompt", message: "/confirm" });
    const { id } = await viewer.frame(isDialog);
    viewer.send({ type: "extension_ui_response", id, confirmed: true });
    expect((await viewer.frame((frame) => frame.type === "error" && frame.id === id)).code).toBe("READ_ONLY");
    writer.send({ type: "extension_ui_response", id, confirmed: false });
    expect(await notified(writer)).toBe("confirm gave false");
    expect(existsSync(join(server.cwd, "made"))).toBe(false);
  });

  it("hear of shell commands, a new model and a new session only if they ask for updates", async () => {
    const [writer, viewer] = [await attach(), await view("v", { updates: true })];
    await writer.request({ type: "bash", command: "echo out" });
    expect(await writer.event("bash_execution_update")).toMatchObject({ id: "c1", delta: "out\n" });
    expect((await viewer.frame(({ type }) => type === "shell_end")).message).toMatchObject({
      command: "echo out",
      output: "out\n",
    });
    await writer.request({ type: "set_model", provider: "other", modelId: "second" });
    await viewer.frame(({ type, sessionState }) => type === "state" && sessionState.model.id === "second");
    await writer.request({ type: "set_model", provider: "scripted", modelId: "scripted" });
    await writer.request({ type: "new_session" });
    expect((await viewer.frame(({ type }) => type === "snapshot")).messages).toEqual([]);
    expect(new Set(writer.frames.map(({ type }) => type))).toEqual(
      new Set(["welcome", "event", "extension_ui_request"]),
    );
    expect((await view("old", { lastSeq: writer.first.currentSeq })).first.resumed).toBe(false);
  });
});

describe("attaching", () => {
  it("with lastSeq replays exactly what was missed, responses included", async () => {
    const writer = await attach();
    const frames = await writer.run(script({ calls: [["flood", { updates: 5, bytes: 10 }]] }));
    await writer.close();
    const again = await attach({ lastSeq: writer.first.currentSeq });
    await again.event("agent_settled");
    expect(again.first.resumed).toBe(true);
    expect(again.frames.slice(1)).toEqual(frames);
  });

  it("never resumes the sequence of another server", async () => {
    const { currentSeq } = (await attach()).first;
    for (const hello of [{ lastSeq: currentSeq, serverId: "another" }, { lastSeq: 3 }, { lastSeq: currentSeq + 1e6 }]) {
      expect((await view("v", hello)).first.resumed).toBe(false);
    }
  });

  it("afresh shows the running tool, the queue and the status", async () => {
    const writer = await attach();
    await writer.request({ type: "prompt", message: script({ calls: [["wait_for", { file: "go" }]] }) });
    await writer.event("tool_execution_update");
    await writer.request({ type: "steer", message: "and then" });
    const late = await view("late");
    expect(late.first.live).toMatchObject({
      running: true,
      tools: [{ toolName: "wait_for", args: { file: "go" }, result: { content: [{ text: "still waiting" }] } }],
      queue: { steering: ["and then"] },
    });
    expect((await late.frame(({ method }) => method === "setStatus")).statusText).toBe("status from start-up");
    writeFiles(server.cwd, { go: "" });
    await late.event("agent_settled");
    expect(late.frames.reduce(advanceLive, late.first.live)).toMatchObject({
      running: false,
      tools: [],
      queue: { steering: [] },
    });
  });

  it("does not double a message that Pi has stored but not yet announced", async () => {
    const writer = await attach();
    await writer.request({ type: "prompt", message: script({ text: "linger" }) });
    await eventually(() => existsSync(join(server.cwd, "lingering")));
    const late = await view("late");
    writeFiles(server.cwd, { "stop-lingering": "" });
    await late.event("agent_settled");
    const ended = late.events().flatMap(({ type, message }) => (type === "message_end" ? message : []));
    expect(textOf(late.first.live.message)).toBe("linger");
    expect([...late.first.messages, ...ended]).toEqual((await writer.request({ type: "get_messages" })).data.messages);
  });
});

describe("a dialog", () => {
  it("waits for a client, and is replayed until it is answered and never after", async () => {
    const first = await attach();
    first.send({ type: "command", payload: { type: "prompt", message: "/confirm" } });
    const dialog = await first.frame(isDialog);
    await first.close();
    expect(await (await view("resuming", { lastSeq: dialog.seq })).frame(isDialog)).toEqual(dialog);
    const second = await attach({ clientId: "b" });
    expect(await second.frame(isDialog)).toEqual(dialog);
    second.send({ type: "extension_ui_response", id: dialog.id, value: "yes" });
    await second.frame(({ code }) => code === "INVALID_FRAME");
    second.send({ type: "extension_ui_response", id: dialog.id, confirmed: true });
    expect(await notified(second)).toBe("confirm gave true");
    second.send({ type: "extension_ui_response", id: dialog.id, confirmed: true });
    await second.frame(({ code }) => code === "DIALOG_CLOSED");
    const replayed = await view("v", { lastSeq: first.first.currentSeq });
    await notified(replayed);
    expect(replayed.frames.filter(isDialog)).toEqual([]);
    expect(replayed.first.live.dialogs).toEqual([]);
  });

  it("expires by its own timeout, as cancelled", async () => {
    const client = await attach();
    await client.request({ type: "prompt", message: "/confirm 50" });
    expect(await notified(client)).toBe("confirm gave false");
    await client.frame(({ code }) => code === "EXTENSION_UI_TIMEOUT");
    expect((await view("v")).first.live.dialogs).toEqual([]);
  });

  it("does not hold up an abort", async () => {
    const client = await attach();
    await client.request({ type: "prompt", message: script({ calls: [["ask", {}]] }) });
    await client.frame(isDialog);
    expect(await client.request({ type: "abort" })).toMatchObject({ success: true });
    expect(textOf((await client.event("tool_execution_end")).result)).toBe("confirmed: false");
  });
});

describe("bad input", () => {
  const command = (payload) => JSON.stringify({ type: "command", payload });

  it.each([
    ["null", "INVALID_HELLO"],
    ["{", "INVALID_HELLO"],
    [command({ type: "get_state" }), "INVALID_HELLO"],
    ['{"type":"hello","protocolVersion":1}', "INVALID_HELLO"],
    ['{"type":"hello","protocolVersion":1,"clientId":"a","mode":"root"}', "INVALID_HELLO"],
    ['{"type":"hello","protocolVersion":1,"clientId":"a","lastSeq":-1}', "INVALID_HELLO"],
    ['{"type":"hello","protocolVersion":2,"clientId":"a"}', "INCOMPATIBLE_PROTOCOL"],
  ])("in place of hello ends the connection: %s", async (text, code) => {
    const client = await openSocket(server.url);
    client.socket.send(text);
    await client.closed;
    expect(client.frames).toMatchObject([{ type: "error", code }]);
  });

  it("after hello gets a coded error, and harms neither Pi nor the connection", async () => {
    const [client, pid] = [await attach({ updates: true }), server.piPid()];
    const cases = [
      ...["null", "[]", "{", '{"type":"hello"}', Buffer.from("{}"), '{"type":"extension_ui_response","id":"a"}'].map(
        (text) => [text, "INVALID_FRAME"],
      ),
      ...[
        command(null),
        command({}),
        command({ type: "prompt" }),
        command({ type: "prompt", message: "a", images: [null] }),
        command({ type: "get_state", id: {} }),
        command({ type: "extension_ui_response", id: "a", confirmed: true }),
      ].map((text) => [text, "INVALID_COMMAND"]),
    ];
    for (const [text, code] of cases) {
      const from = client.frames.length;
      client.socket.send(text);
      expect((await client.frame(({ type }) => type === "error", from)).code, String(text)).toBe(code);
    }
    client.socket.send(
      `{"type":"command","payload":{"type":"x","id":"deep","x":${"[".repeat(1e5)}${"]".repeat(1e5)}}}`,
    );
    expect((await client.frame(({ id }) => id === "deep")).code).toBe("INVALID_COMMAND");
    expect(await client.request({ type: "constructor" })).toMatchObject({ error: "Unknown command: constructor" });
    client.send({ type: "ping" });
    await client.frame(({ type }) => type === "pong");
    expect(server.piPid()).toBe(pid);
  });

  it("that is too large is refused, and far sooner before hello", async () => {
    for (const [client, size] of [
      [await attach(), 16 * 2 ** 20 + 1],
      [await openSocket(server.url), 2 ** 20],
    ]) {
      client.socket.send("x".repeat(size));
      await client.closed;
      expect(client.frames.at(-1).code).toBe("FRAME_TOO_LARGE");
    }
  });
});

describe("serve's one session", () => {
  it("answers the newer frames, but starts and stops no other", async () => {
    const own = await startServer({ files: { "notes.md": "" } });
    onTestFinished(own.stop);
    const client = await greet(own.url, { session: "from an earlier server" });
    const session = client.first.sessionState.sessionId;
    await client.run("first");
    await client.request({ type: "new_session" });
    await client.ask("rename", { session, name: "Earlier" });
    expect(await client.ask("list")).toMatchObject({
      roots: [],
      sessions: [{ state: "idle" }, { id: session, state: "stored", name: "Earlier", preview: "first" }],
    });
    expect((await client.ask("files", { query: "no" })).paths).toEqual(["notes.md"]);
    expect((await client.ask("stop", { session })).code).toBe("INVALID_COMMAND");
    expect((await greet(own.url, { clientId: "other", fresh: true })).first.code).toBe("INVALID_HELLO");
  });
});
