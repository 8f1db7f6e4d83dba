// Formatters, hand edits and a shrinking context, through a real Pi.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordLeft } from "../../src/hosts/pi/session/rows-left.ts";
import { startPi } from "../support/pi-session.ts";
import { repoRoot } from "../support/project.ts";
import { anchor, numbered, replace, replaceLines, rowsIn, setLine } from "../support/rows.ts";

const path = "f.txt";
const at = (line) => anchor(line, `line ${line}`);
const marked = ({ text }) => rowsIn(text).flatMap((row) => (row.marked ? row.content : []));

async function afterRead(files, extensions = []) {
  const pi = await startPi({ files, extensions });
  for (const name of Object.keys(files)) await pi.call("read", { path: name });
  return { ...pi, edit: (name, ...edits) => pi.call("edit", { path: name, edits }) };
}

test("after a real formatter has wrapped our line near the top, line 72 is edited by its old anchor", async () => {
  const code = numbered(25, (n) => `function f${n}() {\n\treturn null;\n}`);
  const pi = await afterRead({ "a.js": code });
  await pi.edit("a.js", setLine(anchor(2, "\treturn null;"), `return [${"'a long text', ".repeat(9)}]`));
  spawnSync(join(repoRoot, "node_modules/.bin/biome"), ["format", "--write", "a.js"], {
    cwd: pi.cwd,
    shell: process.platform === "win32",
  });
  const formatted = pi.content("a.js");
  expect(formatted.split("\n").length).toBeGreaterThan(80);
  await pi.edit("a.js", setLine(anchor(72, "}"), "} // 24"));
  expect(pi.content("a.js")).toBe(formatted.replace("}\nfunction f25", "} // 24\nfunction f25"));
});

test("a refusal marks the line that was indented, and none for one that is gone", async () => {
  const pi = await afterRead({ [path]: numbered(20) });
  pi.put({ [path]: numbered(20).replace("line 5\n", "if (x) {\n  more();\n  line 5\n}\n").replace("line 15\n", "") });
  expect(marked(await pi.edit(path, setLine(at(5), "x")))).toEqual(["  line 5"]);
  expect(marked(await pi.edit(path, setLine(at(15), "x")))).toEqual([]);
});

test("a range's other end tells which line an anchor means", async () => {
  const pi = await afterRead({ [path]: "f\n1\n}\ng\n2\n}\n" });
  await pi.edit(path, replace("f\n", "e\n0\n}\nf\n"));
  await pi.call("read", { path, offset: 4, limit: 3 });
  await pi.edit(path, replaceLines(anchor(4, "f"), anchor(6, "}"), ""));
  expect(pi.content(path)).toBe("e\n0\n}\ng\n2\n}\n");
});

test.each([
  ["to the byte", numbered(20)],
  ["beside another change", `theirs\n${numbered(20)}`],
])("a folder's undo takes back the rest, after one file was put back by hand %s", async (_, content) => {
  const pi = await startPi({ files: { "a.txt": numbered(20), "b.txt": numbered(20) } });
  await pi.call("edit", { path: ".", edits: [replace("line 10", "ten", true)] });
  pi.put({ "a.txt": content });
  expect((await pi.call("edit", { path: ".", edits: [{ undo: true }] })).isError).toBe(false);
  expect([pi.content("a.txt"), pi.content("b.txt")]).toEqual([content, numbered(20)]);
});

test("rows that have left the context permit no edit and no write, and the refusal brings them back", async () => {
  const leave = (api) =>
    api.registerCommand("leave", {
      async handler(_words, context) {
        const first = context.sessionManager.getBranch().find(({ message }) => message?.role === "assistant");
        recordLeft(api, {}, context, [first.id]);
      },
    });
  const pi = await afterRead({ [path]: numbered(20), "kept.txt": numbered(20) }, [leave]);
  await pi.session.prompt("/leave");
  await pi.session.extensionRunner.emit({ type: "session_tree" });
  expect((await pi.edit("kept.txt", setLine(at(2), "x"))).isError).toBe(false);
  const refusal = await pi.edit(path, replaceLines(at(2), at(9), "x"));
  expect([refusal.text.includes("left your context"), rowsIn(refusal.text).length]).toEqual([true, 11]);
  expect((await pi.edit(path, replaceLines(at(2), at(9), "x"))).isError).toBe(false);
  expect((await pi.call("write", { path, content: "x\n" })).value.error.code).toBe("file-not-read");
});
