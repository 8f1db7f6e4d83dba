import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createNotifier } from "../../../src/remote/server/notify.ts";
import { RESTARTS } from "../../../src/remote/server/pi/supervisor.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, repoRoot, writeFiles } from "../../support/project.ts";
import {
  eventually,
  greet,
  isRunning,
  makeCertificate,
  runBin,
  SCRIPTED,
  script,
  startHub,
  startReceiver,
  startServer,
  withToken,
} from "../support.ts";

describe("pi-server start", () => {
  it("trusts no record that a crash left, though its process id and its port are in use again", async () => {
    const crashed = await startHub();
    const client = await crashed.greet();
    await client.run("before the crash");
    const pi = Number((await client.request({ type: "bash", command: "echo $PPID" })).data.output);
    process.kill(crashed.pid, "SIGKILL");
    await eventually(() => !isRunning(crashed.pid) && !isRunning(pi));

    const bystander = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
    const stranger = await startReceiver((response) => response.end('{"status":"ready","proof":"00"}'));
    onTestFinished(() => bystander.kill() && stranger.stop());
    const path = join(crashed.env.PI_CODING_AGENT_DIR, "pi-server", "server.json");
    const record = JSON.parse(readFileSync(path, "utf8"));
    writeFileSync(path, JSON.stringify({ ...record, pid: bystander.pid, url: `ws://127.0.0.1:${stranger.port}` }));
    const [status, list, stop] = await Promise.all(["status", "list", "stop"].map((word) => crashed.cli([word])));
    expect([status.code, list.code, stop.stdout]).toEqual([1, 1, "No server is running.\n"]);

    const hub = await startHub({ roots: crashed.roots, env: crashed.env });
    onTestFinished(hub.stop);
    expect(JSON.stringify((await hub.greet()).first.messages)).toContain("You said: before the crash");
    expect(isRunning(bystander.pid)).toBe(true);
    expect(stranger.received).toHaveLength(5);
    expect(JSON.stringify(stranger.received)).not.toContain(record.token);
  });

  it("leaves one server when it is run three times at once", async () => {
    const env = { PI_CODING_AGENT_DIR: makeProject() };
    const hubs = await Promise.all([1, 2, 3].map(() => startHub({ env })));
    onTestFinished(hubs[0].stop);
    expect(hubs.filter(({ started }) => started.stdout.startsWith("Listening"))).toHaveLength(1);
    expect(new Set(hubs.map(({ pid }) => pid)).size).toBe(1);
  });

  it("is managed as well behind TLS", async () => {
    const { cert, key } = await makeCertificate();
    const hub = await startHub({
      roots: [makeProject({ cert, key })],
      args: ["--tls-cert", "cert", "--tls-key", "key"],
    });
    onTestFinished(hub.stop);
    const { link, token } = await hub.pair();
    expect(link).toMatch(/^https:\/\/localhost:/);
    const phone = await greet(hub.address.replace("http", "ws"), { lobby: true, ...withToken(token) }, { ca: cert });
    expect(phone.first.type).toBe("sessions");
  });

  it("stays in the foreground for a service manager, until SIGTERM", async (context) => {
    needsPosix(context, "SIGTERM");
    const env = { PI_CODING_AGENT_DIR: makeProject() };
    const run = (...words) => runBin("pi-server", words, { env });
    const service = run("start", "--foreground", "--port", "0");
    onTestFinished(() => service.child.kill());
    await eventually(() => service.stdout.includes("Listening"));
    expect((await run("start", "--foreground", "--port", "0").done).code).toBe(1);
    service.child.kill();
    expect((await service.done).code).toBe(0);
    expect(JSON.parse((await run("status", "--json").done).stdout)).toEqual({ running: false });
  });

  it("has a systemd unit in its manual that outlasts a session's build running out of memory", () => {
    const [, service] = /\[Service\]\n(.*?)\n\n/s.exec(readFileSync(join(repoRoot, "docs/remote.md"), "utf8"));
    expect(service.split("\n")).toContain("OOMPolicy=continue");
  });

  it("passes on why a Pi cannot start, and goes on", async () => {
    const hub = await startHub({ piArgs: ["-e", "missing.ts"] });
    onTestFinished(hub.stop);
    expect((await hub.greet()).first).toMatchObject({
      code: "PI_PROCESS_ERROR",
      message: expect.stringContaining("missing.ts"),
    });
    await eventually(async () => (await hub.cli(["list", "--json"])).stdout === "[]\n");
  });

  it("says what to do about a port in use", async () => {
    const holder = await startReceiver();
    onTestFinished(holder.stop);
    const result = await runBin("pi-server", ["start", "--port", String(holder.port)]).done;
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/in use.*--port/) });
  });

  it.each([
    [["start", "--root", "missing"], /--root .*missing is not a folder/],
    [["start", "--root", ".", "--cwd", ".."], /not under a --root/],
    [["start", "--", "--session", "x"], /chooses each Pi's session/],
    [["start", "--max-sessions", "0"], /from 1 to/],
    [["start", "--notify-url", "ntfy.example.com/topic"], /https:\/\//],
    [["start", "--notify-url", "https://me:100%sure@ntfy.example.com/topic"], /--notify-url has a %.*%25/],
    [["start", "--host", "0.0.0.0"], /--host 0.0.0.0.*unencrypted.*--private-network/],
    [["serve", "--host", "::"], /unencrypted.*--private-network/],
    [["start", "--public-url", "http://desk.example.com"], /--public-url.*--private-network/],
    [["start", "--notify-url", "http://ntfy.example.com/topic"], /--notify-url.*--private-network/],
    [["start", "--notify-text"], /--notify-url/],
    [["serve", "--root", "."], /unknown option '--root'/],
    [["list", "all"], /too many arguments for 'list'/],
    [["begin"], /unknown command 'begin'/],
  ])("refuses %j", async (args, message) => {
    expect(await runBin("pi-server", args).done).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });
});

describe("a Pi that misbehaves", () => {
  it("cannot take the server down with a malformed record, a flood of warnings or an endless line", async () => {
    const rogue = `import { writeSync } from "node:fs";
      export default (pi) => {
        pi.registerCommand("junk", { handler: () => void writeSync(1, '{"type":"message_end"}\\n') });
        pi.registerCommand("warn", { handler: () => void process.stderr.write("warning\\n".repeat(5000)) });
        pi.registerCommand("endless", { handler: (_, { ui }) => ui.notify("x".repeat(2 ** 22)) });
      };`;
    const server = await startServer({
      files: { "rogue.ts": rogue },
      piArgs: [...SCRIPTED, "-e", "rogue.ts"],
      limits: { recordBytes: 2 ** 20 },
    });
    onTestFinished(server.stop);
    const client = await greet(server.url, { updates: true });
    for (const message of ["/junk", "/warn"]) await client.request({ type: "prompt", message });
    await eventually(() => server.logged.some((line) => line.includes("left out")));
    await client.request({ type: "prompt", message: "/endless" });
    expect((await client.frame(({ type }) => type === "error")).message).toContain("a line of more than 1 MiB");
    await client.frame(({ type }) => type === "snapshot");
    expect(JSON.stringify(await client.run("still there"))).toContain("You said: still there");
    expect(server.logged.length).toBeLessThan(700);
  });
});

describe("a notice", () => {
  let [receiver, server] = [];
  let gates = 0;
  const next = () => eventually(() => receiver.received.shift());

  /** Starts a run that waits, does `meanwhile`, and lets the run go on to `turn`. */
  async function runAfter(meanwhile, turn, options = {}) {
    const file = `gate-${++gates}`;
    const client = await greet(server.url, { takeover: true }, options);
    await client.request({ type: "prompt", message: script({ calls: [["wait_for", { file }]] }, turn) });
    await meanwhile(client);
    writeFiles(server.cwd, { [file]: "" });
    return client;
  }

  async function leave(client) {
    await client.close();
    const lobby = await greet(server.url, { lobby: true });
    await eventually(async () => (await lobby.ask("list")).sessions[0].clients === 0);
    await lobby.close();
  }

  beforeAll(async () => {
    // It never answers, so every case also shows that nothing waits for it.
    receiver = await startReceiver(() => {});
    server = await startServer({
      notify: { url: `${receiver.url}/topic`, format: "text", withText: false },
      limits: { heartbeatMs: 2000, awayMs: 0 },
      restarts: { ...RESTARTS, delaysMs: [0] },
    });
  });
  afterAll(() => server.stop().then(receiver.stop));

  it("is posted when a run ends or fails with nobody attached, and holds none of its text", async () => {
    const attended = await runAfter(() => {}, { text: "Seen." });
    await attended.event("agent_settled");
    await leave(attended);
    await runAfter(leave, { error: "A secret error." });
    expect(await next()).toMatchObject({
      url: "/topic",
      headers: { title: "Pi has failed" },
      body: expect.stringMatching(/^Pi has failed in \S+\.$/),
    });
    await runAfter(leave, { text: "A secret answer." });
    expect((await next()).body).toMatch(/^Pi has finished in \S+\.$/);
  });

  it("is posted once for a question, also when the last client leaves it open", async () => {
    const client = await runAfter(() => {}, { calls: [["ask", {}]] });
    const { id } = await client.frame(({ method }) => method === "confirm");
    await leave(client);
    expect((await next()).body).toMatch(/^Pi is waiting for an answer in \S+\.$/);
    await leave(await greet(server.url));
    const back = await greet(server.url);
    back.send({ type: "extension_ui_response", id, confirmed: true });
    await back.event("agent_settled");
    await leave(back);
    expect(receiver.received).toEqual([]);
  });

  it("is posted when the only client turns out to have been asleep", async () => {
    await runAfter(() => {}, { text: "Unseen." }, { autoPong: false });
    expect((await next()).headers.title).toBe("Pi has finished");
  });

  it("is posted when Pi dies in a run", async () => {
    await runAfter(async (client) => {
      await leave(client);
      process.kill(server.piPid(), "SIGKILL");
    }, {});
    expect((await next()).headers.title).toBe("Pi has failed");
  });

  it("can be JSON with the text and a link, and its failure is logged without its secrets", async () => {
    const refusing = await startReceiver((response) => response.writeHead(500).end());
    onTestFinished(refusing.stop);
    const logged = [];
    const url = `http://me:pa%20ss@127.0.0.1:${refusing.port}/topic`;
    const notify = createNotifier(
      { url, format: "json", withText: true, publicUrl: "https://desk.example.com/" },
      (line) => logged.push(line),
    );
    notify({ id: "s1", cwd: "/projects/größe", name: "日本" }, { event: "waiting", text: "\x1b[1mDeploy?" });
    await eventually(() => logged.length > 0);
    expect(logged).toEqual([`A notice did not reach 127.0.0.1:${refusing.port}: HTTP 500`]);
    const [{ headers, body }] = refusing.received;
    expect(headers).toMatchObject({
      authorization: `Basic ${btoa("me:pa ss")}`,
      click: "https://desk.example.com/#session=s1",
    });
    expect(JSON.parse(body)).toMatchObject({
      event: "waiting",
      message: "Pi is waiting for an answer in größe (日本).\nDeploy?",
    });
  });
});
