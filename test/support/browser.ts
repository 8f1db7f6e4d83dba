// A real browser, as a phone or at a desk.
import { chromium, firefox } from "playwright-core";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome", "chrome", "Google Chrome"];

export const FIREFOX = ["firefox", "firefox-esr"];
/** `PAGE_BROWSER=firefox` runs the page's tests in Firefox. */
export const inFirefox = process.env.PAGE_BROWSER === "firefox";

export const DEVICES = {
  phone: { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
  desk: { viewport: { width: 1200, height: 800 } },
};

export const launchBrowser = (executablePath) =>
  /firefox/.test(executablePath)
    ? // The browser as it is shipped, driven by WebDriver BiDi.
      firefox.launch({ executablePath, channel: "moz-firefox" })
    : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

/** A browser profile of its own, with one page. `complaints` gathers its errors, and what its policy blocked. */
export async function openPage(browser, address, device, options = {}) {
  const context = await browser.newContext({ ...DEVICES[device], reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(40_000);
  return openTab(context, address);
}

export async function openTab(context, address) {
  const page = Object.assign(await context.newPage(), { complaints: [], requested: [] });
  page.on("pageerror", (error) => page.complaints.push(error.stack));
  page.on("console", (message) => {
    // Tests cut the network on purpose.
    if (message.type() === "error" && !/^WebSocket|net::ERR_/.test(message.text()))
      page.complaints.push(message.text());
  });
  page.on("request", (request) => page.requested.push(request.url()));
  await page.goto(address);
  return page;
}
