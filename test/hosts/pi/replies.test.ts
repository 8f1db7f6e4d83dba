import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { insertAfter, replace, row } from "../../support/rows.ts";

const path = "f.txt";

test("a reply with an edit or a write runs in the order written", async () => {
  const pi = await startPi({ files: { [path]: "v0\n" } });
  for (let round = 0; round < 5; round++) {
    const change =
      round % 2
        ? ["write", { path, content: `v${round + 1}\n` }]
        : ["edit", { path, edits: [replace(`v${round}`, `v${round + 1}`)] }];
    const [before, , after] = await pi.callAll([
      ["bash", { command: `cat ${path}` }],
      change,
      ["bash", { command: `cat ${path}` }],
    ]);
    expect([before.text.trim(), after.text.trim()]).toEqual([`v${round}`, `v${round + 1}`]);
  }
  const [before, , after] = await pi.callAll([
    ["grep", { pattern: "v" }],
    ["edit", { path, edits: [insertAfter("0", "top")] }],
    ["grep", { pattern: "v" }],
  ]);
  expect([before.text, after.text]).toEqual([`${path}\n${row(1, "v5")}`, `${path}\n${row(2, "v5")}`]);
});

test("so does a reply with a command", async () => {
  const pi = await startPi();
  const [, printed, read] = await pi.callAll([
    ["bash", { command: "sleep 0.3; echo hi > f" }],
    ["bash", { command: "cat f" }],
    ["read", { path: "f" }],
  ]);
  expect([printed.text, read.text]).toEqual(["hi\n", row(1, "hi")]);
});

test("a reply that only looks stays parallel", async () => {
  const pi = await startPi({ files: { [path]: "a\n" } });
  const events = [];
  pi.session.subscribe(({ type }) => /^tool_execution_(?:start|end)/.test(type) && events.push(type.slice(15)));
  await pi.callAll([
    ["grep", { pattern: "a" }],
    ["read", { path }],
  ]);
  expect(events).toEqual(["start", "start", "end", "end"]);
});

test.each([
  ["edit", { path, edits: [replace("absent", "x")] }],
  ["write", { path, content: null }],
])("after a refused %s, the reply's later commands do not run, and the next reply's do", async (name, args) => {
  const pi = await startPi({ files: { [path]: "a\n" } });
  const touch = (file) => ["bash", { command: `touch ${file}` }];
  const [, , skipped, read] = await pi.callAll([touch("early"), [name, args], touch("late"), ["read", { path }]]);
  expect([skipped.text, read.isError]).toEqual([`Not run: an earlier ${name} of this reply was refused.`, false]);
  await pi.call(...touch("next"));
  expect(["early", "late", "next"].map((file) => existsSync(join(pi.cwd, file)))).toEqual([true, false, true]);
});

test("after a refused edit, the reply deletes no file, and its other edits go ahead", async () => {
  const pi = await startPi({ files: { [path]: "a\n", "old.txt": "wanted\n" } });
  const [, skipped, edited] = await pi.callAll([
    ["edit", { path, edits: [replace("absent", "wanted")] }],
    ["edit", { path: "old.txt", edits: [{ delete_file: true }] }],
    ["edit", { path, edits: [replace("a", "b")] }],
  ]);
  expect([skipped.text, edited.isError]).toEqual(["Not run: an earlier edit of this reply was refused.", false]);
  expect(existsSync(join(pi.cwd, "old.txt"))).toBe(true);
});
