import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { changesBetween, countChangedLines, filesOf, patchOf } from "../../src/checkpoint/changes.ts";
import { TREE_LIMITS } from "../../src/checkpoint/checkpoint.ts";
import { planRestore } from "../../src/checkpoint/plan.ts";
import { Recorder } from "../../src/checkpoint/recorder.ts";
import { restore } from "../../src/checkpoint/restore.ts";
import { Store } from "../../src/checkpoint/store.ts";
import { BOUNDS, tidy } from "../../src/checkpoint/tidy.ts";
import { makeProject, writeFiles } from "../support/project.ts";
import { COMMIT, INIT, sh, treeOf } from "../support/trees.ts";

afterEach(() => vi.unstubAllEnvs());

function open(files, setUp = "", folder = "") {
  const top = makeProject(files);
  sh(top, setUp);
  const cwd = join(top, folder);
  const store = new Store(cwd);
  const recorder = new Recorder(store);
  onTestFinished(() => recorder.close());
  const take = () => recorder.take();
  /** Runs a script between two checkpoints, and gives the step that takes it back. */
  async function run(script) {
    const [since, to] = [Date.now(), await take()];
    sh(cwd, script);
    return { since, to, from: await take() };
  }
  const plan = async (step, winner = "later") => planRestore(store, await take(), [step], winner);
  async function undo(step, winner) {
    const planned = await plan(step, winner);
    return { ...planned, failures: await restore(store, planned) };
  }
  const recorded = async () => [...(await filesOf(store, store.load(await take()))).keys()];
  const stored = () => sh(store.folder, "git --git-dir=. cat-file --batch-all-objects --batch");
  return { cwd, store, take, run, plan, undo, recorded, stored, content: (path) => sh(cwd, `cat ${path}`) };
}

test("names each kind of change, with its lines and its patch", async () => {
  const { store, run } = open({ a: "1\n2\n", b: "long enough\n", c: "c\n", d: "d\n", e: "\0" });
  const { from, to } = await run("echo 3 >> a; mv b 'b 2'; rm c; chmod 600 d; printf '\\0x' > e; echo n > :new");
  const { files } = await changesBetween(store, to, from);
  expect(files.map(({ kind, path, oldPath }) => [kind, path, oldPath].join())).toEqual([
    "added,:new,",
    "changed,a,",
    "moved,b 2,b",
    "deleted,c,",
    "changed,d,",
    "changed,e,",
  ]);
  expect(await Promise.all(files.map((file) => patchOf(store, file)))).toEqual([
    "@@ -0,0 +1 @@\n+n\n",
    "@@ -1,2 +1,3 @@\n 1\n 2\n+3\n",
    "",
    "@@ -1 +0,0 @@\n-c\n",
    "",
    "Binary files differ\n",
  ]);
  const counts = [...(await countChangedLines(store, to, from))].map(
    ([path, n]) => `${path} +${n.added} -${n.removed}`,
  );
  expect(counts).toEqual([":new +1 -0", "a +1 -0", "b 2 +0 -0", "c +0 -1"]);
});

test("sees a change that keeps the size and the time", async () => {
  const { store, run } = open({ a: "1" }, "touch -d 2020-01-01 a");
  const { from, to } = await run("printf 2 > a; touch -d 2020-01-01 a");
  expect((await changesBetween(store, to, from)).files).toHaveLength(1);
});

test("no setting, attribute or variable of the user's changes a byte or runs a program", async () => {
  const outside = makeProject();
  const trap = join(outside, "trap");
  writeFileSync(trap, `#!/bin/sh\ntouch ${outside}/sprung\n`, { mode: 0o755 });
  const attributes = "* text=auto eol=lf filter=x ident diff=x merge=x\n*.ps1 working-tree-encoding=UTF-16\n";
  const files = { a: "1\r\n$Id: x $\r\n", "b.ps1": "é\n", ".gitignore": "*.log\n", "x.log": "" };
  const { cwd, store, run, undo } = open(files, INIT);
  const settings = `[core]\nautocrlf=true\nfsmonitor=${trap}\nhooksPath=${outside}\nfilemode=false\nsymlinks=false\n[filter "x"]\nclean=${trap}\nsmudge=${trap}\n[diff]\nexternal=${trap}\n[diff "x"]\ntextconv=${trap}\n`;
  sh(outside, "cp trap post-index-change");
  writeFiles(cwd, { ".gitattributes": attributes, ".git/config": settings });
  writeFiles(outside, { config: settings });
  for (const name of ["DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "COMMON_DIR"])
    vi.stubEnv(`GIT_${name}`, join(outside, "elsewhere"));
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(outside, "config"));
  vi.stubEnv("GIT_EXTERNAL_DIFF", trap);

  const before = treeOf(cwd);
  const step = await run("printf '1\\n' > a; chmod +x b.ps1; echo x >> b.ps1");
  const [changed] = (await changesBetween(store, step.to, step.from)).files;
  expect(await patchOf(store, changed)).toContain("-1\r\n-$Id: x $\r\n+1\n");
  await undo(step);
  expect(treeOf(cwd)).toEqual(before);
  expect(readdirSync(outside).sort()).toEqual(["config", "post-index-change", "trap"]);
});

test("holds to every kind of ignore rule, and keeps no secret", async () => {
  writeFiles(homedir(), { ".config/git/ignore": "*.global\n" });
  onTestFinished(() => rmSync(join(homedir(), ".config/git/ignore")));
  const hidden = ["above.log", "x.global", "excluded", "dist/new.js", ".env", "lib/own", "lib/y.global"];
  const files = {
    ...Object.fromEntries(hidden.map((path) => [`app/${path}`, "HIDDEN"])),
    ...Object.fromEntries(["a", "dist/tracked.js", "lib/b.log"].map((path) => [`app/${path}`, "kept"])),
    "app/key.txt": "-----BEGIN PRIVATE KEY----- HIDDEN",
    "app/big": "HIDDEN".padEnd(TREE_LIMITS.fileBytes + 1),
    ".gitignore": "*.log\ndist/\n",
  };
  const setUp = `git init -q; git add -f app/dist/tracked.js; mkdir -p .git/info; echo excluded > .git/info/exclude
    cd app/lib; git init -q; mkdir -p .git/info; echo own > .git/info/exclude`;
  const { store, recorded, stored, run } = open(files, setUp, "app");
  expect(await recorded()).toEqual(["a", "dist/tracked.js", "lib/b.log"]);
  await run("echo a >> ../.git/info/exclude; echo HIDDEN > a; echo HIDDEN >> .env");
  expect(stored()).not.toContain("HIDDEN");
  expect(statSync(store.folder).mode & 0o777).toBe(0o700);
});

test("ignore rules hold with no repository", async () => {
  const { recorded } = open({
    ".gitignore": "out\n",
    "out/a": "",
    "src/.gitignore": "*.o\n",
    "src/a.o": "",
    "src/a.c": "",
  });
  expect(await recorded()).toEqual([".gitignore", "src/.gitignore", "src/a.c"]);
});

test.each([
  ["is no longer ignored", ": > .gitignore", ["out", "x.log"]],
  ["becomes ignored", "echo a >> .gitignore; echo later >> a", ["a"]],
  ["grows too large", "truncate -s 9M a", ["a"]],
  ["shrinks to fit", "echo small > big", ["big"]],
  ["gains a private key", "echo 'PRIVATE KEY-----' >> a", ["a"]],
  ["comes from a secret name", "mv .env settings", [".env", "settings"]],
  ["comes from an ignored folder", "mv out/b a", ["out", "a"]],
])("a file that %s is left as it is, and named", async (_name, script, named) => {
  const files = { ".gitignore": "out\n*.log\n", "out/b": "b", "x.log": "x", a: "a\n", ".env": "e" };
  const { cwd, run, undo } = open(files, "truncate -s 9M big; sleep 0.05");
  const step = await run(script);
  const sizes = () => sh(cwd, "find . -type f ! -name .gitignore -printf '%p %s\\n' | sort");
  const after = sizes();
  const { uncovered, failures } = await undo(step);
  expect([uncovered.map(({ path }) => path), failures]).toEqual([named, []]);
  expect(sizes()).toBe(after);
  expect(sh(cwd, "cat .gitignore")).toBe(files[".gitignore"]);
});

test("a nested repository that is deleted gets its files back, and its .git is named", async () => {
  const { run, undo, content } = open({ "sub/a": "a" }, `cd sub; ${INIT}`);
  expect((await undo(await run("rm -rf sub"))).uncovered).toEqual([{ path: "sub/.git", why: "repository" }]);
  expect(content("sub/a")).toBe("a");
});

test("later changes stay, follow a moved file, and conflict only in the same lines", async () => {
  const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
  const { cwd, run, plan, undo, content } = open({ a: lines, b: `b\n${lines}`, c: lines });
  const step = await run("sed -i s/1/run/ a; mv b moved; sed -i 's/1/run/; s/9/run/' c; echo run > new");
  sh(cwd, "sed -i s/9/mine/ a; echo mine >> moved; sed -i 1s/run/mine/ c; echo mine >> new");
  expect((await plan(step, "step")).files.get("new").wanted).toBeUndefined();
  expect((await undo(step)).conflicts).toEqual(["c", "new"]);
  expect(["a", "b", "c", "new"].map(content)).toEqual([
    lines.replace("9", "mine"),
    `b\n${lines}mine\n`,
    lines.replace("1", "mine"),
    "run\nmine\n",
  ]);
  expect(existsSync(join(cwd, "moved"))).toBe(false);
});

test("a restore replaces only what was recorded, and never writes through a link", async () => {
  const outside = makeProject();
  const { cwd, store, run, plan, content } = open({ a: "1", b: "1", "d/c": "1", e: "1", f: "2" });
  const planned = await plan(await run("echo 2 > a; rm -r b d; ln -f f e"));
  sh(cwd, `printf 3 > a; printf 3 > b; ln -s ${outside} d`);
  expect((await restore(store, planned)).map(({ path }) => path)).toEqual(["a", "b", "d/c"]);
  expect([...["a", "b", "e", "f"].map(content), readdirSync(outside)]).toEqual(["3", "3", "1", "2", []]);
});

test("two recorders share a store, and a new one starts where they left off", async () => {
  const { cwd, store, take, recorded } = open({ a: "1", "sub/b": "1" }, `cd sub; ${INIT}`);
  const [other, third] = [new Recorder(new Store(cwd)), new Recorder(new Store(cwd))];
  for (const script of ["", "echo 2 > a", `cd sub; chmod 600 b; ${COMMIT}`]) {
    sh(cwd, script);
    const [mine, theirs] = await Promise.all([take(), other.take()]);
    expect(mine).toBe(theirs);
  }
  sh(cwd, "rm a");
  const id = await third.take();
  expect(id).toBe(await take());
  for (const recorder of [other, third]) recorder.close();
  rmSync(store.folder, { recursive: true });
  await expect(changesBetween(store, id, id)).rejects.toThrow("no longer kept");
  expect(await recorded()).toEqual(["sub/b"]);
});

test("gives up on a home folder, on too much, and with no git, before it stores anything", async () => {
  await expect(new Recorder(new Store(homedir())).take()).rejects.toThrow("home folder");
  const { take, stored } = open({}, "for n in $(seq 130); do truncate -s 8M $n; done");
  await expect(take()).rejects.toMatchObject({ message: "this folder's files hold over 1 GiB", isLasting: true });
  expect(stored()).toBe("");
  vi.stubEnv("PATH", makeProject());
  await expect(take()).rejects.toThrow("git is not installed");
});

test("past its bounds, the oldest checkpoints and the longest unused stores go", async () => {
  vi.stubEnv("XDG_CACHE_HOME", makeProject());
  const { store, run, stored } = open({ a: "FIRST" });
  const { from, to } = await run("echo SECOND > a");
  const [aged, full] = ["aged", "full"].map((name) => join(dirname(store.folder), name));
  for (const folder of [aged, full]) mkdirSync(join(folder, "records"), { recursive: true });
  utimesSync(join(aged, "records"), 0, 0);
  writeFileSync(join(full, "size"), String(BOUNDS.allBytes + 1));
  sh(store.folder, "find objects -type f -exec touch -d yesterday {} +");
  await tidy(store, undefined, { ...BOUNDS, projectBytes: 1 });
  expect([store.has(to), store.has(from), existsSync(aged), existsSync(full)]).toEqual([false, true, false, false]);
  expect(stored().match(/FIRST|SECOND/g)).toEqual(["SECOND"]);
});
