import * as fs from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { beforeEach, expect, test } from "vitest";
import { listSaveFolders, saveFolders } from "../../../src/workspace/save/folders.ts";
import { hashline, startMcp } from "../../hosts/hosts.ts";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { numbered, replace } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";
import { filesBelow, startCommand, startPiProcess } from "./processes.ts";

const EVERY_STEP_MS = 900_000;
const pages = numbered(1100);
/** One grows, one shrinks and one keeps its size. Each takes more than one write. */
const OLD = { "a.txt": `grow\n${pages}`, "b.txt": `shrink\n${pages}`, "c.txt": `same\n${pages}same\n` };
const NEW = { "a.txt": `${pages}\n${pages}`, "b.txt": `s\n${pages}`, "c.txt": `SAME\n${pages}SAME\n` };
const EDITS = [replace("grow", pages, true), replace("shrink", "s", true), replace("same", "SAME", true)];
const editAll = (cwd, fault) => startCommand(cwd, ["edit", "*.txt"], fault, JSON.stringify(EDITS)).done;
const UNDO = ["edit", { path: ".", edits: [{ undo: true }] }];
/** By then a.txt and b.txt are new, and c.txt is half written. */
const IN_LAST_FILE = { on: "^write .*c.txt", at: 2 };

/** A stored session with one finished edit, which has left the project as `files`. */
async function storedSession(files) {
  const cwd = makeProject({ ...files, "earlier.md": "before\n" });
  const pi = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  await pi.call("edit", { path: "earlier.md", edits: [replace("before", "finished")] });
  const file = pi.session.sessionFile;
  return {
    cwd,
    kill: (call, fault) => startPiProcess(cwd, file, [call], fault).done,
    resume: () => startPi({ cwd, sessionManager: SessionManager.open(file) }),
    with: (contents) => ({ ...contents, "earlier.md": "finished\n" }),
  };
}

beforeEach((context) => {
  needsPosix(context, "SIGKILL");
  for (const folder of saveFolders()) fs.rmSync(folder, { recursive: true, force: true });
});

test("Pi, killed at every step of a save, resumes with all old or all new, and undo knows which", {
  timeout: EVERY_STEP_MS,
}, async () => {
  const seen = new Set();
  for (let at = 1; !seen.has("finished"); at++) {
    const stored = await storedSession(OLD);
    const { isKilled, output } = await stored.kill(["edit", { path: ".", edits: EDITS }], { at });
    const left = filesBelow(stored.cwd);
    const pi = await stored.resume();
    const { text } = await pi.call("read", { path: "earlier.md" });
    const isNew = pi.content("a.txt") === NEW["a.txt"];
    expect([filesBelow(stored.cwd), listSaveFolders()], output).toEqual([stored.with(isNew ? NEW : OLD), []]);
    const restored = Object.keys(OLD).filter((name) => left[name] !== pi.content(name));
    if (restored.length > 0) expect(text, output).toContain(`Put back as before: ${restored.join(", ")}.`);
    expect((await pi.call(...UNDO)).isError, output).toBe(false);
    expect(filesBelow(stored.cwd), output).toEqual(stored.with(OLD));
    seen.add(!isKilled ? "finished" : isNew ? "kept" : `put back ${restored.length}`);
  }
  expect([...seen]).toEqual(["put back 0", "put back 1", "put back 2", "put back 3", "kept", "finished"]);
});

test("a recovery that is killed at every step is finished by the next", { timeout: EVERY_STEP_MS }, async () => {
  let at = 0;
  for (let isKilled = true; isKilled; ) {
    const cwd = makeProject(OLD);
    await editAll(cwd, IN_LAST_FILE);
    ({ isKilled } = await startCommand(cwd, ["ls"], { at: ++at }).done);
    await openWorkspace({}, { cwd }).call("ls", {});
    expect([filesBelow(cwd), listSaveFolders()], `step ${at}`).toEqual([OLD, []]);
  }
  expect(at).toBeGreaterThan(12);
});

test("a write of a new file, killed at every step, leaves all of it or not even its folders", {
  timeout: EVERY_STEP_MS,
}, async () => {
  const seen = new Set();
  for (let [at, isKilled] = [1, true]; isKilled; at++) {
    const cwd = makeProject();
    ({ isKilled } = await startCommand(cwd, ["write", "deep/er/new.txt"], { at }, pages).done);
    await openWorkspace({}, { cwd }).call("ls", {});
    const isThere = fs.readdirSync(cwd).length > 0;
    expect([filesBelow(cwd), listSaveFolders()]).toEqual([isThere ? { "deep/er/new.txt": pages } : {}, []]);
    seen.add(isThere);
  }
  expect([...seen]).toEqual([false, true]);
});

test("a write that fails at any step leaves all old", { timeout: EVERY_STEP_MS }, async () => {
  let at = 0;
  for (let output = "fault"; output.includes("fault"); ) {
    const cwd = makeProject(OLD);
    ({ output } = await editAll(cwd, { on: "txt$", at: ++at, action: "ENOSPC" }));
    const hasFailed = output.includes("Nothing was written. No space is left");
    expect([hasFailed, filesBelow(cwd), listSaveFolders()]).toEqual([
      output.includes("fault"),
      hasFailed ? OLD : NEW,
      [],
    ]);
  }
  expect(at).toBeGreaterThan(10);
});

test("killed in an edit of 150 files, Pi resumes with all of them old, and named", async () => {
  const files = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`f${100 + n}.txt`, "old\n"]));
  const stored = await storedSession(files);
  await stored.kill(["edit", { path: "*.txt", edits: [replace("old", "new", true)] }], { on: "^write .*txt", at: 62 });
  const pi = await stored.resume();
  const { text, value } = await pi.call("grep", { pattern: "new" });
  expect(text).toMatch(/killed while saving 150 files.* Put back as before: f100\.txt, .* and 41 more\./);
  expect([value.totalMatches, value.warnings.at(-1).code]).toEqual([0, "interrupted-save"]);
  expect(filesBelow(stored.cwd)).toEqual(stored.with(files));
  expect((await pi.call("grep", { pattern: "new" })).text).not.toContain("killed");
});

test.each([
  ["before any file changed", { at: 1 }],
  ["half way, and put right by another process", IN_LAST_FILE],
])("killed %s, undo of the folder says that the last call changed nothing", async (_, fault) => {
  const stored = await storedSession(OLD);
  await stored.kill(["edit", { path: "*.txt", edits: EDITS }], fault);
  hashline(stored.cwd, ["ls"]);
  await (await stored.resume()).call("ls", {});
  const pi = await stored.resume();
  expect((await pi.call(...UNDO)).text).toMatch(/last call .*changed nothing/);
  expect(filesBelow(stored.cwd)).toEqual(stored.with(OLD));
  await pi.call(...UNDO);
  expect(pi.content("earlier.md")).toBe("before\n");
});

test("killed right after an edit, Pi resumes and undoes it", async () => {
  const stored = await storedSession({ "f.txt": "only here\n" });
  const edit = ["edit", { path: "f.txt", edits: [replace("only", "not")] }];
  expect((await stored.kill(edit, { on: "^unlink .*lock", at: 1 })).isKilled).toBe(true);
  const pi = await stored.resume();
  expect(pi.content("f.txt")).toBe("not here\n");
  await pi.call(...UNDO);
  expect(filesBelow(stored.cwd)).toEqual(stored.with({ "f.txt": "only here\n" }));
});

test("what somebody changed after the kill is left alone, named, and its old content kept", async () => {
  const cwd = makeProject(OLD);
  await editAll(cwd, IN_LAST_FILE);
  fs.appendFileSync(join(cwd, "c.txt"), "theirs\n");
  fs.rmSync(join(cwd, "b.txt"));
  const theirs = filesBelow(cwd)["c.txt"];
  const { stdout } = hashline(cwd, ["read", "a.txt", "--limit", "1"]);
  expect(filesBelow(cwd)).toEqual({ "a.txt": OLD["a.txt"], "c.txt": theirs });
  const [, copy] = /as before: a\.txt\..* left alone; check: b\.txt .*, c\.txt \(before that save: (.*)\)\./.exec(
    stdout,
  );
  expect(fs.readFileSync(copy, "utf8")).toBe(OLD["c.txt"]);
});

test("a call that fails has the notice of the recovered save in its value", async () => {
  const cwd = makeProject(OLD);
  await editAll(cwd, IN_LAST_FILE);
  const { ok, warnings } = JSON.parse(hashline(cwd, ["read", "missing.txt", "--json"]).stdout);
  expect([ok, warnings.map(({ code }) => code)]).toEqual([false, ["interrupted-save"]]);
});

test("an MCP server that was running all along puts it right, but only within its roots", async () => {
  const cwd = makeProject(OLD);
  const [mcp, elsewhere] = [await startMcp(cwd), await startMcp(makeProject())];
  await editAll(cwd, IN_LAST_FILE);
  expect((await elsewhere.call("ls", {})).text).not.toContain("killed");
  expect(mcp.content("a.txt")).toBe(NEW["a.txt"]);
  expect((await mcp.call("read_file", { path: "a.txt", limit: 1 })).text).toContain("Put back as before");
  expect(filesBelow(cwd)).toEqual(OLD);
  await Promise.all([mcp.close(), elsewhere.close()]);
});

test("a save that reaches outside the roots is named, and its files are not edited until it is put right", async () => {
  const cwd = makeProject({ "in/a.txt": OLD["a.txt"], "out/b.txt": OLD["b.txt"], "out/c.txt": OLD["c.txt"] });
  await editAll(cwd, IN_LAST_FILE);
  const left = filesBelow(cwd);
  const host = openWorkspace({}, { cwd, roots: [join(cwd, "in")] });
  const { text } = await host.call("edit", { path: "in/a.txt", edits: [replace("line 1100", "x", true)] });
  expect(text).toMatch(/^Nothing was written\..*\n.*save of in\/a\.txt reaches outside/);
  expect(filesBelow(cwd)).toEqual(left);
});

test("a write over a file that is too large to hold is taken back too", async () => {
  const cwd = makeProject({ big: "start" });
  const size = 65 * 1024 * 1024;
  fs.truncateSync(join(cwd, "big"), size);
  await startCommand(cwd, ["write", "big"], { on: "^write .*big", at: 2 }, pages).done;
  expect(hashline(cwd, ["ls"]).stderr).toContain("Put back as before: big.");
  const old = Buffer.concat([Buffer.from("start")], size);
  expect(fs.readFileSync(join(cwd, "big")).equals(old)).toBe(true);
  hashline(cwd, ["write", "big"], { input: pages });
  expect(filesBelow(cwd)).toEqual({ big: pages });
});

test("a journal in a folder that others can write is not obeyed", async () => {
  const cwd = makeProject(OLD);
  await editAll(cwd, IN_LAST_FILE);
  fs.chmodSync(saveFolders()[0], 0o777);
  writeFiles(cwd, NEW);
  hashline(cwd, ["ls"]);
  expect(filesBelow(cwd)).toEqual(NEW);
});
