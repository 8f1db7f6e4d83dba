import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TASKS } from "../../bench/tasks/catalog.ts";
import { runTask } from "../../bench/tasks/run-task.ts";
import { repoRoot } from "../support/project.ts";

const benchModel = (...args) =>
  spawnSync(process.execPath, [join(repoRoot, "bench/model.ts"), ...args], { encoding: "utf8" });

// The row formats take turns, to keep the suite quick. The benchmark plays each task in both.
const cases = TASKS.map((task, at) => ({ task, side: at % 2 ? "numbered" : "hashed" }));
test.each(cases)("our plan gives the exact bytes: $task.name, $side", async ({ task, side }) => {
  expect((await runTask(task, side)).exact).toBe(true);
});

test("a plan that changes nothing, or leaves a stray file, does not pass", async () => {
  const [task] = TASKS;
  function* stray() {
    yield* task.ours();
    yield [["write", { path: "notes.txt", content: "" }]];
  }
  for (const ours of [function* () {}, stray]) expect((await runTask({ ...task, ours }, "hashed")).exact).toBe(false);
});

test("bench:model reports every side, and stops at its cost cap", () => {
  const args = ["--model", "scripted/scripted", "--only", "Change one line"];
  expect(benchModel(...args)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/SCRIPTED[\s\S]*All 4 tasks.*\dx \| 4 \/ 4 \/ 4 \|/),
  });
  expect(benchModel(...args, "--max-cost", "0.02")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("1 of 4 tasks ran: the cost cap"),
  });
  expect(benchModel("--model", "nobody/nothing")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--list-models"),
  });
});
