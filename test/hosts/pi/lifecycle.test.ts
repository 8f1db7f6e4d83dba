// A real Pi process, since /new, /resume and /fork replace the whole session runtime.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RpcClient } from "@earendil-works/pi-coding-agent";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { extensionPath, makeProject, piCliPath, repoRoot, writeFiles } from "../../support/project.ts";
import { anchor, insertAfter, numbered, replace, setLine } from "../../support/rows.ts";

const COMMANDS = `export default (pi) => {
  pi.registerCommand("go", { handler: (id, context) => context.navigateTree(id) });
  pi.registerCommand("again", { handler: (_, context) => context.reload() });
  pi.on("session_before_compact", ({ preparation: { tokensBefore }, branchEntries }) =>
    ({ compaction: { summary: "Summary.", firstKeptEntryId: branchEntries.at(-1).id, tokensBefore } }));
};`;

let cwd;
let client;
const path = "f.txt";

async function call(name, args) {
  const events = await client.promptAndWait(JSON.stringify([{ calls: [[name, args]] }]), undefined, 100_000);
  return events.find(({ type }) => type === "tool_execution_end").result.details.ptcValue;
}
const editOldAnchor = async () =>
  (await call("edit", { path, edits: [setLine(anchor(2, "line 2"), "x")] })).error?.code ?? "applied";
const tracked = async () =>
  (await call("context_hygiene_report", {})).events.map(({ tool, staleBy }) => (staleBy ? `stale ${tool}` : tool));
const secondPrompt = async () => (await client.getForkMessages())[1].entryId;

beforeAll(async () => {
  cwd = makeProject({ "commands.js": COMMANDS, "agent/settings.json": '{"compaction":{"keepRecentTokens":1}}' });
  const extensions = [extensionPath, join(repoRoot, "test/support/scripted-model.ts"), "./commands.js"];
  client = new RpcClient({
    cliPath: piCliPath,
    cwd,
    env: { PI_CONTEXT_HYGIENE_DEBUG: "1", PI_CODING_AGENT_DIR: join(cwd, "agent") },
    args: [...extensions.flatMap((one) => ["-e", one]), "--model", "scripted/scripted"],
  });
  await client.start();
});
afterAll(() => client.stop());

beforeEach(async () => {
  await client.newSession();
  writeFiles(cwd, { [path]: numbered(3) });
  await call("read", { path });
  await call("edit", { path, edits: [insertAfter("0", "top")] });
});

test("/new forgets both the ledger and the tracker", async () => {
  await client.newSession();
  expect([await tracked(), await editOldAnchor()]).toEqual([[], "file-not-read"]);
});

test.each(["/resume", "/reload"])("%s rebuilds the tracker, and old anchors are still followed", async (command) => {
  const { sessionFile } = await client.getState();
  if (command === "/reload") await client.prompt("/again");
  else await client.newSession().then(() => client.switchSession(sessionFile));
  expect([await tracked(), await editOldAnchor()]).toEqual([["stale read", "edit"], "applied"]);
  expect(readFileSync(join(cwd, path), "utf8")).toBe("top\nline 1\nx\nline 3\n");
  // A second one would mean that the tools or their order had changed, at a cost in tokens.
  expect((await client.getMessages()).filter(({ role }) => role === "system")).toHaveLength(1);
});

test.each([
  ["/fork", (id) => client.fork(id)],
  ["/tree", (id) => client.prompt(`/go ${id}`)],
])("%s to before an edit tracks that branch, to which the edit is an outside change", async (_, goBack) => {
  await goBack(await secondPrompt());
  expect([await tracked(), await editOldAnchor()]).toEqual([["read"], "applied"]);
  expect(readFileSync(join(cwd, path), "utf8")).toBe("top\nline 1\nx\nline 3\n");
  writeFiles(cwd, { [path]: numbered(3) });
  await goBack(await secondPrompt());
  expect(await editOldAnchor()).toBe("applied");
});

test("compaction drops the summarised results, and anchors live on", async () => {
  await client.compact();
  expect([await tracked(), await editOldAnchor()]).toEqual([[], "applied"]);
  expect(readFileSync(join(cwd, path), "utf8")).toBe("top\nline 1\nx\nline 3\n");
});

test("/hashline shows the settings with their sources, the binaries and the figures", async () => {
  const notices = [];
  const pi = await startPi({
    files: { "a.txt": "a\n", ".pi/hashline-readmap/settings.json": '{"grep":{"maxLines":50,"maxByte":1}}' },
    bindings: { mode: "rpc", uiContext: { notify: (message) => notices.push(message) } },
  });
  await pi.callAll(
    [replace("a", "b"), replace("missing", "")].map((edit) => ["edit", { path: "a.txt", edits: [edit] }]),
  );
  await pi.call("bash", { command: "for n in $(seq 1000); do printf '\\033[32m%s\\033[0m\\n' $n; done" });
  await pi.session.prompt("/hashline");
  expect(notices).toEqual([
    expect.stringContaining("did you mean grep.maxBytes"),
    expect.stringMatching(/grep\.maxLines +50 +\(.*settings\.json\)/),
  ]);
  expect(notices[1]).toMatch(/ripgrep +\S*\d[\s\S]*ast-grep +\S*\d[\s\S]*1 applied, 1 refused\n.*8\.8 KiB/);
});
