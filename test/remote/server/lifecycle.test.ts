import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { generate } from "selfsigned";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { findNodeFor, findPi, piCommand } from "../../../src/base/find-pi.ts";
import { resumeArguments } from "../../../src/remote/server/pi/arguments.ts";
import { RESTARTS } from "../../../src/remote/server/pi/supervisor.ts";
import { makeProject, piCliPath, repoRoot } from "../../support/project.ts";
import { eventually, greet, isRunning, runBin, SCRIPTED, script, serveProcess, startServer } from "../support.ts";

const health = async (port) => (await fetch(`http://127.0.0.1:${port}/healthz`)).status;
const SLEEPER = "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 300";
const pidIn = (folder) =>
  eventually(() => existsSync(join(folder, "pid")) && Number(readFileSync(join(folder, "pid"))));

afterEach(() => vi.unstubAllEnvs());

describe("when Pi is killed", () => {
  it("clients are told, and it comes back on the same session and model, until the limit", async () => {
    const server = await startServer({ restarts: { ...RESTARTS, delaysMs: [0], stableMs: Infinity } });
    onTestFinished(server.stop);
    const client = await greet(server.url, { updates: true });
    await client.run("remember this");
    await client.request({ type: "set_model", provider: "other", modelId: "second" });
    const shell = client.request({ type: "bash", command: SLEEPER });
    void client.request({ type: "prompt", message: "/confirm" });
    const [orphan] = await Promise.all([pidIn(server.cwd), client.frame(({ method }) => method === "confirm")]);
    expect(await health(server.port)).toBe(200);

    process.kill(server.piPid(), "SIGKILL");
    expect((await client.frame(({ code }) => code === "PI_PROCESS_ERROR")).message).toContain("SIGKILL");
    expect(await health(server.port)).toBe(503);
    expect(await shell).toMatchObject({ success: false });
    const during = await greet(server.url, { clientId: "v", mode: "ro", lastSeq: client.first.currentSeq });
    for (const snapshot of [await client.frame(({ type }) => type === "snapshot"), during.first]) {
      expect(snapshot.sessionState).toMatchObject({
        sessionFile: client.first.sessionState.sessionFile,
        model: { id: "second" },
      });
      expect(snapshot.messages.at(-1).content[0].text).toBe("You said: remember this");
      expect(snapshot.live).toMatchObject({ running: false, dialogs: [], shells: [] });
    }
    if (process.platform === "linux") expect(isRunning(orphan)).toBe(false);
    await client.request({ type: "set_model", provider: "scripted", modelId: "scripted" });
    expect(JSON.stringify(await client.run("again"))).toContain("You said: again");

    process.kill(server.piPid(), "SIGKILL");
    await expect(server.ended).rejects.toThrow("Giving up");
  });

  it("the flags that chose the first session give way to the current one", () => {
    const state = { id: "now", file: "now.jsonl" };
    expect(resumeArguments(["-c", "--fork", "a", "--offline", "--session-id", "b"], state)).toEqual([
      "--offline",
      "--session",
      "now.jsonl",
    ]);
  });
});

describe("pi-server serve", () => {
  it("outlasts its terminal, and leaves no process behind on SIGTERM, even with a frozen Pi", async () => {
    const server = await serveProcess();
    onTestFinished(server.stop);
    expect(server.stdout).toMatch(/^WebSocket listening on ws:\/\/localhost:\d+\n$/);
    server.child.kill("SIGHUP");
    const client = await greet(server.url);
    const pi = Number((await client.request({ type: "bash", command: "echo $PPID" })).data.output);
    await client.request({ type: "prompt", message: script({ calls: [["bash", { command: SLEEPER }]] }) });
    const sleeper = await pidIn(server.cwd);
    // Only on Linux can the server find what a killed Pi leaves.
    if (process.platform === "linux") process.kill(pi, "SIGSTOP");
    expect((await server.stop()).code).toBe(0);
    expect(await client.closed).toBe(1001);
    await eventually(() => !isRunning(pi) && !isRunning(sleeper));
  });

  it("serves wss:// with a token that neither Pi nor the log sees", async () => {
    const pems = await generate([{ name: "commonName", value: "localhost" }], { keyType: "ec", algorithm: "sha256" });
    const cwd = makeProject({ key: pems.private, cert: pems.cert });
    const token = "a-token-for-this-test-only";
    const server = await serveProcess(["--tls-cert", "cert", "--tls-key", "key"], {
      cwd,
      env: { PI_SERVER_TOKEN: token },
    });
    onTestFinished(server.stop);
    expect(server.url).toMatch(/^wss:/);
    const connect = (env) =>
      runBin("pi-client", ["connect", server.url], { env, input: "!echo token=[$PI_SERVER_TOKEN]\n" }).done;
    const trusting = { NODE_EXTRA_CA_CERTS: join(cwd, "cert") };
    expect(await connect({ PI_SERVER_TOKEN: token })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
    });
    expect(await connect(trusting)).toMatchObject({ code: 1, stderr: expect.stringContaining("needs a token") });
    expect((await connect({ ...trusting, PI_SERVER_TOKEN: token })).stdout).toContain("token=[]");
    expect(JSON.stringify(await server.stop())).not.toContain(token);
  });

  it.each(["this copy", "another copy"])("loads the tools once where %s is installed in Pi", async (which) => {
    const installed = which === "this copy" ? repoRoot : makeProject();
    if (installed !== repoRoot) {
      for (const name of ["src", "extensions", "package.json"])
        cpSync(join(repoRoot, name), join(installed, name), { recursive: true });
      symlinkSync(join(repoRoot, "node_modules"), join(installed, "node_modules"));
    }
    vi.stubEnv("PI_CODING_AGENT_DIR", makeProject({ "settings.json": JSON.stringify({ packages: [installed] }) }));
    const server = await startServer({ files: { "a.txt": "one\n" } });
    onTestFinished(server.stop);
    const client = await greet(server.url);
    await client.run(script({ calls: [["read", { path: "a.txt" }]] }));
    expect((await client.event("tool_execution_end")).result.content[0].text).toMatch(/1:[0-9a-f]{3}\|one/);
    const { commands } = (await client.request({ type: "get_commands" })).data;
    expect(commands.map(({ name }) => name).filter((name) => name.startsWith("hashline"))).toEqual(["hashline"]);
  });

  const silent = 'export default (pi) => pi.on("session_start", (_, { ui }) => ui.confirm("?", "?"));';
  it.each([
    [["--pi-cli-path", "missing.js"], 1, /no Pi at missing\.js.*--pi-cli-path/],
    [["--", "-e", "missing.ts"], 1, /Pi exited with code 1.*missing\.ts.*Check Pi's arguments/s],
    [["--", ...SCRIPTED, "-e", "silent.ts"], 1, /Pi exited with code 0.*dialog at start-up/],
    [["--ui-timeout", "soon"], 2, /--ui-timeout must be a whole number/],
    [["--cwd", "missing"], 2, /not a folder/],
    [["--tls-cert", "cert"], 2, /both/],
    [["--model", "x"], 2, /unknown option '--model'/],
  ])("names the cause when it cannot start: case %#", async (args, code, message) => {
    const run = runBin("pi-server", ["serve", "--port", "0", ...args], { cwd: makeProject({ "silent.ts": silent }) });
    expect(await run.done).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  });

  it("says what to do about a port in use", async () => {
    const holder = createServer().listen(0, "127.0.0.1");
    await once(holder, "listening");
    const result = await runBin("pi-server", ["serve", "--port", String(holder.address().port)]).done;
    holder.close();
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/in use.*--port/) });
  });
});

describe("finding Pi", () => {
  const PACKAGE = "lib/node_modules/@earendil-works/pi-coding-agent";
  const manifest = (node) =>
    JSON.stringify({
      name: "@earendil-works/pi-coding-agent",
      version: "9.8.7",
      bin: { pi: "cli.js" },
      engines: { node },
    });

  it("prefers the one on PATH, also behind a shell wrapper", () => {
    const prefix = makeProject({ "bin/pi": "#!/bin/sh\n", [`${PACKAGE}/package.json`]: manifest(">=1") });
    chmodSync(join(prefix, "bin/pi"), 0o755);
    vi.stubEnv("PATH", join(prefix, "bin"));
    expect(findPi()).toMatchObject({ version: "9.8.7", root: join(prefix, PACKAGE) });
    expect(piCommand(findPi())).toEqual([join(prefix, "bin/pi")]);
  });

  it("falls back on the one beside this package", () => {
    vi.stubEnv("PATH", "");
    expect(piCommand(findPi())).toEqual([process.execPath, piCliPath]);
  });

  it("looks for a newer Node when this one is too old, and says so if there is none", () => {
    const prefix = makeProject({
      "bin/node": "#!/bin/sh\necho v100.0.0\n",
      [`${PACKAGE}/package.json`]: manifest(">=99.1.0"),
    });
    const pi = findPi(join(prefix, PACKAGE));
    expect(() => piCommand(pi)).toThrow("Pi needs Node 99.1.0");
    chmodSync(join(prefix, "bin/node"), 0o755);
    expect(findNodeFor(pi)).toBe(join(prefix, "bin/node"));
  });
});
