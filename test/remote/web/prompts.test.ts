// On the page, what the user typed is always in one of the draft, the queue and the history. And Stop is one thing.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { needsPosix } from "../../support/programs.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { eventually, PICTURE, startHub } from "../support.ts";
import { usePages } from "./support.ts";

const SCRIPTS = {
  hold: [{ calls: [["wait_for", { file: "never" }]] }],
  sleep: [{ calls: [["bash", { command: "echo so far; sleep 600" }]] }],
  interview: [{ calls: [["interview", {}]] }],
  "ask later": [{ calls: [["wait_for", { file: "ask-now" }]] }, { calls: [["ask", {}]] }],
  overload: [{ error: "529 overloaded" }],
};

const site = usePages(() => {
  const root = makeProject({ "scripts.json": JSON.stringify(SCRIPTS) });
  const agent = makeProject({ "settings.json": JSON.stringify({ retry: { baseDelayMs: 600_000 } }) });
  const env = {
    SCRIPTED_MODEL_FILE: join(root, "scripts.json"),
    PID_FOLDER: makeProject(),
    PI_CODING_AGENT_DIR: agent,
  };
  return { roots: [root], env };
});
const prompts = (page) => page.locator(".prompt:not(.sending) p").allInnerTexts();

describe("a prompt", () => {
  it("that is queued comes back with its picture, however its run ends", { timeout: 300_000 }, async (context) => {
    needsPosix(context, "signals");
    const session = site.store();
    const { relay, page } = await site.behindRelay(session);
    const endings = {
      "taken back": () => page.push("Take back").then(() => page.push("Stop")),
      "stopped with a double tap": () => page.pushTwice("Stop"),
      "stopped from the list": () => site.ask("stop", { session }),
      "Pi killed": () => process.kill(Number(readFileSync(join(site.hub.env.PID_FOLDER, session))), "SIGKILL"),
      async "server restarted, with the page closed"() {
        const address = page.url();
        await page.goto("about:blank");
        await site.hub.stop();
        site.hub = await startHub({ roots: site.hub.roots, env: site.hub.env });
        relay.port = site.hub.port;
        await page.goto(address);
      },
    };
    for (const [name, end] of Object.entries(endings)) {
      await page.say("hold");
      await page.shows(/running[\s{}]+"file": "never"[\s}]+still waiting/);
      await page.attach();
      await page.say(name, "Queue");
      await page.shows(`Queued ${name}`);
      await end();
      await page.holds(name, 1);
      await page.idle();
      await page.push("Remove attachment 1");
    }
    await page.reload();
    await page.shows("An answer.");
    expect(await prompts(page)).toEqual(["Question 0", ...Object.keys(endings).map(() => "hold")]);
  });

  it("on a connection that died silently shows as being sent, and is whole after a reload", async () => {
    const { relay, page } = await site.behindRelay(site.store());
    await page.attach();
    relay.stall();
    await page.say("into the void");
    await page.shows(/into the void\s+Sending…/);
    await page.reload();
    await page.holds("into the void", 1);
    expect(await prompts(page)).toEqual(["Question 0"]);
  });

  it("keeps more pictures than localStorage holds, in every tab, until they are in the history", async () => {
    const session = site.store();
    const { relay, page } = await site.behindRelay(session);
    // A PNG may have anything after its end.
    const files = Array.from({ length: 6 }, () =>
      Buffer.concat([Buffer.from(PICTURE.data, "base64"), randomBytes(1e6)]),
    );
    await page.attach(files.length, (at) => files[at]);
    await page.field.fill("six photos");
    await page.reload();
    await page.holds("six photos", 6);
    relay.stall();
    await page.push("Send");
    await page.shows(/six photos\s+Sending…/);
    await page.reload();
    await page.holds("six photos", 6);

    const other = await site.openTab(page, "phone", page.url());
    await other.push("Take over");
    await other.push("Remove attachment 1");
    await other.push("Send");
    await other.shows("You said: six photos");
    const viewer = await site.hub.greet({ session, mode: "ro" });
    const sent = viewer.first.messages
      .findLast(({ role }) => role === "user")
      .content.flatMap(({ data }) => data ?? []);
    expect(sent.map((data) => files.findIndex((file) => file.toString("base64") === data))).toEqual([1, 2, 3, 4, 5]);
    await viewer.close();
    await expect.poll(() => other.inPictureStore("count")).toBe(0);
  });

  it("is not sent without a picture that the browser has dropped", async () => {
    const page = await site.open("phone", site.linkTo(site.store()));
    await page.attach();
    await page.inPictureStore("clear");
    await page.say("look at this");
    await page.log.getByText("A picture is no longer in this browser").last().waitFor();
    await page.holds("look at this");
    expect(await prompts(page)).toEqual(["Question 0"]);
    await page.push("Remove attachment 1");
    await page.push("Send");
    await page.shows("You said: look at this");
  });

  it("is one draft in all tabs, until one of them sends it", async () => {
    const first = await site.open("desk", site.linkTo(site.store()));
    await first.field.fill("begun here");
    const second = await site.openTab(first, "desk", first.url());
    await second.push("Take over");
    await second.holds("begun here");
    await second.field.fill("begun here, ended there");
    await first.push("Take over");
    await first.holds("begun here, ended there");
    await second.push("Take over");
    await second.push("Send");
    await first.shows("You said: begun here, ended there");
    await second.field.fill("the next");
    await first.push("Take over");
    await first.holds("the next");
    await first.reload();
    await first.holds("the next");
  });

  it("for an empty session stays within reach, though the session goes", async () => {
    const [drafted, empty] = [await site.newSession(), await site.newSession()];
    const page = await site.open("phone", site.linkTo(drafted));
    await page.field.fill("not yet sent");
    await page.push("Sessions");
    await site.ask("stop", { session: drafted });
    expect((await site.ask("list")).sessions.map(({ id }) => id)).not.toContain(empty);
    await page.getByRole("link", { name: "Draft: not yet sent" }).click();
    await page.pushTwice("Send");
    await page.shows("You said: not yet sent");
    expect(await page.log.innerText()).not.toContain("Stopped");
  });
});

describe("a dialog", () => {
  it("keeps its answer until it arrives, and gives it to the draft if it never can", async () => {
    const { relay, page } = await site.behindRelay(site.store());
    const field = page.getByRole("alertdialog").getByRole("textbox");
    await page.say("/editor");
    await field.fill("a long note");
    relay.down = true;
    relay.cut();
    await page.shows("Reconnecting");
    await page.push("Answer");
    await page.shows("Sending your answer");
    expect(await field.inputValue()).toBe("a long note");
    relay.down = false;
    await page.shows('editor gave "a long note"');
    await page.say("/editor");
    await field.fill("half a note");
    await page.reload();
    expect(await field.inputValue()).toBe("half a note");
    await page.push("Stop");
    await page.holds("half a note");
  });

  it("takes neither the rest of a sentence nor the second tap on Yes", async () => {
    const page = await site.open("desk", site.linkTo(site.store()));
    await page.say("ask later");
    await page.shows("still waiting");
    await page.field.pressSequentially("half a ");
    writeFiles(site.hub.roots[0], { "ask-now": "" });
    await page.shows("Deploy?");
    await page.keyboard.type("sentence");
    await page.pushTwice("Yes");
    await page.shows("Done.");
    await page.holds("half a sentence");
    expect(await prompts(page)).toEqual(["Question 0", "ask later"]);
  });
});

describe("Stop", () => {
  it("ends a run or a command that asks one question after another, a retry, and a run beside a shell", async () => {
    const page = await site.open("desk", site.linkTo(site.store()));
    for (const [text, going, ended] of [
      ["interview", "Question 1?", /interview.*Stopped\./s],
      ["/wizard", "Step 1?", "The wizard is over."],
      ["overload", "Retrying (1/", /overloaded\s+Stopped\./],
    ]) {
      await page.say(text);
      await page.shows(going);
      await page.push("Stop");
      await page.shows(ended);
      await page.idle();
    }
    await page.say("sleep");
    await page.shows("so far\n");
    await page.say("!echo beside; sleep 600");
    await page.shows(/running\s+beside/);
    await page.keyboard.press("Escape");
    await page.idle();
    expect(await page.shows(/sleep 600\s+stopped\s+so far/)).not.toMatch(/Failed|Gave up/);
    await page.shows(/stopped\s+beside/);
  });

  it("from the list keeps a command and its output, also as all that a session holds", async () => {
    const page = await site.open("phone");
    await page.say("!echo so far; sleep 600");
    await page.shows(/running\s+so far/);
    const address = page.url();
    await page.push("Session actions");
    await page.push(/^Stop this session/);
    await page.shows("The session was stopped");
    await page.goto("about:blank");
    await page.goto(address);
    await page.shows(/stopped\s+so far/);
    await eventually(async () => (await site.ask("list")).sessions.some(({ id }) => address.includes(id)));
  });
});
