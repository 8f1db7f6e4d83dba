// What grep and ast_search find beyond one line of one plain file, and what they say of the rest.
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hashline } from "../hosts/hosts.ts";
import { MODEL_HOSTS } from "../hosts/model-hosts.ts";
import { code, markdown, notebookOf, stream, WRITERS } from "../notebook/notebooks.ts";
import { makeProject } from "../support/project.ts";
import { anchor, numbered, replaceLines, row, rowsIn, setLine } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";

const BLOCK = "top\nopen(\n  a,\n)\nclose\n";
const fn = (name, lines) => `function ${name}() {\n${numbered(lines - 2, (n) => `  step(${n});`)}}\n`;
const BACKTRACKS = `${"a".repeat(50)}c b\n`;
const files = {
  "span/lf.txt": BLOCK,
  "span/crlf.txt": BLOCK.replaceAll("\n", "\r\n"),
  "span/wide.txt": Buffer.from(`\ufeff${BLOCK}`, "utf16le"),
  "span/marked.txt": `\ufeff${BLOCK}`,
  "halves/a.txt": "begin\n",
  "halves/b.txt": "end\nbegin\n",
  "long.txt": numbered(200),
  "edit.txt": BLOCK,
  "slow/a.txt": "ab\n",
  "slow/m.txt": BACKTRACKS,
  "slow/z.txt": "ab\n",
  // Only our own reading of these two is searched.
  "legacy/m.txt": Buffer.from(`café crème\n${BACKTRACKS}`, "latin1"),
  "legacy/z.txt": Buffer.from("café crème\nab\n", "latin1"),
  "app/own.js": "own();\n",
  "app/sub/deep.js": "deep();\n",
  "shared/lib.js": "behind(1);\n",
  "code/calls.js": `send(0);\nclass Till {\n  open() {\n    send(1);\n    send(2);\n  }\n}\nfunction shut() {\n  send(\n    3,\n  );\n}\n`,
  "sizes.js": fn("middling", 70) + fn("vast", 300),
  "nb/a.ipynb": WRITERS.jupyter(
    notebookOf([
      markdown("m", "fit(prose)"),
      code("c", "%time x\ndef train():\n    fit(data)", [stream("fit(log)\n")]),
    ]),
  ),
  "nb-broken/a.ipynb": "<<<<<<< HEAD\n",
  "suite/a.test.js": 'test("adds two numbers", () => {\n  one();\n});\ntest("fails on text", () => {\n  two();\n});\n',
};

function project() {
  const cwd = makeProject(files);
  for (const [name, target] of Object.entries({ linked: "../shared", inner: "sub", "same.js": "own.js", dead: "gone" }))
    symlinkSync(target, join(cwd, "app", name));
  return cwd;
}

const linesIn = ({ text }) => rowsIn(text).map(({ line }) => line);

describe.each(MODEL_HOSTS)("in %s", (_, start) => {
  let host;
  beforeAll(async () => {
    host = await start(project());
  });
  afterAll(() => host.close());
  const grep = (args) => host.call("grep", args);
  const astSearch = (args) => host.call("ast_search", args);

  test.each([
    { pattern: "(?s)open.*close" },
    { pattern: "open.*close", multiline: true },
    { pattern: "open[\\s\\S]*?close" },
    { pattern: "^open\\($\\n.*\\n\\)\\nclose$" },
    { pattern: "open\\(\\s+a,\\s\\).close", multiline: true },
    { pattern: "(?<=top\\n)open[^z]*close" },
    { pattern: "open(\n  a,\n)\nclose", literal: true },
  ])("%j spans lines, however the file is saved", async (args) => {
    expect(linesIn(await grep({ ...args, path: "span" }))).toEqual(Array(4).fill([2, 3, 4, 5]).flat());
  });

  test("a match never reaches from one file into the next", async () => {
    expect((await grep({ pattern: "begin\\nend", path: "halves" })).text).toBe("No matches.");
    expect((await grep({ pattern: "\\Abegin\\n\\z", path: "halves" })).text).toBe(`halves/a.txt\n${row(1, "begin")}`);
  });

  test("matches across lines are counted once each, limited, and given context", async () => {
    const pairs = { pattern: "line \\d+\\nline", path: "long.txt" };
    expect((await grep({ ...pairs, summary: true })).text).toBe("long.txt: 100\n[100 matches in 1 file]");
    expect((await grep({ ...pairs, path: ".", glob: "long.txt", summary: true })).text).toMatch(/^long.txt: 100\n/);
    const some = await grep({ ...pairs, limit: 2 });
    expect([linesIn(some), some.text.split("\n").at(-1)]).toEqual([[1, 2, 3, 4], expect.stringMatching(/^\[2 of 100/)]);
    expect(linesIn(await grep({ pattern: "line 9\\nline 10\\n", path: "long.txt", context: 1 }))).toEqual([
      8, 9, 10, 11,
    ]);
  });

  test("of a long match both ends are shown, and the rest is named", async () => {
    const result = await grep({ pattern: "line 10$.*line 190", multiline: true, path: "long.txt" });
    expect(linesIn(result)).toHaveLength(60);
    expect(result.text).toContain(`${row(39, "line 39")}\n[lines 40-160 of this match are not shown]\n161:`);
  });

  test("the rows of a match across lines can be replaced", async () => {
    const rows = rowsIn((await grep({ pattern: "(?s)open.*\\)", path: "edit.txt" })).text);
    await host.call("edit", { path: "edit.txt", edits: [replaceLines(rows[0].anchor, rows.at(-1).anchor, "open(a)")] });
    expect(host.content("edit.txt")).toBe("top\nopen(a)\nclose\n");
  });

  test("an empty result teaches multiline where that would match, and a bad pattern is refused", async () => {
    expect((await grep({ pattern: "open\\(\\s*a", path: "span/lf.txt" })).text).toContain("with multiline:true");
    expect((await grep({ pattern: "open.*close", path: "span/lf.txt" })).text).toBe("No matches.");
    expect(await grep({ pattern: "open(\\n" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("not a valid regex"),
    });
  });

  test.each([
    ["slow/m.txt", "slow/m.txt", []],
    ["slow", "slow/m.txt", [1, 1]],
    ["legacy", "legacy/m.txt", [2]],
  ])("where PCRE2 gives up in %s, the file is named as not searched", async (path, named, lines) => {
    const result = await grep({ pattern: "(a+)+(?=b)", path });
    expect(linesIn(result)).toEqual(lines);
    expect(result.text.split("\n").filter((line) => /^(?:Warning|No )/.test(line))).toEqual([
      expect.stringMatching(`^Warning: Not searched: ${named}\\. `),
    ]);
  });

  test("an empty search names the links that lead to what it has not seen, and finds it by that path", async () => {
    const named = "[Symlinks are searched only if given as path: app/linked]";
    for (const [name, args] of [
      ["grep", { pattern: "behind" }],
      ["ast_search", { pattern: "behind($A)" }],
    ]) {
      expect((await host.call(name, { ...args, path: "app" })).text).toBe(`No matches.\n${named}`);
      expect((await host.call(name, { ...args, path: "app/linked" })).text).toBe(
        `app/linked/lib.js\n${row(1, "behind(1);")}`,
      );
    }
    expect((await host.call("read", { path: "app", symbol: "behind" })).text).toContain(named);
  });

  test("scope symbol shows a function whole, or says that it is a part", async () => {
    const { text } = await grep({ pattern: "step\\(35\\)", path: "sizes.js", scope: "symbol" });
    const [, whole, part] = text.split(/^(?=\[)/m);
    expect([whole.split("\n")[0], rowsIn(whole).length]).toEqual(["[middling (function) 1-70]", 70]);
    expect([part.split("\n")[0], rowsIn(part).length]).toEqual([
      "[vast (function) 71-370, in part: read it by symbol]",
      7,
    ]);
  });

  test("ast_search gives just the symbols that hold its matches, or each of them whole", async () => {
    const calls = { pattern: "send($A)", path: "code" };
    expect((await astSearch({ ...calls, scope: "name" })).text.split("\n")).toEqual([
      "code/calls.js",
      "[top level] at 1",
      "[open (method) 3-6] at 4, 5",
      "[shut (function) 8-12] at 9",
    ]);
    expect((await astSearch({ ...calls, scope: "name", limit: 2 })).text).toMatch(/at 4\n\[2 of 4 matches shown/);
    expect(linesIn(await astSearch({ ...calls, scope: "symbol" }))).toEqual([1, 3, 4, 5, 6, 8, 9, 10, 11, 12]);
    expect((await astSearch({ ...calls, scope: "file" })).text).toContain('"symbol" or "name"');
    expect((await astSearch({ pattern: "step($A)", path: "sizes.js", limit: 200 })).text).toContain('[scope:"name"');
  });

  test("ast_search finds code in a notebook's cells, and not in its prose or outputs", async () => {
    const found = `nb/a.ipynb\n${row(6, "    fit(data)")}`;
    for (const args of [{ path: "nb" }, { path: "nb/a.ipynb" }, { path: "nb", lang: "python" }])
      expect((await astSearch({ pattern: "fit($A)", ...args })).text).toBe(found);
    expect((await astSearch({ pattern: "fit($A)", path: "nb", scope: "name" })).text).toContain(
      "[train (function) 5-6]",
    );
    await host.call("edit", { path: "nb/a.ipynb", edits: [setLine(anchor(6, "    fit(data)"), "    fit(more)")] });
    expect(JSON.parse(host.content("nb/a.ipynb")).cells[1].source.at(-1)).toBe("    fit(more)");
    expect((await astSearch({ pattern: '"nbformat": $A', path: "nb", lang: "json" })).text).toContain('"nbformat": 4');
    expect((await astSearch({ pattern: "fit", path: "nb-broken" })).text).toContain("not searched: it is not valid");
  });

  test("map alone gives no rows, and with a range it follows them", async () => {
    const { text } = await host.call("read", { path: "sizes.js", map: true });
    expect(text).toMatch(
      /^Map \(JavaScript\)\n1-70 function middling\(\)\n71-370 function vast\(\)\n\[370 lines\. Go on/,
    );
    expect(linesIn(await host.call("read", { path: "sizes.js", map: true, limit: 2 }))).toEqual([1, 2]);
  });

  test("a folder's map sets the titles of tests apart", async () => {
    expect((await host.call("read", { path: "suite", map: true })).text).toContain(
      '"adds two numbers" "fails on text"',
    );
  });
});

test("a script gets every line of a match, the symbols, and word of what was not searched", async () => {
  const host = openWorkspace({}, { cwd: project() });
  const { value } = await host.script("grep", { pattern: "a,\\n\\)", path: "span/lf.txt", context: 1 });
  expect([value.totalMatches, value.records.map(({ kind }) => kind[0]).join("")]).toEqual([1, "cmmc"]);
  expect((await host.script("grep", { pattern: "(a+)+(?=b)", path: "slow" })).value.complete).toBe(false);
  const named = await host.script("ast_search", { pattern: "send($A)", path: "code", scope: "name" });
  expect(named.value).toMatchObject({
    complete: true,
    files: [{ lines: [], ranges: { length: 3 }, symbols: [{ name: "open", parentName: "Till" }, { name: "shut" }] }],
  });

  host.put({ "huge/a.log": numbered(2000) });
  truncateSync(join(host.cwd, "huge/a.log"), 65 * 1024 * 1024);
  expect((await host.script("grep", { pattern: "1\\nline", path: "huge" })).text).toMatch(
    /^No matches in the files that could be searched\.\nWarning: Not searched: huge\/a\.log\. .*64 MiB/,
  );
});

test("the command line has -U, --scope and --notebook", () => {
  const cwd = project();
  const run = (...args) => ({ text: hashline(cwd, args).stdout });
  expect(linesIn(run("grep", "-U", "open.*close", "span/crlf.txt"))).toEqual([2, 3, 4, 5]);
  expect(run("ast-search", "fit($A)", "nb", "--notebook", "cells", "--scope", "name").text).toBe(
    "nb/a.ipynb\n[train (function) 5-6] at 6\n",
  );
});
