// The MCP server: how soon it answers from cold, and how large a full result really is.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { hashlinePath, startMcp } from "../test/hosts/hosts.ts";
import { DENSE_TEXTS } from "../test/hosts/mcp/dense-texts.ts";
import { makeProject, repoRoot } from "../test/support/project.ts";
import { alternate, printTable, times } from "./support.ts";

const BARE_SERVER = `
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
serveStdio(() => new Server({ name: "bare", version: "1" }));`;

async function msToInitialize(node, args) {
  const start = performance.now();
  const env = { ...process.env, XDG_CACHE_HOME: makeProject() };
  const server = spawn(node, args, { cwd: repoRoot, env, stdio: ["pipe", "pipe", "inherit"] });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  const [answer] = await once(server.stdout, "data");
  const ms = performance.now() - start;
  server.stdin.end();
  await once(server, "exit");
  if (!JSON.parse(answer).result) throw new Error(`initialize failed: ${answer}`);
  return ms;
}

export async function mcp() {
  const starts = [];
  for (const node of new Set([process.execPath, process.env.npm_node_execpath ?? process.execPath])) {
    const sides = {
      ours: () => msToInitialize(node, [hashlinePath, "mcp"]),
      bare: () => msToInitialize(node, ["--input-type=module", "-e", BARE_SERVER]),
    };
    const { ours, bare } = await alternate(sides, 7, 1);
    const [version] = await once(spawn(node, ["--version"]).stdout, "data");
    starts.push([String(version).trim(), ours, bare, times(ours / bare)]);
  }
  printTable("MCP initialize from cold, ms", ["Node", "Ours", "The SDK alone", "Ratio"], starts);

  const server = await startMcp(makeProject(DENSE_TEXTS));
  const sizes = [];
  for (const path of Object.keys(DENSE_TEXTS)) {
    const { text } = await server.call("read_file", { path, offset: 1, limit: 2000 });
    const [bytes, tokens] = [Buffer.byteLength(text), countTokens(text)];
    sizes.push([path, bytes, tokens, bytes / tokens]);
  }
  await server.close();
  printTable("A full MCP result", ["Text", "Bytes", "Tokens", "Bytes a token"], sizes);
}
