import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { cacheFolder } from "../../../src/base/system.ts";
import { startPi } from "../../support/pi-session.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, insertAfter, numbered, replace, setLine } from "../../support/rows.ts";

const path = "f.txt";
const at = (line) => anchor(line, `line ${line}`);

/** A stored session that has read the file and shifted its lines, and a way to open it anew. */
async function stored(content = numbered(30)) {
  const cwd = makeProject({ [path]: content });
  const pi = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  await pi.call("read", { path });
  await pi.call("edit", { path, edits: [insertAfter("0", "top\nof\nit")] });
  const file = pi.session.sessionFile;
  return { ...pi, file, restart: () => startPi({ cwd, sessionManager: SessionManager.open(file) }) };
}
const codeOf = async (pi, ...edits) => (await pi.call("edit", { path, edits })).value.error?.code ?? "applied";

test("anchors and undo outlast a restart", async () => {
  const pi = await (await stored()).restart();
  expect([await codeOf(pi, setLine(at(2), "two")), pi.content(path).split("\n")[4]]).toEqual(["applied", "two"]);
  for (const _ of [1, 2]) await codeOf(pi, { undo: true });
  expect(pi.content(path)).toBe(numbered(30));
});

test("a change made while Pi was closed is an outside change", async () => {
  const closed = await stored();
  closed.put({ [path]: closed.content(path).replace("line 20\n", "theirs\nmore\n") });
  const pi = await closed.restart();
  const codes = [];
  for (const line of [2, 20, 28]) codes.push(await codeOf(pi, setLine(at(line), "x")));
  expect(codes).toEqual(["applied", "hash-mismatch", "applied"]);
});

test("with the cache gone, a changed file costs one refusal, and undo says why it cannot", async () => {
  const closed = await stored();
  rmSync(join(cacheFolder(), "versions"), { recursive: true });
  closed.put({ [path]: `${closed.content(path)}theirs\n` });
  const pi = await closed.restart();
  expect((await pi.call("edit", { path, edits: [{ undo: true }] })).text).toContain("no longer kept");
  const { value } = await pi.call("edit", { path, edits: [setLine(at(2), "two")] });
  expect(value.error.code).toBe("hash-mismatch");
  expect(await codeOf(pi, setLine(anchor(5, "line 2"), "two"))).toBe("applied");
});

test("in a session from before there were events, a partial read does not hand an old anchor to a twin", async () => {
  const closed = await stored("a {\ngo\n}\nb {\ngo\n}\n");
  const entries = readFileSync(closed.file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const entry of entries) {
    if (entry.type === "custom") entry.customType = "other";
    delete entry.message?.details?.layout;
  }
  writeFileSync(closed.file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  const pi = await closed.restart();
  await pi.call("read", { path, limit: 6 });
  expect([await codeOf(pi, setLine(anchor(5, "go"), "x")), await codeOf(pi, setLine(anchor(5, "go"), "x"))]).toEqual([
    "hash-mismatch",
    "applied",
  ]);
});

test("what is stored of an edit grows with the change, and not with the file or a line beside it", async () => {
  const long = "x".repeat(4_000_000);
  const pi = await startPi({ files: { [path]: `${long}\nab\n${numbered(50_000)}`, "one.txt": `${long}ab${long}\n` } });
  for (const file of [path, "one.txt"]) {
    const before = pi.session.sessionManager.getBranch().length;
    const { details } = await pi.call("edit", { path: file, edits: [replace("ab", "cd")] });
    expect(details.diff).toMatch(/^\+.*cd/m);
    const added = pi.session.sessionManager
      .getBranch()
      .slice(before)
      .filter(({ message }) => message?.role !== "system");
    expect(JSON.stringify(added).length).toBeLessThan(file === path ? 4000 : 15_000);
  }
});
