import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { createNuTool } from "../../src/hosts/pi/shell/nu-tool.ts";
import { startPi } from "../support/pi-session.ts";
import { isRunning } from "../support/processes.ts";
import { makeProject, repoRoot } from "../support/project.ts";

beforeEach(() => vi.stubEnv("PATH", `${join(repoRoot, "node_modules", ".bin")}${delimiter}${process.env.PATH}`));
afterEach(() => vi.unstubAllEnvs());

const start = (files = {}) => startPi({ files, tools: ["nu"] });
const SLEEPER = "^sh -c 'echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600'";
const PATIENT = { timeout: 60_000 };

const expectEnded = (pid) => expect.poll(() => isRunning(Number(pid)), PATIENT).toBe(false);

describe("nu", () => {
  it("is absent unless a program of that name is on PATH", () => {
    vi.stubEnv("PATH", [makeProject({ nu: "not executable" }), makeProject({ "nu/x": "" })].join(delimiter));
    expect(createNuTool(() => ({}))).toBeUndefined();
  });

  it("is registered but not declared to the model", async () => {
    const { session } = await startPi();
    expect(session.getAllTools().map(({ name }) => name)).toContain("nu");
    expect(session.getActiveToolNames()).not.toContain("nu");
  });

  it("runs a script in the project", async () => {
    const pi = await start({ "a.json": '[{"n":1},{"n":41}]' });
    const result = await pi.call("nu", { command: "open a.json | get n | math sum" });
    expect(result).toMatchObject({ text: "42\n", isError: false, details: { exitCode: 0 } });
  });

  it("reports a failure with Nushell's message, without colour", async () => {
    const { text, isError } = await (await start()).call("nu", { command: "print $'(ansi red)a'; open gone.json" });
    expect(isError).toBe(true);
    expect(text).toMatch(/gone\.json[\s\S]*Command exited with code 1$/);
    expect(text).not.toContain("\x1b");
  });

  it("loads the config that PI_NUSHELL_CONFIG names, and says when it is missing", async () => {
    const pi = await start({ "my config.nu": "def greet [] { 'hello' }" });
    vi.stubEnv("PI_NUSHELL_CONFIG", join(pi.cwd, "my config.nu"));
    expect((await pi.call("nu", { command: "greet" })).text).toBe("hello\n");
    vi.stubEnv("PI_NUSHELL_CONFIG", "gone.nu");
    expect((await pi.call("nu", { command: "greet" })).text).toMatch(/PI_NUSHELL_CONFIG names .*gone\.nu/);
  });

  it("passes long output through the guard", async () => {
    const { text, details } = await (await start()).call("nu", { command: "1..5000 | to text --no-newline" });
    expect(text).toContain("80\n[Lines 81-4880 of 5000 omitted]\n4881\n");
    expect(details.bashContextGuard).toMatchObject({ trimmed: true, totalLines: 5000 });
  });

  it.each([{ command: " " }, { command: "1", timeout: 0 }])("refuses %j", async (input) => {
    const result = await (await start()).call("nu", input);
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining("must be") });
  });

  it("ends the process tree on a timeout", async () => {
    const pi = await start();
    // On a loaded machine, a short timeout may come before the script has started.
    for (let timeout = 1; !existsSync(join(pi.cwd, "pid")); timeout *= 2) {
      const result = await pi.call("nu", { command: SLEEPER, timeout });
      expect(result).toMatchObject({
        isError: true,
        text: expect.stringMatching(`Command timed out after ${timeout} seconds$`),
      });
    }
    await expectEnded(pi.content("pid"));
  });

  it("ends the process tree on an abort", async () => {
    const pi = await start();
    const call = pi.call("nu", { command: SLEEPER, timeout: 600 });
    await expect.poll(() => existsSync(join(pi.cwd, "pid")), PATIENT).toBe(true);
    expect(isRunning(Number(pi.content("pid")))).toBe(true);
    await pi.session.abort();
    expect(await call).toMatchObject({ isError: true, text: "[Files new: pid]\n\nCommand aborted" });
    await expectEnded(pi.content("pid"));
  });
});
