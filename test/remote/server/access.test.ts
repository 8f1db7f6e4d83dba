import { readFileSync, statSync } from "node:fs";
import { endianness } from "node:os";
import { join } from "node:path";
import { Command } from "@commander-js/extra-typings";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { LIMITS } from "../../../src/remote/protocol/limits.ts";
import { createGate } from "../../../src/remote/server/access/gate.ts";
import { ownerIn } from "../../../src/remote/server/access/peer.ts";
import { withServeFlags } from "../../../src/remote/server/cli/flags.ts";
import { readOptions } from "../../../src/remote/server/cli/options.ts";
import { readTokenFile } from "../../../src/remote/token.ts";
import { makeProject, piCliPath, writeFiles } from "../../support/project.ts";
import { eventually, greet, openSocket, runBin, serveProcess, startRelay, startServer } from "../support.ts";

const LOCAL = { address: "127.0.0.1", headers: { host: "localhost:3333" }, ownUser: true };
const REMOTE = { ...LOCAL, address: "192.0.2.7", ownUser: false };
const optionsOf = (args, log = () => {}) =>
  readOptions(withServeFlags(new Command()).parse(args, { from: "user" }).opts(), [], log);
const gateWith = (token) => createGate({ token, allowedOrigins: [], limits: LIMITS });

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

describe("the gate", () => {
  it.each([
    ["127.0.0.1", "localhost"],
    ["::1", "[::1]:3333"],
    ["::ffff:127.0.0.1", "127.0.0.1:3333"],
  ])("asks no token of its own user at %s, Host %s", (address, host) => {
    expect(() => gateWith().checkToken({ ...LOCAL, address, headers: { host } })).not.toThrow();
  });

  it.each([
    [{ address: "192.0.2.7" }, "another machine"],
    [{ address: "::ffff:192.0.2.7" }, "another machine"],
    [{ ownUser: false }, "own user"],
    [{ headers: {} }, "Host"],
    [{ headers: { host: "localhost.example.com" } }, "Host"],
    [{ headers: { host: "127.0.0.1.example.com:3333" } }, "Host"],
    ...["forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip", "cf-connecting-ip"].map((name) => [
      { headers: { ...LOCAL.headers, [name]: "" } },
      "proxy",
    ]),
  ])("refuses %j without a token", (change, reason) => {
    expect(() => gateWith().checkToken({ ...LOCAL, ...change }, "any")).toThrow(reason);
  });

  it("asks everyone for a configured token", () => {
    const gate = gateWith("right");
    for (const peer of [LOCAL, REMOTE]) {
      expect(() => gate.checkToken(peer, undefined)).toThrow("needs a token");
      expect(() => gate.checkToken(peer, "right ")).toThrow("wrong");
      expect(() => gate.checkToken(peer, "right")).not.toThrow();
    }
  });

  it("shuts a guessing address out for a minute, and nobody else", () => {
    vi.useFakeTimers();
    const gate = gateWith("right");
    const proxied = { ...LOCAL, headers: { via: "proxy" } };
    for (let count = 0; count < LIMITS.failedAttempts; count++)
      expect(() => gate.checkToken(proxied, "guess")).toThrow("wrong");
    expect(() => gate.checkToken(proxied, "right")).toThrow("Too many");
    for (const peer of [LOCAL, REMOTE]) expect(() => gate.checkToken(peer, "right")).not.toThrow();
    vi.advanceTimersByTime(LIMITS.failedAttemptsMs);
    expect(() => gate.checkToken(proxied, "right")).not.toThrow();
  });
});

describe.runIf(endianness() === "LE")("the owner of a socket", () => {
  const ends = { localAddress: "127.0.0.1", localPort: 0x0d05, remoteAddress: "127.0.0.1", remotePort: 0xc000 };
  const row = (local, remote, uid, state = "01", inode = 7) =>
    `  1: ${local} ${remote} ${state} 0:0 00:0 0 ${uid} 0 ${inode}`;

  it("is read from the client's row, not the server's or a look-alike's", () => {
    const table = [
      row("0100007F:0D05", "0100007F:C000", 1),
      row("0200007F:C000", "0100007F:0D05", 2),
      row("0100007F:C000", "0100007F:0D05", 3),
    ];
    expect(ownerIn(table.join("\n"), ends)).toBe(3);
  });

  it("is found for IPv6 and mapped addresses", () => {
    const [mapped, six] = ["0000000000000000FFFF00000100007F", "00000000000000000000000001000000"];
    expect(ownerIn(row(`${mapped}:C000`, `${mapped}:0D05`, 4), ends)).toBe(4);
    expect(ownerIn(row(`${six}:C000`, `${six}:0D05`, 5), { ...ends, localAddress: "::1", remoteAddress: "::1" })).toBe(
      5,
    );
  });

  it("is not root just because the socket was closed", () => {
    expect(ownerIn(row("0100007F:C000", "0100007F:0D05", 0, "05", 0), ends)).toBeUndefined();
  });
});

describe("the token", () => {
  it("is generated once, for the owner only, for a host beyond loopback", () => {
    const logged = [];
    const read = () => optionsOf(["--host", "0.0.0.0", "--private-network"], (line) => logged.push(line)).token;
    const [token, file] = [read(), join(process.env.HOME, ".pi/agent/pi-server-token")];
    expect(readFileSync(file, "utf8")).toBe(`${token}\n`);
    expect(token).toMatch(/^[0-9a-f]{64}$/);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(read()).toBe(token);
    expect(logged.join("\n")).not.toContain(token);
  });

  it.each(["darwin", "win32"])("is needed on loopback too on %s, where a socket's owner is unknown", (platform) => {
    const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
    onTestFinished(() => spy.mockRestore());
    expect(optionsOf(["--pi-cli-path", piCliPath]).token).toMatch(/^[0-9a-f]{64}$/);
  });

  it("is read by pi-client itself, and given only to a server that proves to know it", async () => {
    const env = { PI_CODING_AGENT_DIR: makeProject() };
    const server = await serveProcess(["--token-file", join(env.PI_CODING_AGENT_DIR, "pi-server-token")], { env });
    onTestFinished(server.stop);
    const send = (url) => runBin("pi-client", ["send", url, "hello"], { env }).done;
    expect((await greet(server.url)).first.code).toBe("UNAUTHORIZED");
    expect((await send(server.url)).stdout).toBe("You said: hello\n");
    const relay = await startRelay(Number(new URL(server.url).port));
    onTestFinished(relay.stop);
    expect((await send(relay.url)).stderr).toContain("needs a token");
  });

  it("cannot be switched off by an empty variable", () => {
    vi.stubEnv("PI_SERVER_TOKEN", "");
    expect(() => optionsOf([])).toThrow("PI_SERVER_TOKEN is empty");
  });

  it("is read however an editor saved it, and never from a file of several lines", () => {
    const wide = Buffer.from("\ufeffabc\r\n", "utf16le");
    const files = { crlf: "abc\r\n", bom: "\ufeffabc", wide, big: Buffer.from(wide).swap16() };
    const folder = makeProject({ ...files, two: "abc\ndef\n" });
    for (const name of Object.keys(files)) expect(readTokenFile(join(folder, name))).toBe("abc");
    expect(() => readTokenFile(join(folder, "two"))).toThrow("one line");
  });
});

describe("a running server", () => {
  let server;
  beforeAll(async () => {
    server = await startServer({
      allowedOrigins: ["https://app.example.com"],
      uiTimeoutMs: 50,
      limits: { viewers: 2, waitingPerAddress: 3, openCommands: 4, helloMs: 3000, heartbeatMs: 2000 },
    });
  });
  afterAll(() => server.stop());

  it("refuses a foreign Origin, and takes one that was named", async () => {
    for (const origin of ["https://other.example.com", "null", "http://localhost:1", "https://app.example.com:8443"]) {
      await expect(openSocket(server.url, { origin })).rejects.toThrow("403");
    }
    const named = await greet(server.url, {}, { origin: "https://app.example.com" });
    expect(named.first.type).toBe("welcome");
    await named.close();
  });

  it("refuses a foreign Host or a forwarded request, and tells them nothing of the session", async () => {
    for (const headers of [{ host: "rebound.example.com" }, { "x-forwarded-for": "192.0.2.7" }]) {
      const client = await greet(server.url, {}, { headers });
      await client.closed;
      expect(client.frames).toMatchObject([{ code: "UNAUTHORIZED" }]);
    }
  });

  it.runIf(process.platform === "linux")("refuses a local client of another user", async () => {
    const euid = vi.spyOn(process, "geteuid").mockReturnValue(process.geteuid() + 1);
    const client = await greet(server.url).finally(() => euid.mockRestore());
    expect(client.first.message).toContain("own user");
    await client.closed;
  });

  it("limits the connections that say nothing, and their time, without shutting out one that speaks", async () => {
    const silent = await Promise.all([1, 2, 3].map(() => openSocket(server.url)));
    const speaking = await greet(server.url);
    expect(speaking.first.type).toBe("welcome");
    await Promise.all([speaking.close(), ...silent.map((client) => client.closed)]);
    expect(silent.map(({ frames }) => frames[0]?.code).sort()).toEqual(["HELLO_TIMEOUT", "HELLO_TIMEOUT", undefined]);
  });

  it("limits viewers without shutting the writer out", async () => {
    const clients = [];
    for (const clientId of ["a", "b", "c"]) clients.push(await greet(server.url, { clientId, mode: "ro" }));
    clients.push(await greet(server.url));
    expect(clients.map(({ first }) => first.code ?? first.type)).toEqual([
      "welcome",
      "welcome",
      "TOO_MANY_CONNECTIONS",
      "welcome",
    ]);
    await Promise.all(clients.map((client) => client.close()));
  });

  it("limits a client's open commands", async () => {
    const client = await greet(server.url);
    const command = "until [ -e released ]; do sleep 0.05; done";
    const held = [1, 2, 3, 4].map(() => client.request({ type: "bash", command }));
    expect((await client.request({ type: "get_state" })).code).toBe("TOO_MANY_COMMANDS");
    writeFiles(server.cwd, { released: "" });
    await Promise.all(held);
    await client.close();
  });

  it("frees the writer's place when its socket is half open", async () => {
    const dead = await greet(server.url, {}, { autoPong: false });
    await dead.closed;
    const next = await eventually(async () => {
      const client = await greet(server.url, { clientId: "next" });
      return client.first.type === "welcome" && client;
    });
    await next.close();
  });

  it("cancels a dialog after the UI timeout", async () => {
    const client = await greet(server.url);
    await client.request({ type: "prompt", message: "/confirm" });
    expect(client.frames).toContainEqual(expect.objectContaining({ code: "EXTENSION_UI_TIMEOUT" }));
    expect(client.frames).toContainEqual(expect.objectContaining({ message: "confirm gave false" }));
    await client.close();
  });
});
