// Captures the page, on a real server and Pi with a scripted model, as docs/images/page.png. Needs Chromium.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { startHub, storeSession } from "../test/remote/support.ts";
import { CHROMIUM, launchBrowser, openPage } from "../test/support/browser.ts";
import { findProgram } from "../test/support/programs.ts";
import { makeProject, repoRoot } from "../test/support/project.ts";
import { anchor, setLine } from "../test/support/rows.ts";

const SHIPPING = "  return total > 50 ? 0 : 4.99;";
const PROMPT = "Ship free from 40, and run the tests.";
const SCRIPTS = {
  [PROMPT]: [
    { thinking: "The threshold will be in the cart.", calls: [["grep", { pattern: "total >" }]] },
    {
      calls: [["edit", { path: "cart.js", edits: [setLine(anchor(2, SHIPPING), "  return total >= 40 ? 0 : 4.99;")] }]],
    },
    { calls: [["bash", { command: "node --test" }]] },
    { text: "Orders of **40 or more** now ship free, and the test in `cart.test.js` passes." },
  ],
  "Deploy the fix": [
    { calls: [["write", { path: "CHANGELOG.md", content: "## 1.4.1\n\n- Retry a refund once.\n" }]] },
    {
      text: "The release needs two steps:\n\n1. Note the fix in `CHANGELOG.md`\n2. Run the deploy script",
      calls: [["bash", { command: "npm run deploy" }]],
    },
  ],
  "Find the slow query": [{ calls: [["bash", { command: "sleep 600" }]] }],
};
const root = makeProject({
  "shop/package.json": '{"type":"module"}',
  "shop/cart.js": `export function shipping(total) {\n${SHIPPING}\n}\n`,
  "shop/cart.test.js":
    'import { ok } from "node:assert";\nimport { shipping } from "./cart.js";\nok(shipping(40) === 0);\n',
  "api/README.md": "",
  "guard.js": `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
    if (!input.command?.includes("deploy")) return;
    return { block: !(await ui.confirm("Deploy to production?", input.command)) };
  });`,
  "scripts.json": JSON.stringify(SCRIPTS),
});
const hub = await startHub({
  roots: [root],
  piArgs: [
    "-e",
    join(repoRoot, "test/support/scripted-model.ts"),
    "-e",
    join(root, "guard.js"),
    "--model",
    "scripted/scripted",
  ],
  env: { SCRIPTED_MODEL_FILE: join(root, "scripts.json") },
});
const browser = await launchBrowser(findProgram(...CHROMIUM));

async function play(folder, message, until) {
  const client = await hub.greet({ cwd: join(root, folder), fresh: true });
  await client.request({ type: "prompt", message });
  await client.frame(({ type, payload }) => (payload?.type ?? type) === until);
  await client.close();
  return client.first.sessionState.sessionId;
}

async function quoteChange(page) {
  await page.getByRole("link", { name: "Changes" }).click();
  await page.getByRole("button", { name: />= 40/ }).click();
  await page.getByRole("button", { pressed: true }).waitFor();
}

async function capture(address, colorScheme, awaited, act) {
  const page = await openPage(browser, address, "phone", {
    colorScheme,
    viewport: { width: 390, height: 660 },
    deviceScaleFactor: 2,
  });
  await page.getByText(awaited).first().waitFor();
  await act?.(page);
  // Colours come after the text.
  await page.waitForLoadState("networkidle");
  const picture = await page.screenshot();
  await page.context().close();
  return `<img src="data:image/png;base64,${picture.toString("base64")}">`;
}

try {
  for (const name of ["Round prices to cents", "Translate the checkout"])
    storeSession(hub.env.PI_CODING_AGENT_DIR, join(root, "shop"), { name, turns: 12 });
  await play("api", "Find the slow query", "tool_execution_start");
  const waiting = await play("api", "Deploy the fix", "extension_ui_request");
  const session = await play("shop", PROMPT, "agent_settled");
  const { link } = await hub.pair();
  const pictures = [
    await capture(link, "light", "Needs you"),
    await capture(`${link}&session=${session}`, "dark", "now ship free"),
    await capture(`${link}&session=${session}`, "dark", "now ship free", quoteChange),
    await capture(`${link}&session=${waiting}`, "light", "to production"),
  ];
  const sheet = await browser.newPage({ viewport: { width: 1658, height: 662 } });
  await sheet.setContent(`<style>
    body { margin: 0; display: flex; justify-content: space-between }
    img { width: 390px; border: 1px solid #8886; border-radius: 20px }
  </style>${pictures.join("")}`);
  await sheet.screenshot({ path: join(repoRoot, "docs/images/page.png"), omitBackground: true });
} finally {
  await browser.close();
  await hub.stop();
  for (const folder of [root, hub.env.PI_CODING_AGENT_DIR]) rmSync(folder, { recursive: true, force: true });
}
