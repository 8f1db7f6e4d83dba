import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { makeProject, writeFiles } from "../../support/project.ts";
import { openTerminal } from "../../support/terminal.ts";
import { binPath, eventually, greet, script, startRelay, startServer } from "../support.ts";

const folder = makeProject();
const SCRIPTS = {
  "list the files": [
    { thinking: "A listing will do.", calls: [["bash", { command: "seq -f row-%g 40" }]] },
    { text: "There are **forty**." },
  ],
  "take your time": [{ calls: [["wait_for", { file: "never" }]] }],
};

let server;
let relay;
const open = [];

/** The real client on a real terminal. */
async function openClient(url, flags = [], columns = 80) {
  const client = openTerminal([process.execPath, binPath("pi-client"), "connect", url, ...flags], { columns });
  open.push(client);
  await client.shows(/Connected/);
  return client;
}

beforeAll(async () => {
  writeFiles(folder, { "scripts.json": JSON.stringify(SCRIPTS) });
  vi.stubEnv("SCRIPTED_MODEL_FILE", join(folder, "scripts.json"));
  server = await startServer();
  relay = await startRelay(server.port);
});
afterEach(() => Promise.all(open.splice(0).map((client) => client.kill())));
afterAll(() => {
  relay.stop();
  return server.stop();
});

describe("the full-screen client", () => {
  it("prompts, shows tool output, and after a kill has the history and the open dialog", async () => {
    const first = await openClient(server.url);
    await first.shows(/Connected · Scripted model.*% of .*\$0\.000\n status from start-up/);
    expect(first.rang()).toBe(false);
    first.enter("list the files");
    const conversation =
      /You\s+list the files\s+Assistant\s+A listing will do\..*seq -f row-%g 40.*row-40.*There are forty\./s;
    await first.shows(conversation);
    await eventually(first.rang);
    expect(first.screen()).not.toMatch(/row-20|"command"/);
    first.press("C-o");
    await first.shows(/row-20/);
    first.enter("/confirm");
    await first.shows(/Deploy\?/);
    await first.kill();

    const second = await openClient(server.url, [], 200);
    await second.shows(conversation);
    await second.shows(/Deploy\?\s+This is live\.\s+→ Yes/);
    await eventually(second.rang);
    second.press("Enter");
    await second.shows(/confirm gave true/);
    second.press("Up");
    await second.shows(/─\n list the files\s*\n─/);
    second.press("C-c");
    second.enter("/quit");
    await second.shows(/Detached/);
  });

  it("answers the other dialogs, and runs commands", async () => {
    const client = await openClient(server.url);
    const steps = [
      ["/select", /Which colour/, ["Down", "Enter"], /select gave "\\u001b\[32mgreen"/],
      ["/input", /Your name/, ["A", "Enter"], /input gave "A"/],
      ["/editor", /first line/, ["C-j", "B", "Enter"], /editor gave "first line\\nB"/],
      ["/confirm", /Deploy/, ["Escape"], /confirm gave false/],
      ["/thinking", /→ medium/, ["Down", "Enter"], /Scripted model \(high\)/],
      ["/model second", /Connected · Second model/],
      ["/model scripted", /Connected · Scripted model/],
      ["!echo $((6 * 7))", /\n 42/],
      ["/help", /\/quit.*\/confirm +Opens a dialog.*ctrl\+o/s],
      ["two\nlines", /You said: two\s*\n lines/],
      ["/new", /detaches\s+─/],
    ];
    for (const [text, shown, keys, outcome] of steps) {
      client.enter(text);
      await client.shows(shown);
      if (!keys) continue;
      client.press(...keys);
      await client.shows(outcome);
    }
  });

  it("steers, takes the queue back on Esc, and keeps the draft while the network is down", async () => {
    const client = await openClient(relay.url);
    client.enter("take your time");
    await client.shows(/still waiting/);
    client.enter("my draft");
    await client.shows(/Steering: my draft/);
    client.press("Escape");
    await client.shows(/done waiting.*─\n my draft/s);
    relay.down = true;
    relay.cut();
    await client.shows(/Reconnecting/);
    client.press("Enter");
    await client.shows(/Not sent.*─\n my draft/s);
    relay.down = false;
    await client.shows(/Connected/);
    client.press("Enter");
    await client.shows(/You said: my draft/);
    expect(client.screen().match(/You said: my draft/g)).toHaveLength(1);
  });

  it("shows a recap, and lets no dialog take the rest of a sentence", async () => {
    const client = await openClient(server.url);
    client.enter("make room");
    await client.shows(/You said: make room\s+Recap: old replies left\./);
    client.enter(script({ calls: [["wait_for", { file: "typing" }]] }, { calls: [["ask", {}]] }));
    await client.shows(/still waiting/);
    client.type("half");
    await client.shows(/─\n half/);
    const viewer = await greet(server.url, { mode: "ro" });
    const typing = setInterval(() => client.type("x"), 20);
    writeFiles(server.cwd, { typing: "" });
    await viewer.frame(({ method }) => method === "confirm");
    clearInterval(typing);
    client.type(" and the rest");
    await client.shows(/Deploy\?/);
    client.press("Enter");
    await client.shows(/confirmed: true.*─\n halfx*[x\s]* and the rest/s);
    await viewer.close();
  });

  it("passes on no terminal code from any remote text", async () => {
    const [viewer, writer] = [await openClient(server.url, ["--read-only"]), await greet(server.url)];
    const code = "\x1b]0;injected\x07\x9b31337m\x1b[31337m &#27;[31337m";
    await writer.run(`typed ${code}`);
    await writer.request({ type: "set_session_name", name: code });
    await writer.request({ type: "bash", command: `echo '${code}'` });
    const calls = [
      ["bash", { command: `echo '${code}'` }],
      ["write", { path: "a.txt", content: code }],
      [code, { [code]: code }],
    ];
    await writer.run(script({ thinking: code, text: code, calls }, { error: `last ${code}` }));
    await viewer.shows(/Error: last/);
    viewer.enter("me too");
    await viewer.shows(/This client is read-only/);
    await eventually(() => viewer.raw().includes("This client is read-only"));
    expect(viewer.raw()).not.toMatch(/\x1b\]0;injected|\x9b|\x1b\[31337/);
    await writer.close();
  });
});
