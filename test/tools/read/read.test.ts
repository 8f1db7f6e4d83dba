import { execFileSync } from "node:child_process";
import { appendFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { writeFiles } from "../../support/project.ts";
import { anchor, numbered, row, rowsIn } from "../../support/rows.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

let pi;
beforeEach(async () => {
  pi = await startPi();
});

async function read(content, args = {}) {
  pi.put({ "f.txt": content });
  return pi.call("read", { path: "f.txt", ...args });
}

test("a file that fits is rows and nothing else, whatever its endings", async () => {
  for (const content of ["a\nfoobar\n", "\ufeffa\r\nfoobar"])
    expect((await read(content)).text).toBe("1:92c|a\n2:968|foobar");
});

test("control characters are escaped and end no line", async () => {
  const line = "a\rb\x1b[31m\u2028\u009b\tc";
  const { text, value } = await read(`${line}\n`);
  expect(text).toBe(`${anchor(1, line)}|a\\u000db\\u001b[31m\\u2028\\u009b\tc`);
  expect(value.lines[0].raw).toBe(line);
});

test.each([
  ["lines", numbered(4500, String)],
  ["bytes", numbered(1500, (line) => `${"é".repeat(50)}${line}`)],
])("following the footer past the cap on %s gives every line once", async (_, content) => {
  pi.put({ "f.txt": content });
  const seen = [];
  for (let offset = 1; offset; ) {
    const { text, value } = await pi.call("read", { path: "f.txt", offset });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(51_200);
    expect(value.lines.length).toBeLessThanOrEqual(2000);
    seen.push(...rowsIn(text).map(({ content }) => `${content}\n`));
    offset = Number(/offset=(\d+)\]$/.exec(text)?.[1] ?? 0);
    expect(value.continuation?.nextOffset ?? 0).toBe(offset);
  }
  expect(seen.join("")).toBe(content);
});

test("a window takes numbers as strings, and an offset past the end is an error", async () => {
  expect((await read(numbered(9), { offset: "3", limit: "1", symbol: null })).text).toBe(
    `${row(3, "line 3")}\n[Lines 3-3 of 9. Next: offset=4]`,
  );
  expect((await read(numbered(9), { offset: 10 })).value.error).toMatchObject({
    code: "offset-past-end",
    message: expect.stringContaining("9 lines"),
  });
  expect((await read(numbered(9), { limit: -1 })).value.error.code).toBe("invalid-argument");
});

test("following the clip markers gives a long line whole", async () => {
  const line = `x${"😀y😀".repeat(1500)}`;
  pi.put({ "f.txt": `first\n${line}\n` });
  let [seen, charOffset] = ["", 0];
  do {
    const [{ content }] = rowsIn((await pi.call("read", { path: "f.txt", offset: 2, charOffset })).text);
    expect(content.isWellFormed()).toBe(true);
    seen += content.replace(/\[….*?\]/g, "");
    charOffset = Number(/charOffset=(\d+)/.exec(content)?.[1]);
  } while (charOffset);
  expect(seen).toBe(line);
  expect((await pi.call("read", { path: "f.txt", charOffset: 2000 })).value.error.code).toBe("offset-past-end");
});

test("an image goes to Pi's reader, whatever its name", async () => {
  const { content, structuredContent } = await read(Buffer.from(PNG, "base64"));
  expect(content[1]).toEqual({ type: "image", data: PNG, mimeType: "image/png" });
  expect(structuredContent).toMatchObject(content[1]);
});

test("binary and empty files get a line, and pipes and devices an error", async (context) => {
  needsPosix(context, "mkfifo");
  expect((await read(Buffer.from([1, 0, 2]))).text).toMatch(/^[^\n]*binary file of 3 B[^\n]*$/);
  expect((await read("")).text).toContain("Empty file");
  execFileSync("mkfifo", [join(pi.cwd, "pipe")]);
  symlinkSync("loop", join(pi.cwd, "loop"));
  expect((await pi.call("read", { path: "pipe" })).text).toContain("is a pipe");
  expect((await pi.call("read", { path: "/dev/zero" })).text).toContain("is a device");
  expect((await pi.call("read", { path: "loop" })).text).toContain("symlink loop");
});

test("a missing path names near matches", async () => {
  pi.put({ "src/config.ts": "", "lib/deep/util.ts": "" });
  const hint = async (path) => (await pi.call("read", { path })).value.error.hint;
  expect(await hint("src/confg.ts")).toBe("Did you mean: src/config.ts");
  expect(await hint("scr/config.ts")).toBe("Did you mean: src/config.ts");
  expect(await hint("src/util.ts")).toBe("Did you mean: lib/deep/util.ts");
});

test("paths resolve as Pi's do", async () => {
  writeFiles(homedir(), { "note.txt": "a" });
  pi.put({ "two words.txt": "a", "Shot 1\u202fPM.txt": "a" });
  for (const path of [
    "~/note.txt",
    "@two words.txt",
    "two\u00a0words.txt",
    "Shot 1 PM.txt",
    `file://${pi.cwd}/two%20words.txt`,
  ]) {
    expect((await pi.call("read", { path })).text).toBe("1:92c|a");
  }
});

test("every path that a listing or a search prints can be read", async () => {
  const names = ["@scope.txt", "scope.txt", "~/x.txt", "no\u00a0break", "no break", "new\nline", "-flag", "d/\x1b[0m"];
  pi.put(Object.fromEntries(names.map((name, index) => [name, `hit ${index}`])));
  const found = (await pi.call("grep", { pattern: "hit" })).text.split("\n");
  expect(found).toHaveLength(2 * names.length);
  for (let at = 0; at < found.length; at += 2)
    expect((await pi.call("read", { path: found[at] })).text).toBe(found[at + 1]);
  for (const path of (await pi.call("read", { path: "." })).text.split("\n"))
    expect((await pi.call("read", { path })).isError).toBe(false);
});

test("a file too large to edit is streamed, with the same rows", async () => {
  const giant = "é".repeat(35 * 1024 * 1024);
  // The first line's CR is the last byte of the first chunk.
  const first = "x".repeat(1024 * 1024 - 1);
  pi.put({ "big.log": `${first}\r\nsecond\r\n` });
  appendFileSync(join(pi.cwd, "big.log"), `${giant}\nneedle\nlast`);
  const { value } = await pi.call("read", { path: "big.log" });
  expect(value.lines.map(({ display }) => display.replace(/^(.)\1{1999}/, "$1*"))).toEqual([
    `x*[…${first.length - 2000} more chars: charOffset=2000]`,
    "second",
    `é*[…${giant.length - 2000} more chars: charOffset=2000]`,
    "needle",
    "last",
  ]);
  expect([value.lines[0].anchor, value.lines[4].anchor]).toEqual([anchor(1, first), anchor(5, "last")]);
  expect((await pi.call("grep", { pattern: "needle" })).text).toBe(`big.log\n${row(4, "needle")}`);
});
