import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { numbered, row, rowsIn, setLine } from "../support/rows.ts";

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
  expect((await pi.call("grep", { pattern: "x\\nFOO" })).text).toContain("cannot span lines");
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
