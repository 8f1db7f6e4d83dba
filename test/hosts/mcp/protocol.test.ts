import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { makeProject } from "../../support/project.ts";
import { hashlinePath } from "../hosts.ts";

async function exchange(protocolVersion, request) {
  const server = spawn(process.execPath, [hashlinePath, "mcp"], { cwd: makeProject() });
  onTestFinished(() => server.kill());
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const messages = [
    { id: 1, method: "initialize", params },
    { method: "notifications/initialized" },
    { id: 2, ...request },
  ];
  server.stdin.write(messages.map((one) => `${JSON.stringify({ jsonrpc: "2.0", ...one })}\n`).join(""));
  const answers = [];
  for await (const line of createInterface(server.stdout)) if (answers.push(JSON.parse(line)) === 2) break;
  return answers;
}

test.each([
  ["2025-03-26", "2024-11-05"],
  ["2025-06-18", "2025-06-18"],
])("a client of %s gets %s, which has no batches", async (asked, agreed) => {
  const [greeting, listing] = await exchange(asked, { method: "tools/list" });
  expect(greeting.result.protocolVersion).toBe(agreed);
  expect(listing.result.tools).toHaveLength(7);
});

test("an unknown tool is a protocol error that names the tools", async () => {
  const [, answer] = await exchange("2025-06-18", { method: "tools/call", params: { name: "erase" } });
  expect(answer.error).toMatchObject({ code: -32602, message: expect.stringMatching(/no tool "erase".*read_file/) });
});
