import { execFileSync } from "node:child_process";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { hashline, startMcp } from "../../hosts/hosts.ts";
import { MODEL_HOSTS } from "../../hosts/model-hosts.ts";
import { code, notebookOf, WRITERS } from "../../notebook/notebooks.ts";
import { startPi } from "../../support/pi-session.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { anchor, numbered, row, setLine } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"];
const git = (cwd, ...args) =>
  execFileSync("git", [...IDENTITY, ...args], { cwd, stdio: "pipe" })
    .toString()
    .trim();

function commit(cwd, files, message) {
  writeFiles(cwd, files);
  git(cwd, "add", "--all");
  git(cwd, "commit", "--quiet", "--message", message);
  return git(cwd, "rev-parse", "HEAD");
}

const OLD = "const TAX = 1;\nfunction total() {\n  return TAX;\n}\n";
const NEW = "// Prices.\nconst TAX = 2;\nfunction total() {\n  return TAX * 2;\n}\n";

function repository() {
  const cwd = makeProject();
  git(cwd, "init", "--quiet");
  symlinkSync("src/price.js", join(cwd, "link.js"));
  const first = commit(
    cwd,
    {
      "src/price.js": OLD,
      "src/same.txt": "one\ntwo\n",
      "old/deep/cart.py": "class Cart:\n    def add(self):\n        pass\n",
      "old/[id] é.txt": Buffer.from("\ufeffwide\r\n", "utf16le"),
      "old/empty.txt": "",
      "old/blob.bin": "\0\0",
      "old/long.txt": numbered(3000),
      "old/a.ipynb": WRITERS.jupyter(notebookOf([code("c", "fit(data)")])),
      "private/key.txt": "SECRET\n",
    },
    "first",
  );
  git(cwd, "tag", "--annotate", "v1", "--message", "v1");
  rmSync(join(cwd, "old"), { recursive: true });
  return { cwd, first, second: commit(cwd, { "src/price.js": NEW, "src/cart.py": "" }, "second") };
}

const bodyOf = ({ text }) => text.split("\n").slice(1);

afterEach(() => vi.unstubAllEnvs());

describe.each(MODEL_HOSTS)("in %s", (_, start) => {
  let host;
  let repo;
  beforeAll(async () => {
    repo = repository();
    host = await start(repo.cwd);
  });
  afterAll(() => host.close());
  const read = (args) => host.call("read", { rev: "HEAD~1", ...args });

  test("a file comes as it was, with numbers that are no anchors", async () => {
    expect((await read({ path: "src/price.js" })).text.split("\n")).toEqual([
      `[As at HEAD~1 (${repo.first.slice(0, 10)}), not as on disk. These line numbers are not anchors: to edit, read without rev.]`,
      ...OLD.trimEnd()
        .split("\n")
        .map((line, at) => `~${at + 1}|${line}`),
    ]);
    for (const rev of ["v1", repo.first, ":/first"])
      expect(bodyOf(await read({ path: "src/price.js:1-1", rev }))[0]).toBe("~1|const TAX = 1;");
  });

  test("it has maps, symbols, pages and several places", async () => {
    expect(bodyOf(await read({ path: "src/price.js", map: true })).slice(0, 3)).toEqual([
      "Map (JavaScript)",
      "1 const TAX = 1",
      "2-4 function total()",
    ]);
    expect(bodyOf(await read({ path: "src/price.js#total", also: ["old/long.txt:7-7"] }))).toEqual([
      "src/price.js",
      "[total (function) 2-4]",
      "~2|function total() {",
      "~3|  return TAX;",
      "~4|}",
      "old/long.txt",
      "~7|line 7",
      "[Lines 7-7 of 3000. Next: offset=8]",
    ]);
    const page = bodyOf(await read({ path: "old/long.txt" }));
    expect(page.at(-1)).toBe(`[Lines 1-${page.length - 1} of 3000. Next: offset=${page.length}]`);
  });

  test("a folder that is gone has its entries, its map and its definitions", async () => {
    expect(bodyOf(await read({ path: "old" })).slice(0, 3)).toEqual(["old/deep/", "old/[id] é.txt", "old/a.ipynb"]);
    expect(bodyOf(await read({ path: "." }))).toEqual(["old/", "private/", "src/", "link.js"]);
    expect(bodyOf(await read({ path: "old", map: true }))).toContain(" cart.py 3: Cart");
    expect(bodyOf(await read({ path: ".", symbol: "Cart.add" }))).toEqual([
      "old/deep/cart.py",
      "[add (method) 2-3]",
      "~2|    def add(self):",
      "~3|        pass",
    ]);
  });

  test.each([
    ["old/[id] é.txt", "~1|wide\n[Encoding: utf-16le]"],
    ["old/empty.txt", "[Empty file.]"],
    ["old/blob.bin", "binary file of 2 B"],
    ["old/a.ipynb", "~1|[cell: code]\n~2|fit(data)"],
  ])("%s is read as a file on disk would be", async (path, shown) => {
    expect((await read({ path })).text).toContain(shown);
  });

  test("its rows permit no edit and no write, even where the file is the same today", async () => {
    const path = "src/same.txt";
    await read({ path, rev: "HEAD" });
    expect((await host.call("write", { path, content: "x\n" })).text).toContain("have not been shown");
    for (const given of [anchor(2, "two"), "2", "~2", "~2|two"])
      expect((await host.call("edit", { path, edits: [setLine(given, "x")] })).isError, given).toBe(true);
    await read({ path: "src/price.js", symbol: "total", rev: "HEAD" });
    const symbol = { replace_symbol: { symbol: "total", new_body: "function total() {}" } };
    expect((await host.call("edit", { path: "src/price.js", edits: [symbol] })).isError).toBe(true);
    expect((await host.call("write", { path: "new.txt", content: "~1|one\n~2|two\n" })).text).toContain(
      "label of a row",
    );
    expect(git(repo.cwd, "status", "--porcelain")).toBe("");
  });

  test.each([
    [{ rev: "nope" }, "names no commit"],
    [{ rev: "HEAD~9" }, "names no commit"],
    [{ rev: "HEAD~1..HEAD" }, "names no commit"],
    [{ rev: "^HEAD" }, "names no commit"],
    [{ rev: "@{upstream}" }, "names no commit"],
    [{ rev: "HEAD:private", path: "key.txt" }, "names no commit"],
    [{ rev: "--output=made" }, "names no commit"],
    [{ rev: "$(touch made)" }, "names no commit"],
    [{ path: "src/cart.py" }, "Of that name there is old/deep/cart.py."],
    [{ path: "new/name.js" }, "If it has moved since, give its old path."],
    [{ path: "src/price.js", offset: 5 }, "past the end"],
    [{ path: "link.js" }, "is a symlink to src/price.js"],
  ])("%j is refused", async (args, cause) => {
    expect(await read({ path: "src/price.js", ...args })).toMatchObject({
      isError: true,
      text: expect.stringContaining(cause),
    });
    expect(existsSync(join(repo.cwd, "made"))).toBe(false);
  });

  test("a deleted file's refusal names the revision that has it", async () => {
    const [, rev] = /rev "(.+?)"/.exec((await read({ path: "old/long.txt", rev: "HEAD" })).text);
    expect(bodyOf(await read({ path: "old/long.txt", rev }))[0]).toBe("~1|line 1");
  });
});

test.each(["hashed", "numbered"])(
  "with %s rows, the ledger hears nothing, and anchors keep their meaning",
  async (rows) => {
    const { cwd, first } = repository();
    const host = openWorkspace({}, { cwd, rows });
    const path = "src/price.js";
    const [, tax] = (await host.call("read", { path })).value.lines;
    const before = host.events();
    for (const args of [{}, { map: true }, { symbol: "total", bundle: "local" }, { symbol: "absent" }]) {
      const { value } = await host.call("read", { path, rev: "HEAD~1", ...args });
      expect([value.rev, JSON.stringify(value).match(/"(?:anchor|hash)":"[^"]/)]).toEqual([first, null]);
    }
    expect(host.events()).toEqual(before);
    await host.call("edit", { path, edits: [setLine(rows === "hashed" ? tax.anchor : "2|const", "const TAX = 3;")] });
    expect(host.content(path)).toBe(NEW.replace("= 2", "= 3"));
  },
);

test("no program that the project's settings name is run, and a partial clone fetches nothing", async (context) => {
  needsPosix(context, "a shell for git's settings");
  const { cwd } = repository();
  const mark = join(makeProject(), "ran");
  const host = openWorkspace({ ".gitattributes": "* filter=x diff=x\n" }, { cwd });
  git(cwd, "config", "uploadpack.allowFilter", "true");
  const partial = makeProject();
  git(partial, "clone", "--quiet", "--filter=blob:none", `file://${cwd}`, ".");
  git(partial, "config", "remote.origin.uploadpack", `touch ${mark}; git-upload-pack`);
  for (const key of ["filter.x.smudge", "filter.x.clean", "diff.x.textconv", "core.fsmonitor", "core.pager"])
    git(cwd, "config", key, `touch ${mark}; cat`);
  vi.stubEnv("GIT_DIR", join(partial, ".git"));

  expect((await host.call("read", { path: "src", symbol: "total", rev: "HEAD~1" })).text).toContain("~3|  return TAX;");
  expect((await host.call("read", { path: "old", rev: "HEAD" })).value.error.code).toBe("file-not-found");
  for (const path of ["src/price.js", "src#total"]) {
    const lacking = await openWorkspace({}, { cwd: partial }).call("read", { path, rev: "HEAD~1" });
    expect([lacking.value.error.code, existsSync(mark)]).toEqual(["io-error", false]);
  }
});

test("with no repository or no git, it says so", async () => {
  const read = async (cwd) => (await openWorkspace({}, { cwd }).call("read", { path: "a", rev: "HEAD" })).text;
  expect(await read(makeProject())).toBe("a is in no git repository. Leave out rev.");
  const { cwd } = repository();
  vi.stubEnv("PATH", "");
  expect(await read(cwd)).toBe("git is not installed. Leave out rev.");
});

test("over MCP, history is read only within the roots", async () => {
  const { cwd } = repository();
  const linked = join(makeProject(), "linked");
  git(cwd, "worktree", "add", "--quiet", linked);
  writeFiles(cwd, { "src/forged/.git": `gitdir: ${join(cwd, ".git")}\n` });
  const mcp = await startMcp(join(cwd, "src"), ["--root", ".", "--root", linked]);
  const read = async (path) => (await mcp.call("read_file", { path, rev: "HEAD~1" })).text;
  for (const path of ["price.js", join(linked, "src/price.js")])
    expect(await read(path)).toContain("~1|const TAX = 1;");
  for (const path of ["../private/key.txt", "../old", "..", "forged/private/key.txt"])
    expect(await read(path)).toContain("outside the allowed folders");
  expect(await read("cart.py")).not.toContain("old/deep");
  await mcp.close();
});

test("a submodule has its own history, also as the only root", async () => {
  const { cwd } = repository();
  git(cwd, "submodule", "add", "--quiet", repository().cwd, "sub");
  commit(cwd, {}, "third");
  const roots = [join(cwd, "sub")];
  const inside = await openWorkspace({}, { cwd, roots }).call("read", { path: "sub/src/price.js", rev: "HEAD~1" });
  expect(inside.text).toContain("~1|const TAX = 1;");
  git(cwd, "submodule", "deinit", "--quiet", "sub");
  expect((await openWorkspace({}, { cwd }).call("read", { path: "sub", rev: "HEAD" })).text).toContain(
    "is a submodule",
  );
});

test("Pi's hooks judge each file that is read, with its revision", async () => {
  const judged = [];
  const guard = (api) =>
    api.on("tool_call", ({ input }) => {
      judged.push([input.path, input.rev]);
      return input.path.startsWith("private") ? { block: true, reason: "private" } : undefined;
    });
  const pi = await startPi({ cwd: repository().cwd, extensions: [guard] });
  const { text, details } = await pi.call("read", { path: "src/same.txt", also: ["private/key.txt"], rev: "v1" });
  expect([text.includes("SECRET"), judged.at(-1), details.contextHygiene.resources]).toEqual([
    false,
    ["private/key.txt", "v1"],
    [],
  ]);
});

test("the command line has --rev", () => {
  const { cwd } = repository();
  expect(hashline(cwd, ["read", "src/price.js#TAX", "--rev", "v1"]).stdout).toContain("\n~1|const TAX = 1;\n");
  expect(hashline(cwd, ["read", "src/price.js#TAX"]).stdout).toContain(row(2, "const TAX = 2;"));
  expect(hashline(cwd, ["read", "src/price.js", "--rev", "nope"])).toMatchObject({ status: 2, stdout: "" });
});
