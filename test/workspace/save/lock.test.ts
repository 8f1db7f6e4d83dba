import { utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { listSaveFolders } from "../../../src/workspace/save/folders.ts";
import { lockFiles } from "../../../src/workspace/save/lock.ts";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { replace } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";
import { startCommand, startPiProcess } from "./processes.ts";

const path = "f.txt";
const edit = (from, to) => ({ path, edits: [replace(from, to)] });
/** No folder can be made below a file, not even by root. */
const unwritable = () => join(makeProject({ file: "" }), "file");

async function stoppedInSave(cwd, on) {
  const holder = startCommand(
    cwd,
    ["edit", path],
    { on, at: 1, action: "SIGSTOP" },
    JSON.stringify([replace("a", "A")]),
  );
  await holder.reached;
  return holder;
}

beforeEach((context) => needsPosix(context, "SIGSTOP"));
afterEach(() => vi.unstubAllEnvs());

test.each([
  ["both can write the cache", false, false],
  ["neither can", true, true],
  ["only the holder can", false, true],
])("an edit waits for another process's save, where %s", async (_, holderCannot, weCannot) => {
  const host = openWorkspace({ [path]: "a\nb\n" });
  if (holderCannot) vi.stubEnv("XDG_CACHE_HOME", unwritable());
  const holder = await stoppedInSave(host.cwd, "^write .*f.txt");
  if (weCannot) vi.stubEnv("XDG_CACHE_HOME", unwritable());
  const early = await host.call("edit", edit("b", "B"), { signal: AbortSignal.timeout(500) });
  expect([early.value.error.code, host.content(path)]).toEqual(["aborted", "a\nb\n"]);
  const waiting = host.call("edit", edit("b", "B"));
  holder.child.kill("SIGCONT");
  expect([(await waiting).value.warnings, host.content(path)]).toEqual([[], "A\nB\n"]);
  await holder.done;
  expect(listSaveFolders()).toEqual([]);
});

test("if the holder is killed while we wait, its save is taken back before ours is made", async () => {
  vi.stubEnv("XDG_CACHE_HOME", unwritable());
  const host = openWorkspace({ [path]: "a\nb\n" });
  const holder = await stoppedInSave(host.cwd, "^rename");
  const approve = (_changes, save) => holder.child.kill("SIGKILL") && save();
  const { text } = await host.call("edit", edit("b", "B"), { approve });
  expect([host.content(path), listSaveFolders()]).toEqual(["a\nB\n", []]);
  expect(text).toContain("Put back as before: f.txt.");
});

test("a Pi whose lock was taken over writes nothing, and leaves the new holder's lock alone", async () => {
  const pi = await startPi({ files: { [path]: "a\nb\n" } });
  const fault = { on: "^fsync .*journal", at: 1, action: "SIGSTOP", host: "a container" };
  const old = startPiProcess(pi.cwd, join(makeProject(), "s.jsonl"), [["edit", edit("a", "A")]], fault);
  await old.reached;
  for (const lock of listSaveFolders()) utimesSync(lock, 1, 1);
  await pi.call("read", { path });
  const lock = await lockFiles([{ real: join(pi.cwd, path), shown: path }]);
  old.child.kill("SIGCONT");
  await old.done;
  expect([listSaveFolders(), pi.content(path)]).toEqual([lock.stems.map((stem) => `${stem}.lock`), "a\nb\n"]);
  lock.release();
});

test("with no folder for a journal, nothing is written, and the error says what to set", async () => {
  const host = openWorkspace({ [path]: "a\n" });
  const nowhere = unwritable();
  for (const name of ["XDG_CACHE_HOME", "TMPDIR"]) vi.stubEnv(name, nowhere);
  expect((await host.call("edit", edit("a", "A"))).text).toMatch(/^Nothing was written\..*XDG_CACHE_HOME or TMPDIR/);
  expect(host.content(path)).toBe("a\n");
});
