// Moves and deletions under kills and failures, and in any order.
import * as fs from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { beforeEach, expect, test } from "vitest";
import { listSaveFolders, saveFolders } from "../../../src/workspace/save/folders.ts";
import { versionsFolder } from "../../../src/workspace/versions/store.ts";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { createRandom } from "../../support/random.ts";
import { anchor, setLine } from "../../support/rows.ts";
import { addOddities, treeOf } from "../../support/tree.ts";
import { openWorkspace } from "../../support/workspace.ts";
import { filesBelow, startCommand, startPiProcess } from "./processes.ts";

const EVERY_STEP_MS = 900_000;
const [DELETE, MOVE, UNDO] = [{ delete_file: true }, { move_file: "new/lib" }, { undo: true }];
const call = (item) => ["edit", { path: "src", edits: [item] }];
const run = (cwd, item, fault) => startCommand(cwd, ["edit", "src"], fault, JSON.stringify([item])).done;

function project() {
  const cwd = makeProject({ "src/sub/a.txt": "a\n" });
  addOddities(join(cwd, "src"));
  return cwd;
}

beforeEach((context) => {
  needsPosix(context, "SIGKILL");
  for (const folder of saveFolders()) fs.rmSync(folder, { recursive: true, force: true });
});

test.each([MOVE, DELETE])(
  "%j, killed at every step, is all old or all new",
  { timeout: EVERY_STEP_MS },
  async (item) => {
    const done = project();
    await openWorkspace({}, { cwd: done }).call(...call(item));
    const seen = new Set();
    for (let [at, isKilled] = [1, true]; isKilled; at++) {
      const cwd = project();
      const old = treeOf(cwd);
      ({ isKilled } = await run(cwd, item, { at }));
      const hadGone = !fs.existsSync(join(cwd, "src"));
      const { text } = await openWorkspace({}, { cwd }).call("ls", {});
      const isOld = fs.existsSync(join(cwd, "src"));
      expect([treeOf(cwd), listSaveFolders()], `step ${at}`).toEqual([isOld ? old : treeOf(done), []]);
      if (hadGone && isOld) expect(text).toMatch(/killed while (moving|deleting) src.*was not made/);
      seen.add(!isOld ? "new" : hadGone ? "put back" : "old");
    }
    expect([...seen]).toEqual(["old", "put back", "new"]);
  },
);

test.each([
  ["EXDEV", MOVE, /cross file systems/],
  ["EACCES", DELETE, /Permission denied/],
])("a rename that fails with %s leaves all old", async (action, item, cause) => {
  const cwd = project();
  const old = treeOf(cwd);
  expect((await run(cwd, item, { on: "^rename .*src$", at: 1, action })).output).toMatch(cause);
  expect([treeOf(cwd), listSaveFolders()]).toEqual([old, []]);
});

test("what has taken the name since the kill is left alone, and the old content named", async () => {
  const cwd = project();
  await run(cwd, DELETE, { on: "^rename .*journal", at: 1 });
  writeFiles(cwd, { "src/theirs.txt": "t" });
  const { text } = await openWorkspace({}, { cwd }).call("ls", {});
  const [, kept] = /left alone; check: src and (\S+)\./.exec(text);
  expect([fs.readdirSync(join(cwd, "src")), filesBelow(join(cwd, kept))["sub/a.txt"]]).toEqual([["theirs.txt"], "a\n"]);
});

test.each([
  ["a deletion that the session knew of", [], DELETE, "^rename .*journal"],
  ["a deletion as it clears up", [], DELETE, "^rm .*entry"],
  ["a move that the session knew of", [], MOVE, "^rename .*journal"],
  ["an undo as it writes the files", [DELETE], UNDO, "^create .*a.txt"],
  ["an undo that had put them in place", [DELETE], UNDO, "^rename .*journal"],
])("Pi, killed in %s, resumes and undoes to the exact tree", async (_, earlier, item, on) => {
  const cwd = project();
  const old = treeOf(cwd);
  const first = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  await first.callAll([["read", { path: "src" }], ...earlier.map(call)]);
  const file = first.session.sessionFile;
  expect((await startPiProcess(cwd, file, [call(item)], { on, at: 1 }).done).isKilled).toBe(true);
  const pi = await startPi({ cwd, sessionManager: SessionManager.open(file) });
  const results = await pi.callAll([UNDO, UNDO, UNDO].map(call));
  expect([treeOf(cwd), results.at(-1).value.error.code, listSaveFolders()]).toEqual([old, "nothing-to-undo", []]);
});

test("a deleted secret has no copy on disk, and comes back", async () => {
  const cwd = makeProject({ "src/.env": "KEY=hush\n", "src/a.txt": "plain\n" });
  const pi = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  await pi.call(...call(DELETE));
  await pi.call("edit", { path: "src", retry: true });
  const stored = [...Object.values(filesBelow(versionsFolder())), fs.readFileSync(pi.session.sessionFile, "utf8")];
  expect([treeOf(cwd), stored.includes("plain\n"), stored.join().includes("hush")]).toEqual([{}, true, false]);
  await pi.call(...call(UNDO));
  expect(pi.content("src/.env")).toBe("KEY=hush\n");
});

const PATHS = ["a", "b", "d", "e", "d/a", "d/b", "e/a", "d/e"];
const KINDS = ["edit", "edit", "edit", "move", "move", "move", "delete", "undo"];

/** Random calls, then undo to the start. Gives all that the calls answered. */
async function play(seed, resumes) {
  const random = createRandom(seed);
  const host = openWorkspace({ a: "a\n", b: "b\n", "d/a": "da\n", "d/e/x": "x\n" });
  for (const path of ["a", "b", "d/a"]) await host.call("read", { path });
  const [trees, texts] = [[], []];
  for (let step = 0; step < 30 || trees.length > 0; step++) {
    const [before, path, kind] = [treeOf(host.cwd), random.pick(PATHS), step < 30 ? random.pick(KINDS) : "undo"];
    const [, line = ""] = /^100\d+ (.*)\n$/.exec(before[path] ?? "") ?? [];
    const edit = setLine(anchor(1, line), `s${step}`);
    const item = { edit, move: { move_file: random.pick(PATHS) }, delete: DELETE, undo: UNDO }[kind];
    if (kind === "edit" && !line) continue;
    if (resumes) await host.resume();
    const { text, value } = await host.call("edit", { path: kind === "undo" ? "." : path, edits: [item] });
    texts.push(value.error?.code ?? text);
    if (kind !== "undo" && value.ok) trees.push(before);
    else
      expect(treeOf(host.cwd), `seed ${seed}, step ${step}: ${text}`).toEqual(
        (kind === "undo" && trees.pop()) || before,
      );
  }
  return texts;
}

test("any mix of edits, moves and deletions is undone step by step, and a resume changes no answer", async () => {
  for (let seed = 1; seed <= 12; seed++) expect(await play(seed, true)).toEqual(await play(seed, false));
});
