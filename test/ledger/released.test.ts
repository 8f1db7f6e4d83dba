// A session that 213d32f stored keeps its anchors and its undo.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { cacheFolder } from "../../src/base/system.ts";
import { recordedPath } from "../released/recording.ts";
import { startPi } from "../support/pi-session.ts";
import { makeProject, writeFiles } from "../support/project.ts";
import { anchor, numbered, setLine } from "../support/rows.ts";

// The stored session holds POSIX paths.
const it = test.skipIf(process.platform === "win32");

async function resume() {
  const [head, ...entries] = readFileSync(recordedPath("ledger"), "utf8").split("\n");
  const { files, copies } = JSON.parse(head);
  const cwd = makeProject(files);
  writeFiles(join(cacheFolder(), "versions"), copies);
  const folder = makeProject({ "session.jsonl": entries.join("\n").replaceAll("<project>", cwd) });
  const pi = await startPi({ cwd, sessionManager: SessionManager.open(join(folder, "session.jsonl")) });
  const edit = (path, ...edits) => pi.call("edit", { path, edits });
  return { ...pi, edit, setLine: (path, line) => edit(path, setLine(anchor(line, `line ${line}`), "x")) };
}

it("follows an anchor through its edits, and through an outside change since", async () => {
  const pi = await resume();
  pi.put({ "edited.txt": `theirs\n${pi.content("edited.txt")}` });
  await pi.setLine("edited.txt", 9);
  expect(pi.content("edited.txt")).toBe(`theirs\ntop\n${numbered(12).replace("line 9", "x")}`);
});

it.each(["written.txt", "drifted.txt"])("trusts its diff of %s only for lines that stayed in place", async (path) => {
  const pi = await resume();
  expect((await pi.setLine(path, 3)).isError).toBe(false);
  expect((await pi.setLine(path, 9)).text).toContain(`>>> ${anchor(10, "line 9")}`);
});

it.each(["edited.txt", "written.txt"])("takes back its change to %s, beside a later outside one", async (path) => {
  const pi = await resume();
  pi.put({ [path]: `${pi.content(path)}theirs\n` });
  await pi.edit(path, { undo: true });
  expect(pi.content(path)).toBe(`${numbered(12)}theirs\n`);
});
