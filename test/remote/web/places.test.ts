// Nothing moves under the finger, and all is within its reach.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { makeProject, repoRoot } from "../../support/project.ts";
import { eventually, script } from "../support.ts";
import { usePages } from "./support.ts";

const site = usePages(() => ({
  roots: [makeProject({ "shop/a": "", "api/a": "", "web/a": "" })],
  env: { SCRIPTED_MODEL_SPEED: "50" },
}));
const folder = (name) => join(site.hub.roots[0], name);
const openList = (device = "phone") => site.open(device, `${site.hub.address}/#token=${site.token}`);
const topOf = async (page, text) => (await page.log.getByText(text, { exact: true }).boundingBox()).y;
const loaded = (page) => page.locator(".prompt").count();

/** Scrolls to the top, and gives where the first prompt then is, before a page can have come. */
const toTop = (page) =>
  page.log.evaluate((log) => {
    log.scrollTo(0, 0);
    const first = log.querySelector(".prompt p");
    return [first.textContent, first.getBoundingClientRect().y];
  });

describe("the history", () => {
  it("holds still while a page with pictures is added above it, and an answer streams below", async () => {
    const picture = {
      type: "image",
      mimeType: "image/png",
      data: readFileSync(join(repoRoot, "src/remote/web/static/icon.png"), "base64"),
    };
    const promptOf = (turn) => [{ type: "text", text: `Question ${turn}` }, ...(turn < 40 ? [picture] : [])];
    const page = await site.open("phone", site.linkTo(site.store({ turns: 70, promptOf })));
    await page.say(script({ text: "A line.\n\n".repeat(3000) }));
    await page.log.locator(".markdown", { hasText: "A line." }).waitFor();
    const before = await loaded(page);
    const [text, top] = await toTop(page);
    await eventually(async () => (await loaded(page)) > before);
    await eventually(() => page.log.locator("img").evaluateAll((all) => all.every((image) => image.height > 0)));
    await expect.poll(() => topOf(page, text), { timeout: 10_000 }).toBeCloseTo(top, -0.5);
    await page.push("Stop");
  });

  it.each([
    ["nothing", 0],
    ["more than a page", 40],
  ])("stays at the same message across a new connection, when %s was added meanwhile", async (_, added) => {
    const session = site.store({ turns: 100, at: 1e12 });
    const { relay, page } = await site.behindRelay(session);
    await page.shows("Question 99");
    const before = await loaded(page);
    const [text, top] = await toTop(page);
    await eventually(async () => (await loaded(page)) > before);
    relay.down = true;
    relay.cut();
    await page.shows("Reconnecting");
    await site.ask("stop", { session });
    site.store({ id: session, turns: 100 + added, at: 1e12 });
    relay.down = false;
    await page.locator(".banner").waitFor({ state: "detached" });
    await page.log.getByText(`Question ${99 + added}`).waitFor();
    await expect.poll(() => topOf(page, text), { timeout: 30_000 }).toBeCloseTo(top, -0.5);
  });
});

describe("the list", () => {
  it("keeps its order while projects work, and starts one session for a double click", async () => {
    const sessions = ["shop", "api"].map((name) => site.store({ name: `In ${name}` }, folder(name)));
    const page = await openList("desk");
    const order = () => page.locator(".project h2").allInnerTexts();
    await page.shows("In shop");
    const before = await order();
    const behind = await site.hub.greet({ session: sessions[before.indexOf("shop") < before.indexOf("api") ? 1 : 0] });
    await behind.run("to the top");
    behind.send({ type: "command", payload: { type: "prompt", message: "/confirm" } });
    await page.shows("Needs you");
    expect(await order()).toEqual(before);
    await behind.request({ type: "abort" });

    await page.pushTwice("New session in shop");
    await page.shows("Ready in shop");
    const log = (await site.hub.cli(["logs"])).stdout;
    const started = [...log.matchAll(/shop (\w+): Starting Pi/g)].filter(([, id]) => !sessions[0].endsWith(id));
    expect(started).toHaveLength(1);
  });

  it("leaves an old session where it is when it is opened, and itself where it was scrolled to", async () => {
    for (let day = 20; day < 50; day++)
      site.store({ name: `Day ${day}`, at: Date.now() - day * 86_400_000 }, folder("web"));
    const page = await openList();
    for (const name of ["New session", /^Show older/, "Unpair this device"]) {
      expect((await page.button(name).first().boundingBox()).height, name).toBeGreaterThanOrEqual(44);
    }
    await page
      .locator(".project", { hasText: "Day 20" })
      .getByRole("button", { name: /^Show older/ })
      .click();
    const row = page.getByRole("link", { name: "Day 45" });
    await row.scrollIntoViewIfNeeded();
    const before = await row.boundingBox();
    await row.click();
    await page.shows("An answer.");
    await page.push(/^Sessions/);
    await row.waitFor();
    expect([await row.boundingBox(), await row.innerText()]).toEqual([before, expect.stringContaining("45 d ago")]);
  });

  it("finds a session by words in any order, and by a later prompt", async () => {
    const texts = ["Fix the Stripe webhook retry bug", "Now add idempotency keys"];
    site.store({ turns: 2, promptOf: (turn) => texts[turn] });
    const page = await openList();
    for (const [query, count] of [
      ["stripe retry", 1],
      ["stripe nothing", 0],
      ["Idempotency stripe", 1],
    ]) {
      await page.getByRole("searchbox").fill(query);
      await expect
        .poll(() => page.locator(".session-title").allInnerTexts(), { timeout: 30_000 })
        .toEqual(texts.slice(0, count));
    }
  });

  it("says in its sheet that a name is blank or the server out of reach, and renames nothing later", async () => {
    const session = site.store({ name: "As it was" });
    const { relay, page } = await site.behindRelay(session);
    await page.push("Session actions");
    await page.getByLabel("Name", { exact: true }).fill("  ");
    await page.push("Rename");
    await page.shows("Type a name first.");
    relay.down = true;
    relay.cut();
    await page.shows("Reconnecting");
    await page.getByLabel("Name", { exact: true }).fill("Too late");
    await page.push("Rename");
    await page.shows(/out of reach|connection was lost/);
    relay.down = false;
    await site.ask("rename", { session: site.store(), name: "Back again" });
    await page.getByText("Back again").waitFor({ state: "attached" });
    expect((await site.ask("list")).sessions.find(({ id }) => id === session).name).toBe("As it was");
  });
});

it("keeps Send on a small screen, under five pictures and a long draft, and leaves a question room", async () => {
  const page = await site.open("phone", site.linkTo(site.store()), { viewport: { width: 360, height: 380 } });
  await page.say("/confirm");
  await page.shows("Deploy?");
  await page.field.fill("A long draft. ".repeat(200));
  await page.attach(5);
  expect((await page.getByRole("alertdialog").boundingBox()).height).toBeGreaterThan(150);
  await page.push("Yes");
  await page.shows("confirm gave true");
  const { y, height } = await page.button("Send").boundingBox();
  expect(y + height).toBeLessThanOrEqual(380);
  await page.checkAccessible();
});
