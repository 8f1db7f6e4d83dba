// From the desk to the phone and back, with real Pi in a real terminal and the page in a real browser.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { eventually, isRunning, startHub } from "../../../remote/support.ts";
import { usePages } from "../../../remote/web/support.ts";
import { needsPosix } from "../../../support/programs.ts";
import { makeProject, writeFiles } from "../../../support/project.ts";
import { openPi, storedIn } from "./support.ts";

const ANSWER = "The first half of a long answer comes now, and then § its second half follows.";
const EDIT = ["edit", { path: "price.txt", edits: [{ replace: { old_text: "ten", new_text: "twelve" } }] }];
const SCRIPTS = { "raise the price": [{ text: ANSWER, calls: [["read", { path: "price.txt" }], EDIT, ["ask", {}]] }] };

const site = usePages(() => {
  const root = makeProject({ "scripts.json": JSON.stringify(SCRIPTS) });
  return { roots: [root], env: { SCRIPTED_MODEL_FILE: join(root, "scripts.json") } };
});

it.for([
  ["with the server running", false],
  ["with the server killed at each point", true],
])("a session has one history %s", { timeout: 400_000 }, async ([name, isKilled], context) => {
  needsPosix(context, "SIGKILL");
  const desk = { cwd: join(site.hub.roots[0], name), env: site.hub.env };
  mkdirSync(desk.cwd);
  writeFiles(desk.cwd, { "price.txt": "ten\n" });
  const price = () => readFileSync(join(desk.cwd, "price.txt"), "utf8");
  let phone;
  /** `meanwhile` happens with no server. */
  async function point(meanwhile = () => {}) {
    if (!isKilled) return meanwhile();
    process.kill(site.hub.pid, "SIGKILL");
    await eventually(() => !isRunning(site.hub.pid));
    await phone?.page.shows("Reconnecting");
    await meanwhile();
    site.hub = await startHub({ roots: site.hub.roots, env: site.hub.env });
    if (!phone) return;
    phone.relay.port = site.hub.port;
    await phone.page.evaluate(() => dispatchEvent(new Event("online")));
    await eventually(async () => !(await phone.page.shows("")).includes("Reconnecting"));
  }

  let terminal;
  await point(async () => {
    terminal = await openPi(desk);
    await terminal.say("raise the price", "The first half of a long answer");
  });
  const isLive = ({ cwd, terminal, state }) => cwd === desk.cwd && terminal && state === "working";
  const { id } = await eventually(async () => (await site.ask("list")).sessions.find(isLive));
  phone = await site.behindRelay(id);
  const { page } = phone;
  expect(await page.shows("The first half of a long answer")).not.toContain("second half");
  await page.shows(/in a terminal/i);
  await terminal.shows("Attached: ");
  await page.say("and tell me", "Queue");
  await terminal.shows("Follow-up: and tell me");

  await point();
  await page.shows("Queued and tell me");
  writeFiles(desk.cwd, { "rest-of-answer": "" });
  await Promise.all([page.shows("Deploy?"), terminal.shows("Deploy?")]);
  await point();
  await page.push("Yes");
  await point(() => terminal.shows("You said: and tell me"));
  await page.shows("You said: and tell me");
  await page.idle();
  expect(price()).toBe("twelve\n");

  await page.getByRole("link", { name: "Changes" }).click();
  await page.getByLabel("Since which prompt").selectOption({ label: "Since 1: raise the price" });
  await page.locator(".review ins", { hasText: "twelve" }).waitFor();
  await page.push("Undo prompt 1");
  await page.button("Yes").waitFor();
  await point();
  await page.push("Yes");
  await Promise.all([page.shows("Undid prompt 1"), terminal.shows("Undid prompt 1")]);
  expect(price()).toBe("ten\n");

  await point(() => terminal.quit());
  await eventually(async () => !/in a terminal/i.test(await page.shows("")));
  await page.say("from the sofa");
  await page.shows("You said: from the sofa");
  await page.idle();

  await point(async () => {
    terminal = await openPi(desk, ["-c"], "You said: from the sofa");
  });
  await page.shows(/in a terminal/i);
  await terminal.say("back at the desk");
  await page.shows("You said: back at the desk");
  await point();
  await page.say("the last word");
  await Promise.all([page.shows("You said: the last word"), terminal.shows("You said: the last word")]);

  const prompts = ["raise the price", "and tell me", "from the sofa", "back at the desk", "the last word"];
  const [stored, ...others] = storedIn(desk);
  expect([stored.prompts, others]).toEqual([prompts, []]);
  expect(stored.messages.filter(({ role }) => role === "assistant").map(({ content }) => content[0].text)).toEqual([
    ANSWER,
    "Done.",
    ...prompts.slice(1).map((prompt) => `You said: ${prompt}`),
  ]);
  expect(JSON.stringify(stored.messages)).toContain("confirmed: true");
  expect(await page.locator(".prompt p").allInnerTexts()).toEqual(prompts);
  expect((await page.shows(ANSWER)).split("The first half")).toHaveLength(2);
  await page.holds("", 0);
});
