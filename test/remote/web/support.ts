import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { afterAll, afterEach, beforeEach, expect, onTestFinished } from "vitest";
import { CHROMIUM, FIREFOX, inFirefox, launchBrowser, openPage, openTab } from "../../support/browser.ts";
import { needs } from "../../support/programs.ts";
import { eventually, PICTURE, startHub, startRelay, storeSession } from "../support.ts";

const DOUBLE_TAP_MS = 420;

/** One server and one browser for a test file. Any error on a page, or anything that it loads from elsewhere, fails. */
export function usePages(hubOptions) {
  const [pages, tabs] = [[], []];
  const site = {
    /** `address` defaults to a new session in the first root. */
    async open(device, address, options) {
      const page = await openPage(site.browser, address ?? site.linkTo(await site.newSession()), device, options);
      pages.push(page);
      return Object.assign(page, actionsOf(page, device));
    },
    /** Another tab of the same browser. */
    async openTab(beside, device, address) {
      const page = await openTab(beside.context(), address);
      tabs.push(page);
      return Object.assign(page, actionsOf(page, device));
    },
    /** A phone whose network can fail. */
    async behindRelay(session) {
      const relay = await startRelay(site.hub.port);
      onTestFinished(relay.stop);
      const page = await site.open("phone", site.linkTo(session, relay.url.replace("ws", "http")));
      await page.field.waitFor();
      return { relay, page };
    },
    store: (options, cwd = site.hub.roots[0]) => storeSession(site.hub.env.PI_CODING_AGENT_DIR, cwd, options).id,
    async ask(method, fields) {
      const lobby = await site.hub.greet({ lobby: true });
      return lobby.ask(method, fields).finally(lobby.close);
    },
    linkTo: (session, origin = site.hub.address) => `${origin}/#token=${site.token}&session=${session}`,
    async newSession(cwd = site.hub.roots[0]) {
      const client = await site.hub.greet({ cwd, fresh: true });
      await client.close();
      return client.first.sessionState.sessionId;
    },
  };
  beforeEach(async (context) => {
    const [program] = needs(context, inFirefox ? FIREFOX : CHROMIUM);
    site.browser ??= await launchBrowser(program);
    site.hub ??= await startHub(await hubOptions());
    site.token ??= (await site.hub.pair()).token;
  });
  afterEach(async () => {
    for (const tab of tabs.splice(0)) expect(tab.complaints).toEqual([]);
    for (const page of pages.splice(0)) {
      const { origin } = new URL(page.url());
      await page.context().close();
      expect(page.complaints.filter((complaint) => !page.ignores?.test(complaint))).toEqual([]);
      expect(page.requested.filter((url) => !url.startsWith(`${origin}/`) && !url.startsWith("data:"))).toEqual([]);
    }
  });
  afterAll(() => Promise.all([site.browser?.close(), site.hub?.stop()]));
  return site;
}

function actionsOf(page, device) {
  let pushedAt = 0;
  const actions = {
    field: page.getByRole("textbox", { name: "Message" }),
    log: page.getByRole("log"),
    button: (name) => page.getByRole("button", { name, exact: typeof name === "string" }),
    /** Not so soon after the last that the two could be a double tap. */
    async push(name) {
      await sleep(Math.max(0, pushedAt + DOUBLE_TAP_MS - Date.now()));
      await actions.button(name)[device === "phone" && !inFirefox ? "tap" : "click"]();
      pushedAt = Date.now();
    },
    /** Two taps on one spot, whatever the first leaves there. */
    async pushTwice(name) {
      await sleep(DOUBLE_TAP_MS);
      await actions.button(name).hover();
      const { x, y, width, height } = await actions.button(name).boundingBox();
      // A finger's taps are stamped when they land. A driver's are stamped when a busy machine gets round to them.
      await page.evaluate(() => {
        Object.defineProperty(MouseEvent.prototype, "timeStamp", { value: performance.now(), configurable: true });
      });
      await page.mouse.dblclick(x + width / 2, y + height / 2, { delay: 60 });
      await page.evaluate(() => delete MouseEvent.prototype.timeStamp);
      pushedAt = Date.now();
    },
    async attach(count = 1, bytesOf = () => Buffer.from(PICTURE.data, "base64")) {
      const fileAt = (_, at) => ({ name: "dot.png", mimeType: PICTURE.mimeType, buffer: bytesOf(at) });
      await page.locator("input[type=file]").setInputFiles(Array.from({ length: count }, fileAt));
      await page
        .locator(".attached img")
        .nth(count - 1)
        .waitFor({ state: "attached" });
    },
    /** Calls a method of the page's store in IndexedDB. */
    inPictureStore: (method) =>
      page.evaluate(async (name) => {
        const resultOf = (request) =>
          new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
        const database = await resultOf(indexedDB.open("pi / "));
        return resultOf(database.transaction("pictures", "readwrite").objectStore("pictures")[name]());
      }, method),
    /** Waits until the draft is this text, with this many pictures. */
    async holds(text, pictures = 0) {
      const draft = async () => [await actions.field.inputValue(), await page.locator(".attached img").count()];
      await expect.poll(draft, { timeout: 90_000 }).toEqual([text, pictures]);
    },
    /** As when the user switches apps. A headless browser hides no tab by itself. */
    hide: (hidden = true) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, hidden),
    async say(text, button = "Send") {
      await actions.field.fill(text);
      pushedAt = 0;
      await actions.push(button);
    },
    /** Waits for text that can be seen. */
    async shows(pattern) {
      let text;
      const look = async () => {
        text = await page.locator("body").innerText();
        return typeof pattern === "string" ? text.includes(pattern) : pattern.test(text);
      };
      await eventually(look, () => `${pattern} in\n${text}\n${page.complaints}`);
      return text;
    },
    idle: () => page.getByRole("button", { name: "Stop", exact: true }).waitFor({ state: "detached" }),
    /** No finding of axe in light or dark, and nothing wider than the screen. */
    async checkAccessible() {
      await page.evaluate(axe.source);
      for (const colorScheme of inFirefox ? ["light"] : ["light", "dark"]) {
        if (!inFirefox) await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate("axe.run()");
        expect(violations.map(({ id, nodes }) => [colorScheme, id, nodes[0].html, nodes[0].failureSummary])).toEqual(
          [],
        );
      }
      const tooWide = await page.$$eval("html, .scroll, .dock, dialog", (all) =>
        all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className || part.tagName),
      );
      expect(tooWide).toEqual([]);
    },
  };
  return actions;
}
