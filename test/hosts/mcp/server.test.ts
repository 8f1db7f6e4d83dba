import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { MAX_IMAGE_BYTES } from "../../../src/hosts/mcp/images.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, insertAfter, numbered, replace, row, setLine } from "../../support/rows.ts";
import { filesIn, hashlinePath, startMcp } from "../hosts.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

let mcp;
beforeAll(async () => {
  mcp = await startMcp(makeProject({ "a.txt": "a\n" }));
});
afterAll(() => mcp.close());

const grep = async (args) => (await mcp.call("grep", args)).structuredContent;
const match = (path, line, text) => ({ path, line, line_hash: anchor(line, text).slice(-3), text });

test("lists seven tools, of which two change files", async () => {
  const { tools } = await mcp.client.listTools();
  const names = (readOnly) =>
    tools.filter((tool) => tool.annotations.readOnlyHint === readOnly).map(({ name }) => name);
  expect(names(true)).toEqual(["read_file", "grep", "ast_search", "ls", "find"]);
  expect(names(false)).toEqual(["edit_file", "write_file"]);
  expect(tools[1].inputSchema.required).toEqual(["path", "ops"]);
});

test("asks clients to keep its tools loaded, and says what they are for", async () => {
  for (const { _meta } of (await mcp.client.listTools()).tools)
    expect(_meta).toEqual({ "anthropic/alwaysLoad": true, "anthropic/maxResultSizeChars": 40_000 });
  expect(mcp.client.getInstructions()).toMatch(
    /^Read, search and edit files with read_file.*Do not re-read.*Relative paths/,
  );
});

test.each([
  ["read_file", undefined, /^path is missing/],
  ["read_file", { path: "a.txt", limit: "many" }, /^limit is "many"/],
  ["edit_file", { path: "a.txt" }, /^Nothing was written\. ops is missing/],
  ["edit_file", { path: "a.txt", ops: 7 }, /^Nothing was written\./],
  [
    "edit_file",
    { path: "a.txt", ops: [replace("a", "b")], edits: [replace("a", "c")] },
    /^Nothing was written\. .*both ops and edits/,
  ],
  ["write_file", { path: "a.txt" }, /^Nothing was written\. content is missing/],
  ["grep", { pattern: "(" }, /./],
])("%s with %j fails as a tool result", async (name, args, reason) => {
  expect(await mcp.call(name, args)).toMatchObject({ isError: true, text: expect.stringMatching(reason) });
  expect(mcp.content("a.txt")).toBe("a\n");
});

test("takes edits for ops", async () => {
  mcp.put({ "slip.txt": "a\n" });
  await mcp.call("edit_file", { path: "slip.txt", ops: [], edits: [replace("a", "b")] });
  expect(mcp.content("slip.txt")).toBe("b\n");
});

test("grep's structured content is enough to edit from, and announces a cut", async () => {
  mcp.put({ "g/1.txt": "hit 1\n", "g/2.txt": "x\nhit 2\nhit 3\n" });
  const { matches, notes } = await grep({ pattern: "hit", path: "g", limit: 2 });
  expect(matches).toEqual([match("g/1.txt", 1, "hit 1"), match("g/2.txt", 2, "hit 2")]);
  expect(notes).toEqual([expect.stringContaining("2 of 3 matches")]);
  const { path, line, line_hash } = matches[1];
  await mcp.call("edit_file", { path, ops: [setLine(`${line}:${line_hash}`, "done")] });
  expect(mcp.content(path)).toBe("x\ndone\nhit 3\n");
});

test("grep's structured content carries context, symbols and counts, with no line_hash", async () => {
  mcp.put({ "c.txt": numbered(9), "s.js": "function f() {\n  go();\n}\n" });
  const rows = (line) => [row(line, `line ${line}`)];
  expect((await grep({ pattern: "[27]", path: "c.txt", context: 1 })).matches).toEqual(
    [2, 7].map((line) => ({ ...match("c.txt", line, `line ${line}`), before: rows(line - 1), after: rows(line + 1) })),
  );
  expect((await grep({ pattern: "go", path: "s.js", scope: "symbol" })).matches).toEqual([
    { ...match("s.js", 2, "  go();"), before: ["[f (function) 1-3]", row(1, "function f() {")], after: [row(3, "}")] },
  ]);
  expect((await grep({ pattern: "line", path: "c.txt", summary: true })).matches).toEqual([
    { path: "c.txt", count: 9 },
  ]);
  expect(await grep({ pattern: "absent", path: "c.txt" })).toEqual({ matches: [], notes: ["No matches."] });
});

test("grep's structured content clips a long line", async () => {
  mcp.put({ "min.txt": `start${"x".repeat(100_000)}\n` });
  const [{ text }] = (await grep({ pattern: "start", path: "min.txt" })).matches;
  expect(text).toMatch(/^startx{1,1000}\[…\d+ /);
});

test("gives an image as image content, up to a limit", async () => {
  mcp.put({ "dot.bin": PNG, "big.png": Buffer.concat([PNG], MAX_IMAGE_BYTES + 1), "fake.png": Buffer.alloc(9) });
  const { content } = await mcp.call("read_file", { path: "dot.bin" });
  expect(content[1]).toEqual({ type: "image", mimeType: "image/png", data: PNG.toString("base64") });
  expect(await mcp.call("read_file", { path: "big.png" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("3.5 MiB"),
  });
  expect((await mcp.call("read_file", { path: "fake.png" })).text).toContain("binary file");
});

test("loses none of many edits of one file sent at once", async () => {
  mcp.put({ "many.txt": numbered(20) });
  await mcp.call("read_file", { path: "many.txt" });
  const ops = Array.from({ length: 20 }, (_, index) => insertAfter(anchor(index + 1, `line ${index + 1}`), "new"));
  await Promise.all(ops.map((op) => mcp.call("edit_file", { path: "many.txt", ops: [op] })));
  expect(mcp.content("many.txt")).toBe(numbered(20, (line) => `line ${line}\nnew`));
});

test("writes a file larger than the SDK's usual message", async () => {
  const content = `${"x".repeat(1023)}\n`.repeat(11 * 1024);
  await mcp.call("write_file", { path: "large.log", content });
  expect(mcp.bytes("large.log").length).toBe(content.length);
});

test("keeps the order of calls on a file while a tool loads, on the newest protocol too", async () => {
  const fresh = await startMcp(makeProject({ "a.txt": "old\n" }), [], { versionNegotiation: { mode: "auto" } });
  onTestFinished(fresh.close);
  expect(fresh.client.getNegotiatedProtocolVersion() >= "2026").toBe(true);
  await fresh.call("read_file", { path: "a.txt" });
  const write = fresh.call("write_file", { path: "a.txt", content: "new\n" });
  const [, read] = await Promise.all([write, fresh.call("read_file", { path: "a.txt" })]);
  expect(read.text).toBe(row(1, "new"));
});

test("drops a cancelled call, keeps stdout for the protocol, and ends with stdin", async () => {
  const { cwd, content } = filesIn(makeProject({ "a.txt": "a\n", ".pi/hashline-readmap/settings.json": "{" }));
  const server = spawn(process.execPath, [hashlinePath, "mcp", "--strict"], { cwd });
  onTestFinished(() => server.kill());
  const complaint = once(server.stderr, "data");
  const clientInfo = { name: "test", version: "1" };
  const call = (id, name, args) => ({ id, method: "tools/call", params: { name, arguments: args } });
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    call(2, "grep", { pattern: "a" }),
    call(3, "write_file", { path: "a.txt", content: "cancelled\n" }),
    { method: "notifications/cancelled", params: { requestId: 3 } },
    call(4, "ls", {}),
  ];
  server.stdin.write(`not json\n${messages.map((one) => `${JSON.stringify({ jsonrpc: "2.0", ...one })}\n`).join("")}`);
  const exit = once(server, "exit");
  const answered = [];
  for await (const line of createInterface(server.stdout)) {
    answered.push(JSON.parse(line).id);
    if (answered.includes(4)) server.stdin.end();
  }
  expect(answered).toEqual([1, 2, 4]);
  expect(content("a.txt")).toBe("a\n");
  expect(String(await complaint)).toContain("invalid JSON");
  expect(await exit).toEqual([0, null]);
});
