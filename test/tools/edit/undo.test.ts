import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { anchor, insertAfter, moveLines, numbered, replace, row, setLine } from "../../support/rows.ts";

const path = "f.txt";
const at = (line) => anchor(line, `line ${line}`);
let pi;
const edit = (...edits) => pi.call("edit", { path, edits });
const undo = (file = path) => pi.call("edit", { path: file, edits: [{ undo: true }] });

beforeEach(async () => {
  pi = await startPi({ files: { [path]: numbered(30) } });
  await pi.call("read", { path });
});

test("takes back edits and writes one by one, to the exact bytes", async () => {
  const odd = Buffer.concat([Buffer.from("\ufeffé a\r\nb\n"), Buffer.of(0xff), Buffer.from(" é c")]);
  pi.put({ "odd.txt": odd, "data.bin": "\0\x01" });
  await pi.call("edit", { path: "odd.txt", edits: [replace("b", "B\nB")] });
  const edited = pi.bytes("odd.txt");
  for (const file of ["odd.txt", "data.bin"]) {
    await pi.call("write", { path: file, content: "all new\n" });
    await pi.call("write", { path: file, retry: true });
    expect(pi.content(file)).toContain("all new");
  }
  await undo("odd.txt");
  expect(pi.bytes("odd.txt")).toEqual(edited);
  await Promise.resolve(await undo("odd.txt")).then(() => undo("data.bin"));
  expect([pi.bytes("odd.txt"), pi.content("data.bin")]).toEqual([odd, "\0\x01"]);
  expect((await undo("odd.txt")).value.error.code).toBe("nothing-to-undo");
});

test("goes back 20 changes", async () => {
  for (let line = 1; line <= 21; line++) await edit(setLine(at(line), "x"));
  for (let count = 0; count < 20; count++) expect((await undo()).isError).toBe(false);
  expect([(await undo()).text, pi.content(path)]).toEqual([
    expect.stringContaining("goes back 20"),
    numbered(30).replace("line 1", "x"),
  ]);
});

test("brings the old anchors back to life", async () => {
  await edit(setLine(at(3), ""), setLine(at(4), ""), setLine(at(5), ""));
  await undo();
  await edit(setLine(at(4), "four"));
  expect(pi.content(path)).toBe(numbered(30).replace("line 4", "four"));
});

test("keeps what somebody else changed elsewhere, and refuses where they changed our lines", async () => {
  await edit(setLine(at(20), "mine"), setLine(at(25), ""));
  pi.put({ [path]: `theirs\n${pi.content(path)}` });
  await undo();
  expect(pi.content(path)).toBe(`theirs\n${numbered(30)}`);

  await edit(replace("line 9", "mine"));
  pi.put({ [path]: pi.content(path).replace("mine", "mine, improved") });
  const { text, value } = await undo();
  expect([value.error.code, text]).toEqual([
    "file-changed",
    expect.stringContaining(`>>> ${row(10, "mine, improved")}`),
  ]);
  expect(pi.content(path)).toContain("improved");
});

test("removes a file that we created, unless it has changed", async () => {
  await pi.callAll(["a.txt", "b.txt"].map((file) => ["write", { path: file, content: "a\n" }]));
  pi.put({ "b.txt": "a\ntheirs\n" });
  expect([(await undo("a.txt")).text, (await undo("b.txt")).isError]).toEqual(["Removed a.txt (+0 -1)", true]);
  expect(["a.txt", "b.txt"].map((file) => existsSync(join(pi.cwd, file)))).toEqual([false, true]);
});

test.each(["new.txt", path])("takes a move back in both files, named by %s", async (file) => {
  await pi.call("edit", { path: "new.txt", edits: [moveLines(at(2), at(4), "0", path)] });
  await undo(file);
  expect([pi.content(path), existsSync(join(pi.cwd, "new.txt"))]).toEqual([numbered(30), false]);
});

test("goes on past a change that somebody has taken back by hand", async () => {
  await edit(setLine(at(1), "one"));
  await edit(setLine(at(5), "five"));
  pi.put({ [path]: pi.content(path).replace("five", "line 5") });
  expect((await undo()).text).toMatch(/^No change/);
  await undo();
  expect(pi.content(path)).toBe(numbered(30));
});

test("stands alone in its call", async () => {
  expect((await edit({ undo: true }, insertAfter("0", "x"))).text).toContain("call of its own");
});
