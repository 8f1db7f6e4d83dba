import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { RpcClient } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test, vi } from "vitest";
import { ABSENT, UNREAD, versionOf } from "../../src/change/version.ts";
import { UTF8 } from "../../src/text/encoding.ts";
import { retryWhileBusy } from "../../src/text/safe-write.ts";
import { TextFile } from "../../src/text/text-file.ts";
import { saveAll } from "../../src/workspace/transaction.ts";
import { needs } from "../support/programs.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../support/project.ts";
import { anchor, numbered, replace, setLine } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";

const version = (text) => versionOf(new TextFile(Buffer.from(text), UTF8));

function changeOf(cwd, name, before = version("old")) {
  const real = join(cwd, name);
  return {
    path: { real, absolute: real, shown: name },
    stats: statSync(real, { bigint: true, throwIfNoEntry: false }),
    before,
    after: version("new"),
  };
}

test("if publishing fails part-way, what was published is put back, and what cannot be is named", () => {
  const cwd = makeProject({ a: "old", big: "old", last: "old" });
  const contents = () => readdirSync(cwd).map((name) => `${name}:${readFileSync(join(cwd, name))}`);
  const overtaken = changeOf(cwd, "last");
  writeFileSync(join(cwd, "last"), "theirs");
  const saved = [];
  const save =
    (...changes) =>
    () =>
      saveAll([...changes, overtaken], ({ path }) => saved.push(path.shown));

  expect(save(changeOf(cwd, "a"), changeOf(cwd, "deep/er/new", ABSENT))).toThrow(
    /^Another program changed last during this call.$/,
  );
  expect([contents(), saved]).toEqual([["a:old", "big:old", "last:theirs"], []]);
  expect(save(changeOf(cwd, "a"), changeOf(cwd, "big", UNREAD))).toThrow(
    /big had been changed by then, and could not be put back/,
  );
  expect([contents(), saved]).toEqual([["a:old", "big:new", "last:theirs"], ["big"]]);
});

test("nothing is published if one file cannot be staged", () => {
  const cwd = makeProject({ a: "old", file: "" });
  const blocked = { ...changeOf(cwd, "new", ABSENT), path: { real: join(cwd, "file", "x"), shown: "file/x" } };
  const { ino } = statSync(join(cwd, "a"));
  expect(() => saveAll([changeOf(cwd, "a"), blocked], () => {})).toThrow(/file\/x/);
  expect([readdirSync(cwd), statSync(join(cwd, "a")).ino]).toEqual([["a", "file"], ino]);
});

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

test("an edit waits for another process's lock, which does not outlast its kill", async () => {
  const host = openWorkspace({ "f.txt": "old\n" });
  const holder = `
    import { lockFile } from ${JSON.stringify(pathToFileURL(join(repoRoot, "src/workspace/lock.ts")))};
    await lockFile({ real: process.argv[1] });
    console.log("held");
    setInterval(() => {}, 1000);`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", holder, join(host.cwd, "f.txt")]);
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  const edit = { path: "f.txt", edits: [replace("old", "new")] };
  expect((await host.call("edit", edit, { signal: AbortSignal.timeout(1000) })).value.error.code).toBe("aborted");
  child.kill("SIGKILL");
  await host.call("edit", edit);
  expect([host.content("f.txt"), readdirSync(host.cwd)]).toEqual(["new\n", ["f.txt"]]);
});

test("where no lock can be had, the edit lands and says so", async () => {
  const host = openWorkspace({ "f.txt": "old\n" });
  vi.stubEnv("XDG_CACHE_HOME", join(host.cwd, "f.txt"));
  onTestFinished(() => vi.unstubAllEnvs());
  const { value } = await host.call("edit", { path: "f.txt", edits: [replace("old", "new")] });
  expect([host.content("f.txt"), value.warnings[0].code]).toEqual(["new\n", "no-lock"]);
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

test("on Windows alone, a rename over a busy file is tried again", () => {
  const attempts = (platform, failures) => {
    let count = 0;
    try {
      retryWhileBusy(() => {
        if (++count <= failures) throw Object.assign(new Error("busy"), { code: "EBUSY" });
      }, platform);
      return count;
    } catch {
      return `gave up after ${count}`;
    }
  };
  expect([attempts("win32", 2), attempts("win32", 99), attempts("linux", 1)]).toEqual([
    3,
    "gave up after 8",
    "gave up after 1",
  ]);
});
