import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { anchor, copyLines, moveLines } from "../../support/rows.ts";

const files = { "from.txt": "a\n\tb\nc\n", "other.txt": "o\np\n", "to.txt": "x\r\n" };
const [b, c, x] = [anchor(2, "\tb"), anchor(3, "c"), anchor(1, "x")];
const move = { path: "to.txt", edits: [moveLines(b, c, x, "from.txt")] };

async function start(extensions = []) {
  const pi = await startPi({ files, extensions });
  await pi.callAll(Object.keys(files).map((path) => ["read", { path }]));
  return Object.assign(pi, {
    all: () => Object.fromEntries(Object.keys(files).map((path) => [path, pi.content(path)])),
  });
}

test("a move takes lines from several files, and hooks see each source", async () => {
  const seen = [];
  const pi = await start([
    (api) => api.on("tool_call", ({ toolName, input }) => void (toolName === "edit" && seen.push(input.path))),
  ]);
  const o = anchor(1, "o");
  const { text } = await pi.call("edit", { path: "to.txt", edits: [...move.edits, moveLines(o, o, "0", "other.txt")] });
  expect(pi.all()).toEqual({ "from.txt": "a\n", "other.txt": "p\n", "to.txt": "o\r\nx\r\n\tb\r\nc\r\n" });
  expect(seen).toEqual(["to.txt", "from.txt", "other.txt"]);
  expect(text).toMatch(/^Edited to.txt \(\+3 -0\)[\s\S]*Edited from.txt \(\+0 -2\)\nEdited other.txt \(\+0 -1\)$/);
});

test("move_lines with copy leaves its source", async () => {
  const pi = await start();
  await pi.call("edit", { path: "to.txt", edits: [{ move_lines: { ...move.edits[0].move_lines, copy: true } }] });
  expect(pi.all()).toEqual({ ...files, "to.txt": "x\r\n\tb\r\nc\r\n" });
});

test("a guard on the source stops the whole move, but not a copy", async () => {
  const guard = (api) =>
    api.on("tool_call", ({ toolName, input }) =>
      toolName === "edit" && input.path === "from.txt" ? { block: true, reason: "protected" } : undefined,
    );
  const pi = await start([guard]);
  const { text, value } = await pi.call("edit", move);
  expect([text, value.error.code]).toEqual([expect.stringMatching(/^Nothing was written.*protected/), "blocked"]);
  expect(pi.all()).toEqual(files);
  await pi.call("edit", { path: "to.txt", edits: [copyLines(b, b, x, "from.txt")] });
  expect(pi.all()).toEqual({ ...files, "to.txt": "x\r\n\tb\r\n" });
});

test("a stale or read-only source stops the move", async () => {
  const pi = await start();
  chmodSync(join(pi.cwd, "from.txt"), 0o444);
  expect((await pi.call("edit", move)).text).toMatch(/^Nothing was written\. from.txt is read-only/);
  chmodSync(join(pi.cwd, "from.txt"), 0o644);
  pi.put({ "from.txt": "a\n\tb\nC\n" });
  expect((await pi.call("edit", move)).text).toMatch(/^Nothing was written\. In from.txt/);
  expect(pi.content("to.txt")).toBe(files["to.txt"]);
});

test("an unread source is refused without being shown", async () => {
  const pi = await start();
  pi.put({ ".env": "KEY=hidden\n" });
  const { text, value } = await pi.call("edit", { path: "to.txt", edits: [copyLines("1:000", "1:000", x, ".env")] });
  expect([value.error.code, text.includes("hidden")]).toEqual(["file-not-read", false]);
});

test("opposite moves in one message do not wait for each other", async () => {
  const pi = await start();
  const [a, o] = [anchor(1, "a"), anchor(1, "o")];
  await pi.callAll([
    ["edit", { path: "other.txt", edits: [moveLines(a, a, anchor(2, "p"), "from.txt")] }],
    ["edit", { path: "from.txt", edits: [moveLines(o, o, c, "other.txt")] }],
  ]);
  expect(pi.all()).toMatchObject({ "from.txt": "\tb\nc\no\n", "other.txt": "p\na\n" });
});

test("a move to the top of a new file creates it, with the source's endings", async () => {
  const pi = await start();
  const { text } = await pi.call("edit", { path: "lib/new.txt", edits: [moveLines(x, x, "0", "to.txt")] });
  expect([text.split("\n")[0], pi.content("lib/new.txt"), pi.content("to.txt")]).toEqual([
    "Created lib/new.txt (+1 -0)",
    "x\r\n",
    "",
  ]);
});
