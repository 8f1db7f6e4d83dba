// The page in real Chromium: the size of its code, and the time until a long session, or a large diff, can be read.
import { join } from "node:path";
import { bundlePage } from "../src/remote/web/assets.ts";
import { script, startHub, storeSession } from "../test/remote/support.ts";
import { CHROMIUM, DEVICES, launchBrowser } from "../test/support/browser.ts";
import { findProgram } from "../test/support/programs.ts";
import { writeFiles } from "../test/support/project.ts";
import { alternate, median, printTable, sourceLines, times } from "./support.ts";

const MESSAGES = { short: 10, long: 5000 };
const ANSWER = `${"A sentence with **bold** words and some `code` in it. ".repeat(8)}\n\n- One\n- Two\n\n\`\`\`js\n${"run();\n".repeat(8)}\`\`\``;

const CHANGED_FILES = { few: 2, many: 200 };

async function printSizes() {
  const assets = [...(await bundlePage())].filter(([path]) => !/icon\.png|manifest/.test(path));
  const rowOf = ([path, { body, gzipped }]) => [path, body.length / 1000, gzipped.length / 1000];
  const { first, later } = Object.groupBy(assets.map(rowOf), ([path]) =>
    path.includes("highlight") ? "later" : "first",
  );
  const total = (column) => first.reduce((sum, row) => sum + row[column], 0);
  printTable(
    "The page's code, KB (limit: 100 compressed, for the first load)",
    ["File", "Plain", "gzip"],
    [...first, ["The first load", total(1), total(2)], ...later],
  );
}

/** By the page's own clock, from the click on Changes to the frame after every file is listed, and those on the screen have coloured diffs. */
async function timeToReview(browser, address, count) {
  const page = await browser.newPage(DEVICES.phone);
  await page.goto(address);
  const ms = await page.getByRole("link", { name: "Changes" }).evaluate(async (link, wanted) => {
    const start = performance.now();
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const isDrawn = (file) => file.getBoundingClientRect().top > innerHeight || file.querySelector("ins .hljs-keyword");
    link.click();
    for (let files = []; files.length < wanted || !files.every(isDrawn); await frame())
      files = [...document.querySelectorAll(".changed")];
    return performance.now() - start;
  }, count);
  await page.context().close();
  return ms;
}

async function printReview(hub, browser, link) {
  const sides = {};
  for (const [name, count] of Object.entries(CHANGED_FILES)) {
    const cwd = join(hub.roots[0], name);
    writeFiles(
      cwd,
      Object.fromEntries(
        Array.from({ length: 1000 }, (_, at) => [`${at < count ? "a" : "b"}/${at}.ts`, sourceLines(200) + at]),
      ),
    );
    const client = await hub.greet({ cwd, fresh: true });
    await client.run(script({ calls: [["bash", { command: "perl -pi -e 's/99,/99 + 1,/' a/*" }]] }));
    await client.close();
    sides[name] = () => timeToReview(browser, `${link}&session=${client.first.sessionState.sessionId}`, count);
  }
  const first = await sides.many();
  const { few, many } = await alternate(sides, 7, 1);
  printTable(
    "From the tap on Changes to coloured diffs, ms (limit: 1,000)",
    ["Opened", `${CHANGED_FILES.few} files`, `${CHANGED_FILES.many} files`, "Ratio"],
    [
      ["As the server's first", "", first, ""],
      ["Later", few, many, times(many / few)],
    ],
  );
}

/** By the page's own clock, from the navigation in an empty profile to the frame after the last prompt and the field are there. */
async function timeToUsable(browser, address, lastPrompt) {
  const page = await browser.newPage(DEVICES.phone);
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.addInitScript((wanted) => {
    globalThis.usable = new Promise((resolve) => {
      new MutationObserver(() => {
        const last = [...document.querySelectorAll(".prompt p")].at(-1);
        if (last?.textContent !== wanted || !document.querySelector("textarea")) return;
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }).observe(document, { childList: true, subtree: true });
    });
  }, lastPrompt);
  await page.goto(address, { waitUntil: "domcontentloaded" });
  const ms = await page.evaluate(() => globalThis.usable);
  const { metrics } = await tools.send("Performance.getMetrics");
  await page.context().close();
  return { ms, cpu: 1000 * metrics.find(({ name }) => name === "TaskDuration").value };
}

export async function page() {
  await printSizes();
  const chromium = findProgram(...CHROMIUM);
  if (!chromium) return console.log(`\nThe page's timings are skipped: none of ${CHROMIUM.join(", ")} is on PATH.`);
  const [hub, browser] = [await startHub(), await launchBrowser(chromium)];
  try {
    const { link } = await hub.pair();
    const admin = await hub.greet({ lobby: true });
    const cpu = { short: [], long: [] };
    const sidesOf = (prepare) =>
      Object.fromEntries(
        Object.entries(MESSAGES).map(([name, count]) => {
          const { id } = storeSession(hub.env.PI_CODING_AGENT_DIR, hub.roots[0], { turns: count / 2, answer: ANSWER });
          const side = async () => {
            await prepare(id);
            const sample = await timeToUsable(browser, `${link}&session=${id}`, `Question ${count / 2 - 1}`);
            cpu[name].push(sample.cpu);
            return sample.ms;
          };
          return [name, side];
        }),
      );
    const cases = {
      "Its Pi runs": await alternate(
        sidesOf(async (session) => (await hub.greet({ session, share: true })).close()),
        7,
        1,
      ),
      "It is stored": await alternate(
        sidesOf((session) => admin.ask("stop", { session })),
        7,
        1,
      ),
      "Of that, the page's own CPU time": { short: median(cpu.short), long: median(cpu.long) },
    };
    await admin.close();
    printTable(
      "From opening the link to a usable session, ms (limit: 1,000)",
      ["Session", `${MESSAGES.short} messages`, `${MESSAGES.long} messages`, "Ratio"],
      Object.entries(cases).map(([name, { short, long }]) => [name, short, long, times(long / short)]),
    );
    await printReview(hub, browser, link);
  } finally {
    await browser.close();
    await hub.stop();
  }
}
