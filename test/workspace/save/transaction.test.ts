import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RpcClient } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../support/programs.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../../support/project.ts";
import { anchor, numbered, replace, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

test("two Pi processes make 160 interleaved edits of one file, and all are there", async () => {
  const cwd = makeProject({ "f.txt": numbered(160) });
  const args = [
    "-e",
    extensionPath,
    "-e",
    join(repoRoot, "test/support/scripted-model.ts"),
    "--model",
    "scripted/scripted",
    "--no-session",
  ];
  const clients = [0, 1].map(() => new RpcClient({ cliPath: piCliPath, cwd, args }));
  onTestFinished(() => Promise.all(clients.map((client) => client.stop())));
  const play = (client, calls) => client.promptAndWait(JSON.stringify([{ calls }]), undefined, 110_000);
  await Promise.all(clients.map((client) => client.start().then(() => play(client, [["read", { path: "f.txt" }]]))));
  const editsOf = (side) =>
    Array.from({ length: 80 }, (_, n) => 2 * n + 1 + side).map((line) => [
      "edit",
      { path: "f.txt", edits: [setLine(anchor(line, `line ${line}`), `new ${line}`)] },
    ]);
  const events = await Promise.all(clients.map((client, side) => play(client, editsOf(side))));
  expect(events.flat().filter(({ type, isError }) => type === "tool_execution_end" && isError)).toEqual([]);
  expect(readFileSync(join(cwd, "f.txt"), "utf8")).toBe(numbered(160, (line) => `new ${line}`));
});

test("a save keeps the ACL and the extended attributes, and takes on none of the folder's", async (context) => {
  needs(context, "setfacl", "getfacl", "setfattr", "getfattr");
  const host = openWorkspace({ "acl.txt": "old\n", "plain.txt": "old\n", "linked.txt": "old\n" });
  const run = (program, ...args) => execFileSync(program, args, { cwd: host.cwd, encoding: "utf8" });
  mkdirSync(join(host.cwd, "links"));
  linkSync(join(host.cwd, "linked.txt"), join(host.cwd, "links", "hard"));
  run("setfacl", "-m", "g::-,u:1234:rw", "acl.txt", "linked.txt");
  run("setfattr", "-n", "user.origin", "-v", "scanner", "acl.txt", "linked.txt");
  run("setfacl", "-d", "-m", "u:4321:rw", ".");
  const names = ["acl.txt", "plain.txt", "linked.txt"];
  const state = () => run("getfacl", "-n", ...names) + run("getfattr", "-d", ...names);
  const before = state();
  await host.call("edit", { path: "*.txt", edits: [replace("old", "new", true)] });
  expect([names.map(host.content), state()]).toEqual([["new\n", "new\n", "new\n"], before]);
  expect(before).toMatch(/user:1234:rw-\ngroup::---[\s\S]*user.origin="scanner"/);
});
