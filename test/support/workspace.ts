// The tools on real files with no host around them, for cases that need a limit or a moment that Pi cannot give.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/settings/load.ts";
import { runTool } from "../../src/tools/run-tool.ts";
import { createWorkspace } from "../../src/tools/workspace.ts";
import { makeProject, writeFiles } from "./project.ts";

export function openWorkspace(files = {}) {
  const cwd = makeProject(files);
  const workspace = createWorkspace({ cwd, settings: loadSettings({ cwd }).settings });
  return {
    cwd,
    async call(name, args, extras = {}) {
      const result = await runTool(name, args, workspace, { issuedAt: workspace.ledger.now, ...extras });
      return { ...result, isError: !result.value.ok };
    },
    put: (changed) => writeFiles(cwd, changed),
    bytes: (path) => readFileSync(join(cwd, path)),
    content: (path) => readFileSync(join(cwd, path), "utf8"),
  };
}
