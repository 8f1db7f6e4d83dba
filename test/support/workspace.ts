// The tools on real files with no host around them, for cases that need a limit, a moment or a speed that Pi cannot give.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/settings/load.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { runTool } from "../../src/workspace/run.ts";
import { VersionStore } from "../../src/workspace/versions/store.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { makeProject, writeFiles } from "./project.ts";

/** With `host: "mcp"` the calls of a reply arrive one by one. Other options go to the workspace. */
export function openWorkspace(
  files = {},
  { rows = "hashed", host = "pi", cwd = makeProject(), budget, ...options } = {},
) {
  writeFiles(cwd, files);
  const settings = { ...loadSettings({ cwd }).settings, rows };
  const [stored, versions] = [[], new VersionStore()];
  const open = () =>
    new Workspace({
      cwd,
      settings,
      versions,
      blind: host === "mcp",
      history: stored.map((event) => JSON.parse(event)),
      onEvent: (event) => stored.push(JSON.stringify(event)),
      ...options,
    });
  let workspace = open();
  let replies = 0;

  async function run(name, args, turn, extras = {}) {
    const result = await runTool(TOOLS[name], args, workspace, { turn, reply: String(replies), budget, ...extras });
    return { ...result, isError: !result.value.ok };
  }

  async function reply(calls, extras) {
    const [asOf, results] = [workspace.ledger.now, []];
    replies++;
    for (const [name, args] of calls)
      results.push(
        await run(name, args, { audience: "model", asOf: host === "mcp" ? workspace.ledger.now : asOf }, extras),
      );
    return results;
  }

  return {
    cwd,
    reply,
    call: async (name, args, extras) => (await reply([[name, args]], extras))[0],
    script: (name, args) => run(name, args, { audience: "script", asOf: workspace.ledger.now }),
    async resume() {
      workspace = open();
    },
    events: () => stored.map((event) => JSON.parse(event)),
    put: (changed) => writeFiles(cwd, changed),
    bytes: (path) => readFileSync(join(cwd, path)),
    content: (path) => readFileSync(join(cwd, path), "utf8"),
  };
}
