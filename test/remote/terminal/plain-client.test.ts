import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { makeProject, writeFiles } from "../../support/project.ts";
import { eventually, greet, runBin, script, startRelay, startServer } from "../support.ts";

let server;
beforeAll(async () => {
  const settings = { retry: { maxRetries: 1, baseDelayMs: 10 }, compaction: { keepRecentTokens: 1 } };
  vi.stubEnv("PI_CODING_AGENT_DIR", makeProject({ "settings.json": JSON.stringify(settings) }));
  server = await startServer();
});
afterAll(() => server.stop());

const send = (prompt, ...flags) => runBin("pi-client", ["send", server.url, prompt, ...flags]).done;
const type = (...lines) => runBin("pi-client", ["connect", server.url], { input: `${lines.join("\n")}\n` }).done;
const failure = (message) => ({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
const waitingFor = (file) => script({ calls: [["wait_for", { file }]] }, { text: "Waited." });

describe("pi-client send", () => {
  it("prints the final answer, without terminal codes", async () => {
    const prompt = script(
      { text: "First.", calls: [["bash", { command: "true" }]] },
      { text: "a\u2028\x1b]0;title\x07\x1b[2Jb" },
    );
    const run = runBin("pi-client", ["send", server.url, "-"], { input: prompt });
    expect(await run.done).toEqual({ code: 0, stdout: "a\u2028b\n", stderr: "" });
  });

  it("fails when the provider does", async () => {
    expect(await send(script({ error: "No credit left" }))).toEqual(failure(/No credit left/));
  });

  it("declines a dialog instead of hanging", async () => {
    expect(await send("/confirm")).toMatchObject({
      code: 0,
      stdout: "confirm gave false\n",
      stderr: expect.stringMatching(/Cancelled a dialog/),
    });
  });

  it("is refused beside another writer, and with --takeover waits its turn for its own answer", async () => {
    const [other, viewer] = [await greet(server.url), await greet(server.url, { mode: "ro" })];
    await other.request({ type: "prompt", message: waitingFor("turn") });
    expect(await send("mine")).toEqual(failure(/Another client already connected.*--takeover/));
    const queued = send("mine", "--takeover");
    await viewer.event("queue_update");
    writeFiles(server.cwd, { turn: "" });
    expect((await queued).stdout).toBe("You said: mine\n");
    await viewer.close();
  });

  it("prints what a command said, and the answer to a run that it starts", async () => {
    expect(await send("/say All is well.")).toEqual({ code: 0, stdout: "All is well.\n", stderr: "" });
    expect((await send("/relay passed on")).stdout).toBe("You said: passed on\n");
  });

  it("waits its turn behind a run that is slow to start", async () => {
    const [other, viewer] = [await greet(server.url), await greet(server.url, { mode: "ro" })];
    other.send({ type: "command", payload: { type: "prompt", message: "start slowly" } });
    await eventually(() => existsSync(join(server.cwd, "starting")));
    const queued = send("second", "--takeover");
    await viewer.event("queue_update");
    writeFiles(server.cwd, { "start-now": "" });
    expect(await queued).toEqual({ code: 0, stdout: "You said: second\n", stderr: "" });
    await viewer.close();
  });

  it("gets an answer that came while the network was down", async () => {
    const [relay, viewer] = [await startRelay(server.port), await greet(server.url, { mode: "ro" })];
    const run = runBin("pi-client", ["send", relay.url, waitingFor("outage")]);
    await viewer.event("tool_execution_start");
    relay.down = true;
    relay.cut();
    writeFiles(server.cwd, { outage: "" });
    await viewer.event("agent_settled");
    relay.down = false;
    expect(await run.done).toEqual({ code: 0, stdout: "Waited.\n", stderr: "" });
    relay.stop();
    await viewer.close();
  });

  it("fails when Pi dies in the run", async () => {
    const viewer = await greet(server.url, { mode: "ro" });
    const run = send(waitingFor("never"));
    await viewer.event("tool_execution_start");
    process.kill(server.piPid(), "SIGKILL");
    expect(await run).toEqual(failure(/Pi was killed by SIGKILL/));
    await viewer.close();
  });
});

describe("line mode", () => {
  it("plays piped lines in turn, and prints each thing once", async () => {
    await type("/new");
    const call = script({ text: "Looking.", calls: [["wait_for", { file: "." }]] }, { text: "Seen." });
    const { code, stdout } = await type("hello", call, "!printf 'a\\033[31mb'; exit 3", "/thinking high", "/compact");
    expect(stdout.split("\n").slice(1)).toEqual([
      ...["You: hello", "Assistant: You said: hello", `You: ${call}`, "Assistant: Looking.", "> wait_for file=."],
      ...["  done waiting", "Assistant: Seen.", "$ printf 'a\\033[31mb'; exit 3", "  ab", "  (exit 3)"],
      ...[
        "Thinking level: high",
        "Compacting the context…",
        expect.stringMatching(/^\[Compacted from \d+ tokens]$/),
        "",
      ],
    ]);
    expect(stdout).toMatch(/^Connected · Scripted model/);
    expect(code).toBe(0);
  });

  it("answers all four kinds of dialog", async () => {
    const { stdout } = await type(
      "/confirm",
      "maybe",
      "y",
      "/select",
      "2",
      "/input",
      "Ada",
      "/editor",
      "a",
      "b",
      ".",
      "/input",
      "/cancel",
    );
    expect(stdout.split("\n").filter((line) => line.includes(" gave "))).toEqual([
      "confirm gave true",
      'select gave "\\u001b[32mgreen"',
      'input gave "Ada"',
      'editor gave "a\\nb"',
      "input gave undefined",
    ]);
  });

  it("shows retries, and keeps a mistyped command from the model", async () => {
    const { code, stdout } = await type(script({ error: "529 overloaded" }), "/modle");
    expect(stdout).toContain("Retrying (1/1)");
    expect(stdout).toContain("Did you mean /model?");
    expect(stdout).not.toContain("You: /modle");
    expect(code).toBe(1);
  });

  it("prints a recap as one line, and the answers that left the model's context", async () => {
    const live = await type("/new", "early", "make room");
    for (const { stdout } of [live, await type()]) {
      expect(stdout).toMatch(
        /You said: early\n.*You said: make room\n\[Recap: old replies left\.\]\n\[note\] A late note/s,
      );
    }
  });

  it("resumes a stored session in place, where the server holds one", async () => {
    await type("/new", "/name Kept", "remember this", "/new");
    expect((await type("/resume kept", "go on")).stdout).toMatch(
      /Another session.*You: remember this.*You said: go on/s,
    );
  });

  it("follows the session as a viewer with no input", async () => {
    const viewer = runBin("pi-client", ["connect", server.url, "--read-only"], { input: "" });
    await eventually(() => viewer.stdout.includes("read-only"));
    await send("watched");
    await eventually(() => viewer.stdout.includes("Assistant: You said: watched"));
    viewer.child.kill("SIGINT");
    expect((await viewer.done).code).toBe(0);
  });
});
