import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { beforeEach, describe, expect, test } from "vitest";
import { HOSTS, useHost } from "../../hosts/both.ts";
import { hashline, startMcp } from "../../hosts/hosts.ts";
import { code, notebookOf, WRITERS } from "../../notebook/notebooks.ts";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, numbered, replace, setLine } from "../../support/rows.ts";
import { addOddities, treeOf } from "../../support/tree.ts";
import { openWorkspace } from "../../support/workspace.ts";

const [DELETE, UNDO] = [{ delete_file: true }, { undo: true }];
const to = (move_file) => ({ move_file });
/** Its second and fourth line are twins, so only a record tells them apart. */
const TEXT = "a {\n}\nb {\n}\n";
const FOURTH = anchor(4, "}");

beforeEach((context) => needsPosix(context, "modes and symlinks"));

describe.each(HOSTS)("in %s", (name) => {
  const host = useHost(name);
  const tree = (folder) => treeOf(join(host.cwd(), folder));

  test("a file moves into new folders with its anchors, and undo goes back through all that was done to it", async () => {
    const folder = host.fresh({ "a.txt": TEXT });
    const [old, fresh, before] = [`${folder}/a.txt`, `${folder}/x/y/b.txt`, tree(folder)];
    await host.call("read", { path: old });
    await host.edit(old, replace("a {", "z\na {"));
    expect((await host.edit(old, to(fresh))).text).toBe(`Moved ${old} to ${fresh}`);
    await host.edit(fresh, setLine(FOURTH, "end"));
    expect(host.content(fresh)).toBe("z\na {\n}\nb {\nend\n");
    for (const path of [fresh, fresh, old]) expect((await host.edit(path, UNDO)).isError).toBe(false);
    expect(tree(folder)).toEqual(before);
  });

  test("a folder moves with its modes, links and binary files, and is moved back by its old name", async () => {
    const folder = host.fresh({ "src/sub/a.txt": TEXT });
    addOddities(join(host.cwd(), folder, "src"));
    const before = tree(`${folder}/src`);
    await host.call("read", { path: `${folder}/src/sub/a.txt` });
    expect((await host.edit(`${folder}/src`, to(`${folder}/lib`))).text).toMatch(/src\/ to .*lib\/ \(5 files\)$/);
    expect(tree(`${folder}/lib`)).toEqual(before);
    await host.edit(`${folder}/lib/sub/a.txt`, setLine(FOURTH, "end"));
    await host.edit(`${folder}/src`, UNDO);
    expect(host.content(`${folder}/src/sub/a.txt`)).toBe("a {\n}\nb {\nend\n");
    await host.edit(`${folder}/src/sub/a.txt`, UNDO);
    expect([fs.readdirSync(join(host.cwd(), folder)), tree(`${folder}/src`)]).toEqual([["src"], before]);
  });

  test("a folder is deleted, and comes back as it was", async () => {
    const folder = host.fresh({ "[id]/a.txt": TEXT, "other.txt": "o\n" });
    addOddities(join(host.cwd(), folder, "[id]"));
    const before = tree(`${folder}/[id]`);
    expect((await host.edit(`${folder}/[id]`, DELETE)).text).toBe(`Deleted ${folder}/[id]/ (5 files)`);
    await host.edit(`${folder}/other.txt`, replace("o", "p"));
    expect(Object.keys(tree(folder))).toEqual(["other.txt"]);
    expect((await host.edit(`${folder}/[id]/a.txt`, UNDO)).text).toMatch(/^Brought back/);
    expect([tree(`${folder}/[id]`), host.content(`${folder}/other.txt`)]).toEqual([before, "p\n"]);
  });

  test("a symlink goes itself, and not what it points to", async () => {
    const folder = host.fresh({ "real/a.txt": "a" });
    fs.symlinkSync("real", join(host.cwd(), folder, "link"));
    const before = tree(folder);
    expect((await host.edit(`${folder}/link/`, to(`${folder}/deep/link`))).text).toMatch(/points elsewhere/);
    expect((await host.edit(`${folder}/deep/link`, DELETE)).text).toMatch(/\(a symlink\)$/);
    expect(host.content(`${folder}/real/a.txt`)).toBe("a");
    for (const _ of [1, 2]) await host.edit(`${folder}/deep/link`, UNDO);
    expect(tree(folder)).toEqual(before);
  });

  test.each([
    ["A.txt", "A.txt"],
    ["sub/", "sub/a.txt"],
  ])("a move to %s gives %s", async (target, expected) => {
    const folder = host.fresh({ "a.txt": "a" });
    await host.edit(`${folder}/a.txt`, to(`${folder}/${target}`));
    expect(Object.keys(tree(folder)).filter((path) => path !== "sub")).toEqual([expected]);
  });

  test.each([
    ["onto a file", "a.txt", (at) => [to(at("sub/b.txt"))], /exists, and a move never overwrites/],
    ["onto a hard link of itself", "a.txt", (at) => [to(at("hard"))], /never overwrites/],
    ["onto a dangling link", "a.txt", (at) => [to(at("dangling"))], /never overwrites/],
    ["onto a folder", "a.txt", (at) => [to(at("sub"))], /as in d\d+\/sub\/a\.txt/],
    ["below a file", "sub", (at) => [to(at("a.txt/x"))], /is a file, not a folder/],
    ["into itself", "sub", (at) => [to(at("sub/x"))], /lies inside/],
    ["to where it is", "a.txt", (at) => [to(at("a.txt"))], /there already/],
    ["of a missing file", "a.tx", () => [DELETE], /does not exist.*a\.txt/],
    ["by a glob", "*.txt", () => [DELETE], /no wildcards/],
    ["of the working folder", "..", () => [DELETE], /working folder/],
    ["of a read-only file", "fixed", () => [DELETE], /read-only/],
    ["beside an edit", "a.txt", () => [DELETE, replace("a", "b")], /call of its own/],
    ["that names lines", "a.txt", () => [{ ...DELETE, anchor: "1:92c" }], /anchor is no argument/],
  ])("a move or deletion %s is refused", async (_, path, editsFor, cause) => {
    const folder = host.fresh({ "a.txt": "a", "sub/b.txt": "b", fixed: "f" });
    const place = (name) => join(host.cwd(), folder, name);
    fs.linkSync(place("a.txt"), place("hard"));
    fs.symlinkSync("nowhere", place("dangling"));
    fs.chmodSync(place("fixed"), 0o444);
    const [at, before] = [(name) => `${folder}/${name}`, tree(folder)];
    const { text } = await host.edit(at(path), ...editsFor(at));
    expect([text, tree(folder)]).toEqual([expect.stringMatching(/^Nothing was written/), before]);
    expect(text).toMatch(cause);
  });

  test("what undo could not bring back is named first, and the rest comes back", async () => {
    const folder = host.fresh({ big: "", "a.txt": "a", ".env": "KEY=1" });
    fs.truncateSync(join(host.cwd(), folder, "big"), 65 * 2 ** 20);
    const { text } = await host.edit(folder, DELETE);
    expect(text).toMatch(/^Nothing.*big \(65 MiB\).*undo cannot bring back.*\.env.*until this process ends/s);
    await host.call("edit", { path: folder, retry: true });
    expect(fs.existsSync(join(host.cwd(), folder))).toBe(false);
    expect((await host.edit(folder, UNDO)).text).toContain(`The content of ${folder}/big is not kept.`);
    expect(Object.keys(tree(folder))).toEqual([".env", "a.txt"]);
  });

  test("undo overwrites nothing that has since taken the name", async () => {
    const path = await host.shown(".env", "old");
    expect((await host.edit(path, DELETE)).isError).toBe(false);
    host.put({ [path]: "theirs" });
    expect((await host.edit(path, UNDO)).text).toMatch(/^Nothing.*taken the name/);
    expect(host.content(path)).toBe("theirs");
  });

  test("a call by a file's old name is told where it went, however often it has moved", async () => {
    const folder = host.fresh({ "x/a.txt": `${name}${TEXT}` });
    await host.call("read", { path: `${folder}/x/a.txt` });
    await host.edit(`${folder}/x/a.txt`, to(`${folder}/x/b.txt`));
    await host.edit(`${folder}/x`, to(`${folder}/y`));
    const { text } = await host.edit(`${folder}/x/a.txt`, setLine(FOURTH, "end"));
    expect(text).toContain(`It has moved to ${folder}/y/b.txt`);
  });

  test("anchors follow git mv, but not to one of two files that were alike", async () => {
    const text = `${name}\n}\nb {\n}\n`;
    const folder = host.fresh({ "a.txt": text, "c.txt": `${text}c\n`, "d.txt": `${text}c\n` });
    for (const file of ["a", "c", "d"]) await host.call("read", { path: `${folder}/${file}.txt` });
    for (const args of ["init", "add .", "mv a.txt b.txt", "mv c.txt e.txt", "mv d.txt f.txt"])
      execFileSync("git", args.split(" "), { cwd: join(host.cwd(), folder), stdio: "ignore" });
    await host.edit(`${folder}/b.txt`, setLine(FOURTH, "end"));
    expect(host.content(`${folder}/b.txt`)).toBe(`${name}\n}\nb {\nend\n`);
    expect((await host.edit(`${folder}/e.txt`, setLine(FOURTH, "end"))).text).toContain("no record");
  });
});

describe("hooks", () => {
  async function start(blocked) {
    const seen = [];
    const guard = (api) =>
      api.on("tool_call", ({ toolName, input }) => {
        if (toolName === "edit") seen.push(input.path);
        return input.path === blocked ? { block: true, reason: "protected" } : undefined;
      });
    const pi = await startPi({ files: { "a/x.txt": "x", "a/sub/y.txt": "y" }, extensions: [guard] });
    fs.mkdirSync(join(pi.cwd, "a/empty"));
    return { pi, seen, edit: (path, item) => pi.call("edit", { path, edits: [item] }) };
  }

  test("see both names of every file, also in a deletion and its undo", async () => {
    const { seen, edit } = await start();
    const { value, details } = await edit("a", to("b"));
    expect(seen.splice(0)).toEqual(["a", "a/empty", "b/empty", "a/x.txt", "b/x.txt", "a/sub/y.txt", "b/sub/y.txt"]);
    expect(value.entry).toEqual({ from: expect.stringMatching(/a$/), to: value.path, files: 2 });
    expect([value.noop, details.contextHygiene.resources.length]).toEqual([undefined, 2]);
    for (const item of [DELETE, UNDO]) {
      await edit("b", item);
      expect(seen.splice(0)).toEqual(["b", "b/empty", "b/x.txt", "b/sub/y.txt"]);
    }
  });

  test.each([
    ["a", to("b"), "a/sub/y.txt"],
    ["a", to("b"), "b/x.txt"],
    ["a/x.txt", to("z.txt"), "z.txt"],
    ["a", DELETE, "a/x.txt"],
  ])("stop %s %j at %s", async (path, item, blocked) => {
    const { pi, edit } = await start(blocked);
    const before = treeOf(pi.cwd);
    expect((await edit(path, item)).value.error.code).toBe("blocked");
    expect(treeOf(pi.cwd)).toEqual(before);
  });
});

test("a file that comes into a folder while the guards decide is not deleted unseen", async () => {
  const host = openWorkspace({ "a/x.txt": "x" });
  const approve = (_, save) => {
    host.put({ "a/late.txt": "late" });
    return save();
  };
  const { value } = await host.call("edit", { path: "a", edits: [DELETE] }, { approve });
  expect([value.error.code, Object.keys(treeOf(host.cwd))]).toEqual(["file-changed", ["a", "a/late.txt", "a/x.txt"]]);
});

test("over MCP nothing leaves or enters the roots, and no root goes", async () => {
  const top = makeProject({ "in/a.txt": "a", "also/b.txt": "b", "out/c.txt": "c" });
  fs.symlinkSync("../out", join(top, "in/door"));
  fs.symlinkSync("../in/a.txt", join(top, "out/link"));
  const before = treeOf(top);
  const mcp = await startMcp(join(top, "in"), ["--root", ".", "--root", "../also"]);
  for (const [path, item] of [
    ["a.txt", to("../out/a.txt")],
    ["a.txt", to("door/a.txt")],
    ["../out/c.txt", to("c.txt")],
    ["door/c.txt", DELETE],
    ["../out/link", DELETE],
    ["../also", DELETE],
  ])
    expect((await mcp.call("edit_file", { path, ops: [item] })).text, path).toContain("outside the allowed folders");
  await mcp.close();
  expect(treeOf(top)).toEqual(before);
});

test("after a resume, anchors still follow and a deletion is undone", async () => {
  const cwd = makeProject({ "a.txt": TEXT, "gone/b.bin": Buffer.from([0, 1, 2]) });
  const first = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  await first.callAll([
    ["read", { path: "a.txt" }],
    ["edit", { path: "a.txt", edits: [to("c.txt")] }],
    ["edit", { path: "gone", edits: [DELETE] }],
  ]);
  const pi = await startPi({ cwd, sessionManager: SessionManager.open(first.session.sessionFile) });
  await pi.call("edit", { path: "c.txt", edits: [setLine(FOURTH, "end")] });
  await pi.call("edit", { path: "gone", edits: [UNDO] });
  expect([pi.content("c.txt"), [...pi.bytes("gone/b.bin")]]).toEqual(["a {\n}\nb {\nend\n", [0, 1, 2]]);
});

test("an anchor of a file that a move has replaced does not land on its twin", async () => {
  const host = openWorkspace({ "a.txt": TEXT, "b.txt": TEXT.replace("a", "other") });
  const edit = (path, item) => host.call("edit", { path, edits: [item] });
  for (const path of ["a.txt", "b.txt"]) await host.call("read", { path });
  await edit("b.txt", DELETE);
  await edit("a.txt", to("b.txt"));
  expect((await edit("b.txt", setLine(FOURTH, "end"))).isError).toBe(true);
});

test("a move that somebody has taken back is passed over, and a worktree is not moved unasked", async () => {
  const host = openWorkspace({ "a.txt": "a\n", "tree/.git": "gitdir: /elsewhere\n" });
  const edit = (path, item) => host.call("edit", { path, edits: [item] });
  await edit("a.txt", replace("a", "b"));
  await edit("a.txt", to("b.txt"));
  fs.renameSync(join(host.cwd, "b.txt"), join(host.cwd, "a.txt"));
  expect((await edit("a.txt", UNDO)).text).toContain("back already");
  await edit("a.txt", UNDO);
  expect(host.content("a.txt")).toBe("a\n");
  expect((await edit("tree", to("other"))).text).toMatch(/^Nothing.*git worktree move/);
});

test("a name that was deleted or moved away can be written anew, and all of that undone", async () => {
  const host = openWorkspace({ "d/a.txt": TEXT, "b.txt": "b\n" });
  const before = treeOf(host.cwd);
  const results = await host.reply([
    ["read", { path: "d/a.txt", also: ["b.txt"] }],
    ["edit", { path: "d", edits: [DELETE] }],
    ["write", { path: "d/a.txt", content: "new\n" }],
    ["edit", { path: "b.txt", edits: [to("c.txt")] }],
    ["write", { path: "b.txt", content: "newer\n" }],
    ...["b.txt", "b.txt", "d", "d"].map((path) => ["edit", { path, edits: [UNDO] }]),
  ]);
  expect([results.filter(({ isError }) => isError).map(({ text }) => text), treeOf(host.cwd)]).toEqual([[], before]);
});

test("a notebook's cells keep their anchors, whoever moves it", async () => {
  const host = openWorkspace({ "a.ipynb": WRITERS.jupyter(notebookOf([code("c", "x\nx")])) });
  await host.call("read", { path: "a.ipynb" });
  await host.call("edit", { path: "a.ipynb", edits: [to("b.ipynb")] });
  fs.renameSync(join(host.cwd, "b.ipynb"), join(host.cwd, "c.ipynb"));
  await host.call("edit", { path: "c.ipynb", edits: [setLine(anchor(3, "x"), "y")] });
  expect(JSON.parse(host.content("c.ipynb")).cells[0].source).toEqual(["x\n", "y"]);
});

test("a folder past the limit is refused", async () => {
  const names = numbered(1000, (n) => `many/${n}`)
    .trim()
    .split("\n");
  const host = openWorkspace(Object.fromEntries(names.map((name) => [name, ""])));
  expect((await host.call("edit", { path: "many", edits: [DELETE] })).text).toContain("over 1000 files and folders");
});

test("the command line moves and deletes, and a dry run does not", () => {
  const cwd = makeProject({ "a.txt": "a", "b.txt": "b" });
  const edit = (path, item, ...flags) =>
    hashline(cwd, ["edit", path, ...flags], { input: JSON.stringify([item]) }).stdout;
  expect(edit("a.txt", DELETE, "--dry-run")).toBe("Would delete a.txt (1 B)\n");
  expect([edit("a.txt", to("c.txt")), edit("b.txt", DELETE)]).toEqual([
    "Moved a.txt to c.txt\n",
    "Deleted b.txt (1 B)\n",
  ]);
  expect(fs.readdirSync(cwd)).toEqual(["c.txt"]);
  fs.writeFileSync(`${cwd}/.env`, "A=1");
  expect(edit(".env", DELETE)).toContain("the command line has no undo");
});
