// Reviewing the agent's work on the page.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { failureOf } from "../../../src/remote/web/page/transcript/refusal.ts";
import { makeProject, repoRoot, writeFiles } from "../../support/project.ts";
import { eventually, script } from "../support.ts";
import { usePages } from "./support.ts";

const CART = "/* The cart,\n   in cents. */\nexport function shipping(total) {\n  return total > 50 ? 0 : 499;\n}\n";
const MARKUP = '<img src="x" onerror="document.title = 1"> &amp; </span><span class="hljs-keyword">';
const runs = (command) => [{ calls: [["bash", { command }]] }];
const SCRIPTS = {
  "ship free": runs("node -e 'fs.writeFileSync(`cart.js`, fs.readFileSync(`cart.js`, `utf8`).replace(50, 40))'"),
  "take notes": [{ calls: [["write", { path: "docs/notes.md", content: "# Notes\n" }]] }],
  "touch all": runs("node -e 'for (const name of fs.readdirSync(`.`)) fs.appendFileSync(name, `last ${name}\\n`)'"),
};

const site = usePages(() => ({
  roots: [makeProject()],
  env: { SCRIPTED_MODEL_FILE: join(makeProject({ "scripts.json": JSON.stringify(SCRIPTS) }), "scripts.json") },
}));

/** A page on a new project, in whose session these prompts have run. */
async function openProject(name, files, ...prompts) {
  const cwd = join(site.hub.roots[0], name);
  writeFiles(cwd, files);
  const client = await site.hub.greet({ cwd, fresh: true });
  for (const prompt of prompts) await client.run(prompt);
  await client.close();
  const session = client.first.sessionState.sessionId;
  const page = await site.open("phone", site.linkTo(session));
  const follow = async (link) => {
    // Not so soon after the last that the two could be a double tap.
    await page.waitForTimeout(420);
    await page.getByRole("link", { name: link, exact: true }).click();
  };
  const lines = (selector) =>
    expect.poll(() => page.locator(`.review ${selector}`).allInnerTexts(), { timeout: 60_000 });
  return { cwd, session, page, follow, lines };
}

describe("Changes", () => {
  it("shows coloured diffs since a prompt, quotes a line, and undoes that prompt alone", async () => {
    const { cwd, page, follow, lines } = await openProject("shop", { "cart.js": CART }, "ship free", "take notes");
    await follow("Changes");
    await lines("ins").toEqual(["# Notes"]);
    await page.getByLabel("Since which prompt").selectOption({ label: "Since 1: ship free" });
    await lines(":is(del, ins)").toEqual([
      "  return total > 50 ? 0 : 499;",
      "  return total > 40 ? 0 : 499;",
      "# Notes",
    ]);
    await lines("mark").toEqual(["50", "40"]);
    await lines(".hljs-comment").toEqual(["/* The cart,", "   in cents. */"]);

    await page.field.fill("Why?");
    for (const line of [/> 40/, /> 50/, /Notes/, /Notes/]) await page.push(line);
    const quoted =
      "Why?\n> cart.js:4: return total > 40 ? 0 : 499;\n> cart.js:4 (removed): return total > 50 ? 0 : 499;\n";
    await page.holds(quoted);
    expect(await page.getByRole("button", { pressed: true }).count()).toBe(2);
    await page.checkAccessible();

    await page.push("Undo prompt 1");
    await page.shows(/Undo prompt 1, "ship free"\?\s+Put back 1 file: cart\.js/);
    await page.push("Yes");
    await page.shows("Undid prompt 1");
    expect([readFileSync(join(cwd, "cart.js"), "utf8"), existsSync(join(cwd, "docs/notes.md"))]).toEqual([CART, true]);
    await page.holds(quoted);
    await follow("Changes");
    await page.getByLabel("Since which prompt").selectOption({ label: "Since 1 (undone): ship free" });
    await page.push("Redo");
    await page.push("Yes");
    await page.shows("Took back the undo");

    // It follows what the user changes, and a prompt leads back to the conversation.
    await follow("Changes");
    await lines("ins").toEqual(["# Notes"]);
    writeFiles(cwd, { "docs/notes.md": "# Notes\r\nMore" });
    await page.push("Refresh");
    await lines(".text").toEqual(["# Notes", "More", "… (no line break at the end)"]);
    await page.push("Send");
    await page.shows("You said: Why?");
  });

  it("fetches the diffs of many files as they are reached, and keeps its place under an open file", async () => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`f${100 + at}.txt`, "first\n"]));
    const { page, follow, lines } = await openProject("many", files, "touch all");
    await follow("Changes");
    await page.shows(/60 files \+60 −0.*last f100\.txt/s);
    expect(await page.locator(".review ins").count()).toBeLessThan(30);
    const last = page.getByRole("link", { name: "Open the file f159.txt" });
    await last.scrollIntoViewIfNeeded();
    await page.shows("last f159.txt");
    await follow("Open the file f159.txt");
    await lines(".pane > .listing .text").toEqual(["first", "last f159.txt"]);
    await page.goBack();
    await last.waitFor();
    expect((await last.boundingBox()).y).toSatisfy((y) => y > 0 && y < 800);
    await page.push("Fold all");
    await lines("ins").toEqual([]);
  });
});

describe("Files", () => {
  it("walks and searches the project, keeps a file's text as text, and loads colours only for code", async () => {
    const { page, follow, lines } = await openProject("site", { "web/deep/page.html": `${MARKUP}\n`, "b.bin": "\0" });
    await follow("Changes");
    await page.shows("No prompt of this session has a checkpoint");
    for (const link of ["Files", "web/", "deep/"]) await follow(link);
    await page.shows("page.html");
    await page.checkAccessible();
    expect(page.requested.join()).not.toContain("highlight");
    await follow("page.html");
    await lines(".hljs-name").toEqual(["img", "span", "span"]);
    await lines(".text").toEqual([MARKUP]);
    expect(await page.locator(".review img").count()).toBe(0);
    await page.push(/onerror/);
    await page.holds(`> web/deep/page.html:1: ${MARKUP}\n`);
    await page.reload();
    await lines(".text").toEqual([MARKUP]);
    await page.checkAccessible();

    await follow("Back");
    await page.getByRole("searchbox").fill("b.bi");
    await follow("b.bin");
    await page.shows("neither text nor a picture");
    await page.goto(page.url().replace("b.bin", ".."));
    await page.shows(".. is not in the session's folder");
    for (const shown of ["web/", "Ready in site"]) {
      await page.keyboard.press("Escape");
      await page.shows(shown);
    }
  });

  it("are not there for a read-only link, even by their address", async () => {
    const session = site.store({ answer: "On show." });
    const page = await site.open("phone", (await site.hub.pair("--read-only", "--session", session)).link);
    await page.shows("On show.");
    await page.goto(`${site.hub.address}/#session=${session}&view=files`);
    await page.reload();
    expect(await page.shows("On show.")).not.toMatch(/Changes|Files/);
  });
});

it("a refusal says what would have been lost, and folds away what the model was told", async () => {
  const write = script(
    { calls: [["write", { path: "cart.js", content: "" }]] },
    { calls: [["read", { path: "no.js" }]] },
  );
  const { page } = await openProject("refused", { "cart.js": CART }, write);
  await page.shows(/Refused\s+Nothing was changed\. It would have removed lines that the model had not read\./);
  expect(await page.shows(/Failed\s+There is no such file\./)).not.toContain("retry:true");
  await page.getByText("What the model was told").first().click();
  await page.shows("retry:true");
});

it("a call that moves or deletes a file says so in its line", async () => {
  const edit = (path, operation) => ({ calls: [["edit", { path, edits: [operation] }]] });
  const prompt = script(
    { calls: [["read", { path: "b.txt" }]] },
    edit("a.txt", { move_file: "c.txt" }),
    edit("b.txt", { delete_file: true }),
  );
  const { page } = await openProject("moves", { "a.txt": "a\n", "b.txt": "b\n" }, prompt);
  await page.shows(/edit\s+a\.txt → c\.txt\s+moved.*edit\s+b\.txt\s+deleted/s);
});

it("every documented objection has words of its own", () => {
  const [table] = /^\| Objection.*?\n\n/ms.exec(readFileSync(join(repoRoot, "docs/tools.md"), "utf8"));
  const codes = table.match(/(?<=^\| `)[a-z-]+/gm);
  const wordsFor = (code) => failureOf({ error: { code: "unconfirmed", details: { objections: [{ code }] } } }).words;
  expect(codes.filter((code) => !wordsFor(code).startsWith("It would have"))).toEqual([]);
});

it("a background job shows, also after a reload, and is stopped without touching the draft", async () => {
  const start = (command) => ["bash", { command, background: true }];
  const { page } = await openProject("jobs", { a: "" }, script({ calls: [start("sleep 600"), start("sleep 601")] }));
  const jobs = page.getByRole("list", { name: "Background jobs" });
  await expect
    .poll(() => jobs.innerText(), { timeout: 60_000 })
    .toMatch(/Job 1\s+sleep 600\s+Stop\s+Job 2\s+sleep 601/);
  await page.field.fill("a draft");
  await page.checkAccessible();
  await page.push("Sessions");
  await page.shows("2 jobs");
  await page.goBack();
  await page.pushTwice("Stop job 1");
  await eventually(async () => !(await jobs.innerText()).includes("Job 1"));
  await page.reload();
  await page.push("Stop job 2");
  await jobs.waitFor({ state: "detached" });
  await page.holds("a draft");
});
