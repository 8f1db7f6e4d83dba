import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { billOf } from "../../bench/bill.ts";
import { turnsFromUsage } from "../../bench/turns.ts";
import { makeProject, repoRoot } from "../support/project.ts";
import { countTokens } from "../support/provider-view.ts";
import { setLine } from "../support/rows.ts";
import { shownRows } from "../support/shown-rows.ts";

const play = (args, options) =>
  spawnSync(process.execPath, [join(repoRoot, "bench/play.ts"), ...args], { encoding: "utf8", ...options });

function start(tools, idleMs = 100_000) {
  const cwd = makeProject({ "work/a.txt": "one\ntwo\n", "task.md": "Make two 2.\n" });
  const env = { ...process.env, PLAY_IDLE_MS: String(idleMs) };
  const { stdout } = play(["start", "--dir", "work", "--tools", tools, "--task", "task.md"], { cwd, env });
  const [, id] = /^Session (\w+)\n/.exec(stdout);
  const send = (input) => play(["reply", id], { input });
  const call = (name, args) => send(JSON.stringify({ calls: [{ name, arguments: args }] })).stdout;
  return { id, opening: stdout, send, call, content: () => readFileSync(join(cwd, "work/a.txt"), "utf8") };
}

const declared = ({ opening }) => [...opening.matchAll(/^\{"name":"(\w+)"/gm)].map(([, name]) => name).sort();
const cells = (report, first) => report.split("\n").find((line) => line.startsWith(`| ${first} |`));

test("a token costs 6.25 to write, 1.25 to send, and 0.1 in each later turn", () => {
  const usage = (input, cacheRead, output) => ({ input, cacheRead, cacheWrite: 0, output });
  const turns = turnsFromUsage([usage(1000, 0, 40), usage(240, 1000, 20), usage(0, 1300, 4)]);
  const { bill, ...counts } = billOf(turns);
  expect(counts).toMatchObject({ turns: 3, sent: 1240, written: 64 });
  expect(bill).toBeCloseTo(1240 * 1.25 + 64 * 6.25 + 0.1 * (1040 + 1260));
});

test("a player solves a task on each side, and the report compares them", () => {
  const stock = start("stock");
  expect(declared(stock)).toEqual(["bash", "edit", "read", "write"]);
  expect(stock.opening).toMatch(/=== system ===\n.+=== user ===\nMake two 2\.\n$/s);
  expect(stock.call("read", { path: "a.txt" })).toBe("=== read ===\none\ntwo\n\n");
  expect(play(["last", stock.id]).stdout).toBe("=== read ===\none\ntwo\n\n");
  expect(stock.call("read", { path: "gone" })).toMatch(/^=== read \(error\) ===\n/);
  for (const input of ["{", '{"call":[]}', '{"calls":[{"name":"read"}]}']) {
    expect(stock.send(input)).toMatchObject({ status: 1, stderr: expect.stringContaining("was not sent") });
  }
  stock.call("edit", { path: "a.txt", edits: [{ oldText: "two", newText: "2" }] });

  const hashed = start("hashed");
  expect(declared(hashed)).toContain("grep");
  const rows = shownRows(hashed.call("read", { path: "a.txt" }));
  expect(rows[1].anchor).toMatch(/^2:[0-9a-f]{3}$/);
  hashed.call("edit", { path: "a.txt", edits: [setLine(rows[1].anchor, "2")] });

  for (const session of [stock, hashed]) {
    expect(session.send('{"text":"Done."}').stdout).toContain("has ended (done)");
    expect(session.content()).toBe("one\n2\n");
    expect(session.send("{}")).toMatchObject({ status: 1, stderr: expect.stringContaining("has ended") });
  }
  const report = play(["report", stock.id, hashed.id]).stdout;
  expect(cells(report, stock.id)).toMatch(/\| stock \| 4 \| 3 \| 1 \|.*\| done \|/);
  expect(cells(report, "hashed")).toMatch(/\| 1 \| 3 \| 2 \| 0 \|.*\| \d\.\d\dx \|$/);
  const task = countTokens("Make two 2.");
  expect(cells(report, "Task")).toContain(`| ${task} | ${Math.round(task * 1.25)} | ${Math.round(task * 0.3)} |`);
  const transcript = readFileSync(cells(report, stock.id).split("|").at(-2).trim(), "utf8");
  expect(transcript).toContain('##### reply 1 #####\nread {"path":"a.txt"}\n\n=== read ===\none\n');
});

test("a session that gets no reply ends by itself", async () => {
  const { id } = start("stock", 200);
  await expect.poll(() => cells(play(["report", id]).stdout, id), { timeout: 60_000 }).toContain("| idle |");
});

test("wrong usage names its cause", () => {
  expect(play(["start", "--tools", "best"]).stderr).toContain("stock|hashed|numbered");
  expect(play(["last", "abc"])).toMatchObject({ status: 1, stderr: expect.stringContaining("no session abc") });
});
