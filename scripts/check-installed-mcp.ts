// Drives an installed package's MCP server with the official client. Usage: check-installed-mcp.ts FOLDER
// FOLDER is where the packed package was installed, with no Pi.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const modules = resolve(process.argv[2] ?? "", "node_modules");
const command = join(modules, ".bin", "hashline");
if (!process.argv[2] || !existsSync(command)) {
  console.error("Usage: check-installed-mcp.ts FOLDER, where FOLDER holds node_modules/.bin/hashline");
  process.exit(2);
}
assert(!existsSync(join(modules, "@earendil-works")), "Pi is installed there, so the check would prove nothing.");

const scratch = mkdtempSync(join(tmpdir(), "installed-mcp-"));
const [cwd, outside] = [join(scratch, "project"), join(scratch, "outside.txt")];
const source = join(cwd, "app.ts");
mkdirSync(cwd);
writeFileSync(source, "export function retries() {\n  return 3;\n}\n");
writeFileSync(outside, "private\n");
symlinkSync(outside, join(cwd, "link.txt"));

const client = new Client({ name: "check-installed-mcp", version: "1.0.0" });

async function call(name, args, { refused = false } = {}) {
  const result = await client.callTool({ name, arguments: args });
  const [{ text }] = result.content;
  assert.equal(result.isError === true, refused, `${name}: ${text}`);
  return { ...result, text };
}

async function assertKeptOut(path) {
  const attempts = { read_file: {}, grep: { pattern: "private" }, write_file: { content: "lost\n" } };
  for (const [name, args] of Object.entries(attempts)) {
    assert.match((await call(name, { path, ...args }, { refused: true })).text, /outside the allowed folders/);
  }
  assert.equal(readFileSync(outside, "utf8"), "private\n");
}

const setLine = (anchor, new_text) => ({ path: "app.ts", ops: [{ set_line: { anchor, new_text } }] });
let anchor = "";

const CHECKS = {
  async "lists the tools"() {
    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.deepEqual(names, ["read_file", "edit_file", "write_file", "grep", "ast_search", "ls", "find"]);
  },
  async "reads a file and its map"() {
    const { text } = await call("read_file", { path: "app.ts", map: true, offset: 1 });
    assert.match(text, /^1-3 export function retries/m);
    anchor = /^(2:[0-9a-f]{3})\| {2}return 3;$/m.exec(text)?.[1] ?? assert.fail(text);
  },
  async "searches text and syntax"() {
    const { matches } = (await call("grep", { pattern: "return|private" })).structuredContent;
    assert.deepEqual(matches, [{ path: "app.ts", line: 2, line_hash: anchor.slice(2), text: "  return 3;" }]);
    assert.match((await call("ast_search", { pattern: "return $A", lang: "typescript" })).text, /return 3;/);
  },
  async "edits by anchor"() {
    const { text } = await call("edit_file", setLine(anchor, "  return 5;"));
    assert.equal(readFileSync(source, "utf8"), "export function retries() {\n  return 5;\n}\n");
    anchor = /^2:[0-9a-f]{3}/m.exec(text)?.[0] ?? assert.fail(text);
  },
  async "refuses a stale anchor"() {
    const theirs = "export function retries() {\n  return 7;\n}\n";
    writeFileSync(source, theirs);
    const { text } = await call("edit_file", setLine(anchor, "  return 9;"), { refused: true });
    assert.match(text, /^Nothing was written\..*return 7;/s);
    assert.equal(readFileSync(source, "utf8"), theirs);
  },
  "refuses a path outside the roots": () => assertKeptOut("../outside.txt"),
  "refuses a symlink that leads out": () => assertKeptOut("link.txt"),
};

try {
  const env = { HOME: scratch, TMPDIR: tmpdir() };
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));
  for (const [name, check] of Object.entries(CHECKS)) {
    await check();
    console.log(`ok  ${name}`);
  }
} finally {
  await client.close();
  rmSync(scratch, { recursive: true, force: true });
}
