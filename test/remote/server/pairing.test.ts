import { readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { renderUnicodeCompact } from "uqr";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LIMITS } from "../../../src/remote/protocol/limits.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { eventually, greet, openSocket, SCRIPTED, startHub, storeSession, withToken } from "../support.ts";

const CHOSEN = "a-token-that-the-user-chose";
const PROVIDER_SECRET = "a-header-for-the-provider";
const PROXIED = { headers: { host: "desk.example.com", "x-forwarded-for": "192.0.2.7" } };
const MOVER = `export default (pi) => pi.registerCommand("move", {
  handler: async (text, context) => void (await context.newSession({ withSession: (next) => next.sendUserMessage(text) })),
});`;

let [hub, writer, session, other] = [];
const stateFile = (name) => join(hub.env.PI_CODING_AGENT_DIR, "pi-server", name);
const enter = (token, hello = {}, options = {}) => greet(hub.url, { ...withToken(token), ...hello }, options);
const statusOf = (path, headers) =>
  new Promise((resolve) => get(hub.address + path, { headers }, (response) => resolve(response.resume().statusCode)));

beforeAll(async () => {
  const headers = { "x-key": PROVIDER_SECRET };
  const models = [{ id: "private", headers }];
  const provider = { baseUrl: "http://127.0.0.1:1", api: "openai-completions", apiKey: "unused", headers, models };
  const agent = makeProject({ "models.json": JSON.stringify({ providers: { own: provider } }) });
  hub = await startHub({
    roots: [makeProject({ "mover.ts": MOVER })],
    piArgs: [...SCRIPTED, "-e", "mover.ts"],
    env: { PI_CODING_AGENT_DIR: agent },
  });
  other = storeSession(agent, hub.roots[0], { name: "Another's secret" }).id;
  writer = await hub.greet({ fresh: true, clientId: "writer", updates: true });
  session = writer.first.sessionState.sessionId;
  await writer.run("to be shared");
});
afterAll(() => hub.stop());

describe("before anything is paired", () => {
  it("everyone needs a token, the user too", async () => {
    for (const hello of [{ lobby: true }, { session }]) {
      for (const options of [{}, { origin: hub.url.replace("ws", "http") }, PROXIED]) {
        const client = await greet(hub.url, hello, options);
        await client.closed;
        expect(client.frames).toMatchObject([
          { code: "UNAUTHORIZED", message: expect.stringContaining("pi-server pair") },
        ]);
      }
    }
    expect((await enter("wrong", { lobby: true })).first.code).toBe("UNAUTHORIZED");
  });

  it("the page answers to no other name", async () => {
    expect(await statusOf("/", { host: "rebound.example.com" })).toBe(403);
  });
});

describe("the page", () => {
  it("comes compressed, under a strict policy, and is not sent again unchanged", async () => {
    const { headers, status } = await fetch(`${hub.address}/`);
    expect([status, headers.get("content-encoding"), headers.get("x-frame-options")]).toEqual([200, "gzip", "DENY"]);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*|https?:/);
    expect(await statusOf("/", { "if-none-match": headers.get("etag") })).toBe(304);
  });

  it("is all that HTTP gives, and not to a foreign Origin", async () => {
    for (const path of ["/assets.ts", "/..%2f..%2fpackage.json", "/constructor", "/server.json"]) {
      expect(await statusOf(path, {}), path).toBe(404);
    }
    expect((await fetch(hub.address, { method: "POST" })).status).toBe(405);
    expect(await statusOf("/", { origin: "https://other.example.com" })).toBe(403);
    await expect(openSocket(hub.url, { origin: "https://other.example.com" })).rejects.toThrow("403");
  });
});

describe("a link", () => {
  it("is printed with its QR code, holds its secret in the fragment, and is kept only as a hash", async () => {
    const { stdout } = await hub.cli(["pair", "--url", "https://desk.example.com/pi", "--name", "Phone"]);
    const [link, secret] = /^https:\/\/desk\.example\.com\/pi\/#token=([\w-]{32})$/m.exec(stdout);
    expect(stdout).toContain(renderUnicodeCompact(link, { border: 2 }));
    // Behind a proxy that passes on no Host.
    const phone = await enter(secret, { lobby: true }, { origin: "https://desk.example.com" });
    expect(phone.first).toMatchObject({ access: "full", roots: hub.roots });
    expect((await phone.ask("shut_down")).code).toBe("INVALID_COMMAND");
    const listed = (await hub.cli(["links"])).stdout;
    expect(listed).toMatch(/Phone +full/);
    const kept = ["links.json", "server.log"].map((name) => readFileSync(stateFile(name), "utf8"));
    expect([listed, ...kept].join()).not.toContain(secret);
  });

  it("is not made for plain HTTP beyond this machine, and a page that came so is turned away", async () => {
    const { code, stderr } = await hub.cli(["pair", "--url", "http://desk.example.com"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("--private-network")]);
    await expect(openSocket(hub.url, { ...PROXIED, origin: "http://desk.example.com" })).rejects.toThrow("403");
    const lan = await startHub({ args: ["--private-network"] });
    onTestFinished(lan.stop);
    const { token } = await lan.pair("--url", "http://desk.example.com");
    const page = await greet(lan.url, { lobby: true, ...withToken(token) }, { origin: "http://desk.example.com" });
    expect(page.first.type).toBe("sessions");
  });

  it("is in a folder that only the user can read", (context) => {
    needsPosix(context, "file modes");
    for (const name of [".", "links.json", "server.json", "server.log", "token"]) {
      expect(statSync(stateFile(name)).mode & 0o077, name).toBe(0);
    }
  });

  it("makes the page answer to other names", async () => {
    expect(await statusOf("/", PROXIED.headers)).toBe(200);
  });

  it("ends when it is revoked, also where it is open", async () => {
    const [lost, kept] = await Promise.all([hub.pair(), hub.pair()]);
    const open = await Promise.all([enter(lost.token, { lobby: true }), enter(lost.token, { session, mode: "ro" })]);
    const bystander = await enter(kept.token, { lobby: true });
    expect(await hub.cli(["revoke", lost.id, "unknown"])).toMatchObject({ code: 1, stdout: "" });
    expect((await hub.cli(["revoke", lost.id])).stdout).toBe("Revoked 1 link.\n");
    await Promise.all(open.map(({ closed }) => closed));
    for (const { frames } of [...open, await enter(lost.token)]) expect(frames.at(-1).code).toBe("UNAUTHORIZED");
    expect((await bystander.ask("list")).access).toBe("full");
  });
});

describe("a read-only link", () => {
  let token;
  beforeAll(async () => {
    const paired = await hub.pair("--read-only");
    expect(paired.link).toBe(`${hub.address}/#token=${paired.token}&session=${session}`);
    token = paired.token;
  });

  it("can change nothing, whatever its hello says", async () => {
    const viewer = await enter(token, { clientId: "writer", mode: "rw", takeover: true, share: true, fresh: true });
    expect(viewer.first).toMatchObject({ access: "view", roots: [], control: { writing: false } });
    expect(JSON.stringify(viewer.first.messages)).toContain("to be shared");
    const commands = [
      { type: "prompt", message: "x" },
      { type: "bash", command: "true" },
      ...["abort", "new_session", "export_html", "unknown"].map((type) => ({ type })),
    ];
    for (const command of commands) expect((await viewer.request(command)).code, command.type).toBe("READ_ONLY");
    const fields = { session, name: "x", path: hub.roots[0], query: "" };
    for (const method of ["rename", "stop", "folders", "files", "take_over", "shut_down", "drop_revoked"]) {
      expect((await viewer.ask(method, fields)).code, method).toBe("READ_ONLY");
    }
    const asking = writer.request({ type: "prompt", message: "/confirm" });
    const { id } = await viewer.frame(({ method }) => method === "confirm");
    viewer.send({ type: "extension_ui_response", id, confirmed: true });
    expect((await viewer.frame((frame) => frame.type === "error" && frame.id === id)).code).toBe("READ_ONLY");
    writer.send({ type: "extension_ui_response", id, confirmed: false });
    expect((await asking).success).toBe(true);
    await viewer.close();
  });

  it("sees no other session, and nothing that is meant for a provider", async () => {
    expect((await enter(token, { session: other })).first.code).toBe("SESSION_NOT_FOUND");
    const [lobby, viewer] = await Promise.all([enter(token, { lobby: true }), enter(token, { updates: true })]);
    for (const list of [lobby.first, await viewer.ask("list")]) {
      expect(list).toMatchObject({ sessions: [{ id: session }], roots: [] });
    }
    await viewer.request({ type: "get_available_models" });
    await writer.request({ type: "set_model", provider: "own", modelId: "private" });
    await viewer.frame(({ sessionState }) => sessionState?.model.id === "private");
    await writer.request({ type: "set_model", provider: "scripted", modelId: "scripted" });
    expect(JSON.stringify(viewer.frames)).not.toContain(PROVIDER_SECRET);
    await viewer.close();
  });

  it("stays with its session when the Pi goes on to another", async () => {
    const viewer = await enter(token, { updates: true });
    await writer.run("/move not for the viewer");
    await viewer.closed;
    expect(viewer.frames.at(-1).code).toBe("SESSION_MOVED");
    const { serverId, currentSeq: lastSeq } = viewer.first;
    const back = await enter(token, { serverId, lastSeq });
    expect(back.first).toMatchObject({ resumed: false, sessionState: { sessionId: session } });
    expect(JSON.stringify(writer.frames)).toContain("You said: not for the viewer");
    expect(JSON.stringify([viewer.frames, back.frames])).not.toContain("not for the viewer");
  });

  it("is the only kind that takes a session", async () => {
    expect(await hub.cli(["pair", "--session", session])).toMatchObject({ code: 2, stdout: "" });
    expect(await hub.cli(["pair", "--read-only", "--session", "nothing"])).toMatchObject({ code: 1, stdout: "" });
    expect((await hub.pair("--read-only", "--session", other.slice(-8))).session).toBe(other);
  });
});

describe("with a token of the user's choice", () => {
  let paired;
  beforeAll(async () => {
    paired = await hub.pair();
    await hub.stop();
    hub = await startHub({ roots: hub.roots, env: { ...hub.env, PI_SERVER_TOKEN: CHOSEN } });
  });

  it("a guesser is shut out, and a paired device behind the same proxy is not", async () => {
    expect((await enter(CHOSEN, { lobby: true }, PROXIED)).first.type).toBe("sessions");
    for (let count = 0; count < LIMITS.failedAttempts; count++) await enter("guess", {}, PROXIED);
    expect((await enter(CHOSEN, { lobby: true }, PROXIED)).first.code).toBe("TOO_MANY_ATTEMPTS");
    expect((await enter(paired.token, { lobby: true }, PROXIED)).first.type).toBe("sessions");
  });

  it("a damaged list of links lets no link in, and is named", async () => {
    writeFileSync(stateFile("links.json"), "[{");
    expect((await enter(paired.token, { lobby: true })).first.type).toBe("error");
    await eventually(async () => (await hub.cli(["logs"])).stdout.includes("links.json"));
    expect(await hub.cli(["links"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/links\.json.*delete/) });
  });
});
