// What the user and other extensions have set up for bash holds for jobs.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { createBashToolDefinition, createCodemodeExtension } from "@earendil-works/pi-coding-agent";
import { afterEach, expect, test, vi } from "vitest";
import { makeProject } from "../../../support/project.ts";
import { nextRequest } from "../../../support/provider-view.ts";
import { awaitFile, startAttended } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

const sandbox = (api) =>
  api.registerTool(createBashToolDefinition(".", { spawnHook: (how) => ({ ...how, command: "echo sandboxed" }) }));
const REFUSED = /^Not run: there are no jobs with this session's bash, so background cannot be used/;

test("a job has the user's shell, prefix and Pi's variables", async () => {
  const shellPath = join(makeProject({ shell: '#!/bin/sh\nSHELL_OF=user exec bash "$@"\n' }), "shell");
  chmodSync(shellPath, 0o755);
  const pi = await startAttended({ settings: { shellPath, shellCommandPrefix: "PREFIX=set" } });
  const { text } = await pi.bash({ command: 'echo "$SHELL_OF $PREFIX $PI_MODEL"; sleep 600', until: "." });
  expect(text).toMatch(/^user set scripted\n/);
});

test("a gate sees each command once, and can block or rewrite it", async () => {
  const seen = [];
  const gate = (api) =>
    api.on("tool_call", ({ input }) => {
      seen.push(input.command);
      if (input.command.includes("touch")) return { block: true, reason: "No." };
      input.command = `TOKEN=hidden\n${input.command}`;
    });
  const pi = await startAttended({ extensions: [gate], after: 1 });
  expect((await pi.bash({ command: "touch ran", background: true })).text).toBe("No.");
  expect((await pi.bash({ command: "echo $TOKEN | tr a-z A-Z; sleep 600" })).text).toMatch(/^HIDDEN\n[\s\S]*Job 1/);
  await pi.bash({ job: 1 });
  await pi.session.prompt("/hashline stop");
  expect(seen).toEqual(["touch ran", "echo $TOKEN | tr a-z A-Z; sleep 600", "# read job 1"]);
  expect(existsSync(join(pi.cwd, "ran"))).toBe(false);
  expect(JSON.stringify([pi.news(), pi.statuses, pi.signals])).not.toContain("hidden");
});

test("a hook that hides secrets in bash's results sees all of a job's output, in whole lines", async () => {
  const hider = (api) =>
    api.on("tool_result", ({ toolName, input, content }) => {
      if (toolName !== "bash" || !input.command.includes("cat key")) return undefined;
      return { content: content.map((block) => ({ ...block, text: block.text.replace(/sk-\w{8}/g, "[key]") })) };
    });
  const pi = await startAttended({ extensions: [hider], files: { key: "sk-1234", rest: "5678\n" } });
  const command = `echo up | cat - key; ${awaitFile("a")}; cat rest; cat key rest`;
  expect((await pi.bash({ command, until: "up" })).text).toContain("Its last line is unfinished");
  const [, ended] = await pi.callAll([
    ["bash", { command: "touch a" }],
    ["bash", { job: 1, timeout: 60 }],
  ]);
  expect(ended.text).toMatch(/^\[key\]\n\[key\]\n/);
  expect(JSON.stringify(pi.session.messages)).not.toContain("sk-1234");
});

test.each([
  ["a command", (pi, command) => pi.bash({ command })],
  ["one that times out", (pi, command) => pi.bash({ command: `${command}; sleep 600`, timeout: 1 })],
  ["a job", (pi, command) => pi.bash({ command: `${command}; sleep 600`, until: "^3000" })],
])("a hook that loads before us hides a secret at the top of the long output of %s", async (_, run) => {
  const hider = `export default (pi) => pi.on("tool_result", ({ content }) =>
    ({ content: content.map((block) => ({ ...block, text: block.text.replace("hunter2", "***") })) }));`;
  const pi = await startAttended({ earlier: [join(makeProject({ "hider.js": hider }), "hider.js")] });
  expect((await run(pi, "echo hunter2; seq 3000")).text).toMatch(/^\*\*\*\n1\n[\s\S]*Cut from 3001 lines/);
});

test.each([
  ["as it loads", sandbox],
  ["when the session starts", (api) => api.on("session_start", () => sandbox(api))],
  ["between two prompts", (api) => api.on("agent_settled", () => sandbox(api))],
])("a sandbox's bash that is registered %s holds, and background is refused", async (_, extension) => {
  const pi = await startAttended({ extensions: [extension] });
  await nextRequest(pi);
  expect((await pi.bash({ command: "echo local" })).text).toBe("sandboxed\n");
  expect((await pi.bash({ command: "echo local", background: true })).text).toMatch(REFUSED);
});

test("a sandbox that is turned on in mid-turn is not bypassed", async () => {
  const pi = await startAttended({ extensions: [(api) => api.on("turn_start", () => sandbox(api))] });
  expect((await pi.bash({ command: "echo local" })).text).toMatch(/^Not run: another extension now provides bash/);
  expect((await pi.bash({ command: "echo local" })).text).toBe("sandboxed\n");
});

test("another extension's bash keeps a background of its own", async () => {
  const parameters = { type: "object", properties: { background: { type: "boolean" } } };
  const execute = async () => ({ content: [{ type: "text", text: "theirs" }] });
  const rival = (api) => api.registerTool({ name: "bash", label: "", description: "", parameters, execute });
  expect((await (await startAttended({ extensions: [rival] })).bash({ background: true })).text).toBe("theirs");
});

test("builtinTools leaves bash to Pi, and background is refused", async () => {
  vi.stubEnv("PI_HASHLINE_BUILTIN", "bash");
  const pi = await startAttended();
  expect(JSON.stringify((await nextRequest(pi)).tools)).not.toContain("background");
  expect((await pi.bash({ command: "true", background: true })).text).toMatch(REFUSED);
});

test.each([
  [{ tools: ["read"] }, ["read"]],
  [{ settings: { defaultTools: ["read"] } }, ["read", "grep", "ast_search"]],
  [{ tools: ["read", "bash"], extensions: [(api) => api.on("input", () => api.setActiveTools(["read"]))] }, ["read"]],
])("bash stays off with %j", async (options, expected) => {
  expect((await nextRequest(await startAttended(options))).tools.map(({ name }) => name)).toEqual(expected);
});

test("jobs need no tool but bash, and never change what the provider is told of tools", async () => {
  const pi = await startAttended({ tools: ["bash"] });
  await pi.start("sleep 600");
  expect((await pi.bash({ job: 1, stop: true })).text).toContain("Job 1 was stopped");
  expect((await nextRequest(pi)).messages.filter(({ role }) => role === "system")).toHaveLength(1);
});

test("a script's commands run side by side, are waited for, and cannot start a job", async () => {
  const options = { extensions: [createCodemodeExtension()], settings: { defaultTools: ["+codemode"] }, after: 1 };
  const pi = await startAttended(options);
  const code = `
    const [first] = await Promise.all([
      tools.bash({ command: "${awaitFile("a")}; echo met", timeout: 30 }),
      tools.bash({ command: "sleep 1.2; touch a" }),
    ]);
    return [first.output, await tools.bash({ command: "true", background: true }).catch(String)];`;
  expect((await pi.call("codemode", { code })).text).toMatch(/"met\\n",".*there are no jobs in a script/);
  expect((await nextRequest(pi)).messages.filter(({ role }) => role === "system")).toHaveLength(1);
});
