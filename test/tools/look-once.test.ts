import { beforeAll, describe, expect, test } from "vitest";
import { hashline } from "../hosts/hosts.ts";
import { startPi } from "../support/pi-session.ts";
import { countTokens } from "../support/provider-view.ts";
import { numbered, row, rowsIn, setLine } from "../support/rows.ts";

const fn = (name, body = "return 1;") => `function ${name}() {\n  ${body}\n}\n`;
const files = {
  "src/parse.js": fn("parse_a") + fn("other") + fn("parse_b", "return other();") + fn("main", "return other();"),
  "src/deep/util.js": `class Till {\n  sum() {\n    return 1;\n  }\n}\n${fn("main")}`,
  "lines.txt": numbered(50),
  "odd:2-3": "named so\n",
  "secret.js": fn("key", "return 'SECRET';"),
  "long.js": numbered(201, (n) => fn(`f${n}`, `return ${n};`).trimEnd()),
};
let pi;
let guard;
const read = (args) => pi.call("read", args);
const linesIn = ({ text }) => rowsIn(text).map(({ line }) => line);

beforeAll(async () => {
  const hooks = (api) => {
    api.on("tool_call", ({ input }) =>
      guard === "block" && input.path?.endsWith("secret.js") ? { block: true, reason: "private" } : undefined,
    );
    api.on("tool_result", ({ input, content }) =>
      guard === "redact" && input.path?.endsWith("secret.js")
        ? { content: [{ type: "text", text: content[0].text.replace("SECRET", "***") }] }
        : undefined,
    );
  };
  pi = await startPi({ files, extensions: [hooks] });
});

describe("several places", () => {
  test("come under their paths, each with a value, and their rows can be edited", async () => {
    const { text, value } = await read({ path: "lines.txt:49-50", also: ["src/parse.js#other", "gone.txt"] });
    expect(text.split("\n").slice(1)).toEqual([
      "lines.txt",
      row(49, "line 49"),
      row(50, "line 50"),
      "src/parse.js",
      "[other (function) 4-6]",
      row(4, "function other() {"),
      row(5, "  return 1;"),
      row(6, "}"),
    ]);
    expect(value).toMatchObject({
      range: { startLine: 49 },
      also: [{ symbol: { name: "other" } }],
      warnings: [{ code: "file-not-found" }],
    });
    expect(
      (await pi.call("edit", { path: "src/parse.js", edits: [setLine(value.also[0].lines[1].anchor, "  return 2;")] }))
        .isError,
    ).toBe(false);
  });

  test("share one budget evenly, and each says how to go on", async () => {
    pi.put({ "big/a.txt": numbered(1500), "big/b.txt": numbered(1500) });
    const { text, value } = await read({ path: "big/a.txt", also: ["big/b.txt", "lines.txt"] });
    const [a, b, small] = [value, ...value.also].map(({ lines }) => lines.length);
    expect([text.split("\n").length, Math.abs(a - b) <= 1, small]).toEqual([2000, true, 50]);
    expect(text.match(/Next: offset=\d+/g)).toEqual([a, b].map((count) => `Next: offset=${count + 1}`));
  });

  test.each([
    { path: "lines.txt:1-1", also: ["secret.js"] },
    { path: "secret.js:1-3" },
    { path: "secret.js#key" },
    { path: ".", symbol: "key" },
  ])("pass other extensions' hooks by their real paths: %j", async (args) => {
    guard = "block";
    expect((await read(args)).text).toMatch(/^(?![\s\S]*SECRET).*secret.js was blocked: private/);
    guard = "redact";
    const redacted = await read(args);
    expect([redacted.text.includes("'***'"), JSON.stringify(redacted).includes("SECRET")]).toEqual([true, false]);
    guard = undefined;
  });

  test.each([
    [{ path: "lines.txt:9-3" }, "invalid-argument"],
    [{ path: "lines.txt:3-9", offset: 4 }, "invalid-argument"],
    [{ path: "lines.txt:60-70" }, "offset-past-end"],
    [{ path: "gone.js#main", also: ["gone.txt"] }, "file-not-found"],
    [{ path: "lines.txt", also: Array(50).fill("lines.txt") }, "invalid-argument"],
  ])("%j is refused", async (args, code) => expect((await read(args)).value.error.code).toBe(code));

  test("a file that really has such a name wins", async () =>
    expect((await read({ path: "odd:2-3" })).text).toBe(row(1, "named so")));
});

describe("symbol", () => {
  test("takes several names and wildcards, and names those that are missing", async () => {
    const result = await read({ path: "src/parse.js", symbol: "parse_*, main, absent" });
    expect(linesIn(result)).toEqual([1, 2, 3, 7, 8, 9, 10, 11, 12]);
    expect(result.text).toMatch(/^Warning: .* no symbol "absent"/);
    expect(linesIn(await read({ path: "src/deep/util.js", symbol: "Till.*" }))).toEqual([2, 3, 4]);
  });

  test("finds the definitions below a folder", async () => {
    const { text } = await read({ path: "src", symbol: "Till.sum, main" });
    expect(text.match(/^[[s].*/gm)).toEqual([
      "src/deep/util.js",
      "[sum (method) 2-4]",
      "[main (function) 6-8]",
      "src/parse.js",
      "[main (function) 10-12]",
    ]);
    expect((await read({ path: "src", symbol: "absent" })).text).toBe('Warning: No file in src defines "absent".');
  });

  test("in a file with no map, shows the lines that hold the name", async () => {
    const result = await read({ path: "lines.txt", symbol: "line 33" });
    expect([linesIn(result), result.value.warnings[0].code]).toEqual([[31, 32, 33, 34, 35], "no-map"]);
  });
});

test("a negative offset counts from the end", async () => {
  expect(linesIn(await read({ path: "lines.txt", offset: -3, limit: 2 }))).toEqual([48, 49]);
  expect(linesIn(await read({ path: "odd:2-3", offset: -9 }))).toEqual([1]);
  expect(linesIn(await read({ path: "src/parse.js", symbol: "other", offset: -1 }))).toEqual([6]);
});

test("a folder's map has its files and their main symbols, in about 3,000 tokens, and says what it left out", async () => {
  expect((await read({ path: "src", map: true })).text.split("\n").slice(1)).toEqual([
    "src/deep/",
    " util.js 8: Till main",
    "src/",
    " parse.js 12: parse_a other parse_b main",
  ]);
  const many = Array.from({ length: 150 }, (_, n) => [
    `many/part${n % 5}/module_${n}.js`,
    numbered(20, (k) => fn(`handleRequest${n}Kind${k}`)),
  ]);
  pi.put(Object.fromEntries(many));
  const { text } = await read({ path: "many", map: true });
  expect(countTokens(text)).toBeLessThan(3500);
  expect(text).toMatch(/module_0\.js 80: handleRequest0Kind1 .*\+\d+\n[\s\S]*\[Left out: \d+ files, in many\/part4\//);
});

test("a file of over 600 lines gives the model its opening and its map, and a command the page", async () => {
  const { text, value } = await read({ path: "long.js" });
  expect([value.lines.length < 300, value.map.symbols.length, text.split("\n").at(-1)]).toEqual([
    true,
    201,
    '[Go on with symbol (bundle:"local" adds what it uses), or offset and limit.]',
  ]);
  expect((await read({ path: "long.js", offset: 1 })).value.lines).toHaveLength(603);
  expect(rowsIn(hashline(pi.cwd, ["read", "long.js"]).stdout)).toHaveLength(603);
});

test("grep's scope name heads the hits with their symbol, and shows no body", async () => {
  const { text } = await pi.call("grep", { pattern: "return other", path: "src", scope: "name" });
  expect(text.split("\n")).toEqual([
    "src/parse.js",
    "[parse_b (function) 7-9]",
    row(8, "  return other();"),
    "[main (function) 10-12]",
    row(11, "  return other();"),
  ]);
});

test("a read names merge conflicts, and an edit that leaves a part of one warns", async () => {
  const conflict = "<<<<<<< HEAD\r\nours\r\n=======\r\ntheirs\r\n>>>>>>> topic\r\n";
  pi.put({ "merge.rst": `Title\r\n=======\r\n${conflict}same\r\n${conflict}` });
  const { text, value } = await read({ path: "merge.rst" });
  expect(text).toMatch(/^Warning: Merge conflicts at lines 3-7, 9-13\./);
  const remove = (...lines) =>
    pi.call("edit", { path: "merge.rst", edits: lines.map((line) => setLine(value.lines[line - 1].anchor, "")) });
  expect((await remove(3, 5, 6, 7)).value.warnings).toEqual([]);
  expect((await remove(9, 10)).value.warnings).toMatchObject([
    { code: "conflict-markers", message: expect.stringMatching(/5, 7\.$/) },
  ]);
});
