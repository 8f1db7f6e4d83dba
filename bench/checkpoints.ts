// What a checkpoint costs in a large repository, beside `git status` there.
import { execFile } from "node:child_process";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { planRestore } from "../src/checkpoint/plan.ts";
import { Recorder } from "../src/checkpoint/recorder.ts";
import { restore } from "../src/checkpoint/restore.ts";
import { Store } from "../src/checkpoint/store.ts";
import { makeProject, writeFiles } from "../test/support/project.ts";
import { sh } from "../test/support/trees.ts";
import { alternate, printTable, sourceLines, times } from "./support.ts";

const [FILES, ROUNDS] = [50_000, 11];
const pathOf = (n) => `packages/p${Math.floor(n / 1000)}/src/module${Math.floor(n / 20)}/file${n % 20}.ts`;

async function makeRepository() {
  const cwd = makeProject({ ".gitignore": "node_modules\n", "node_modules/a/index.js": "", ".env": "" });
  for (let n = 0; n < FILES; n++) writeFiles(cwd, { [pathOf(n)]: `// ${n}\n${sourceLines(20)}` });
  // Git reads again every file that is as new as its index.
  await sleep(2500);
  sh(cwd, "git init -q && git -c core.bigFileThreshold=1 add -A");
  sh(cwd, "git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm start");
  return cwd;
}

/** How long `work` took, and the longest time for which it held the event loop. */
async function watch(work) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  const start = performance.now();
  await work();
  const ms = performance.now() - start;
  await sleep(5);
  delays.disable();
  return { ms, stall: delays.max / 1e6 };
}

export async function checkpoints() {
  const cwd = await makeRepository();
  const store = new Store(cwd);
  const recorder = new Recorder(store);
  const status = () => promisify(execFile)("git", ["status", "--porcelain"], { cwd });
  const first = await watch(() => recorder.take());
  let changes = 0;

  async function beside(change, take = () => recorder.take()) {
    let stall = 0;
    const sides = {
      async ours() {
        change();
        const measured = await watch(take);
        stall = Math.max(stall, measured.stall);
        return measured.ms;
      },
      git: async () => (await watch(status)).ms,
    };
    const { ours, git } = await alternate(sides, ROUNDS, 1);
    return [ours, git, times(ours / git), stall];
  }
  function edit() {
    for (let n = 0; n < 10; n++) appendFileSync(join(cwd, pathOf(n * 5000)), `// ${changes}\n`);
    writeFileSync(join(cwd, `new${changes++}.ts`), "");
  }
  async function inNewSession() {
    const other = new Recorder(store);
    await other.take();
    other.close();
  }
  const rows = [
    ["Nothing has changed", ...(await beside(() => {}))],
    ["Ten files have changed, and one is new", ...(await beside(edit))],
    ["A file is deleted", ...(await beside(() => rmSync(join(cwd, pathOf(++changes)))))],
    ["The first of a later session", ...(await beside(() => {}, inNewSession))],
  ];

  const to = await recorder.take();
  edit();
  const from = await recorder.take();
  const undo = await watch(async () => restore(store, await planRestore(store, from, [{ from, to }], "later")));
  if ((await recorder.take()) !== to) throw new Error("The undo did not give the files back.");
  recorder.close();
  printTable(
    `Checkpoints of ${FILES.toLocaleString("en-US")} files`,
    ["Checkpoint", "Ours, ms", "git status, ms", "Ratio", "Longest stall, ms"],
    [...rows, ["The first ever", first.ms, "", "", first.stall], ["An undo of 11 files", undo.ms, "", "", undo.stall]],
  );
}
