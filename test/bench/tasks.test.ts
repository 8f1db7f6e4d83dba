import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TASKS } from "../../bench/tasks/catalog.ts";
import { runTask } from "../../bench/tasks/run-task.ts";
import { repoRoot } from "../support/project.ts";

const benchModel = (...args) =>
  spawnSync(process.execPath, [join(repoRoot, "bench/model.ts"), ...args], { encoding: "utf8" });

test.each(TASKS)("our plan gives the exact bytes: $name", async (task) => {
  expect((await runTask(task, "ours")).exact).toBe(true);
});

test("a plan that changes nothing, or leaves a stray file, does not pass", async () => {
  const [task] = TASKS;
  function* stray() {
    yield* task.ours();
    yield [["write", { path: "notes.txt", content: "" }]];
  }
  for (const ours of [function* () {}, stray]) expect((await runTask({ ...task, ours }, "ours")).exact).toBe(false);
});

test("bench:model reports both sides, and stops at its cost cap", () => {
  const args = ["--model", "scripted/scripted", "--only", "Change one line"];
  expect(benchModel(...args)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/SCRIPTED[\s\S]*4 of 4 \/ 4 of 4/),
  });
  expect(benchModel(...args, "--max-cost", "0.015")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("1 of 4 tasks ran: the cost cap"),
  });
  expect(benchModel("--model", "nobody/nothing")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--list-models"),
  });
});
