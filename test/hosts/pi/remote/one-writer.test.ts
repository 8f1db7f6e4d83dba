// Two Pis never write one session file.
import { appendFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, isRunning, START_JOB, script, startHub, storeSession } from "../../../remote/support.ts";
import { makeProject, writeFiles } from "../../../support/project.ts";
import { openPi, runPi, storedIn } from "./support.ts";

const newDesk = () => ({ cwd: makeProject(), env: { PI_CODING_AGENT_DIR: makeProject() } });
const promptsIn = (desk) => storedIn(desk).map(({ prompts }) => prompts);
const heldBy = ({ pid }) => new RegExp(`This session is open in another Pi, .*\\(process ${pid}\\)`);

describe("with no server", () => {
  it("a second Pi is told where the first is, and can fork; a killed one holds nothing", async () => {
    const desk = newDesk();
    const first = await openPi(desk);
    await first.say("one");
    const [{ file, id }] = storedIn(desk);
    for (const args of [
      ["-c", "-p", "no"],
      ["--session", file, "--mode", "json", "no"],
    ]) {
      const { code, stderr } = await runPi(desk, args);
      expect([code, stderr]).toEqual([1, expect.stringMatching(heldBy(first))]);
      expect(stderr).toContain(`pi --fork ${id}`);
    }
    const quitter = await openPi(desk, ["-c", "never sent"], heldBy(first));
    quitter.press("Escape");
    await quitter.exited;
    const second = await openPi(desk, ["-c", "in the copy"], heldBy(first));
    second.press("Enter");
    await second.shows("You said: in the copy");
    expect((await runPi(desk, ["-c", "-p", "no"])).stderr).toMatch(heldBy(second));

    await first.kill();
    expect((await runPi(desk, ["--session", id, "-p", "two"])).stdout).toBe("You said: two\n");
    expect(promptsIn(desk)).toEqual([
      ["one", "two"],
      ["one", "in the copy"],
    ]);
  });

  it("the claim follows /new, /fork and /resume", async () => {
    const desk = newDesk();
    const stored = storeSession(desk.env.PI_CODING_AGENT_DIR, desk.cwd, { name: "Wanted", turns: 2, at: 1.7e12 });
    const isFree = async (file) => (await runPi(desk, ["--session", file, "-p", "/say free"])).code === 0;
    const first = await openPi(desk, ["-c"]);
    const second = await openPi(desk);
    await second.say("/resume", /Resume Session.*Wanted/s);
    second.press("Enter");
    await second.shows(heldBy(first));
    second.press("Escape");
    await eventually(() => !second.screen().includes("Stay here"));
    await second.say("still my own");

    await first.say("/fork", "Fork from Message");
    first.press("Enter");
    await first.shows("Forked to new session");
    const fork = storedIn(desk).at(-1);
    expect([fork.prompts, await isFree(fork.file)]).toEqual([["Question 0"], false]);
    first.press("C-c");
    await first.say("/new", "New session started");
    await first.say("/name Other", "Other");
    expect(await isFree(fork.file)).toBe(true);

    const own = storedIn(desk).find(({ prompts }) => prompts[0] === "still my own");
    await second.say(`/open ${stored.file}`, "Question 1");
    expect(await Promise.all([isFree(stored.file), isFree(own.file)])).toEqual([false, true]);
    await first.say(`/open ${stored.file}`, heldBy(second));
    first.press("Enter");
    await first.shows("Question 1");
    await first.say("in a copy");
    expect(promptsIn(desk)[0]).toEqual(["Question 0", "Question 1"]);
    expect(promptsIn(desk).at(-1)).toEqual(["Question 0", "Question 1", "in a copy"]);
  });

  it("of several that start at once, one at a time gets the file", async () => {
    const desk = newDesk();
    await runPi(desk, ["-p", "first"]);
    const prompt = script({ calls: [["wait_for", { file: "go-on" }]] });
    const runs = [1, 2, 3].map(() => runPi(desk, ["-c", "-p", prompt]));
    let ended = 0;
    for (const run of runs) void run.then(() => ended++);
    await eventually(() => ended === 2);
    writeFiles(desk.cwd, { "go-on": "" });
    expect((await Promise.all(runs)).map(({ code }) => code).sort()).toEqual([0, 1, 1]);
    expect(promptsIn(desk)).toEqual([["first", prompt]]);
  });
});

describe("beside a server", () => {
  async function serve() {
    const hub = await startHub();
    onTestFinished(hub.stop);
    const client = await hub.greet({ updates: true });
    const piOf = async () => Number((await client.request({ type: "bash", command: "echo $PPID" })).data.output);
    const sees = (text) =>
      client.frame(({ type, messages }) => type === "snapshot" && JSON.stringify(messages).includes(text));
    await client.run("in the page");
    return { hub, client, piOf, sees, desk: { cwd: hub.roots[0], env: hub.env } };
  }

  it("an idle Pi gives way to print mode, and reads again what a Pi without the package wrote", async () => {
    const { client, piOf, sees, desk } = await serve();
    const first = await piOf();
    expect((await runPi(desk, ["-c", "-p", "at the desk"])).stdout).toBe("You said: at the desk\n");
    expect(isRunning(first)).toBe(false);
    await sees("You said: at the desk");
    await client.run("in the page again");
    const second = await piOf();
    await runPi(desk, ["-c", "-p", "by a stock Pi"], true);
    await client.run("and again");
    await sees("You said: by a stock Pi");
    expect(await piOf()).toBe(second);
    expect(promptsIn(desk)).toEqual([
      ["in the page", "at the desk", "in the page again", "by a stock Pi", "and again"],
    ]);
    expect(client.frames.filter(({ type }) => type === "error")).toEqual([]);

    const message = { role: "user", content: "on a branch of its own", timestamp: 1 };
    const entry = { type: "message", id: "apart", parentId: null, timestamp: new Date(), message };
    appendFileSync(storedIn(desk)[0].file, `${JSON.stringify(entry)}\n`);
    await client.frame(({ method, message }) => method === "notify" && message.includes("a second branch"));
    expect(JSON.stringify(await client.request({ type: "get_messages" }))).toContain("You said: and again");
  });

  it("a Pi at work, or with a job, does not, and the terminal can attach to it", async () => {
    const { client, piOf, desk } = await serve();
    const pid = await piOf();
    await client.run(START_JOB);
    expect((await runPi(desk, ["-c", "-p", "no"])).stderr).toMatch(/at work under pi-server.*pi-client --session/);
    await client.request({ type: "prompt", message: "/hashline stop 1" });
    await client.frame(({ type, jobs }) => type === "state" && jobs?.length === 0);
    await client.request({
      type: "prompt",
      message: script({ calls: [["wait_for", { file: "go-on" }]] }, { text: "Went on." }),
      streamingBehavior: "followUp",
    });
    await client.close();
    const terminal = await openPi(desk, ["-c"], heldBy({ pid }));
    terminal.press("Down", "Enter");
    await terminal.shows(/pi-client.*Connected/s);
    writeFiles(desk.cwd, { "go-on": "" });
    await terminal.shows(/Assistant.*\n *Went on\./s);
    await terminal.say("attached");
    terminal.press("C-d");
    expect((await terminal.exited).exitCode).toBe(0);
    expect(promptsIn(desk)[0].at(-1)).toBe("attached");
  });
});
