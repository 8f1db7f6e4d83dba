// pi-client with no URL, on the server that `pi-server start` left running.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { makeProject } from "../../support/project.ts";
import { openTerminal } from "../../support/terminal.ts";
import { binPath, eventually, runBin, startHub, storeSession } from "../support.ts";

let hub;
beforeAll(async () => {
  hub = await startHub({ roots: [makeProject({ "shop/a.txt": "", "api/a.txt": "", "web/src/my price.ts": "" })] });
});
afterAll(() => hub.stop());

const folder = (name) => join(hub.roots[0], name);
const client = (name, args, input) => runBin("pi-client", args, { env: hub.env, cwd: folder(name), input }).done;
const type = async (name, ...lines) => (await client(name, [], lines.map((line) => `${line}\n`).join(""))).stdout;

async function openScreen(name) {
  const terminal = openTerminal([process.execPath, binPath("pi-client")], {
    cwd: folder(name),
    env: { ...process.env, ...hub.env },
  });
  onTestFinished(terminal.kill);
  await terminal.shows("Connected");
  return terminal;
}

describe("pi-client with no URL", () => {
  it.each([[[]], [["send", "hello"]]])("says how to start a server if none runs: %j", async (args) => {
    const { code, stderr } = await runBin("pi-client", args, { input: "" }).done;
    expect([code, stderr]).toEqual([1, expect.stringContaining("pi-server start")]);
  });

  it.each([
    [["send", "ws://localhost:3333"], "one prompt"],
    [["connect", "ws://desk.example.com"], "--private-network"],
    [["--session", "a", "--new"], "neither --new nor --cwd"],
    [["connect", "https://desk.example.com/#token=secret"], '"https://desk.example.com/#…" is not'],
  ])("refuses %j", async (args, message) => {
    expect(await client("shop", args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });

  it("names a folder that is outside the roots", async () => {
    expect(await client("..", ["send", "hello"])).toMatchObject({ code: 1, stderr: expect.stringContaining("root") });
  });

  it("uses each folder's latest session, and starts one where there is none", async () => {
    expect(await client("shop", ["send", "in the shop"])).toEqual({
      code: 0,
      stdout: "You said: in the shop\n",
      stderr: "",
    });
    await client("api", ["send", "in the api"]);
    const shop = await type("shop", "/name Checkout", "/session");
    expect(shop).toMatch(/You: in the shop.*Name: Checkout.*Folder +\S+shop\n.*1 prompt, 0 tool calls/s);
    expect(shop).not.toContain("in the api");

    await client("shop", ["send", "--new", "afresh"]);
    const [before, after] = (await type("shop", "/resume checkout", "back again")).split("[Another session]");
    expect(before).toMatch(/^Connected.*\nYou: afresh\n/);
    expect(after).toMatch(/You: in the shop.*You said: back again/s);
    const id = /Id +(\S+)/.exec(shop)[1];
    expect((await client("api", ["connect", `localhost:${hub.port}`, "--session", id], "")).stdout).toContain(
      "back again",
    );
  });

  it("stays where it is when the other session refuses it", async () => {
    const { id } = storeSession(hub.env.PI_CODING_AGENT_DIR, folder("shop"), { name: "Occupied" });
    const writer = await hub.greet({ session: id });
    expect(await type("api", "/resume occupied", "still here")).toMatch(/already connected.*You said: still here/s);
    await writer.close();
  });

  it("completes files, picks among stored sessions, and forks", async () => {
    for (let index = 0; index < 40; index++) {
      storeSession(hub.env.PI_CODING_AGENT_DIR, folder("api"), {
        name: `Stored ${index}`,
        turns: 2,
        answer: `Answer of ${index}`,
      });
    }
    const screen = await openScreen("web");
    screen.type("see @pric");
    await screen.shows("→ src/my price.ts");
    screen.press("Tab", "Enter");
    await screen.shows('You said: see @"src/my price.ts"');
    screen.type("/resu");
    await screen.shows("Go to another session");
    screen.press("Enter");
    await screen.shows("Choose a session");
    screen.type("stored 27");
    await screen.shows(/→ Stored 27 +stored · .* · 4 messages/);
    screen.press("Enter");
    await screen.shows(/Question 1.*Answer of 27/s);
    screen.enter("/fork");
    await screen.shows("→ Question 1");
    screen.press("Enter");
    await screen.shows(/─\n Question 1\s*\n─/);
    await eventually(() => screen.screen().match(/Answer of 27/g)?.length === 1, screen.screen);
  });

  it("watches while a phone writes, and writes again when it is handed back", async () => {
    await client("shop", ["send", "--new", "at the desk"]);
    const screen = await openScreen("shop");
    const phone = await hub.greet({ cwd: folder("shop"), share: true, takeover: true, clientName: "A phone" });
    await phone.run("from the sofa");
    await screen.shows(/You said: from the sofa.*A phone is writing/s);
    screen.enter("mine");
    await screen.shows(/Not sent.*\/takeover/);
    await phone.ask("hand_back");
    await screen.shows("Connected · ");
    screen.press("Enter");
    await screen.shows("You said: mine");
    await phone.ask("take_over");
    await screen.shows(/Connected \(A phone/);
    screen.enter("/takeover");
    await screen.shows("Connected · ");
    await phone.close();
  });
});
