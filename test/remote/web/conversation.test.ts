import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { makeProject, repoRoot, writeFiles } from "../../support/project.ts";
import { anchor, setLine } from "../../support/rows.ts";
import { eventually, script } from "../support.ts";
import { usePages } from "./support.ts";

const LONG = `const words = "${"wide ".repeat(60)}";`;
const HOSTILE = [
  '<img src="x" onerror="document.title = 1"><script>document.title = 1</script>',
  "[script](javascript:alert(1)) [data](data:image/png;base64,AAAA) [here](#token=stolen) setup.py",
  "![pixel](http://127.0.0.1:9/pixel.png) [docs](https://example.com/docs)",
].join("\n\n");
const editOf = (text) => ["edit", { path: "a.js", edits: [setLine(anchor(2, "let rate = 19;"), text)] }];
const SCRIPTS = {
  work: [
    { thinking: "Look first.\nThen change it.", calls: [["read", { path: "a.js" }]] },
    { calls: [editOf("let rate = 21;")] },
    { calls: [editOf("let rate = 7;")] },
    { calls: [["bash", { command: "seq -f row-%g 40; exit 3" }]] },
    {
      text: "## Summary\n\n- It is **21** now\n\n| File | Lines |\n|---|--:|\n| `a.js` | 2 |\n\n```js\nlet rate;\n```",
    },
  ],
  rename: [
    { calls: ["one", "two"].map((name) => ["read", { path: `many/${name}.js` }]) },
    {
      calls: [
        ["edit", { path: "many/*.js", edits: [{ replace: { old_text: "oldName", new_text: "newName", all: true } }] }],
      ],
    },
  ],
  fail: [{ error: '400 {"error":{"type":"billing","message":"No credit left"}}' }],
  hostile: [{ thinking: HOSTILE, text: HOSTILE, calls: [["write", { path: "<b>.html", content: HOSTILE }]] }],
  hold: [{ calls: [["wait_for", { file: "released" }]] }, { text: "Held." }],
};

const site = usePages(() => {
  const root = makeProject({
    "src/my notes.md": "",
    "src/price.ts": "",
    "packages/@acme/ui.ts": "",
    "scripts.json": JSON.stringify(SCRIPTS),
  });
  return { roots: [root], env: { SCRIPTED_MODEL_FILE: join(root, "scripts.json") } };
});

describe.each(["phone", "desk"])("the page at %s size", (device) => {
  it("shows thinking, calls, diffs, refusals, failures and Markdown", async () => {
    writeFiles(site.hub.roots[0], { "a.js": `${LONG}\nlet rate = 19;\n` });
    const page = await site.open(device);
    await page.say("work");
    await page.getByRole("heading", { name: "Summary" }).waitFor();
    await page.idle();
    await page.shows(/Thinking\s+Look first\.\s+read\s+a\.js\s+2 lines\s+edit\s+a\.js\s+\+1\s+−1/);
    expect(await page.locator("del, ins").allInnerTexts()).toEqual(["let rate = 19;", "let rate = 21;"]);
    expect(await page.locator("mark").allInnerTexts()).toEqual(["19", "21"]);
    expect(await page.locator(".refused").innerText()).toMatch(
      /Refused.*Nothing was changed.*no longer as it saw them/s,
    );
    await expect.poll(() => page.locator(".code .hljs-keyword").allInnerTexts(), { timeout: 60_000 }).toEqual(["let"]);
    expect(await page.locator(".failed").innerText()).toMatch(/Failed.*earlier lines.*row-40/s);
    expect(await page.getByRole("cell").allInnerTexts()).toEqual(["a.js", "2"]);
    expect(await page.log.innerText()).not.toMatch(/Then change it|row-20/);

    for (const name of ["Thinking", "2 lines", "What the model was told", "earlier lines"])
      await page.log.getByText(name).click();
    await page.shows(/Then change it.*wide wide.*Nothing was written.*let rate = 21;.*row-20/s);
    expect(await page.log.innerText()).not.toMatch(/\d:[0-9a-f]{3}\|/);
    await page.say("fail");
    await page.shows(/The model's provider failed\s+No credit left/);
    await page.shows(/Scripted model.*medium.*% of 128K · \$0\.000/s);
    await page.checkAccessible();
  });

  it("answers all four kinds of dialog, and says in its title that it waits", async () => {
    const page = await site.open(device);
    const question = page.getByRole("alertdialog");
    for (const [command, typed, button, outcome] of [
      ["/confirm", undefined, "Yes", "confirm gave true"],
      ["/confirm", undefined, "No", "confirm gave false"],
      ["/select", undefined, "green", 'select gave "\\u001b[32mgreen"'],
      ["/input", "Ada", "Answer", 'input gave "Ada"'],
      ["/editor", "\nsecond", "Answer", 'editor gave "first line\\nsecond"'],
      ["/input", undefined, "Cancel", "input gave undefined"],
    ]) {
      await page.say(command);
      await question.waitFor();
      await eventually(async () => (await page.title()).startsWith("(1) Waiting"));
      if (typed) await question.getByRole("textbox").fill((await question.getByRole("textbox").inputValue()) + typed);
      if (["Yes", "green", "Answer"].includes(button)) await page.checkAccessible();
      await page.push(button);
      await page.shows(outcome);
    }
    await eventually(async () => !(await page.title()).includes("Waiting"));
  });
});

describe("the page", () => {
  it("keeps what a model or a file says as text", async () => {
    const page = await site.open("desk");
    await page.say("hostile");
    await page.shows("Done.");
    for (const name of ["Thinking", "<b>.html"]) await page.log.locator("summary", { hasText: name }).click();
    await page.shows(/(<img src="x".*){3}/s);
    await page.shows("here (#token=stolen)");
    expect(await page.log.locator("img, script").count()).toBe(0);
    const links = await page.log.getByRole("link").evaluateAll((all) => all.map(({ href, rel }) => `${href} ${rel}`));
    expect(new Set(links)).toEqual(
      new Set(["http://127.0.0.1:9/pixel.png noopener noreferrer", "https://example.com/docs noopener noreferrer"]),
    );
  });

  it("names each file of a diff, and gives more context when asked", async () => {
    const text = "a\nb\nfar\nnear\noldName();\nnear\nfar\n";
    writeFiles(site.hub.roots[0], { "many/one.js": text, "many/two.js": text });
    const page = await site.open("phone");
    await page.say("rename");
    await page.shows("Done.");
    const rows = () => page.locator(".listing").first().locator(".text").allInnerTexts();
    const change = ["near", "oldName();", "newName();", "near"];
    expect(await rows()).toEqual(["many/one.js", ...change, "many/two.js", ...change]);
    await page.shows(/2 files:\s+2× oldName → newName\s+many\/one\.js: 1\s+many\/two\.js: 1/);
    await page.push("More context");
    await eventually(async () => (await rows()).includes("far"));
  });

  it("shows what a write replaced, but not the old lines of a secret", async () => {
    const paths = ["over.txt", ".env"];
    writeFiles(site.hub.roots[0], Object.fromEntries(paths.map((path) => [path, `kept\nold ${path}\n`])));
    const page = await site.open("phone");
    const reads = paths.map((path) => ["read", { path }]);
    await page.say(
      script({ calls: reads }, { calls: paths.map((path) => ["write", { path, content: "kept\nnew\n" }]) }),
    );
    await page.shows("Done.");
    expect(await page.locator("del, ins").allInnerTexts()).toEqual(["old over.txt", "new"]);
  });

  it("steers, queues, takes back and stops", async () => {
    const page = await site.open("phone");
    await page.say("hold");
    await page.shows("still waiting");
    await page.say("sooner", "Steer");
    await page.say("later", "Queue");
    await page.shows(/Steering sooner\s+Queued later/);
    await page.checkAccessible();
    await page.push("Stop");
    await page.idle();
    await page.holds("sooner\n\nlater");

    await page.say("hold");
    await page.shows("still waiting");
    await page.say("wrong", "Queue");
    await page.push("Take back");
    await eventually(async () => (await page.field.inputValue()) === "wrong");
    await page.say("later", "Queue");
    await page.say("sooner", "Steer");
    await page.shows("Steering sooner");
    writeFiles(site.hub.roots[0], { released: "" });
    expect(await page.shows(/You said: sooner.*You said: later/s)).not.toContain("wrong");
  });

  it("shows a shell command's output while it runs", async () => {
    const page = await site.open("desk");
    await page.say("!printf 'first \\033[31m%s\\n' half; sleep 600");
    await page.shows("first half");
    await page.push("Stop");
    await page.shows(/stopped\s+first half/);
  });

  it("works by keyboard alone: completion, the model and the thinking level", async () => {
    const page = await site.open("desk");
    const { keyboard } = page;
    const offered = (name) => page.getByRole("option", { name, selected: true }).waitFor();
    await page.field.waitFor();
    await keyboard.type("see @pric");
    await offered("src/price.ts");
    await page.checkAccessible();
    await keyboard.press("Tab");
    await keyboard.type("and @notes");
    await offered("src/my notes.md");
    await keyboard.press("Tab");
    await keyboard.press("Shift+Enter");
    await keyboard.type("please");
    await keyboard.press("Enter");
    await page.shows(/You said: see @src\/price\.ts and @"src\/my notes\.md"\s+please/);
    await eventually(async () => /^Done\. You said/.test(await page.locator("[aria-live=polite]").innerText()));

    await keyboard.type("@packages/@acme/");
    await offered("packages/@acme/ui.ts");
    await page.field.fill("see @src/prXYZ now");
    for (const _ of "XYZ now") await keyboard.press("ArrowLeft");
    await offered("src/price.ts");
    await keyboard.press("Tab");
    await page.holds("see @src/price.ts now");
    await page.field.fill("");

    await keyboard.type("/thin");
    await offered("/thinking");
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await page.getByRole("dialog", { name: "Choose a thinking level" }).waitFor();
    await page.checkAccessible();
    for (const key of ["Tab", "Tab", "Enter"]) await keyboard.press(key);
    await page.getByRole("button", { name: "Thinking: minimal" }).waitFor();
    await keyboard.type("/modle");
    await keyboard.press("Enter");
    await page.shows("Did you mean /model?");
    await page.holds("/modle");
    await page.field.fill("/tmp is full");
    await keyboard.press("Enter");
    await page.shows(/no command \/tmp.*send it again/);
    await keyboard.press("Enter");
    await page.shows("You said: /tmp is full");

    await page.getByRole("button", { name: "Model: Scripted model" }).press("Enter");
    await page.getByRole("button", { name: /^Second model/ }).press("Enter");
    await page.getByRole("button", { name: "Model: Second model" }).waitFor();
  });

  it("sends pictures, makes a large one fit, and names a file that is none", async () => {
    const session = await site.newSession();
    const page = await site.open("phone", site.linkTo(session));
    const photo = await page.evaluate(() => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 4000, height: 1000 });
      return canvas.toDataURL().split(",")[1];
    });
    const choose = (files) => page.locator("input[type=file]").setInputFiles(files);
    await choose(join(repoRoot, "src/remote/web/static/icon.png"));
    await page.getByAltText("Attachment 1").waitFor();
    await choose([
      { name: "photo.png", mimeType: "image/png", buffer: Buffer.from(photo, "base64") },
      { name: "notes.png", mimeType: "image/png", buffer: Buffer.from("no picture") },
    ]);
    await page.shows("notes.png is not a picture");
    await page.checkAccessible();
    await page.reload();
    await page.getByAltText("Attachment 2").waitFor();
    await page.say("look");
    await page.shows("You said: look");
    const widths = () => page.log.getByRole("img").evaluateAll((all) => all.map((image) => image.naturalWidth));
    await expect.poll(widths, { timeout: 60_000 }).toEqual([512, 2000]);
    const viewer = await site.hub.greet({ session, mode: "ro" });
    const { content } = viewer.first.messages.find(({ role }) => role === "user");
    expect(content.flatMap(({ mimeType }) => mimeType ?? [])).toEqual(["image/png", "image/jpeg"]);
    await viewer.close();
  });

  it("watches while another client writes, takes over and hands back", async () => {
    const link = site.linkTo(await site.newSession());
    const desk = await site.open("desk", link);
    await desk.say("/confirm");
    const phone = await site.open("phone", link);
    await phone.shows(/Waiting for an answer\s+Deploy\?.*A desktop browser is writing/s);
    expect(await phone.getByRole("button", { name: "Yes" }).count()).toBe(0);
    await phone.checkAccessible();
    await phone.push("Take over");
    await phone.push("Yes");
    await phone.say("from the sofa");
    await desk.shows(/You said: from the sofa.*is writing/s);
    await phone.push("Session actions");
    await phone.push(/^Hand back/);
    await desk.say("from the desk");
    await phone.shows(/You said: from the desk.*is writing/s);
  });

  it("keeps its turn across a reload, and hands it back to a client that only watched", async () => {
    const session = site.store();
    const desk = await site.hub.greet({ session, share: true, lazy: true, clientName: "A terminal" });
    const page = await site.open("phone", site.linkTo(session));
    await page.push("Take over");
    await page.field.waitFor();
    await page.reload();
    await page.field.waitFor();
    await desk.close();
    const watcher = await site.hub.greet({ session, share: true, lazy: true, clientId: "w", clientName: "A watcher" });
    await page.push("Session actions");
    await page.push(/^Hand back/);
    await page.shows("A watcher is writing");
    await watcher.close();
  });

  it("forks with the chosen model and the prompt's picture, marks the fork, and lets the first run go on", async () => {
    const session = await site.newSession();
    const page = await site.open("desk", site.linkTo(session));
    await page.say("one");
    await page.shows("You said: one");
    await page.idle();
    const held = script({ calls: [["wait_for", { file: "forked" }]] }, { text: "Went on." });
    await page.attach();
    await page.say(held);
    await page.shows("still waiting");
    await page.say("queued", "Queue");
    await page.say("/model second");
    await page.shows("Model: Second model");
    await page.say("/fork");
    await page.getByRole("dialog").getByRole("button", { name: "wait_for" }).click();
    await eventually(() => !page.url().includes(session));
    await page.holds(held, 1);
    await page.reload();
    await page.holds(held, 1);
    expect(await page.log.innerText()).toMatch(/You said: one\s*$/);
    expect(await page.shows("Fork: one")).not.toContain("queued");
    await page.push(/^Remove attachment/);
    await page.say("!true");
    await page.button("Model: Second model").waitFor();

    const first = await site.hub.greet({ session, takeover: true });
    expect(first.first.live).toMatchObject({ running: true, queue: { followUp: ["queued"] } });
    await first.request({ type: "set_model", provider: "scripted", modelId: "scripted" });
    writeFiles(site.hub.roots[0], { forked: "" });
    await first.event("agent_settled");
    expect(JSON.stringify(first.frames)).toMatch(/Went on\..*You said: queued/);
    await first.close();
  });

  it("shows a recap as one line, and all that left the model's context, live and stored", async () => {
    const session = site.store({ answer: "Early." });
    const page = await site.open("phone", site.linkTo(session));
    const whole = /Early\..*You said: make room\s+Recap: old replies left\.\s+note\s+A late note/s;
    await page.say("make room");
    await page.shows(whole);
    await site.ask("stop", { session });
    await page.reload();
    await page.shows(whole);
  });

  it("says so when a session's model is gone", async () => {
    const page = await site.open("phone", site.linkTo(site.store({ model: "retired" })));
    await page.say("hello");
    await page.shows(/scripted\/retired is not available\. Scripted model answers instead.*You said: hello/s);
  });
});
