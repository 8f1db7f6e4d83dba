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

/** Tests cut the network on purpose. */
const NETWORK_ERROR = /^WebSocket|net::ERR_|connection to (the server at )?wss?:/;

export const launchBrowser = (executablePath) =>
  /firefox/.test(executablePath)
    ? // The browser as it is shipped, driven by WebDriver BiDi.
      firefox.launch({ executablePath, channel: "moz-firefox" })
    : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

/** A browser profile of its own, with one page. `complaints` gathers its errors, and what its policy blocked. */
export async function openPage(browser, address, device, options = {}) {
  const context = await browser.newContext({ ...DEVICES[device], reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(90_000);
  return openTab(context, address);
}

export async function openTab(context, address) {
  const page = Object.assign(await context.newPage(), { complaints: [], requested: [] });
  const complain = (text) => NETWORK_ERROR.test(text) || page.complaints.push(text);
  page.on("pageerror", (error) => complain(error.stack));
  page.on("console", (message) => message.type() === "error" && complain(message.text()));
  page.on("request", (request) => page.requested.push(request.url()));
  await page.goto(address);
  return page;
}
