import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startWithPerson } from "../../../support/checkpoints.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../../../support/project.ts";
import { openTerminal } from "../../../support/terminal.ts";

const entriesOf = ({ session }, role) =>
  session.sessionManager.getEntries().filter(({ message }) => message?.role === role);

test("/tree offers to put the files back, and forth again", async () => {
  const pi = await startWithPerson({ f: "0\n" });
  for (const n of [1, 2, 3]) await pi.bash(`echo ${n} > f`);
  pi.put({ mine: "" });
  const tip = entriesOf(pi, "assistant").at(-1).id;
  await pi.goTo(entriesOf(pi, "user")[1].id);
  expect(pi.person.questions).toEqual(["Put the files back to that point too?\nPut back 1 file: f"]);
  expect([pi.content("f"), pi.content("mine")]).toEqual(["1\n", ""]);
  expect(pi.session.messages.at(-1).content).toContain("Files changed: f.");

  await pi.bash("echo other > f");
  await pi.goTo(tip);
  expect(pi.content("f")).toBe("3\n");
  await pi.hashline("redo");
  expect(pi.content("f")).toBe("other\n");
});

test("the offer holds nothing up, and a new prompt withdraws it", async () => {
  const pi = await startWithPerson();
  await pi.bash("touch a");
  const { promise, resolve } = Promise.withResolvers();
  pi.person.answer = () => promise;
  await pi.session.navigateTree(entriesOf(pi, "user")[0].id);
  await vi.waitUntil(() => pi.person.questions.length > 0, { timeout: 60_000 });
  await pi.bash("touch b");
  resolve(true);
  await pi.hashline("diff");
  expect(readdirSync(pi.cwd)).toEqual(["a", "b"]);
});

test("/tree into the middle of a prompt says that its changes stay", async () => {
  const pi = await startWithPerson();
  await pi.prompt("go", [["bash", { command: "touch a" }]], [["bash", { command: "touch b" }]]);
  expect(await pi.goTo(entriesOf(pi, "toolResult")[0].id)).toContain("keep all changes of prompt 1");
  await pi.hashline("undo");
  expect(readdirSync(pi.cwd)).toEqual([]);
});

test("/fork offers it too, in a real terminal", async () => {
  const cwd = makeProject();
  const script = (n) => [{ calls: [["bash", { command: `echo ${n} > f` }]] }, { text: `Wrote ${n}.` }];
  const home = makeProject({ "script.json": JSON.stringify({ one: script(1), two: script(2) }) });
  const env = { ...process.env, PI_CODING_AGENT_DIR: home, SCRIPTED_MODEL_FILE: join(home, "script.json") };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, "one", "two"];
  const { shows, press, enter, kill } = openTerminal(pi, { cwd, env, rows: 80 });
  onTestFinished(kill);
  await shows("Wrote 2.");
  await enter("/fork");
  await shows("Message 2 of 2");
  press("Enter");
  await shows("Put back 1 file: f");
  press("Enter");
  await shows("Put the files back: 1 file.");
  expect(readFileSync(join(cwd, "f"), "utf8")).toBe("1\n");
  const sessions = readdirSync(join(home, "sessions"), { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  const [left, fork] = sessions.sort().map((name) => readFileSync(join(home, "sessions", name), "utf8"));
  expect([left, fork].map((text) => text.includes("put the files back to it"))).toEqual([false, true]);
});
