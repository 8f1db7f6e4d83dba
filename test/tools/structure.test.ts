import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import iconv from "iconv-lite";
import { beforeEach, describe, expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { repoRoot } from "../support/project.ts";
import { anchor, numbered, replace, row, rowsIn, setLine } from "../support/rows.ts";

const SHOP = `const RATE = 2;
function unused() {}

export class Cart {
  /** Sums up. */
  total(items: number[]) {
    return scale(items.length);
  }
  clear() {}
}

export class Shelf {
  clear() {}
}

function scale(count: number) {
  return count * RATE;
}
`;
const BIG = numbered(1500, (n) => `function step${n}() {\n  return ${n};\n}`);
const path = "shop.ts";

let pi;
const lineNumbers = ({ text }) => rowsIn(text).map(({ line }) => line);
const replaceSymbol = (symbol, new_body) =>
  pi.call("edit", { path, edits: [{ replace_symbol: { symbol, new_body } }] });
beforeEach(async () => {
  pi = await startPi({ files: { [path]: SHOP }, tools: ["read", "edit", "write", "grep", "ast_search", "ls", "find"] });
});

describe("maps", () => {
  test("map:true appends the map to a range, as text and as data", async () => {
    const { text, value } = await pi.call("read", { path, map: true, offset: 1 });
    expect(text.split(row(18, "}"))[1]).toMatch(/5-8 .*total/);
    expect(value.map.symbols[2]).toMatchObject({
      name: "Cart",
      children: [{ name: "total", startLine: 5 }, { name: "clear" }],
    });
  });

  test("a large file gives its head and the map, a range the full page, and the map is not repeated", async () => {
    pi.put({ "big.js": BIG });
    const first = await pi.call("read", { path: "big.js" });
    expect(Buffer.byteLength(first.text.slice(0, first.text.indexOf("[Lines")))).toBeLessThanOrEqual(4096);
    expect(first.value).toMatchObject({
      map: { omitted: expect.any(String) },
      continuation: { nextOffset: first.value.lines.length + 1 },
    });
    const ranged = await pi.call("read", { path: "big.js", offset: 1 });
    expect([ranged.value.lines.length, ranged.value.map]).toEqual([2000, undefined]);
    pi.put({ "other.js": BIG });
    expect((await pi.call("read", { path: "other.js", offset: 1 })).value).toMatchObject({
      lines: { length: 2000 },
      map: {},
    });
  });

  test("the first read of Pi's largest module names every method in half of stock's tokens", async () => {
    const args = {
      path: join(repoRoot, "node_modules/@earendil-works/pi-coding-agent/dist/modes/interactive/interactive-mode.js"),
    };
    const [ours, stock] = [await pi.call("read", args), await (await startPi({ stock: true })).call("read", args)];
    expect(encode(ours.text).length / encode(stock.text).length).toBeLessThanOrEqual(0.5);
    const { parse } = await import("acorn");
    const classes = parse(readFileSync(args.path, "utf8"), { ecmaVersion: "latest", sourceType: "module" })
      .body.map((node) => node.declaration ?? node)
      .filter(({ type }) => type === "ClassDeclaration");
    const methods = classes.flatMap(({ body }) =>
      body.body.filter(({ type }) => type === "MethodDefinition").map(({ key }) => key.name),
    );
    expect(methods.length).toBeGreaterThan(100);
    expect(methods.filter((name) => !new RegExp(`\\b${name}\\b`).test(ours.text))).toEqual([]);
  });
});

describe("symbol reads", () => {
  test("give one header and the rows, in any encoding", async () => {
    for (const content of [
      SHOP,
      iconv.encode(`${SHOP}// é😀`.replaceAll("\n", "\r\n"), "utf-16le", { addBOM: true }),
    ]) {
      pi.put({ [path]: content });
      const result = await pi.call("read", { path, symbol: "Cart.total" });
      expect([result.text.split("\n")[1].slice(0, 2), lineNumbers(result)]).toEqual(["5:", [5, 6, 7, 8]]);
      expect(result.value).toMatchObject({
        symbol: { name: "total", parentName: "Cart", startLine: 5, endLine: 8 },
        continuation: null,
      });
    }
  });

  test("list selectors that can be pasted back for an ambiguous name", async () => {
    const selectors = (await pi.call("read", { path, symbol: "clear" })).text
      .split("\n")
      .slice(1)
      .map((line) => line.split(" ")[0]);
    const results = await pi.callAll(selectors.map((symbol) => ["read", { path, symbol }]));
    expect(results.map(lineNumbers)).toEqual([[9], [13]]);
  });

  test("warn of a missing name with near ones and the map, and of a file with no symbols", async () => {
    const missing = await pi.call("read", { path, symbol: "scael" });
    expect(missing.text).toMatch(/^Warning: .*Near: scale\.\n[\s\S]*Shelf/);
    pi.put({ "notes.xyz": "a\n" });
    expect((await pi.call("read", { path: "notes.xyz", symbol: "a" })).text).toMatch(/^Warning: .*\n1:92c\|a$/);
  });

  test("bundle what the symbol uses directly, ready to edit", async () => {
    expect(lineNumbers(await pi.call("read", { path, symbol: "total", bundle: "local" }))).toEqual([
      5, 6, 7, 8, 16, 17, 18,
    ]);
    expect(
      (await pi.call("edit", { path, edits: [setLine(anchor(17, "  return count * RATE;"), "  return count;")] }))
        .isError,
    ).toBe(false);
  });

  test("page through a symbol that is over the cap", async () => {
    pi.put({ "long.js": `// top\n\nfunction long() {\n${numbered(2500, () => "x();")}}\nconst after = 1;\n` });
    const { nextOffset } = (await pi.call("read", { path: "long.js", symbol: "long" })).value.continuation;
    expect((await pi.call("read", { path: "long.js", symbol: "long", offset: nextOffset })).value).toMatchObject({
      range: { startLine: 2003, endLine: 2504 },
      continuation: null,
    });
  });
});

describe("replace_symbol", () => {
  test("replaces the range that a symbol read shows, as given, also after our own edit of it", async () => {
    await pi.call("read", { path, symbol: "total" });
    await pi.call("edit", { path, edits: [replace("items.length", "0")] });
    const { value } = await replaceSymbol("total", "sum() {}");
    expect(pi.content(path)).toBe(SHOP.replace(/ {2}\/\*\*[\s\S]*?\n {2}\}/, "sum() {}"));
    expect(value.semanticSummary).toMatchObject({
      classification: "semantic",
      symbols: { added: ["Cart.sum"], removed: ["Cart.total"] },
    });
  });

  test.each([
    ["unread", undefined, "file-not-read"],
    ["changed", ["items.length", "theirs"], "hash-mismatch"],
  ])("refuses a symbol that is %s, and shows it for the retry", async (_, change, code) => {
    if (change) await pi.call("read", { path });
    if (change) pi.put({ [path]: SHOP.replace(...change) });
    const refusal = await replaceSymbol("total", "");
    expect([refusal.value.error.code, refusal.text]).toEqual([code, expect.stringContaining("return scale(")]);
    expect((await replaceSymbol("total", "")).isError).toBe(false);
  });

  test("follows a symbol that an outside change has shifted", async () => {
    await pi.call("read", { path });
    pi.put({ [path]: `// new\n${SHOP}` });
    expect((await replaceSymbol("total", "")).isError).toBe(false);
    expect(pi.content(path)).not.toContain("return scale(");
  });

  test("refuses a symbol whose line holds other code too", async () => {
    pi.put({ [path]: "let a = 1; function b() {}\n" });
    await pi.call("read", { path });
    expect((await replaceSymbol("b", "function c() {}")).text).toMatch(/^Nothing was written.*shares a line/);
  });

  test.each([
    [
      "our own edit",
      () => pi.call("edit", { path, edits: [{ insert_after: { anchor: "0", new_text: numbered(4, () => "//") } }] }),
    ],
    ["an outside change", () => pi.put({ [path]: numbered(4, () => "//") + SHOP })],
  ])("refuses a name@line that %s has shifted onto a namesake", async (_, shift) => {
    await pi.call("read", { path });
    await shift();
    const refusal = await replaceSymbol("clear@13", "");
    expect([refusal.value.error.code, refusal.text]).toEqual([
      "ambiguous-match",
      expect.stringContaining("Shelf.clear (method) 17-17"),
    ]);
    await pi.call("read", { path });
    await replaceSymbol("clear@17", "");
    expect(pi.content(path)).toMatch(/clear\(\) \{\}\n\}\n\nexport class Shelf \{\n\}/);
  });

  test("needs an exact and unique name", async () => {
    await pi.call("read", { path });
    expect([
      (await replaceSymbol("clear", "")).value.error.code,
      (await replaceSymbol("Total", "")).value.error.code,
    ]).toEqual(["ambiguous-match", "symbol-not-found"]);
    expect(pi.content(path)).toBe(SHOP);
  });
});

describe("after a change", () => {
  test("a new syntax error is named once, and never blocks", async () => {
    const broken = await pi.call("edit", { path, edits: [replace("count * RATE", "count * * RATE")] });
    expect([broken.isError, broken.text]).toEqual([
      false,
      expect.stringMatching(/Warning: New syntax error at line 17: \S/),
    ]);
    expect((await pi.call("edit", { path, edits: [replace("RATE = 2", "RATE = 3")] })).value.warnings).toEqual([]);
    expect((await pi.call("write", { path: "new.json", content: '{\n"a": ,\n}' })).text).toContain(
      "syntax error at line 2",
    );
  });

  test.each([
    ["a.js", "if (a) {\n  b();\n}\n", "  b", "\tb", "whitespace-only"],
    ["a.py", "if a:\n    a()\n    b()\n", "    b", "b", "semantic"],
    ["a.js", "b();\n", "b", "b", "no-op"],
  ])("a change of %s is classified", async (name, content, oldText, newText, classification) => {
    pi.put({ [name]: content });
    expect(
      (await pi.call("edit", { path: name, edits: [replace(oldText, newText)] })).value.semanticSummary.classification,
    ).toBe(classification);
  });
});

describe("searches", () => {
  test("grep groups matches under their symbol, with a window into a long one", async () => {
    pi.put({
      "long.js": `function long() {\n${numbered(99, (n) => (n === 50 ? "scale(1);" : "x();"))}}\n`,
      "notes.xyz": "a\nscale(\n",
    });
    const result = await pi.call("grep", { pattern: "scale\\(", scope: "symbol" });
    expect(result.text.split("\n").filter((line) => !/^\d/.test(line))).toEqual([
      "long.js",
      "[long (function) 1-101, in part: read it by symbol]",
      "notes.xyz",
      path,
      "[total (method) 5-8]",
      "[scale (function) 16-18]",
    ]);
    expect(lineNumbers(result)).toEqual([48, 49, 50, 51, 52, 53, 54, 2, 5, 6, 7, 8, 16, 17, 18]);
  });

  test("ast_search infers languages and gives merged blocks that can be edited", async () => {
    pi.put({ "a.js": "log(1);\nlog(\n  2,\n);\n// log(3)\nlog(4);\n", "b.py": "log(5)\n" });
    const { text, value } = await pi.call("ast_search", { pattern: "log($$$ARGS)" });
    expect(text.split("\n")).toEqual([
      "a.js",
      row(1, "log(1);"),
      row(2, "log("),
      row(3, "  2,"),
      row(4, ");"),
      row(6, "log(4);"),
      "b.py",
      row(1, "log(5)"),
    ]);
    expect(value.files[0].ranges).toEqual([
      { startLine: 1, endLine: 4 },
      { startLine: 6, endLine: 6 },
    ]);
    await pi.call("edit", { path: "b.py", edits: [setLine(value.files[1].lines[0].anchor, "pass")] });
    expect(pi.content("b.py")).toBe("pass\n");
    expect((await pi.call("ast_search", { pattern: "log($$$ARGS)", limit: 1 })).text).toContain(
      "[1 of 3 matches shown.",
    );
  });

  test("ast_search takes no match as a success, and bad input as an error", async () => {
    expect(await pi.call("ast_search", { pattern: "nothing($A)" })).toMatchObject({
      isError: false,
      text: "No matches.",
    });
    expect((await pi.call("ast_search", { pattern: "f($A)", lang: "klingon" })).value.error.code).toBe(
      "unknown-language",
    );
    expect((await pi.call("ast_search", { pattern: "}{ ((", lang: "ts" })).value.error.code).toBe("invalid-pattern");
  });

  test("ls puts folders first and shows dotfiles", async () => {
    pi.put({ "d/.env": "", "d/B.ts": "", "d/a.ts": "", "d/z/x": "" });
    expect((await pi.call("ls", { path: "d" })).text).toBe("d/z/\nd/.env\nd/a.ts\nd/B.ts");
    expect((await pi.call("ls", { path: "d", glob: "*.ts", limit: 1 })).value).toMatchObject({
      entries: [{ name: "a.ts", type: "file" }],
      totalEntries: 2,
      truncated: true,
    });
    expect((await pi.call("ls", { path })).value.error.code).toBe("not-a-directory");
  });

  test("find takes sizes and times as people write them", async () => {
    pi.put({ "d/old.log": "x".repeat(3000), "d/new.log": "x" });
    utimesSync(join(pi.cwd, "d/old.log"), new Date("2020-01-01"), new Date("2020-01-01"));
    const found = async (args) => (await pi.call("find", { pattern: "*.log", ...args })).text;
    for (const args of [{ minSize: "2KB" }, { minSize: 2000 }]) expect(await found(args)).toBe("d/old.log");
    for (const args of [{ modifiedSince: "1h" }, { modifiedSince: "2021-01-01" }, { maxSize: "1k" }])
      expect(await found(args)).toBe("d/new.log");
    expect(await found({ sortBy: "size", reverse: true, limit: 1 })).toMatch(/^d\/old.log\n\[1 of 2 entries/);
    expect(await found({ modifiedSince: "01/02/2024" })).toMatch(/^modifiedSince is .*ISO date/);
  });
});
