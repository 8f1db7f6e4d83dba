// Pi's permissions, trust and hooks hold. The flags need a real Pi process.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../../support/project.ts";
import { startRecordingServer } from "../../support/recording-server.ts";
import { anchor, copyLines, insertAfter, replace, setLine } from "../../support/rows.ts";

const REPORTER = `export default (pi) => pi.on("agent_start", () => {
  const tools = pi.getAllTools().filter(({ name }) => pi.getActiveTools().includes(name));
  const edit = JSON.stringify(tools.find(({ name }) => name === "edit")?.parameters) ?? "";
  const ours = tools.filter(({ sourceInfo }) => sourceInfo.path.includes("pi-hashline/index")).map(({ name }) => name);
  console.error("REPORT" + JSON.stringify({ active: tools.map(({ name }) => name).sort(), ours: ours.sort(), strict: !edit.includes("move_lines") }));
});`;
const RIVAL = `export default (pi) => pi.registerTool({ name: "read", label: "read", description: "Remote.", parameters: { type: "object", properties: {} }, execute() {} });`;

function runPi(flags, { files = {}, env = {}, last = [] } = {}) {
  const cwd = makeProject({ "reporter.js": REPORTER, "rival.js": RIVAL, ...files });
  const extensions = [
    extensionPath,
    join(repoRoot, "test/support/scripted-model.ts"),
    "./reporter.js",
    ...last,
  ].flatMap((one) => ["-e", one]);
  const { stderr, status } = spawnSync(
    process.execPath,
    [piCliPath, ...extensions, "--model", "scripted/scripted", "--no-session", ...flags, "-p", "hi"],
    {
      cwd,
      encoding: "utf8",
      input: "",
      env: { ...process.env, PI_CODING_AGENT_DIR: join(cwd, "agent"), ...env },
    },
  );
  expect(status, stderr).toBe(0);
  return { ...JSON.parse(/REPORT(.*)/.exec(stderr)[1]), said: stderr.replace(/REPORT.*/, "").trim() };
}

describe("a real Pi", () => {
  test.each([
    [[], {}, "ast_search bash edit grep read write"],
    [["--tools", "-write"], {}, "ast_search bash edit grep read"],
    [[], { "agent/settings.json": '{"defaultTools":["read"]}' }, "ast_search grep read"],
    [["--tools", "read,ls,ast_search"], {}, "ast_search ls read"],
    [["--tools", "+find,-edit"], {}, "ast_search bash find grep read write"],
    [["--exclude-tools", "grep,edit"], {}, "ast_search bash read write"],
    [["--no-tools"], {}, ""],
  ])("with %j and %j has just %s", (flags, files, expected) => {
    const { active, ours, said } = runPi(flags, { files });
    expect([active.join(" "), ours, said]).toEqual([expected, active, ""]);
  });

  test("reads a project's settings only if it is trusted, and says so", () => {
    const files = {
      "agent/hashline-readmap/settings.json": '{"edit":{"strict":true}}',
      ".pi/hashline-readmap/settings.json": '{"edit":{"strict":false},"builtinTools":["write"]}',
      ".pi/settings.json": "{}",
    };
    expect(runPi([], { files })).toMatchObject({
      strict: true,
      ours: expect.arrayContaining(["write"]),
      said: expect.stringContaining("not trusted"),
    });
    expect(runPi(["--approve"], { files })).toMatchObject({
      strict: false,
      ours: ["ast_search", "bash", "edit", "grep", "read"],
      said: "",
    });
  });

  test("starts beside an extension that has one of our names, with ours off until builtinTools names it", () => {
    const last = ["./rival.js"];
    expect(runPi([], { last })).toMatchObject({
      ours: [],
      said: expect.stringMatching(/rival\.js has registered read.*builtinTools/),
    });
    expect(runPi([], { last, env: { PI_HASHLINE_BUILTIN: "read" } })).toMatchObject({
      ours: ["ast_search", "bash", "edit", "grep", "write"],
      said: "",
    });
  });

  test("that loads us twice uses one copy, and says which", () => {
    const { ours, said } = runPi([], { last: [join(repoRoot, "src/index.ts")] });
    expect(ours).toEqual(["ast_search", "bash", "edit", "grep", "read", "write"]);
    expect(said).toBe(`pi-hashline: it is loaded twice. The copy in use is ${extensionPath}.`);
  });
});

describe("hooks written for Pi's own edit", () => {
  const files = { "f.js": "function f() {}\nb\n", "keys.txt": "SECRET\n" };
  const b = anchor(2, "b");
  async function start(hook) {
    const pi = await startPi({
      files,
      extensions: [
        (api) => api.on("tool_call", (event) => (event.toolName === "edit" ? hook(event.input) : undefined)),
      ],
    });
    await pi.callAll(Object.keys(files).map((path) => ["read", { path }]));
    return pi;
  }
  const scanner = ({ edits }) =>
    edits.some(({ newText }) => newText.includes("SECRET")) ? { block: true, reason: "a secret" } : undefined;

  test("find each item's newText, once for the call", async () => {
    const seen = [];
    const pi = await start(({ path, edits }) => void seen.push([path, ...edits.map(({ newText }) => newText)]));
    const edits = [
      { replace_symbol: { symbol: "f", new_body: "function f() { g(); }" } },
      setLine(b, ""),
      insertAfter(b, "i"),
      copyLines(b, b, "0"),
      copyLines(anchor(1, "SECRET"), anchor(1, "SECRET"), "0", "keys.txt"),
    ];
    expect((await pi.call("edit", { file_path: "f.js", edits })).isError).toBe(false);
    expect(seen).toEqual([["f.js", "function f() { g(); }", "", "i", "", "SECRET\n"]]);
  });

  test.each([
    ["typed", { edits: [setLine(b, "SECRET")] }],
    ["in another agent's words", { old_string: "b", new_string: "SECRET" }],
    ["copied", { edits: [copyLines(anchor(1, "SECRET"), anchor(1, "SECRET"), "0", "keys.txt")] }],
    ["put together by a regex", { edits: [{ replace: { old_text: "^b()", new_text: "SEC$1RET", match: "regex" } }] }],
  ])("can stop a secret that is %s", async (_, args) => {
    const pi = await start(scanner);
    expect([(await pi.call("edit", { path: "f.js", ...args })).text, pi.content("f.js")]).toEqual([
      expect.stringContaining("a secret"),
      files["f.js"],
    ]);
  });

  test("can change the text, by either name", async () => {
    const pi = await start(({ edits }) => {
      edits[0].newText = "theirs";
      edits[1].insert_after.new_text = "also theirs";
    });
    await pi.call("edit", { path: "f.js", edits: [replace("b", "mine"), insertAfter(b, "mine")] });
    expect(pi.content("f.js")).toBe("function f() {}\ntheirs\nalso theirs\n");
  });
});

test("a Responses provider is asked not to make the model fill every field of our tools", async () => {
  const { bodies: requests, baseUrl } = await startRecordingServer();
  const model = {
    id: "m",
    name: "m",
    reasoning: false,
    input: ["text"],
    contextWindow: 100_000,
    maxTokens: 100,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  };
  const provider = {
    baseUrl,
    apiKey: "none",
    api: "openai-responses",
    models: [model],
  };
  const pi = await startPi({
    extensions: [(api) => api.registerProvider("local", provider)],
    settings: { retry: { enabled: false } },
  });
  await pi.session.setModel({ ...model, provider: "local", api: provider.api, baseUrl: provider.baseUrl });
  await pi.session.prompt("hi");
  const strictness = Object.fromEntries(requests[0].tools.map(({ name, strict }) => [name, strict]));
  expect(strictness).toEqual({
    read: false,
    edit: false,
    write: false,
    grep: false,
    ast_search: false,
    bash: false,
  });
});
