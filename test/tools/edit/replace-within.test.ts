import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOSTS, useHost } from "../../hosts/both.ts";
import { anchor, numbered } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

const JS = "function a() {\r\n  x(1);\r\n}\r\nfunction b() {\r\n  x(2);\r\n  x(3);\r\n}\r\nx(4);\r\n";
const at = (line) => anchor(line, JS.split("\r\n")[line - 1]);
const xToY = (more) => ({ replace: { old_text: "x", new_text: "y", all: true, ...more } });
const changed = (...numbers) => JS.replace(/x\((\d)/g, (call, n) => (numbers.includes(Number(n)) ? `y(${n}` : call));

describe.each(HOSTS)("in %s", (name) => {
  const host = useHost(name);

  test.each([
    [{ start_anchor: at(2), end_anchor: at(5) }, [1, 2]],
    [{ start_anchor: at(6), end_anchor: "end" }, [3, 4]],
    [{ anchor: at(6), all: false }, [3]],
    [{ symbol: "a", all: false }, [1]],
    [{ symbol: "b", match: "word" }, [2, 3]],
    [{ symbol: "b", match: "regex", old_text: "^( +)x", new_text: "$1y" }, [2, 3]],
    [{ symbol: "b", match: "syntax", old_text: "x($A)", new_text: "y($A)" }, [2, 3]],
  ])("replace keeps to %j", async (more, numbers) => {
    const path = await host.shown("a.js", JS);
    await host.edit(path, xToY(more));
    expect(host.content(path)).toBe(changed(...numbers));
  });

  test.each([
    [{ symbol: "b", all: false }, /occurs 2 times in lines 4-7 of/],
    [{ symbol: "a", old_text: "x(2)" }, /is not in lines 1-3 of/],
    [{ symbol: "a", old_text: "}\nfunction b" }, /is not in lines 1-3 of/],
    [{ symbol: "c" }, /"c"/],
    [{ start_anchor: at(2) }, /end_anchor is missing/],
    [{ symbol: "a", anchor: at(2) }, /one or the other/],
    [{ after: at(2) }, /as start_anchor/],
    [{ anchor: "2:000" }, /does not match/],
  ])("replace with %j is refused", async (more, cause) => {
    const path = await host.shown("a.js", JS);
    expect((await host.edit(path, xToY(more))).text).toMatch(cause);
    expect(host.content(path)).toBe(JS);
  });

  test("a symbol over many files is refused", async () => {
    const folder = host.fresh({ "a.js": JS });
    expect((await host.edit(folder, xToY({ symbol: "a" }))).text).toMatch(/^Nothing.*is no one file/);
  });

  test("a replace over many files shows each distinct rewrite once", async () => {
    const folder = host.fresh({ "a.js": "total(total, cart.total)\n", "b.js": "total;\nsubtotal;\n" });
    const { text } = await host.edit(folder, { replace: { old_text: "total", new_text: "sum", all: true } });
    expect(text.split("\n").slice(0, 4)).toEqual([
      "Made 5 replacements in 2 files:",
      `3× total → sum (first ${folder}/a.js:1)`,
      `1× .total → .sum (${folder}/a.js:1)`,
      `1× subtotal → subsum (${folder}/b.js:2)`,
    ]);
  });

  test("a linked worktree inside the folder is left out and named, unless it is the path", async () => {
    const folder = host.fresh({ "a.js": "x\n" });
    const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    for (const args of [["init"], ["add", "."], ["commit", "-m", "a"], ["worktree", "add", "trees/other"]])
      execFileSync("git", [...identity, ...args], { cwd: join(host.cwd(), folder), stdio: "ignore" });
    const { text } = await host.edit(`${folder}/**/*.js`, xToY());
    expect(text).toContain(`${folder}/trees/other is another git worktree, and was left out.`);
    expect([host.content(`${folder}/a.js`), host.content(`${folder}/trees/other/a.js`)]).toEqual(["y\n", "x\n"]);
    await host.edit(`${folder}/trees/other`, xToY());
    expect(host.content(`${folder}/trees/other/a.js`)).toBe("y\n");
  });
});

test("of too many distinct rewrites, the commonest and the rarest are shown, and the rest counted", async () => {
  const host = openWorkspace({ "a.txt": `x x\n${numbered(50, (n) => `x${n}`)}` });
  const { text, value } = await host.call("edit", { path: ".", edits: [xToY()] });
  expect(text).toMatch(/\n2× x → y .*\[21 more distinct rewrites\].*1× x50 → y50 /s);
  expect(value.rewrites[0]).toEqual({ old: "x", new: "y", count: 2, path: join(host.cwd, "a.txt"), line: 1 });
});

test("a word has no letter of any script beside it, alone or among many operations", async () => {
  const words = Array.from({ length: 60 }, (_, n) => `w${n}`);
  const line = (word, whole) => `é${word} ${word}𝒳 ${whole} ${word}_ —${whole}\n`;
  const host = openWorkspace({ "a.txt": words.map((word) => line(word, word)).join("") });
  const edits = words.map((old_text) => xToY({ old_text, match: "word" }));
  for (const some of [edits.slice(0, 1), edits.slice(1)]) await host.call("edit", { path: "a.txt", edits: some });
  expect(host.content("a.txt")).toBe(words.map((word) => line(word, "y")).join(""));
});

test("a syntax pattern finds its few matches among many files that hold its name", async () => {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`src/f${10 + n}.js`, "// x(1)\nx;\n"]));
  const matching = { "src/f25.js": "x(1);\n", "src/z.vue": "<script>\nx(2);\n</script>\n" };
  const host = openWorkspace({ ...files, ...matching });
  const edits = [xToY({ match: "syntax", old_text: "x($A)", new_text: "y($A)" })];
  const { value } = await host.call("edit", { path: "src/*", edits });
  expect(value.files.map(({ path }) => path)).toEqual(Object.keys(matching).map((name) => join(host.cwd, name)));
});
