// The three hosts as a user meets them: a real Pi session, the official MCP client, and a shell.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repoRoot, writeFiles } from "../support/project.ts";

export const hashlinePath = join(repoRoot, "bin", "hashline.js");

export const filesIn = (cwd) => ({
  cwd,
  put: (changed) => writeFiles(cwd, changed),
  bytes: (path) => readFileSync(join(cwd, path)),
  content: (path) => readFileSync(join(cwd, path), "utf8"),
});

/** Runs the command to its end. */
export function hashline(cwd, args, { input = "", env = {} } = {}) {
  const options = { cwd, input, env: { ...process.env, ...env } };
  return spawnSync(process.execPath, [hashlinePath, ...args], { ...options, encoding: "utf8" });
}

/** `text` is what the client may give the model. */
export async function startMcp(cwd, flags = [], clientOptions = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, clientOptions);
  const args = [hashlinePath, "mcp", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...process.env } }));

  async function call(name, input, options = {}) {
    const result = await client.callTool({ name, arguments: input }, options);
    const forModel = result.content.filter(({ type, annotations }) => type === "text" && !annotations?.audience);
    return { ...result, isError: result.isError === true, text: forModel.map(({ text }) => text).join("\n") };
  }

  return { ...filesIn(cwd), client, call, close: () => client.close() };
}

/** A call of a Pi tool, as it is made over MCP. */
export function overMcp(name, { edits, ...rest }) {
  return [["read", "edit", "write"].includes(name) ? `${name}_file` : name, edits ? { ...rest, ops: edits } : rest];
}
