import { mkdirSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { afterEach, expect, test, vi } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { numbered, row, rowsIn, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

afterEach(() => vi.unstubAllEnvs());

const pathsOf = (pi, { value }) => [...new Set(value.records.map(({ path }) => path.slice(pi.cwd.length + 1)))];

test("each path stands once above its rows, with context merged, and the rows can be edited", async () => {
  const pi = await startPi({ files: { "b.txt": numbered(9), "a/z.txt": "\ufeffline 3\r\n" } });
  const { text, value } = await pi.call("grep", { pattern: "^line [35]$", context: 1 });
  expect(text.split("\n")).toEqual([
    "a/z.txt",
    row(1, "line 3"),
    "b.txt",
    ...[2, 3, 4, 5, 6].map((line) => row(line, `line ${line}`)),
  ]);
  expect(value.records.map(({ kind }) => kind[0]).join("")).toBe("mcmcmc");
  expect(value).toMatchObject({ totalMatches: 3, complete: true });
  await pi.call("edit", { path: "b.txt", edits: [setLine(value.records[1].anchor, "x")] });
  expect(pi.content("b.txt")).toContain("line 1\nx\nline 3");
});

test.each([true, false])("ignore files are honoured and dotfiles searched (repository: %s)", async (repository) => {
  const pi = await startPi({
    files: {
      ".gitignore": "dist\n*.min.js\n",
      ".hidden.js": "hit",
      "dist/a.js": "hit built",
      "src/a.min.js": "hit",
      "src/a.js": "hit",
      "src/b.ts": "hit",
    },
  });
  if (repository) pi.put({ ".git/config": "hit" });
  const found = async (args) => pathsOf(pi, await pi.call("grep", { pattern: "hit", ...args }));
  expect(await found({})).toEqual([".hidden.js", "src/a.js", "src/b.ts"]);
  expect(await found({ glob: "*.js" })).toEqual([".hidden.js", "src/a.js"]);
  expect(await found({ glob: "src/**/*.{ts,tsx}", path: "src" })).toEqual(["src/b.ts"]);
  expect(await found({ glob: "!src" })).toEqual([".hidden.js"]);
  expect(await found({ path: "dist" })).toEqual(["dist/a.js"]);
  expect((await pi.call("grep", { pattern: "built" })).text).toMatch(/^No matches.*[iI]gnored files/);
});

test("the user's ripgrep configuration has no effect", async () => {
  const pi = await startPi({ files: { rc: "--invert-match\n", "a.txt": "hit\nmiss\n" } });
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(pi.cwd, "rc"));
  expect((await pi.call("grep", { pattern: "hit" })).text).toBe(`a.txt\n${row(1, "hit")}`);
});

test("patterns are text, and a bad regex suggests literal", async () => {
  const pi = await startPi({ files: { "a.txt": "--files call(x\nFOO bar\n" } });
  const total = async (args) => (await pi.call("grep", args)).value.totalMatches;
  expect([
    await total({ pattern: "--files" }),
    await total({ pattern: "call(", literal: true }),
    await total({ pattern: "foo(?= )", ignoreCase: true }),
  ]).toEqual([1, 1, 1]);
  for (const pattern of ["call(", "[z-a]", "a{2,1}"]) {
    expect((await pi.call("grep", { pattern })).value.error).toMatchObject({
      code: "invalid-pattern",
      hint: expect.stringContaining("literal"),
    });
  }
  expect((await pi.call("grep", { pattern: "x\0" })).text).toContain("no NUL");
});

test("a limit keeps the first matches in path order, and is announced", async () => {
  const pi = await startPi({
    files: Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`d${n % 4}/f${10 + n}.txt`, numbered(5)])),
  });
  const result = await pi.call("grep", { pattern: "line", limit: 7, context: 2 });
  expect(pathsOf(pi, result)).toEqual(["d0/f10.txt", "d0/f14.txt"]);
  expect(result.value).toMatchObject({ totalMatches: 200, complete: false, records: { length: 7 } });
  expect(result.text).toMatch(/\[7 of 200 matches shown\. Raise limit/);
  expect((await pi.call("grep", { pattern: "line", path: "d1", summary: true, limit: 2 })).text).toBe(
    "d1/f11.txt: 5\nd1/f15.txt: 5\n[50 matches in 10 files]\n[2 of 10 files shown. Raise limit or narrow the search.]",
  );
});

test.each([
  ["MAX_LINES", 10, (text) => text.split("\n").length],
  ["MAX_BYTES", 300, (text) => Buffer.byteLength(text)],
])("the %s budget bounds all that is shown", async (name, budget, measure) => {
  vi.stubEnv(`PI_HASHLINE_GREP_${name}`, String(budget));
  const pi = await startPi({ files: { "a.txt": numbered(50) } });
  const { text, value } = await pi.call("grep", { pattern: "line" });
  expect(measure(text)).toBeLessThanOrEqual(budget);
  expect(text).toContain(`[${value.records.length} of 50 matches shown. Output is full`);
  expect(rowsIn(text)).toHaveLength(value.records.length);
});

test("a long line shows a window around the match", async () => {
  const pi = await startPi({ files: { "a.txt": `${"é".repeat(9000)}NEEDLE${"y".repeat(9000)}\n` } });
  expect((await pi.call("grep", { pattern: "NEEDLE" })).text).toMatch(
    /\|\[…8900 chars clipped\]é{100}NEEDLEy{294}\[…8706 more chars: charOffset=9300\]$/,
  );
});

test("a very long line gives the same row the second time, when its hash is known", async () => {
  const host = openWorkspace({ "a.txt": `${"€😀".repeat(9000)}NEEDLE${"😀".repeat(9000)}\n` });
  const rowOf = async () => (await host.call("grep", { pattern: "NEEDLE" })).text;
  const first = await rowOf();
  expect([first.includes("😀NEEDLE😀"), await rowOf()]).toEqual([true, first]);
});

test("binary files are skipped, and said to be when asked for by name", async () => {
  const pi = await startPi({ files: { "a.bin": "\0hit" } });
  mkdirSync(join(pi.cwd, "empty"));
  expect((await pi.call("grep", { pattern: "hit", path: "empty" })).value).toMatchObject({
    totalMatches: 0,
    complete: true,
  });
  expect((await pi.call("grep", { pattern: "hit" })).value.totalMatches).toBe(0);
  expect((await pi.call("grep", { pattern: "hit", path: "a.bin" })).text).toBe(
    "Warning: a.bin matches, but is a binary file",
  );
});

test("a wildcard spans a stray byte in UTF-8", async () => {
  const pi = await startPi({
    files: { "a.txt": Buffer.concat([Buffer.from("déjà vu, naïve\nx"), Buffer.of(0xff), Buffer.from("y needle\n")]) },
  });
  expect((await pi.call("grep", { pattern: "x.*needle" })).value.records).toMatchObject([{ line: 2 }]);
});

test("a glob that fits no file, and a wildcard in the path, are named", async () => {
  const pi = await startPi({ files: { "a.py": "hit" } });
  expect((await pi.call("grep", { pattern: "hit", glob: "*.py,*.md" })).text).toContain("no file fits the glob");
  expect((await pi.call("grep", { pattern: "hit", path: "*.py" })).text).toContain("no wildcards");
});

const linesFound = async (host, args) => (await host.call("grep", args)).value.records.map(({ line }) => line);

test.each([
  [{ pattern: "needle\\|pin" }, "The pattern needle|pin matches in a.txt."],
  [{ pattern: "ne\\{2\\}dle" }, "The pattern ne{2}dle matches in a.txt."],
  [{ pattern: "list[0]", path: "a.txt" }, "With literal:true it matches in a.txt."],
  [{ pattern: "ne+dle", literal: true }, "Without literal it matches"],
  [{ pattern: "NEEDLE" }, "With ignoreCase:true"],
  [{ pattern: "need", word: true }, "Within a longer word"],
  [{ pattern: "wide" }, "[Skipped as binary: b.txt]"],
  [{ pattern: "a\\|x", path: "only" }, "no files but ignored ones"],
])("an empty result of %j names its cause", async (args, cause) => {
  const files = { "a.txt": "needle\nlist[0]\n", "b.txt": Buffer.from("wide", "utf16le"), "only/x": "", ".ignore": "x" };
  const { text, value } = await openWorkspace(files).call("grep", args);
  expect(value.totalMatches).toBe(0);
  expect(text).toContain(cause);
});

test("a carriage return can be searched for, and $ still stands before one", async () => {
  const host = openWorkspace({ "a.txt": "one\r\ntwo\nthree \r\n" });
  for (const pattern of ["\\r$", "\\x0D", "[\\t\\r]$", "\r"])
    expect(await linesFound(host, { pattern })).toEqual([1, 3]);
  expect(await linesFound(host, { pattern: "^[^\\r\\n]{3}$" })).toEqual([1, 2]);
  expect(await linesFound(host, { pattern: "\\r\\n" })).toEqual([1, 3]);
});

test("an accent is found however it is stored", async () => {
  const host = openWorkspace({ "a.txt": `müde 한\n${"müde 한".normalize("NFD")}\nmude\n` });
  for (const form of ["NFC", "NFD"]) {
    for (const args of [{ pattern: "müde", literal: true }, { pattern: "^MÜ+d", ignoreCase: true }, { pattern: "한" }])
      expect(await linesFound(host, { ...args, pattern: args.pattern.normalize(form) })).toEqual([1, 2]);
  }
});

test.each([2000, 40_000])("a file with a NUL after %i lines is searched to its end", async (lines) => {
  const host = openWorkspace({ "a.log": `${"text\n".repeat(lines)}\0\nneedle\n` });
  const { value } = await host.call("grep", { pattern: "needle" });
  expect(value).toMatchObject({ complete: true, records: [{ line: lines + 2, raw: "needle" }] });
});

test("half of a Shift-JIS character is no match, in rows or in counts", async () => {
  const japanese = iconv.encode("// ソースの表を表示する\n// それで、done\n", "shift_jis");
  const host = openWorkspace({ "a.txt": "\\\n\\\n\\\n", "z.txt": japanese });
  expect((await host.call("grep", { pattern: "\\", literal: true, limit: 1 })).value.totalMatches).toBe(3);
  expect((await host.call("grep", { pattern: "Adone" })).text).toMatch(/^No matches\.(?: Ignored files were not.*)?$/);
  expect(await linesFound(host, { pattern: "\\bdone" })).toEqual([2]);
});

test("whole words, context on one side, names alone, and several patterns and paths", async () => {
  const host = openWorkspace({ "a/x.txt": "1\ncat\n3\n4\ncats\n", "b.txt": "dog\n", "c.txt": "cat\n" });
  const cat = { pattern: "cat", path: "a", word: true };
  expect(await linesFound(host, { ...cat, after: 2 })).toEqual([2, 3, 4]);
  expect(await linesFound(host, { ...cat, before: 1 })).toEqual([1, 2]);
  const { text, value } = await host.call("grep", {
    ...cat,
    patterns: ["dog"],
    also: ["b.txt", "a/x.txt"],
    namesOnly: true,
  });
  expect([text, value.totalMatches]).toEqual(["a/x.txt\nb.txt", 2]);
});
