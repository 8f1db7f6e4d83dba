import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/load.ts";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { replace } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";

const SETTINGS = ".pi/hashline-readmap/settings.json";
const named = (encodings) => ({ [SETTINGS]: JSON.stringify({ encodings }) });
const codesOf = ({ value }) => value.warnings.map(({ code }) => code);

async function moveAll(host, from_path, path) {
  const { lines } = (await host.call("read", { path: from_path })).value;
  const move_lines = { from_path, start_anchor: lines[0].anchor, end_anchor: "end", after_anchor: "0" };
  return host.call("edit", { path, edits: [{ move_lines }] });
}

test("a named encoding reaches every tool", async () => {
  const cases = [
    ["latin2", "ISO-8859-2", "šž"],
    ["dos", "cp437", "╔é"],
    // These bytes are valid UTF-8 too.
    ["chinese", "GBK", "学"],
    ["wide", "UTF16LE", "é"],
  ];
  const files = cases.map(([name, label, word]) => [`${name}/a.js`, iconv.encode(`say("${word}");\nold();\n`, label)]);
  const encodings = { "*.js": "koi8-r", ...Object.fromEntries(cases.map(([name, label]) => [`${name}/**`, label])) };
  const pi = await startPi({
    files: { ...Object.fromEntries(files), ...named(encodings) },
    tools: ["read", "edit", "write", "grep", "ast_search"],
  });
  for (const [name, label, word] of cases) {
    const [path, line] = [`${name}/a.js`, `say("${word}");`];
    expect((await pi.call("read", { path })).value.lines[0].raw).toBe(line);
    expect((await pi.call("grep", { pattern: `"${word}"` })).value.records).toMatchObject([{ raw: line }]);
    expect((await pi.call("ast_search", { pattern: `say("${word}")`, path: name })).value.totalMatches).toBe(1);
    expect(codesOf(await pi.call("edit", { path, edits: [replace("old()", `say("${word}")`)] }))).toEqual([]);
    await moveAll(pi, path, `${name}/moved.js`);
    expect(pi.bytes(`${name}/moved.js`)).toEqual(iconv.encode(`${line}\n${line}\n`, label));
    await pi.call("write", { path: `${name}/new.js`, content: line });
    expect(pi.bytes(`${name}/new.js`)).toEqual(iconv.encode(line, label));
  }
});

test("a byte order mark outranks the name", async () => {
  const host = openWorkspace({ "a.txt": "\ufeffé\n", ...named({ "*.txt": "cp1251" }) });
  expect((await host.call("read", { path: "a.txt" })).value.lines[0].raw).toBe("é");
});

test("the setting is read from the environment too, and a name that cannot be used is reported", () => {
  const env = { PI_HASHLINE_ENCODINGS: "*.{c,h}=SJIS, a=utf8,b=utf-32,c=base64,d=utf-7,e=klingon" };
  const { settings, warnings } = loadSettings({ cwd: makeProject(), env });
  expect(settings.encodings).toEqual({ "*.{c,h}": "sjis", a: "utf-8" });
  expect(warnings.join()).toMatch(/utf-32.*base64.*utf-7.*klingon/);
});

test("GB18030 with a four-byte code is read as that", async () => {
  const host = openWorkspace({ "a.txt": iconv.encode("// 版权所有 © 某某公司，保留一切权利\n", "gb18030") });
  const { value } = await host.call("read", { path: "a.txt" });
  expect(value).toMatchObject({ encoding: "gb18030", lines: [{ raw: expect.stringContaining("版权所有 ©") }] });
});

test("non-ASCII text that goes into or out of a guessed encoding is refused once a file, and ASCII never", async () => {
  const latin2 = iconv.encode("# žluťoučký old\nplain\n", "iso-8859-2");
  const host = openWorkspace({ "a.txt": latin2, "b.txt": latin2, "c.txt": latin2, "d.txt": latin2, "utf8.txt": "é\n" });
  expect(codesOf(await host.call("edit", { path: "a.txt", edits: [replace("old", "new")] }))).toEqual([]);
  await host.call("read", { path: "c.txt" });
  for (const [tool, path, refused] of [
    ["edit", "a.txt", () => host.call("edit", { path: "a.txt", edits: [replace("plain", "šž")] })],
    ["edit", "b.*", () => host.call("edit", { path: "b.*", edits: [replace("plain", "šž", true)] })],
    ["write", "c.txt", () => host.call("write", { path: "c.txt", content: "šž\n" })],
    ["edit", "utf8.txt", () => moveAll(host, "d.txt", "utf8.txt")],
  ]) {
    expect((await refused()).text).toMatch(/^Nothing was written.*is only a guess for [a-d]\.txt.*"encodings"/);
    expect(codesOf(await host.call(tool, { path, retry: true }))).toEqual(["guessed-encoding"]);
  }
  expect(codesOf(await host.call("edit", { path: "a.txt", edits: [replace("new", "žš")] }))).toEqual([
    "guessed-encoding",
  ]);
});
