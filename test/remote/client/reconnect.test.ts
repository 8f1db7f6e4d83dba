import * as fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { attach } from "../../../src/remote/client/remote.ts";
import { advanceLive } from "../../../src/remote/protocol/live.ts";
import { nodeTransport } from "../../../src/remote/terminal/dial.ts";
import { eventually, greet, openSocket, script, startRelay, startServer } from "../support.ts";

const seeded = (min, max, numRuns) => fc.sample(fc.integer({ min, max }), { seed: 6, numRuns, unbiased: true });
const ESSAY = Array.from({ length: 2500 }, (_, index) => `word${index}`).join(" ");
const deltaOf = (frame) =>
  frame.payload?.assistantMessageEvent?.type === "text_delta" ? frame.payload.assistantMessageEvent.delta : "";

let server;
let relay;
beforeAll(async () => {
  vi.stubEnv("SCRIPTED_MODEL_SPEED", "2000");
  server = await startServer({ limits: { replayBytes: 4 * 2 ** 20 } });
  relay = await startRelay(server.port);
});
afterEach(() => Object.assign(relay, { toServer: (chunk) => chunk, toClient: (chunk) => chunk }));
afterAll(() => {
  relay.stop();
  return server.stop();
});

describe("in mid-stream", () => {
  it("100 seeded disconnects lose and double nothing", async () => {
    const witness = await greet(server.url, { clientId: "witness", mode: "ro" });
    const got = [];
    const lastSeq = () => got.at(-1)?.seq ?? witness.first.currentSeq;
    async function take(count, then = () => {}) {
      const client = await openSocket(server.url);
      client.socket.on("message", (data) => {
        const frame = JSON.parse(data.toString());
        if (frame.type === "welcome") then(client);
        if (frame.type !== "event" || count === 0) return;
        got.push(frame);
        if (--count === 0 || frame.payload.type === "agent_settled") client.socket.terminate();
      });
      client.send({ type: "hello", protocolVersion: 1, clientId: "flaky", lastSeq: lastSeq() });
      await client.closed;
      expect(client.frames[0].resumed).toBe(true);
    }
    await take(12, (client) =>
      client.send({ type: "command", payload: { type: "prompt", message: script({ text: ESSAY }) } }),
    );
    for (const count of await seeded(1, 20, 100)) await take(count);
    expect(deltaOf(got.at(-1))).not.toBe("");
    await take(Infinity);
    await witness.event("agent_settled");
    expect(got.map(deltaOf).join("")).toBe(ESSAY);
    expect(got.slice(1)).toEqual(witness.frames.filter(({ type }) => type === "event"));
    await witness.close();
  });

  it("a fresh attach meets the events that follow with no gap or overlap", async () => {
    const writer = await greet(server.url);
    await writer.request({ type: "prompt", message: script({ text: ESSAY }) });
    await writer.frame(deltaOf);
    const viewers = [];
    for (let index = 0; index < 10; index++)
      viewers.push(await greet(server.url, { clientId: `v${index}`, mode: "ro" }));
    await writer.event("agent_settled");
    const inFlight = viewers.filter(({ first }) => first.live.message);
    expect(inFlight.length).toBeGreaterThan(0);
    for (const viewer of inFlight) {
      await viewer.event("agent_settled");
      expect(viewer.frames.filter(deltaOf).reduce(advanceLive, viewer.first.live).message.content[0].text).toBe(ESSAY);
    }
    await Promise.all([writer, ...viewers].map((client) => client.close()));
  });
});

describe("the client", () => {
  async function expectPisHistory(remote) {
    await remote.until((view) => !view.live.running);
    expect(remote.view().items).toEqual((await remote.request({ type: "get_messages" })).messages);
  }
  const detach = (remote) => {
    remote.close();
    return remote.ended;
  };

  it("ends with Pi's own history when the network tears frames apart", async () => {
    const remote = await attach({ transport: nodeTransport(relay.url) });
    const budgets = await seeded(40_000, 120_000, 4);
    relay.toClient = (chunk) => {
      if (budgets.length === 0) return chunk;
      budgets[0] -= chunk.length;
      return budgets[0] < 0 ? chunk.subarray(0, budgets.shift()) : chunk;
    };
    await remote.request({ type: "prompt", message: script({ text: ESSAY.slice(0, 12_000) }) });
    await expectPisHistory(remote);
    expect(budgets).toEqual([]);
    expect(remote.view().epoch).toBe(1);
    await detach(remote);
  });

  it.each(["toServer", "toClient"])("runs a prompt exactly once when the connection dies %s", async (direction) => {
    const remote = await attach({ transport: nodeTransport(relay.url) });
    relay[direction] = (chunk) => {
      relay[direction] = (next) => next;
      return chunk.subarray(0, 0);
    };
    expect(await remote.request({ type: "prompt", message: direction })).toEqual({ disposition: "started" });
    await expectPisHistory(remote);
    expect(
      remote.view().items.filter(({ role, content }) => role === "user" && content[0].text === direction),
    ).toHaveLength(1);
    await detach(remote);
  });

  it("does not send a prompt again to a server that restarted", async () => {
    const [remote, other] = await Promise.all([attach({ transport: nodeTransport(relay.url) }), startServer()]);
    relay.toServer = (chunk) => {
      Object.assign(relay, { port: other.port, toServer: (next) => next });
      return chunk.subarray(0, 0);
    };
    await expect(remote.request({ type: "prompt", message: "once" })).rejects.toThrow("not sent again");
    expect(remote.view().items).toEqual([]);
    await expectPisHistory(remote);
    relay.port = server.port;
    await detach(remote);
    await other.stop();
  });
});

describe("a client that stops reading", () => {
  it("is spared stale tool updates, and does not hold Pi up", async () => {
    const [writer, slow] = [await greet(server.url), await greet(server.url, { clientId: "slow", mode: "ro" })];
    slow.socket.pause();
    await writer.run(script({ calls: [["flood", { updates: 400, bytes: 100_000 }]] }));
    slow.socket.resume();
    await slow.event("agent_settled");
    const updates = slow.events().filter(({ type }) => type === "tool_execution_update");
    expect(updates.length).toBeLessThan(300);
    expect(updates.at(-1).partialResult.content[0].text).toMatch(/^399 /);
    const others = (client) =>
      client.events().filter(({ type }) => type !== "tool_execution_update" && type !== "response");
    expect(others(slow)).toEqual(others(writer));
    await Promise.all([writer.close(), slow.close()]);
  });

  it("is dropped once the buffer has moved past it, and then gets the history afresh", async () => {
    const slow = await greet(server.url);
    slow.socket.pause();
    slow.send({
      type: "command",
      payload: { type: "bash", command: "head -c 40000000 /dev/zero | tr '\\0' x | fold" },
    });
    await eventually(() => server.logged.some((line) => line.includes("SLOW_CLIENT")));
    slow.socket.terminate();
    const again = await greet(server.url, { lastSeq: slow.first.currentSeq });
    expect(again.first.resumed).toBe(false);
    expect(again.first.messages.length).toBeGreaterThan(0);
    expect(await again.event("response")).toMatchObject({ command: "bash", success: true });
    await again.close();
  });
});
