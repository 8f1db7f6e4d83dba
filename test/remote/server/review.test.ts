// What the server tells of a project's files, and to whom.
import { execFileSync } from "node:child_process";
import { chmodSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { PICTURE, script, startHub, storeSession } from "../support.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const outside = makeProject({ "secret.txt": "outside" });
const root = makeProject({
  "kept.txt": "kept\n",
  "old.txt": "A file that is moved.\n",
  "gone.txt": "gone\n",
  "run.sh": "true\n",
  "wide.txt": utf16("één\ntwee\n"),
  "data.bin": Buffer.from([0, 1]),
  "dot.png": Buffer.from(PICTURE.data, "base64"),
  "src/a.js": "let a = 1;\n",
  ".env": "KEY=1\n",
});
let hub;
let session;
let viewer;

beforeAll(async () => {
  hub = await startHub({ roots: [root] });
  const writer = await hub.greet({ fresh: true });
  session = writer.first.sessionState.sessionId;
  for (const path of ["first.txt", "second.txt"])
    await writer.run(script({ calls: [["write", { path, content: `${path}\n` }]] }));
  await writer.run("Only talk.");
  await writer.ask("stop", { session }).catch(() => {});
  viewer = await hub.greet({ session, mode: "ro" });
});
afterAll(() => hub.stop());

const pathsOf = ({ files }) => files.map(({ path }) => path);

describe("changes", () => {
  it("are since the last prompt that made any, or since the one asked for, and start no Pi", async () => {
    const latest = await viewer.ask("changes");
    expect([latest.since, pathsOf(latest)]).toEqual([2, ["second.txt"]]);
    expect(pathsOf(await viewer.ask("changes", { prompt: 1 }))).toEqual(["first.txt", "second.txt"]);
    expect((await viewer.ask("changes", { prompt: 9 })).problem).toContain("prompt 9 has no checkpoint");
    expect((await viewer.ask("list")).sessions.find(({ id }) => id === session).state).toBe("stored");
  });

  it("are of every kind, whoever made them, and hold nothing of a secret", async (context) => {
    needsPosix(context, "modes");
    writeFiles(root, { "wide.txt": utf16("één\ndrie\n"), "data.bin": Buffer.from([0, 2]), ".env": "KEY=22\n" });
    writeFiles(root, { "huge.txt": "A line of a huge file.\n".repeat(60_000) });
    renameSync(join(root, "old.txt"), join(root, "new.txt"));
    rmSync(join(root, "gone.txt"));
    chmodSync(join(root, "run.sh"), 0o755);
    const { files, uncovered } = await viewer.ask("changes");
    const file = (name) => files.find(({ path }) => path === name);
    const diff = (name) => viewer.ask("diff", { before: file(name).before, after: file(name).after });
    expect(uncovered).toEqual([{ path: ".env", why: "secret" }]);
    expect(file("new.txt")).toMatchObject({ kind: "moved", oldPath: "old.txt" });
    expect(file("run.sh").modes[1]).toBe(0o755);
    expect(await diff("gone.txt")).toEqual({ patch: "@@ -1 +0,0 @@\n-gone\n", cut: false });
    expect((await diff("wide.txt")).patch).toBe("@@ -1,2 +1,2 @@\n één\n-twee\n+drie\n");
    expect(await diff("data.bin")).toEqual({ cut: false });
    const { patch, cut } = await diff("huge.txt");
    expect([cut, patch.length <= 2 ** 20, patch.endsWith("huge file.\n")]).toEqual([true, true, true]);
    expect((await viewer.ask("diff", { after: "0".repeat(40) })).code).toBe("NO_CHECKPOINT");
    expect((await viewer.ask("diff", { after: "--output=x" })).code).toBe("INVALID_FRAME");
  });

  it("are none in a session that has no checkpoint", async () => {
    const old = await hub.greet({ session: storeSession(hub.env.PI_CODING_AGENT_DIR, root).id, mode: "ro" });
    expect(await old.ask("changes")).toEqual({ prompts: [], files: [], uncovered: [], more: 0 });
    await old.close();
  });
});

describe("a file", () => {
  const open = (path) => viewer.ask("file", { path });

  it("is a folder, text in any encoding, a picture or binary, and says where it is cut", async () => {
    writeFiles(root, { "many/big.log": "A line of a log.\n".repeat(70_000), "many/utf16.txt": utf16("één\n") });
    expect(await open("src")).toEqual({ path: "src", kind: "folder", names: ["a.js"], more: 0 });
    expect((await open("")).names.slice(0, 2)).toEqual(["many/", "src/"]);
    expect(await open(join(root, "src/../src/a.js"))).toMatchObject({ path: "src/a.js", text: "let a = 1;\n" });
    expect((await open("many/utf16.txt")).text).toBe("één\n");
    expect((await open("dot.png")).picture).toEqual(PICTURE);
    expect(await open("data.bin")).toEqual({ path: "data.bin", kind: "binary", bytes: 2 });
    const { text, bytes, cut } = await open("many/big.log");
    expect([text.length, bytes, cut]).toEqual([Math.floor(2 ** 20 / 17) * 17, 70_000 * 17, true]);
  });

  it("never lies outside the project, and is no pipe", async (context) => {
    needsPosix(context, "links and pipes");
    symlinkSync(outside, join(root, "out"));
    symlinkSync(join(outside, "secret.txt"), join(root, "out.txt"));
    symlinkSync("kept.txt", join(root, "in.txt"));
    execFileSync("mkfifo", [join(root, "pipe")]);
    const ways = ["..", `../${basename(outside)}/secret.txt`, join(outside, "secret.txt"), "out", "out/secret.txt"];
    for (const path of [...ways, "out.txt", "out/missing.txt", "missing.txt"]) {
      const message = `${path} is not in the session's folder, or is a link that leads out of it.`;
      expect(await open(path)).toMatchObject({ code: "FILE_UNAVAILABLE", message });
    }
    expect((await open("in.txt")).text).toBe("kept\n");
    expect((await open("pipe")).message).toContain("neither a file nor a folder");
  });
});

it("a read-only link gets none of it", async () => {
  const [{ after }] = (await viewer.ask("changes")).files.filter((file) => file.after);
  const { token } = await hub.pair("--read-only", "--session", session);
  const guest = await hub.greet({ session, auth: { type: "token", token } });
  for (const [method, fields] of [["changes"], ["diff", { after }], ["file", { path: "kept.txt" }]])
    expect((await guest.ask(method, fields)).code, method).toBe("READ_ONLY");
  await guest.close();
});
