import { basename } from "node:path";
import { expect, test } from "vitest";
import { openWorkspace } from "../../support/workspace.ts";

test.each([true, false])("grep, find and ast_search see the same files (repository: %s)", async (repository) => {
  const names = ["b.js", "z.js", "x1.js", "UP.js", "c d.js", "gen/g.js", "sub/own.js", "sub/back.js", ".dot/h.js"];
  const host = openWorkspace({
    ...Object.fromEntries(names.map((name) => [name, "hit();\n"])),
    ...(repository && { ".git/HEAD": "" }),
    ".gitignore": "[[:xdigit:]].js\r\n{x1,x2}.js\r\nup.js\r\nc\\ d.js\r\n/gen/\r\nback.js\r\nsub/own.js\r\n",
    "sub/.ignore": "!back.js\n",
  });
  for (const path of [".", "sub", "gen"]) {
    const namesIn = async (tool, pattern, list) =>
      (await host.call(tool, { pattern, path })).value[list].map((entry) => basename(entry.path)).sort();
    const found = await namesIn("find", "*.js", "entries");
    expect(found).toEqual({ ".": ["UP.js", "b.js", "back.js", "h.js", "z.js"], sub: ["back.js"], gen: ["g.js"] }[path]);
    expect(await namesIn("grep", "hit", "records")).toEqual(found);
    expect(await namesIn("ast_search", "hit()", "files")).toEqual(found);
  }
});

const project = { "src/deep/Main.ts": "", "out/x": "", ".gitignore": "out\n", "cafe\u0301.md": "" };

test.each([
  [{ pattern: "src/" }, "src/"],
  [{ pattern: "deep/", type: "file" }, "src/deep/"],
  [{ pattern: "caf[é]*" }, "cafe\u0301.md"],
  [{ pattern: "deep" }, "src/deep is of another type"],
  [{ pattern: "main.ts" }, "src/deep/Main.ts differs in letter case"],
  [{ pattern: "Main" }, "put * around it"],
  [{ pattern: "deep/*.ts" }, "start the pattern with **/"],
  [{ pattern: "\\.ts$" }, "does with regex:true"],
  [{ pattern: "*.ts", minSize: "1k" }, "not its size or age"],
  [{ pattern: "*.ts", maxDepth: 2 }, "within depth 2"],
  [{ pattern: "out/" }, "out is ignored"],
])("find %j says %s", async (args, said) => {
  const { text } = await openWorkspace(project).call("find", args);
  expect(text).toContain(said);
  expect(text).not.toContain("\n");
});

test("ls takes a final slash for folders, and points to find for a deeper glob", async () => {
  const host = openWorkspace(project);
  expect((await host.call("ls", { glob: "*/" })).text).toBe("out/\nsrc/");
  expect((await host.call("ls", { glob: "src/**/*.ts" })).text).toContain("find looks below it");
});
