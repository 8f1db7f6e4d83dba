import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fauxAssistantMessage } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Store } from "../../../../src/checkpoint/store.ts";
import { replyWith, startWithPerson } from "../../../support/checkpoints.ts";
import { makeProject } from "../../../support/project.ts";
import { anchor, numbered, replace, setLine } from "../../../support/rows.ts";
import { INIT, sh, treeOf } from "../../../support/trees.ts";

afterEach(() => vi.unstubAllEnvs());

const bash = (command) => ["bash", { command }];
const edit = (path, old, fresh) => ["edit", { path, edits: [replace(old, fresh)] }];
const write = (path, content) => ["write", { path, content }];
const lastNews = ({ session }) =>
  session.messages.findLast(({ customType }) => customType === "hashline-undo")?.content;

describe("a shell command's result", () => {
  test("names what it changed, and nothing that others did", async () => {
    const pi = await startWithPerson({ a: "a\n", b: "b\n", c: "c\n", d: "d\n", ".gitignore": "out\n" });
    const command = "echo 1 >> a; mv b e; rm c; echo f > f; mkdir out; echo KEY > .env; echo said; exit 3";
    const [, loud, quiet] = await pi.callAll([edit("d", "d", "D"), bash(command), bash("touch a out/x; echo quiet")]);
    expect(loud.text).toMatch(
      /^said\n+\[Files changed: a, \.env; new: f; deleted: c; moved: b → e\]\n\nCommand exited with code 3$/,
    );
    expect(quiet.text.trim()).toBe("quiet");
  });

  test("stays one short line", async () => {
    const pi = await startWithPerson();
    const { text } = await pi.bash(String.raw`touch $'\e[2J\n' $(seq 300)`);
    expect(text).toBe("(no output)\n\n[Files new: \\u001b[2J\\u000a, 1, 10, 100, 101, 102, 103, 104 and 293 more]");
  });
});

test("/hashline diff lists the files, then shows what is on disk", async () => {
  const pi = await startWithPerson({ a: "1\n", b: "b\n", c: "c\n", ".env": "A=1\n", id_rsa: "" });
  await pi.prompt("first", [edit("a", "1", "2")], [bash("sed -i s/2/3/ a; mv b d; chmod 600 c; rm id_rsa")]);
  await pi.prompt("second", [write("new", "n\n"), edit(".env", "1", "2")]);
  expect(await pi.hashline("diff")).toMatch(/^Since prompt 2, "second", 2 files differ:\n[\s\S]*\n {2}1 {2}"first"$/);
  const [list, patches] = (await pi.hashline("diff 1")).split("\n\n");
  expect(list.split("\n")).toEqual([
    'Since prompt 1, "first", 5 files differ:',
    "  changed  a  +1 -1",
    "  changed  c  mode 644 → 600",
    "  moved    b → d",
    "  new      new  +1 -0",
    "  changed  .env  only what edit and write did",
    "Changed, but not covered: id_rsa (secret)",
  ]);
  expect(patches.match(/^[-+]\w.*/gm)).toEqual(["-1", "+3", "+n", "-A=1", "+A=2"]);
  expect(await pi.hashline("diff 1 a")).toContain("1 file differs in a:");
  expect(await pi.hashline("diff 3")).toContain('no prompt 3. The latest are:\n  1  "first"');
  expect(await pi.hashline("undo a")).toContain("There is no /hashline");
});

describe("/hashline undo", () => {
  test("shows its plan, takes back the whole prompt, tells the model, and can be undone", async () => {
    const files = { a: "a\n", b: "b\n", c: "c\n", "out/x": "x\n", ".env": "A=1\n", ".gitignore": "out\n*.log\n" };
    const formatter = (api) => api.on("agent_end", (_event, { cwd }) => void sh(cwd, "echo formatted >> a"));
    const pi = await startWithPerson(files, { setUp: INIT, extensions: [formatter] });
    const outside = join(makeProject(), "o");
    const state = () => ({ ...treeOf(pi.cwd, (path) => path !== "run.log"), outside: existsSync(outside) });
    const before = state();
    const own = [edit("a", "a", "A"), edit(".env", "1", "2"), edit("out/x", "x", "y"), write(outside, "o")];
    await pi.prompt("do it", own, [bash("mv b d; rm c; mkdir -p e f; echo g > f/g; echo > run.log")]);
    const after = state();

    pi.person.answer = () => false;
    expect([await pi.hashline("undo"), state(), lastNews(pi)]).toEqual(["Nothing was changed.", after, undefined]);
    expect(pi.person.questions[0].split("\n")).toEqual([
      'Undo prompt 1, "do it"?',
      "Put back 3 files: a, .env, out/x",
      "Bring back 1 file: c",
      "Move 1 file: d → b",
      `Delete 2 files: f/g, ${outside}`,
      "Remove 1 folder: e",
      "Not covered, so left as is: run.log (ignored)",
    ]);
    pi.person.answer = () => true;
    for (let round = 0; round < 2; round++) {
      expect(await pi.hashline("undo")).toContain("Undid prompt 1: 7 files.");
      expect(state()).toEqual(before);
      expect(lastNews(pi)).toMatch(/took back your changes .*"do it".*deleted: f\/g.*\nNot covered.*run\.log/);
      expect(await pi.hashline("undo")).toBe("No change of this session is left to take back.");
      await pi.hashline("redo");
      expect(state()).toEqual(after);
      expect(lastNews(pi)).toContain("there again");
    }
    expect(await pi.hashline("redo")).toBe("No undo is left to take back.");
  });

  test("takes back our moves and deletions of folders that hold files which no checkpoint does", async () => {
    const files = {
      "app/a": "a\n",
      "app/.env": "A=1\n",
      "app/out/x": "x\n",
      "old/b": "b\n",
      "old/c.log": "c\n",
      d: "d\n",
    };
    const pi = await startWithPerson({ ...files, ".gitignore": "out\n*.log\n" }, { setUp: `cd app; ${INIT}` });
    const move = (path, to) => ["edit", { path, edits: [{ move_file: to }] }];
    const remove = [["edit", { path: "old", edits: [{ delete_file: true }] }]];
    const before = treeOf(pi.cwd);
    const moves = [move("app", "mid"), edit("mid/.env", "1", "2"), move("mid", "lib/app"), move("d", "d.log")];
    await pi.prompt(
      "tidy",
      moves,
      remove,
      [["edit", { path: "old", retry: true }]],
      [bash("echo formatted >> lib/app/a")],
    );
    const after = treeOf(pi.cwd);
    expect(Object.keys(after)).toEqual(expect.arrayContaining(["lib/app/.env", "d.log"]));
    expect(after).not.toHaveProperty("old/");
    expect(await pi.hashline("undo")).not.toContain("Not ");
    expect(pi.person.questions[0]).toContain("lib/app/.env → app/.env");
    expect(treeOf(pi.cwd)).toEqual(before);
    await pi.hashline("redo");
    expect(treeOf(pi.cwd)).toEqual(after);
  });

  test("goes back prompt by prompt, or takes one out, and keeps what the user did in between", async () => {
    const pi = await startWithPerson({ f: numbered(30) });
    await pi.prompt("one", [edit("f", "line 5\n", "one\n")]);
    sh(pi.cwd, "sed -i 's/^line 10$/mine/' f; echo mine > g");
    await pi.prompt("two", [bash("sed -i 's/^line 15$/two/' f")]);
    await pi.prompt("three", [bash("sed -i 's/^line 20$/three/' f")]);
    await pi.prompt("thanks");
    const words = () => pi.content("f").match(/^\w+$/gm);
    await pi.hashline("undo 2");
    expect(words()).toEqual(["one", "mine", "three"]);
    expect(pi.person.questions[0]).toContain("Later changes stay in: f");
    await pi.hashline("undo");
    await pi.hashline("undo");
    expect([words(), pi.content("g")]).toEqual([["mine"], "mine\n"]);
    expect(await pi.hashline("undo 4")).toBe("No change of prompt 4 is left to take back.");
  });

  test.each([
    ["Yes, but keep", "mine\n2\n3\n4\n5\n"],
    ["Yes, and overwrite", "1\n2\n3\n4\n5\n"],
    ["No", "mine\n2\n3\n4\nrun\n"],
  ])("asks where both changed the same lines: %s", async (answer, expected) => {
    const pi = await startWithPerson({ f: "1\n2\n3\n4\n5\n" });
    await pi.bash("sed -i 's/[15]/run/' f");
    sh(pi.cwd, "sed -i 1s/run/mine/ f");
    pi.person.answer = () => answer;
    await pi.hashline("undo");
    expect(pi.person.questions[0]).toContain("Later changes touch the same lines in: f");
    expect(pi.content("f")).toBe(expected);
    pi.person.answer = () => true;
    await pi.hashline("redo");
    expect(pi.content("f")).toBe("mine\n2\n3\n4\nrun\n");
  });

  test("asks again if the files change while the question is open", async () => {
    const pi = await startWithPerson();
    await pi.bash("echo run > f");
    pi.person.answer = () => pi.person.questions.length === 1 && !pi.put({ f: "mine" });
    await pi.hashline("undo");
    expect(pi.person.questions[1]).toMatch(/^The files changed while you decided/);
    expect(pi.content("f")).toBe("mine");
  });

  test("refuses during a run, and with nobody to ask", async () => {
    const pi = await startWithPerson();
    const during = async () => fauxAssistantMessage(await pi.hashline("undo"));
    pi.faux.setResponses([replyWith([bash("echo > f")]), during]);
    await pi.session.prompt("go");
    expect(pi.person.notices).toEqual([expect.stringContaining("still working")]);

    const printed = vi.spyOn(console, "error").mockImplementation(() => {});
    const alone = await startWithPerson({}, { bindings: {} });
    await alone.bash("echo > f");
    await alone.hashline("undo");
    expect(printed.mock.lastCall[0]).toMatch(/nobody to ask[\s\S]*Delete 1 file: f/);
    printed.mockRestore();
    expect([pi.content("f"), alone.content("f")]).toEqual(["\n", "\n"]);
  });

  test("gives a queued prompt a checkpoint of its own", async () => {
    const pi = await startWithPerson();
    const queue = () => pi.session.followUp("second").then(() => fauxAssistantMessage("Done."));
    pi.faux.setResponses([
      replyWith([bash("touch a")]),
      queue,
      replyWith([bash("touch b")]),
      fauxAssistantMessage("."),
    ]);
    await pi.session.prompt("first");
    await pi.hashline("undo");
    expect(readdirSync(pi.cwd)).toEqual(["a"]);
  });

  test("counts the run that a job's end starts as part of the prompt", async () => {
    const [pi, gate] = [await startWithPerson(), join(makeProject(), "gate")];
    await pi.prompt(
      "go",
      [bash("touch a")],
      [["bash", { command: `until [ -e ${gate} ]; do sleep 0.05; done`, background: true }]],
    );
    pi.faux.setResponses([replyWith([bash("touch b")]), fauxAssistantMessage("Done.")]);
    pi.put({ mine: "" });
    writeFileSync(gate, "");
    await new Promise((resolve) => pi.session.subscribe(({ type }) => type === "agent_settled" && resolve()));
    expect(existsSync(join(pi.cwd, "b"))).toBe(true);
    await pi.hashline("undo");
    expect(readdirSync(pi.cwd)).toEqual(["mine"]);
  });

  test("works after a resume, also where Pi was killed in the run or in an undo", async () => {
    const first = await startWithPerson({ a: "a\n", b: "b\n" });
    await first.bash("echo 1 >> a; echo 1 >> b");
    const file = first.session.sessionFile;
    /** The session as it was before its last checkpoint was stored. */
    function resumeKilled() {
      const text = readFileSync(file, "utf8");
      writeFileSync(file, text.slice(0, text.lastIndexOf("\n", text.lastIndexOf("hashline-checkpoint")) + 1));
      return startWithPerson({}, { cwd: first.cwd, sessionManager: SessionManager.open(file) });
    }
    const second = await resumeKilled();
    await second.hashline("undo");
    expect(second.person.questions[0]).toContain("Pi stopped before this ended");
    expect(sh(first.cwd, "cat a b")).toBe("a\nb\n");
    first.put({ b: "b\n1\n" });
    const third = await resumeKilled();
    await third.hashline("redo");
    expect(sh(first.cwd, "cat a b")).toBe("a\n1\nb\n1\n");
  });

  test("never touches a session or a cache that lies in the project", async () => {
    const cwd = makeProject();
    vi.stubEnv("XDG_CACHE_HOME", join(cwd, "cache"));
    const pi = await startWithPerson({}, { cwd, sessionManager: SessionManager.create(cwd, join(cwd, "sessions")) });
    expect((await pi.bash("touch a")).text).toContain("[Files new: a]");
    await pi.hashline("undo");
    expect(pi.person.questions).toEqual(['Undo prompt 1, "Go on."?\nDelete 1 file: a']);
  });

  test("works in a session that is not stored, which leaves nothing in the cache", async () => {
    const cwd = makeProject({ a: "" });
    const pi = await startWithPerson({}, { cwd, sessionManager: SessionManager.inMemory(cwd) });
    await pi.bash("rm a");
    await pi.hashline("undo");
    expect([readdirSync(cwd), existsSync(new Store(cwd).folder)]).toEqual([["a"], false]);
  });
});

describe("with no checkpoints", () => {
  test.each([
    ["the setting checkpoints.enabled is false", () => vi.stubEnv("PI_HASHLINE_CHECKPOINTS", "0"), 0],
    ["git is not installed", () => vi.stubEnv("PATH", makeProject()), 1],
    ["this is your home folder, or holds it", (cwd) => vi.stubEnv("HOME", cwd), 1],
  ])("since %s, diff and undo cover our own tools", async (reason, turnOff, warnings) => {
    const cwd = makeProject({ f: numbered(30) });
    vi.stubEnv("XDG_CACHE_HOME", join(homedir(), ".cache"));
    turnOff(cwd);
    const pi = await startWithPerson({}, { cwd });
    await pi.call(...edit("f", "line 1\n", "kept\n"));
    pi.put({ f: pi.content("f").replace("line 15", "theirs") });
    await pi.callAll([edit("f", "line 2\n", "x\n"), write("new", "n\n")]);
    expect(pi.person.notices).toEqual(Array(warnings).fill(expect.stringContaining(`no checkpoints, since ${reason}`)));

    const diff = await pi.hashline("diff");
    expect(diff).toContain(reason);
    expect(diff.match(/^[-+]\w.*/gm)).toEqual(["-line 1", "+kept", "-line 2", "+x", "+n"]);
    await pi.hashline("undo");
    expect([pi.content("f").slice(0, 12), existsSync(join(cwd, "new"))]).toEqual(["kept\nline 2\n", false]);
    expect(lastNews(pi)).toContain("took back your last changes to");
    await pi.hashline("undo");
    expect(pi.content("f")).toBe(numbered(30).replace("line 15", "theirs"));
  });

  test("since the cache was deleted, undo says so", async () => {
    const pi = await startWithPerson({ a: "a\n" });
    await pi.callAll([edit("a", "a", "b"), bash("touch b")]);
    rmSync(new Store(pi.cwd).folder, { recursive: true, maxRetries: 3 });
    await pi.hashline("undo");
    expect(pi.person.questions[0]).toContain("since that checkpoint is no longer kept");
    expect(pi.content("a")).toBe("a\n");
  });
});

test("the model's request does not wait for a checkpoint, but its first change does", async () => {
  const [bin, cwd] = [makeProject(), makeProject({ a: "old" })];
  const git = sh(cwd, "command -v git").trim();
  writeFileSync(join(bin, "git"), `#!/bin/sh\nuntil [ -e ${bin}/go ]; do sleep 0.05; done\nexec ${git} "$@"\n`, {
    mode: 0o755,
  });
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  const pi = await startWithPerson({}, { cwd });
  await pi.prompt("Only look.", [["ls", {}]]);
  let waiting = () => pi.session.abort();
  pi.person.bindings.uiContext.setStatus = (_key, text) => text && waiting();
  await pi.session.bindExtensions(pi.person.bindings);
  await pi.prompt("Stopped.", [bash("echo stopped > a")]);
  expect(pi.content("a")).toBe("old");
  waiting = () => writeFileSync(join(bin, "go"), "");
  await pi.bash("echo new > a");
  await pi.hashline("undo");
  expect([pi.person.questions.length, pi.content("a")]).toEqual([1, "old"]);
});

test("anchors follow a file that is changed and moved by a command, and moved back by an undo", async () => {
  const text = `${numbered(9)}a {\n}\nb {\n}\n`;
  const pi = await startWithPerson({ "old/a.txt": text });
  const read = (path) => readFileSync(join(pi.cwd, path), "utf8");
  const close = (path, line, fresh) => ["edit", { path, edits: [setLine(anchor(line, "}"), fresh)] }];
  await pi.prompt("look", [["read", { path: "old/a.txt" }]]);
  await pi.prompt("move", [bash("echo more >> old/a.txt; mv old new"), close("new/a.txt", 13, "end")]);
  expect(read("new/a.txt")).toBe(`${numbered(9)}a {\n}\nb {\nend\nmore\n`);
  expect((await pi.call("read", { path: "old/a.txt" })).text).toContain("It has moved to new/a.txt");
  await pi.hashline("undo");
  await pi.prompt("again", [close("old/a.txt", 11, "first")]);
  expect(read("old/a.txt")).toBe(`${numbered(9)}a {\nfirst\nb {\n}\n`);
});

test("an undo names the files whose changes git still has staged", async () => {
  const setUp = `${INIT}; git add .; git -c user.name=a -c user.email=a@example.com commit --allow-empty -m first`;
  const pi = await startWithPerson({ a: "a\n", b: "b\n", c: "c\n" }, { setUp });
  sh(pi.cwd, "echo mine >> c; git add c");
  await pi.prompt("move", [bash("git mv a d; echo more >> b")]);
  expect(await pi.hashline("undo")).toMatch(/\ngit still has staged changes .*: a, d$/);
});
