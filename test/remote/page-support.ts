import axe from "axe-core";
import { afterAll, afterEach, beforeEach, expect } from "vitest";
import { CHROMIUM, FIREFOX, inFirefox, launchBrowser, openPage } from "../support/browser.ts";
import { needs } from "../support/programs.ts";
import { eventually, startHub } from "./support.ts";

/** One server and one browser for a test file. Any error on a page, or anything that it loads from elsewhere, fails. */
export function usePages(hubOptions) {
  const pages = [];
  const site = {
    /** `address` defaults to a new session in the first root. */
    async open(device, address, options) {
      const page = await openPage(site.browser, address ?? site.linkTo(await site.newSession()), device, options);
      pages.push(page);
      return Object.assign(page, actionsOf(page, device));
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
    site.hub ??= await startHub(hubOptions());
    site.token ??= (await site.hub.pair()).token;
  });
  afterEach(async () => {
    for (const page of pages.splice(0)) {
      const { origin } = new URL(page.url());
      await page.context().close();
      expect(page.complaints).toEqual([]);
      expect(page.requested.filter((url) => !url.startsWith(`${origin}/`) && !url.startsWith("data:"))).toEqual([]);
    }
  });
  afterAll(() => Promise.all([site.browser?.close(), site.hub?.stop()]));
  return site;
}

function actionsOf(page, device) {
  const actions = {
    field: page.getByRole("textbox", { name: "Message" }),
    log: page.getByRole("log"),
    push: (name) => page.getByRole("button", { name, exact: true })[device === "phone" ? "tap" : "click"](),
    async say(text, button = "Send") {
      await actions.field.fill(text);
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
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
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
