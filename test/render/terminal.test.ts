import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { FILLER, reads } from "../support/long-session.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../support/project.ts";
import { openTerminal } from "../support/terminal.ts";

const edit = (operation) => ({ calls: [["edit", { path: "a.ts", edits: [operation] }]] });
const SCRIPT = [
  { calls: [["read", { path: "a.ts" }]] },
  edit({ replace: { old_text: "= 1", new_text: "= 2" } }),
  edit({ set_line: { anchor: "9:000", new_text: "x" } }),
  { calls: [["bash", { command: "seq -f row-%g 30" }]] },
];

it("draws a session in a real terminal, collapsed at 80 columns and expanded at 200", async () => {
  const cwd = makeProject({ "a.ts": `const one = 1;\n\n\n// \x1b]2;seized\x07 ${"広".repeat(60)}\n` });
  const home = makeProject({ "script.json": JSON.stringify({ go: SCRIPT }) });
  const env = { ...process.env, PI_CODING_AGENT_DIR: home, SCRIPTED_MODEL_FILE: join(home, "script.json") };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, "go"];
  const { screen, shows, resize, press, enter, title, kill } = openTerminal(pi, { cwd, env, rows: 120 });
  onTestFinished(kill);

  await shows("Done.");
  for (const text of ["4 lines (ctrl+o to expand)", "+1 const one = 2;", "Refused (", "row-30"])
    expect(screen()).toContain(text);
  expect(screen()).not.toContain("row-2\n");

  resize(200);
  press("C-o");
  await shows("row-2\n");
  await shows(`4 // \\u001b]2;seized\\u0007 ${"広".repeat(60)}`);
  expect(screen()).not.toMatch(/\d:[0-9a-f]{3}\|/);
  expect(title()).not.toContain("seized");

  expect(screen()).toMatch(/\[Extensions\][^[]*pi-hashline/);
  await enter("/hashline diff ");
  await shows("+const one = 2;");
  await enter("/hashline undo ");
  await shows("Put back 1 file: a.ts");
  press("Enter");
  await shows("Undid prompt 1: 1 file.");
  expect(readFileSync(join(cwd, "a.ts"), "utf8")).toMatch(/^const one = 1;/);
});

it("shows the real history, with one line where a recap happened", async () => {
  const cwd = makeProject({ "filler.js": FILLER });
  const home = makeProject({
    "script.json": JSON.stringify({ go: [{ text: "The first reply.", ...reads(1)[0] }, ...reads(29)] }),
    "settings.json": JSON.stringify({ compaction: { reserveTokens: 88_000 } }),
  });
  const env = { ...process.env, PI_CODING_AGENT_DIR: home, SCRIPTED_MODEL_FILE: join(home, "script.json") };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, "go"];
  const { screen, shows, kill } = openTerminal(pi, { cwd, env, rows: 400 });
  onTestFinished(kill);
  await shows("Recap: ");
  expect(screen()).toMatch(
    /The first reply\.[\s\S]*Recap: \d+ old replies shortened for the model, \d+k → \d+k tokens/,
  );
  expect(screen()).not.toContain("calls.txt");
});

it("shows a job's calls, and the job in the status line until it is stopped", async () => {
  const server = { command: "echo ready; sleep 600", until: "ready" };
  const home = makeProject({
    "script.json": JSON.stringify({ go: [{ calls: [["bash", server]] }, { calls: [["bash", { job: 1 }]] }] }),
  });
  const env = { ...process.env, PI_CODING_AGENT_DIR: home, SCRIPTED_MODEL_FILE: join(home, "script.json") };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, "go"];
  const { screen, shows, enter, kill } = openTerminal(pi, { cwd: makeProject(), env, rows: 60 });
  onTestFinished(kill);
  await shows("Done.");
  for (const text of ["sleep 600 (background, until ready)", "$ read job 1", "job 1: echo ready; sleep 600"])
    expect(screen()).toContain(text);
  await enter("/hashline stop 1");
  await shows("Stopped job 1");
  expect(screen()).not.toContain("(/hashline stop)");
});
