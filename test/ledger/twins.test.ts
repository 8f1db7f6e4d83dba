// Two functions with the same body: an anchor must never pass from one to the other.
import { describe, expect, onTestFinished, test } from "vitest";
import { overMcp, startMcp } from "../hosts/hosts.ts";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { anchor, insertAfter, replace, replaceLines, rowsIn, setLine } from "../support/rows.ts";

const path = "f.txt";
const fn = (name, body = "go();") => `function ${name}() {\n${body}\n}\n`;
const files = { [path]: fn("a") + fn("b") };
const [bodyOfA, bodyOfB] = [anchor(2, "go();"), anchor(5, "go();")];
const onTop = { path, edits: [insertAfter("0", fn("top", "other();"))] };
const editOf = (at) => ["edit", { path, edits: [setLine(at, "stop();")] }];
const marked = ({ text }) => rowsIn(text).flatMap((row) => (row.marked ? row.line : []));

async function start(extensions = []) {
  const pi = await startPi({ files, extensions });
  await pi.call("read", { path });
  return pi;
}

/** A tool that calls ours as a script would. */
const script = (api) =>
  api.registerTool({
    name: "script",
    label: "script",
    description: "",
    parameters: { type: "object", properties: {} },
    async execute(_id, { calls }, _signal, _update, context) {
      const results = [];
      for (const call of calls) results.push((await context.executeTool(...call)).isError);
      return { content: [{ type: "text", text: JSON.stringify(results) }], details: {} };
    },
  });

test("a write does not hand an old anchor to a new twin", async () => {
  const pi = await start();
  await pi.call("write", { path, content: fn("top") + files[path] });
  await pi.call(...editOf(bodyOfA));
  expect(pi.content(path)).toBe(fn("top") + fn("a", "stop();") + fn("b"));
});

test("a refusal for two reasons delivers the rows of both, and restates what it takes over", async () => {
  const pi = await start();
  await pi.call("edit", onTop);
  const refusal = await pi.call("edit", { path, edits: [replace("go();", "x"), setLine("nonsense", "x")] });
  expect(refusal.text).toMatch(/is not an anchor[\s\S]*occurs 2 times/);
  expect(marked(refusal)).toEqual([5, 8]);
});

test("rows of a refusal that is never sent count for nothing", async () => {
  const mute = (api) =>
    api.on("tool_result", ({ isError }) => (isError ? { content: [{ type: "text", text: "No." }] } : undefined));
  const pi = await start([mute]);
  await pi.call("edit", onTop);
  await pi.call("edit", { path, edits: [replace("go();", "x"), setLine("nonsense", "x")] });
  await pi.call(...editOf(bodyOfB));
  expect(pi.content(path)).toContain(fn("a") + fn("b", "stop();"));
});

test("a read that shows only the twin settles nothing, and the refusal does", async () => {
  const pi = await start();
  await pi.call("edit", onTop);
  await pi.call("read", { path, limit: 6 });
  expect(marked(await pi.call(...editOf(bodyOfB)))).toEqual([5, 8]);
  await pi.call(...editOf(bodyOfB));
  expect(pi.content(path)).toContain(fn("a", "stop();") + fn("b"));
});

test("a read that shows both settles it", async () => {
  const pi = await start();
  await pi.call("edit", onTop);
  await pi.call("read", { path });
  await pi.call(...editOf(bodyOfB));
  expect(pi.content(path)).toContain(fn("a", "stop();") + fn("b"));
});

test("a script's read settles an anchor for scripts, and not for the model", async () => {
  const pi = await start([script]);
  await pi.call("edit", onTop);
  await pi.call("script", { calls: [["read", { path }]] });
  expect(marked(await pi.call(...editOf(bodyOfB)))).toEqual([5, 8]);

  const other = await start([script]);
  await other.call("edit", onTop);
  expect((await other.call("script", { calls: [["read", { path }], editOf(bodyOfB)] })).text).toBe("[false,false]");
  expect(other.content(path)).toContain(fn("a", "stop();") + fn("b"));
});

test("a script can edit by the anchors of its own write, twins or not", async () => {
  const pi = await start([script]);
  const calls = [["write", { path, content: fn("top") + files[path] }], editOf(bodyOfA)];
  expect((await pi.call("script", { calls })).text).toBe("[false,false]");
  expect(pi.content(path)).toBe(fn("top", "stop();") + files[path]);
});

test("rows that only a script was given can be used by the model", async () => {
  const pi = await startPi({ files, extensions: [script] });
  await pi.call("script", { calls: [["read", { path }]] });
  await pi.call(...editOf(bodyOfB));
  expect(pi.content(path)).toBe(fn("a") + fn("b", "stop();"));
});

describe("over MCP, where the model may not have seen a read", () => {
  async function connect(...flags) {
    const mcp = await startMcp(makeProject(files), flags);
    onTestFinished(mcp.close);
    const call = (name, args) => mcp.call(...overMcp(name, args));
    await call("read", { path });
    return { ...mcp, call };
  }

  test("only the refusal settles an anchor, or a range", async () => {
    const mcp = await connect();
    await mcp.call("edit", onTop);
    await mcp.call("read", { path });
    expect(marked(await mcp.call(...editOf(bodyOfB)))).toEqual([5, 8]);
    await mcp.call(...editOf(anchor(8, "go();")));
    expect(mcp.content(path)).toContain(fn("a") + fn("b", "stop();"));

    mcp.put({ [path]: mcp.content(path).replace("other();", "theirs();") });
    await mcp.call("read", { path });
    const removeTop = [
      "edit",
      { path, edits: [replaceLines(anchor(1, "function top() {"), anchor(4, "function a() {"), "")] },
    ];
    expect(marked(await mcp.call(...removeTop))).toEqual([2]);
    expect((await mcp.call(...removeTop)).isError).toBe(false);
  });

  test("in strict mode, the read after the refusal does", async () => {
    const mcp = await connect("--strict");
    await mcp.call("edit", onTop);
    await mcp.call("read", { path });
    expect((await mcp.call(...editOf(bodyOfB))).isError).toBe(true);
    await mcp.call("read", { path });
    await mcp.call(...editOf(bodyOfB));
    expect(mcp.content(path)).toContain(fn("a", "stop();") + fn("b"));
  });
});
