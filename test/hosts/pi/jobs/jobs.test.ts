import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage } from "@earendil-works/pi-ai";
import { describe, expect, test } from "vitest";
import { recapOf } from "../../../../src/hosts/pi/recap/steps.ts";
import { textOf } from "../../../support/pi-session.ts";
import { isRunning } from "../../../support/processes.ts";
import { needs } from "../../../support/programs.ts";
import { numbered } from "../../../support/rows.ts";
import { awaitFile, calling, eventually, startAttended } from "./support.ts";

const outputOf = ({ content }) => content[0].text;
const has = (pi, name) => existsSync(join(pi.cwd, name));

describe("a job", () => {
  test("starts, is waited for, gives only new output, and ends with its code", async () => {
    const pi = await startAttended();
    const command = `echo one; ${awaitFile("a")}; printf '\\033[32mReady\\033[0m on 3000\\n'; ${awaitFile("b")}; echo bye; exit 3`;
    const started = await pi.bash({ command, background: true, until: "one" });
    expect([outputOf(started), started.isError]).toEqual(["one\n", false]);
    expect(started.details.job).toEqual({ id: 1, state: "running" });
    expect(started.text).toContain("Job 1 is running.");
    expect(started.structuredContent).toBeUndefined();
    expect((await pi.bash({ job: 1 })).text).toBe("(no output)\n[Job 1 is running.]");
    pi.put({ a: "" });
    expect(outputOf(await pi.bash({ job: 1, until: "^ready on \\d+$" }))).toBe("Ready on 3000\n");
    const [, ended] = await pi.callAll([
      ["bash", { command: "touch b" }],
      ["bash", { job: 1, timeout: 60 }],
    ]);
    expect([ended.text, ended.isError]).toEqual(["bye\n\n\nCommand exited with code 3", true]);
    expect(pi.news()).toEqual([]);
    const recap = textOf(recapOf(pi.session.messages).message.content);
    expect(recap).toMatch(/bash echo one.* → job 1 running\n[\s\S]*bash "job":1,"timeout":60 → exit 3/);
  });

  test.each([{ background: true }, { run_in_background: true }])("starts with %j alone", async (how) => {
    const pi = await startAttended();
    expect((await pi.bash({ command: "sleep 600", ...how })).details.job).toEqual({ id: 1, state: "running" });
  });

  test("is none if it ends at once, and blank arguments mean nothing", async () => {
    const pi = await startAttended();
    expect((await pi.bash({ command: "echo hi", until: "never" })).text).toBe(
      'hi\n\n[It exited with code 0. No new line matched "never".]',
    );
    const blanks = { timeout: null, background: false, job: 0, until: "", stop: false };
    expect((await pi.bash({ command: "echo hi", ...blanks })).text).toBe("hi\n");
    expect(pi.signals).toEqual([]);
  });

  test("is not said to run if the awaited line was among its last words", async () => {
    const pi = await startAttended();
    const command = "echo 'Port 3000 is already in use'; sleep 0.05; echo '  at listen'; exit 1";
    const { text, isError } = await pi.bash({ command, until: "ready" });
    expect([text, isError]).toEqual(["Port 3000 is already in use\n  at listen\n\n\nCommand exited with code 1", true]);
  });

  test("is waited for by plain text too, and a wait that fails says why and kills nothing", async () => {
    const pi = await startAttended();
    const command = `printf 'listening (port 80'; ${awaitFile("a")}; echo; echo ${"a".repeat(50)}!; sleep 600`;
    expect(outputOf(await pi.bash({ command, until: "listening (port" }))).toBe("listening (port 80");
    expect((await pi.bash({ job: 1, until: "listening", timeout: 0.1 })).text).toContain("No new line matched");
    pi.put({ a: "" });
    const slow = await pi.bash({ job: 1, until: "(a+)+$" });
    expect(slow.text).toMatch(/a{50}![\s\S]*Job 1 is running\. "\(a\+\)\+\$" takes too long to match/);
  });

  test("loses and repeats nothing of a long output, however it is fetched", async () => {
    const pi = await startAttended();
    const lines = (from, to) => `seq -f 'línea %.0f' ${from} ${to}`;
    await pi.start(`${awaitFile("a")}; ${lines(1, 200_000)}; touch b; ${awaitFile("c")}; ${lines(200_001, 300_000)}`);
    pi.put({ a: "" });
    await eventually(() => has(pi, "b")).toBe(true);
    const fetches = await pi.callAll([
      ["bash", { job: 1 }],
      ["bash", { command: "touch c" }],
      ["bash", { job: 1, until: "250000" }],
      ["bash", { job: 1, timeout: 60 }],
    ]);
    const whole = fetches.map((one) =>
      one.details.fullOutputPath ? readFileSync(one.details.fullOutputPath, "utf8") : outputOf(one),
    );
    expect(whole.join("").replaceAll("(no output)", "") === numbered(300_000, (n) => `línea ${n}`)).toBe(true);
    expect(outputOf(fetches[0])).toMatch(/^línea 1\n[\s\S]*Cut from/);
  });

  test("has its output filtered as its command's", async () => {
    const tap = `TAP version 13\n${numbered(300, (n) => `ok ${n} - case ${n}`)}not ok 301 - broken\n1..301\n`;
    const scripts = { test: `${awaitFile("a")}; cat run.tap; echo watching; sleep 600` };
    const pi = await startAttended({ files: { "run.tap": tap, "package.json": JSON.stringify({ scripts }) } });
    await pi.bash({ command: "npm test", until: "> test" });
    pi.put({ a: "" });
    const { text } = await pi.bash({ job: 1, until: "^watching", timeout: 60 });
    expect(text).toMatch(/not ok 301 - broken[\s\S]*filtered\. Full output/);
    expect(text).not.toContain("case 150");
  });

  test("is stopped with its children, which may clean up first", async (context) => {
    needs(context, "timeout", "ps");
    const pi = await startAttended();
    const children = `(trap '' TERM; exec sleep 600) & echo $! > deaf; timeout 600 sleep 600 & echo $! > apart`;
    await pi.bash({ command: `trap 'echo cleaned' TERM; ${children}; sleep 0.2; echo up; wait`, until: "up" });
    const stopped = await pi.bash({ job: 1, stop: true });
    expect([stopped.text, stopped.isError]).toEqual(["cleaned\n\n[Job 1 was stopped.]", false]);
    await eventually(() => ["deaf", "apart"].map(pi.pid).filter(isRunning)).toEqual([]);
    expect(pi.news()).toEqual([]);
  });

  test("keeps a silent child that its shell left", async () => {
    const pi = await startAttended();
    await pi.bash({ command: "sleep 600 & echo $! > pid", background: true });
    await pi.bash({ job: 1, stop: true });
    await eventually(() => isRunning(pi.pid("pid"))).toBe(false);
  });

  test("is killed at its timeout", async () => {
    const pi = await startAttended();
    await pi.start("sleep 600", { timeout: 2 });
    expect((await pi.bash({ job: 1, timeout: 60 })).text).toBe("Command timed out after 2 seconds");
  });

  test.each([
    [{ job: 7 }, /^There is no job 7\. None is running\./],
    [{ job: 1, command: "touch ran" }, /command or job, not both/],
    [{ command: "touch ran", stop: true }, /stop needs job/],
    [{ background: true }, /give command, or job/],
    [{ command: "touch ran &\n", background: true }, /ends in &/],
    [{ command: "touch ran", timeout: -1 }, /Invalid timeout/],
  ])("refuses %j", async (input, reason) => {
    const pi = await startAttended();
    const { text, isError } = await pi.bash(input);
    expect([text, isError, has(pi, "ran")]).toEqual([expect.stringMatching(reason), true, false]);
  });

  test("is refused beside sixteen others", async () => {
    const pi = await startAttended();
    const results = await pi.callAll(Array(17).fill(["bash", { command: "echo up; sleep 600", until: "up" }]));
    expect(results.findIndex(({ isError }) => isError)).toBe(16);
    expect(results[16].text).toMatch(/at most 16 jobs.*Running: 1 \("echo up; sleep 600"\)/);
  });

  test("is stopped, and says so, before its unread output fills the disk", async () => {
    const pi = await startAttended();
    await pi.start(`${awaitFile("a")}; yes ${"x".repeat(999)}`);
    pi.faux.setResponses([fauxAssistantMessage("Noted.")]);
    pi.put({ a: "" });
    await eventually(pi.news).toEqual([expect.stringMatching(/no room for its output: over 256 MiB.*gives its 25\d/)]);
    await pi.session.waitForIdle();
  });
});

describe("a foreground command", () => {
  test("becomes a job when it takes too long, and the rest of its reply does not overtake it", async () => {
    const pi = await startAttended({ after: 1 });
    const [slow, skipped, waited] = await pi.callAll([
      ["bash", { command: `echo early; ${awaitFile("a")}; echo late` }],
      ["bash", { command: "touch a" }],
      ["bash", { job: 1 }],
    ]);
    expect(slow.text + waited.text).toMatch(/^early\n\n\[Not done after 1 s\. Job 1 is running\./);
    expect(skipped.text).toBe("Not run: an earlier command of this reply has not ended. It is job 1.");
    const [, ended] = await pi.callAll([
      ["bash", { command: "touch a" }],
      ["bash", { job: 1, timeout: 60 }],
    ]);
    expect(ended.text).toBe("late\n\n[Job 1 exited with code 0.]");
  });

  test("with a timeout is waited for, and killed at it", async () => {
    const pi = await startAttended({ after: 1 });
    const { text } = await pi.bash({ command: "printf partial; sleep 600", timeout: 1.5 });
    expect([text, pi.signals]).toEqual(["partial\n\nCommand timed out after 1.5 seconds", []]);
  });

  // On a busy machine the child may fall silent for long enough to be let go, as Pi would.
  test("is not held by a child that keeps printing, which becomes a job", { retry: 4 }, async () => {
    const pi = await startAttended();
    const { text } = await pi.bash({ command: "(while :; do echo tick; sleep .04; done) & echo $! > pid; sleep 1" });
    expect(text).toMatch(/^(?:tick\n)+/);
    expect(text).toContain("Job 1 is still running, though its shell exited with code 0.");
    expect((await pi.bash({ job: 1, until: "tick" })).text).toMatch(/^tick\n/);
    await pi.bash({ job: 1, stop: true });
    await eventually(() => isRunning(pi.pid("pid"))).toBe(false);
  });

  test("leaves a silent child alone, as Pi does", async () => {
    const pi = await startAttended();
    expect((await pi.bash({ command: `(${awaitFile("a")}; touch lived) & echo hi` })).text).toBe("hi\n");
    pi.put({ a: "" });
    await eventually(() => has(pi, "lived")).toBe(true);
    expect(pi.signals).toEqual([]);
  });

  test("shows its unfinished line as it runs, and Esc stops it but no job", async () => {
    const pi = await startAttended();
    await pi.start("echo $$ > job; sleep 600");
    pi.session.subscribe(({ type, partialResult }) => {
      if (type === "tool_execution_update" && textOf(partialResult.content) === "working") void pi.session.abort();
    });
    const { text } = await pi.bash({ command: "sleep 600 & echo $! > pid; printf working; wait" });
    expect(text).toBe("working\n\nCommand aborted");
    await eventually(() => isRunning(pi.pid("pid"))).toBe(false);

    pi.session.subscribe(({ type }) => type === "tool_execution_update" && setTimeout(() => pi.session.abort(), 50));
    expect((await pi.bash({ job: 1, timeout: 600 })).text).toContain("Job 1 is running.");
    expect(isRunning(pi.pid("job"))).toBe(true);
  });
});

describe("a job's end", () => {
  test("wakes an idle model once, with none of its output", async () => {
    const pi = await startAttended();
    await pi.start(`${awaitFile("a")}; cat a; exit 2`);
    pi.faux.setResponses([calling({ job: 1 }), fauxAssistantMessage("It failed.")]);
    pi.put({ "a.new": "result\n" });
    await pi.session.executeBash("mv a.new a");
    await eventually(() => pi.session.getLastAssistantText()).toBe("It failed.");
    expect(pi.news()).toEqual([
      expect.stringMatching(
        /^Job 1 \("echo up; .*"\) exited with code 2\. bash \{job: 1\} gives its 7 B of new output\.$/,
      ),
    ]);
    expect(textOf(pi.session.messages.at(-2).content)).toMatch(/^result\n/);
  });

  test("reaches a working model with its next request, at no extra turn", async () => {
    const pi = await startAttended();
    await pi.start(awaitFile("a"));
    let lastSeen;
    pi.faux.setResponses([
      calling({ command: `touch a; ${awaitFile("b")}` }),
      ({ messages }) => {
        lastSeen = JSON.stringify(messages.at(-1));
        return fauxAssistantMessage("Done.");
      },
    ]);
    const run = pi.session.prompt("Go on.");
    await eventually(() => pi.signals.at(-1)).toEqual([]);
    pi.put({ b: "" });
    await run;
    expect([lastSeen, pi.replies()]).toEqual([expect.stringContaining("exited with code 0"), 4]);
  });

  test("wakes nobody after the user has stopped the run", async () => {
    const pi = await startAttended();
    await pi.start(awaitFile("a"));
    pi.session.subscribe(({ type }) => type === "tool_execution_start" && void pi.session.abort());
    await pi.bash({ command: "sleep 600" });
    const replies = pi.replies();
    pi.put({ a: "" });
    await eventually(pi.news).toHaveLength(1);
    expect([pi.session.isIdle, pi.replies()]).toEqual([true, replies]);
  });

  test("wakes a model that restarts it only three times", async () => {
    const pi = await startAttended();
    const restart = (n) => [calling({ command: `echo up; ${awaitFile(n)}`, until: "up" }), fauxAssistantMessage("Up.")];
    pi.faux.setResponses([1, 2, 3, 4, 5].flatMap(restart));
    await pi.session.prompt("Keep it up.");
    for (const n of [1, 2, 3, 4]) {
      pi.put({ [n]: "" });
      await eventually(pi.news).toHaveLength(n);
      await pi.session.waitForIdle();
    }
    expect(pi.replies()).toBe(8);
  });
});

test("the person sees jobs and stops them, which wakes nobody", async () => {
  const pi = await startAttended();
  const say = (words) => pi.session.prompt(`/hashline ${words}`).then(() => pi.notices.at(-1));
  expect(await say("jobs")).toBe("No job is running.");
  await pi.start("sleep 600 #\x1b[2J");
  expect(pi.statuses.at(-1)).toBe("job 1: echo up; sleep 600 #\\u001b[2J (/hashline stop)");
  await pi.start("echo $$ > pid; sleep 700");
  expect(pi.signals.at(-1)[1]).toEqual({
    id: 2,
    command: expect.stringContaining("700"),
    startedAt: expect.any(Number),
  });
  for (const words of ["jobs", "stop"]) expect(await say(words)).toMatch(/^Running jobs\n {2}1 .*\\u001b.*\n {2}2 /);
  expect(await say("stop 2 9")).toMatch(/^No job "9" is running, so none was stopped/);
  expect(await say("stop 2")).toMatch(/^Stopped job 2/);
  expect([isRunning(pi.pid("pid")), pi.news()]).toEqual([false, [expect.stringContaining("stopped by the user")]]);
  await say("stop");
  expect([pi.statuses.at(-1), pi.signals.at(-1), pi.replies()]).toEqual([undefined, [], 4]);
});
