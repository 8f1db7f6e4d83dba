import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { measureOutlineAccuracy } from "../../bench/outline-accuracy.ts";
import { formatMap } from "../../src/outline/map.ts";
import { fixture, fixtureFolder, outliner, rowsOf } from "../outline/helpers.ts";

describe.each(readdirSync(fixtureFolder).filter((name) => /^sample\./i.test(name)))("%s", (name) => {
  it("gives the expected symbols and map", async () => {
    const outline = await outliner.outline(name, fixture(name));
    expect(outline.partial).toBe(false);
    const report = `${[...rowsOf(outline), "", formatMap(outline).text].join("\n")}\n`;
    await expect(report).toMatchFileSnapshot(`${fixtureFolder}/expected/${name}.txt`);
  });

  it("gives the same with CRLF, and with no final line break", async () => {
    const text = fixture(name);
    const expected = await outliner.outline(name, text);
    expect(await outliner.outline(name, text.replaceAll("\n", "\r\n"))).toEqual(expected);
    expect(await outliner.outline(name, text.trimEnd())).toEqual(expected);
  });
});

it("agrees with Python's ast and with acorn on a sample of installed code", async () => {
  for (const { symbols, exact } of Object.values(await measureOutlineAccuracy(30))) {
    expect(symbols).toBeGreaterThan(30);
    expect(exact).toBeGreaterThanOrEqual(0.995);
  }
});

it.each([
  ["a.ts", '/* 😀\u2028\r */ const s = "é";\nfunction f() {}\n'],
  ["a.rs", "/* 😀\u2028\r */ const s: u8 = 1;\nfn f() {}\n"],
])("counts only LF as a line break in %s", async (path, text) => {
  expect(rowsOf(await outliner.outline(path, text))).toEqual(["1-1 constant s", "2-2 function f"]);
});

it.each([
  ["a.ts", "export function good() {}\nconst x = ;\nclass Later {}\n"],
  ["b.ts", "function good() {}\nclass Later {\n  f() {\n    if (a {\n    }\n  }\n}\n"],
  ["a.py", "def good():\n    pass\nx = = 1\nclass Later:\n    pass\n"],
  ["a.json", '{\n"good": 1\n"Later": 2\n}'],
])("recovers the symbols around an error in %s", async (path, text) => {
  const outline = await outliner.outline(path, text);
  expect(outline.symbols.map(({ name }) => name)).toEqual(expect.arrayContaining(["good", "Later"]));
  expect(formatMap(outline).text).toContain("syntax error near line");
});

it("knows a script by its shebang", () => {
  expect(outliner.canOutline("tool", "#!/usr/bin/env -S python3.12 -u\n")).toBe(true);
  expect(outliner.canOutline("notes", "hello\n")).toBe(false);
});

it.each([
  ["callbacks.js", `${"f(()=>{".repeat(3000)}${"})".repeat(3000)}`],
  ["commas.js", `${"if(x==1)a(),b();else ".repeat(10_000)}c()`],
  ["chain.js", `a${"\n+a".repeat(60_000)}`],
  ["branches.js", `if(a){}${"\nelse if(a){}".repeat(15_000)}`],
])("survives %s, which would overflow the native parser's stack", async (path, text) => {
  expect(rowsOf(await outliner.outline(path, `function first() {}\n${text}`))).toEqual(["1-1 function first"]);
});

it("says why there is no outline of data that is nested without end, or of a text over the limit", async () => {
  await expect(outliner.outline("a.json", "[".repeat(100_000))).rejects.toThrow("nested too deeply");
  await expect(outliner.outline("a.py", "#".repeat(9 * 2 ** 20))).rejects.toThrow("over 8 MiB");
});

it.each([
  fixture("sample.yaml"),
  "a:\nb: &x\n  - {c: 1, # ]\n     d: [e: f, 'g]']\n    }\n  - 'h':\n  -\n    i: *x\nj: |\n  k\n\nl: !t\n\"m n\": >-\n  o\nb: []\n",
  "# note\nkind: A\n---\n---\n# note\nkind: B\nmetadata: {name: c}\n...\n",
])("reads large YAML as it reads small, case %#", async (small) => {
  for (const text of [small, small.replaceAll("\n", "\r\n")]) {
    const large = await outliner.outline("a.yaml", `${text}${"# padding\n".repeat(6000)}`);
    expect(large).toEqual(await outliner.outline("a.yaml", text));
  }
});

it("says why a file whose lines end in CR alone has no useful map", async () => {
  expect((await outliner.outline("a.rst", "Title\r=====\r")).note).toContain("CR alone");
});

it("closes a fence of any length", async () => {
  const fence = "`".repeat(300_000);
  expect(rowsOf(await outliner.outline("a.md", `${fence}\n\`\`\`\n# No\n${fence}\n# Yes\n`))).toEqual([
    "5-5 heading Yes",
  ]);
});

it("finds a table's header under a title, whatever its delimiter", async () => {
  const outline = await outliner.outline("a.csv", "Report;;\n\nid;price;note\n1;2,5;a\n;;\n2;3,5;b\n");
  expect(outline).toMatchObject({ note: "3 columns, 2 rows below the header", symbols: [{ startLine: 3 }] });
});

it("counts rows that end with CR alone", async () => {
  expect((await outliner.outline("a.csv", "a,b\r1,2\r3,4\r")).note).toBe("2 columns, 2 rows below the header");
});

it("keeps a decorator that has a comment after it", async () => {
  expect(rowsOf(await outliner.outline("a.py", "@cache  # note\ndef f(): pass\n"))).toEqual(["1-2 function f"]);
});
