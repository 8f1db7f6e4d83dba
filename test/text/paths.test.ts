import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveInput } from "../../src/text/paths.ts";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { replace } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";

test("the name that read opened is the file that every tool means", async () => {
  const pairs = [
    ["cook’s list.md", "cook's list.md"],
    ["it's \u201cso\u201d.md", "it’s \u201cso\u201d.md"],
    ["mu\u0308de.md", "müde.md"],
    ["grün.md", "gru\u0308n.md"],
    ["scan at\u00a010.txt", "scan at 10.txt"],
    ["shot 9.41\u202fAM.txt", "shot 9.41 AM.txt"],
    ["Zoe\u0308’s\u00a0things/café/a b.txt", "Zoë's things/cafe\u0301/a\u00a0b.txt"],
  ];
  const pi = await startPi({ files: Object.fromEntries(pairs.map(([onDisk]) => [onDisk, "one\n"])) });
  for (const [onDisk, path] of pairs) {
    expect((await pi.call("read", { path })).text).toContain("one");
    await pi.call("edit", { path, edits: [replace("one", "two")] });
    expect((await pi.call("grep", { path, pattern: "two" })).value.totalMatches).toBe(1);
    await pi.call("write", { path, content: "three\n" });
    expect(pi.content(onDisk)).toBe("three\n");
  }
  await pi.call("write", { path: "Zoë's things/new/x.txt", content: "new" });
  expect(pi.content("Zoe\u0308’s\u00a0things/new/x.txt")).toBe("new");
  expect(readdirSync(pi.cwd)).toHaveLength(pairs.length);
});

test("an exact name wins, and two that look alike are named", () => {
  const cwd = makeProject({ "a\u00a0b/x": "", "a\u202fb/x": "" });
  expect(resolveInput("a\u202fb/x", cwd)).toBe(join(cwd, "a\u202fb/x"));
  expect(() => resolveInput("a b/x", cwd)).toThrow("a\u00a0b (with U+00A0), a\u202fb (with U+202F)");
});

test("names outside the roots are not listed", async () => {
  const cwd = makeProject({ "in/x": "", "a\u00a0b": "", "a\u202fb": "" });
  const host = openWorkspace({}, { cwd, roots: [join(cwd, "in")] });
  expect((await host.call("read", { path: "a b" })).value.error.code).toBe("outside-roots");
});

test("a name that starts with @ is that very name, for every tool and for other extensions' hooks", async () => {
  const hooked = [];
  const pi = await startPi({
    files: { "@types/env.d.ts": "scoped\n", "types/env.d.ts": "plain\n", "src/a.ts": "a\n" },
    extensions: [(api) => api.on("tool_call", ({ input }) => void hooked.push(input.path))],
  });
  const path = "@types/env.d.ts";
  expect((await pi.call("read", { path })).text).toContain("scoped");
  await pi.call("edit", { path, edits: [replace("scoped", "edited")] });
  expect((await pi.call("grep", { path: "@types", pattern: "edited" })).value.totalMatches).toBe(1);
  await pi.call("write", { path, content: "written\n" });
  expect([pi.content(path), pi.content("types/env.d.ts")]).toEqual(["written\n", "plain\n"]);
  expect((await pi.call("read", { path: "@src/a.ts" })).value.path).toBe(join(pi.cwd, "src/a.ts"));
  expect(hooked).toEqual([`./${path}`, `./${path}`, "./@types", `./${path}`, "src/a.ts"]);
});

test("a new file lands in the folder @acme, if that exists", async () => {
  const pi = await startPi({ files: { "@acme/other.js": "" } });
  await pi.call("write", { path: "@acme/ui/index.js", content: "x\n" });
  expect([readdirSync(pi.cwd), pi.content("@acme/ui/index.js")]).toEqual([["@acme"], "x\n"]);
});

test("@ marks a mention only where the path starts on disk without it, and not with it", () => {
  const cwd = makeProject({ "src/a.ts": "", "top.ts": "", "@both/x": "", "both/y": "", "@one": "", "it’s/a": "" });
  const meant = {
    "@src/new/b.ts": "src/new/b.ts",
    "@top.ts:12": "top.ts:12",
    "@./top.ts": "top.ts",
    "@it's/a": "it’s/a",
    [`@${cwd}/top.ts`]: "top.ts",
    "@@one": "@one",
    "@both/y": "@both/y",
    "@new/b.ts": "@new/b.ts",
    "@new.ts": "@new.ts",
  };
  for (const [given, path] of Object.entries(meant)) expect(resolveInput(given, cwd)).toBe(join(cwd, path));
});
