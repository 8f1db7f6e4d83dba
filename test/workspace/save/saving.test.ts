import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import iconv from "iconv-lite";
import { beforeEach, describe, expect, test } from "vitest";
import { hashlinePath } from "../../hosts/hosts.ts";
import { startPi } from "../../support/pi-session.ts";
import { anchor, numbered, replace, row, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

let pi;
const at = (path) => join(pi.cwd, path);
const swap = (path) => pi.call("edit", { path, edits: [replace("old", "new")] });
const needsMounts = (context) =>
  context.skip(spawnSync("unshare", ["-rm", "true"]).status !== 0, "needs mount namespaces, which this system denies");
beforeEach(async () => {
  pi = await startPi({ files: { "f.txt": "old\n" } });
});

describe("a saved file", () => {
  test("keeps its mode and owner, and leaves no other file", async () => {
    if (process.getuid() === 0) fs.chownSync(at("f.txt"), 1234, 5678);
    fs.chmodSync(at("f.txt"), 0o2751);
    const { mode, uid, gid } = fs.statSync(at("f.txt"));
    await swap("f.txt");
    expect(fs.statSync(at("f.txt"))).toMatchObject({ mode, uid, gid });
    expect([fs.readdirSync(pi.cwd), pi.content("f.txt")]).toEqual([["f.txt"], "new\n"]);
  });

  test("keeps its symlinks and hard links", async () => {
    fs.symlinkSync("f.txt", at("soft"));
    fs.linkSync(at("f.txt"), at("hard"));
    await pi.call("read", { path: "f.txt" });
    await pi.call("edit", { path: "soft", edits: [setLine(anchor(1, "old"), "a longer line")] });
    await pi.call("edit", { path: "soft", edits: [replace("a longer line", "x")] });
    expect([fs.readlinkSync(at("soft")), pi.content("hard")]).toEqual(["f.txt", "x\n"]);
  });

  test("is refused if read-only, binary, a folder, missing or too large", async () => {
    fs.chmodSync(at("f.txt"), 0o444);
    pi.put({ "b.bin": "old\0", big: "" });
    fs.truncateSync(at("big"), 64 * 1024 * 1024 + 1);
    const codes = [];
    for (const path of ["f.txt", "b.bin", ".", "gone", "big"]) codes.push((await swap(path)).value.error.code);
    expect(codes).toEqual([
      "permission-denied",
      "binary-file",
      "path-is-directory",
      "file-not-found",
      "file-too-large",
    ]);
    expect((await pi.call("write", { path: "f.txt", content: "" })).value.error.code).toBe("permission-denied");
  });

  test("is the same file for a program that holds it open", async () => {
    const log = fs.openSync(at("f.txt"), "a");
    await swap("f.txt");
    fs.writeSync(log, "after edit\n");
    expect(pi.content("f.txt")).toBe("new\nafter edit\n");
    await pi.call("read", { path: "f.txt" });
    await pi.call("write", { path: "f.txt", content: "written\n" });
    fs.writeSync(log, "after write\n");
    fs.closeSync(log);
    expect(pi.content("f.txt")).toBe("written\nafter write\n");
  });

  test("is the same file for a container that has it mounted", async (context) => {
    needsMounts(context);
    pi.put({ mounted: "" });
    const script = "mount --bind f.txt mounted && echo ready && read _ && cat mounted";
    const container = spawn("unshare", ["-rm", "sh", "-c", script], { cwd: pi.cwd });
    await once(container.stdout, "data");
    await swap("f.txt");
    container.stdin.end("\n");
    expect(await text(container.stdout)).toBe("new\n");
  });

  test("is the old one when the disk is full, and so are the others of its call", (context) => {
    needsMounts(context);
    fs.mkdirSync(at("small"));
    const script = `mount -t tmpfs -o size=64k none small && cd small && cp ../f.txt a.txt && cp ../f.txt b.txt
      "$@" 2>&1; ls -A; cat a.txt b.txt`;
    const input = JSON.stringify([replace("old", "x".repeat(40_000), true)]);
    const args = ["-rm", "sh", "-c", script, "sh", process.execPath, hashlinePath, "edit", "*.txt"];
    expect(execFileSync("unshare", args, { cwd: pi.cwd, input, encoding: "utf8" })).toMatch(
      /^Nothing was written\. No space is left for [ab]\.txt\..*\na\.txt\nb\.txt\nold\nold\n$/,
    );
  });

  test("is left alone by an aborted call, and one that another program overtakes is checked anew", async () => {
    const host = openWorkspace({ "f.txt": "old\n" });
    const edit = { path: "f.txt", edits: [replace("old", "new")] };
    expect((await host.call("edit", edit, { signal: AbortSignal.abort() })).value.error.code).toBe("aborted");
    const overtakenBy = (content) => ({ approve: (_changes, save) => host.put({ "f.txt": content }) ?? save() });
    expect((await host.call("edit", edit, overtakenBy("theirs\n"))).value.error.code).toBe("text-not-found");
    expect(host.content("f.txt")).toBe("theirs\n");
    host.put({ "f.txt": "old\n" });
    await host.call("edit", edit, overtakenBy("old\nand theirs\n"));
    expect(host.content("f.txt")).toBe("new\nand theirs\n");
  });
});

describe("encodings", () => {
  test.each([
    ["windows-1252", "café"],
    ["windows-1252", "Größe: 5 € – “très” élevé"],
    ["shift_jis", "テスト"],
    ["shift_jis", "表示設定"],
    ["gbk", "中文"],
    ["gbk", "你好，世界"],
    ["euc-kr", "이 파일은 한국어로 작성된 설명을 담고 있습니다"],
    ["windows-1251", "Это описание программы на русском языке"],
    ["utf-16le", "héllo"],
    ["utf-16be", "héllo"],
  ])("%s with %s is read, searched, edited and overwritten as it is", async (name, word) => {
    const encode = (text) => iconv.encode(text, name, { addBOM: name.startsWith("utf") });
    pi.put({ "f.txt": encode(`// ${word}\r\nold\r\n`) });
    expect((await pi.call("read", { path: "f.txt" })).text).toMatch(
      new RegExp(`\\|// ${word}\\n.*\\n\\[Encoding: ${name}\\]$`),
    );
    for (const pattern of [word, `^// .{${word.length}}$`]) {
      expect((await pi.call("grep", { pattern })).value.records).toMatchObject([{ line: 1, raw: `// ${word}` }]);
    }
    expect((await pi.call("edit", { path: "f.txt", edits: [replace("old", word)] })).text).toContain(name);
    expect(pi.bytes("f.txt")).toEqual(encode(`// ${word}\r\n${word}\r\n`));
    expect((await pi.call("write", { path: "f.txt", content: `${word}\n` })).text).toContain(name);
    expect(pi.bytes("f.txt")).toEqual(encode(`${word}\r\n`));
  });

  test("text that the encoding cannot hold is refused by name", async () => {
    pi.put({ "f.txt": iconv.encode("café old\n", "windows-1252") });
    expect((await pi.call("edit", { path: "f.txt", edits: [replace("old", "→")] })).text).toMatch(
      /^Nothing was written\. windows-1252 cannot hold U\+2192/,
    );
    expect((await pi.call("write", { path: "f.txt", content: "→" })).value.error.code).toBe("unencodable-text");
  });

  test("half of a double-byte character is no match", async () => {
    pi.put({ "f.txt": iconv.encode("ソースの表 \\\n", "shift_jis") });
    await pi.call("edit", { path: "f.txt", edits: [replace("\\", "/", true)] });
    expect(iconv.decode(pi.bytes("f.txt"), "shift_jis")).toBe("ソースの表 /\n");
  });
});

describe("write", () => {
  test("makes folders, answers in a line, and gives anchors that work", async () => {
    const { text, value } = await pi.call("write", { path: "a/b/new.txt", content: numbered(3) });
    expect(text).toBe("Created a/b/new.txt (3 lines)");
    await pi.call("edit", { path: "a/b/new.txt", edits: [setLine(value.lines[1].anchor, "x")] });
    expect(pi.content("a/b/new.txt")).toBe("line 1\nx\nline 3\n");
  });

  test("keeps a BOM, and leaves content that has its own CRLF alone", async () => {
    pi.put({ "f.txt": "\ufeffold\r\n" });
    await pi.call("read", { path: "f.txt" });
    await pi.call("write", { path: "f.txt", content: "a\r\nb\n" });
    expect(pi.content("f.txt")).toBe("\ufeffa\r\nb\n");
  });

  test("creates the target of a dangling link", async () => {
    fs.symlinkSync("later/real.txt", at("link"));
    await pi.call("write", { path: "link", content: "x" });
    expect([fs.lstatSync(at("link")).isSymbolicLink(), pi.content("later/real.txt")]).toEqual([true, "x"]);
  });

  test("is refused once after an outside change that a search only brushed", async () => {
    pi.put({ "f.txt": numbered(9) });
    await pi.call("read", { path: "f.txt" });
    pi.put({ "f.txt": numbered(9).replace("line 5", "theirs") });
    await pi.call("grep", { pattern: "line 1" });
    const write = () => pi.call("write", { path: "f.txt", content: "mine\n" });
    expect((await write()).text).toMatch(
      `Nothing was written. f.txt was changed by something else since you saw it, at line 5:\nwas 5|line 5\n>>> ${row(5, "theirs")}`,
    );
    expect([(await write()).isError, pi.content("f.txt")]).toEqual([false, "mine\n"]);
  });

  test("is refused if the read that shows the change came in the same message", async () => {
    await pi.call("read", { path: "f.txt" });
    pi.put({ "f.txt": "theirs\n" });
    const [, written] = await pi.callAll([
      ["read", { path: "f.txt" }],
      ["write", { path: "f.txt", content: "mine\n" }],
    ]);
    expect([written.value.error.code, pi.content("f.txt")]).toEqual(["file-changed", "theirs\n"]);
  });

  test("goes ahead once the change has been read", async () => {
    await pi.call("read", { path: "f.txt" });
    pi.put({ "f.txt": "theirs\nold\nmore\n" });
    await pi.call("read", { path: "f.txt" });
    expect((await pi.call("write", { path: "f.txt", content: "mine\n" })).isError).toBe(false);
  });
});
