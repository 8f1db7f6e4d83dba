import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { inFirefox } from "../../support/browser.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { eventually, startHub, storeSession } from "../support.ts";
import { usePages } from "./support.ts";

const WORDS = Array.from({ length: 400 }, (_, index) => `w${index}`).join(" ");

const site = usePages(() => {
  const scripts = JSON.stringify({ recite: [{ text: WORDS }] });
  const root = makeProject({ "shop/a.txt": "", "api/a.txt": "", "docs/a.txt": "", "scripts.json": scripts });
  return { roots: [root], env: { SCRIPTED_MODEL_FILE: join(root, "scripts.json"), SCRIPTED_MODEL_SPEED: "200" } };
});
const folder = (name) => join(site.hub.roots[0], name);
const store = (name, options) => storeSession(site.hub.env.PI_CODING_AGENT_DIR, folder(name), options).id;
const count = (text, part) => text.split(part).length - 1;

describe("pairing", () => {
  it("shows nothing of any session with no token or a wrong one, and takes a pasted link", async () => {
    const session = store("shop", { name: "Secret plans" });
    const page = await site.open("phone", `${site.hub.address}/#session=${session}`);
    expect(await page.shows("pi-server pair")).not.toContain("Secret");
    await page.goto(`${site.hub.address}/#token=wrong&session=${session}`);
    expect(await page.shows(/This link is wrong.*pi-server pair/s)).not.toContain("Secret");
    await page.checkAccessible();
    await page.goto(`${site.hub.address}/#session=${session}`);
    await page.getByLabel("Pairing link").fill(` ${site.hub.address}/#token=${site.token} `);
    await page.push("Pair");
    await page.shows(/Secret plans.*An answer\./s);
  });

  it("takes the secret out of the address, stays paired past a wrong link, and ends when revoked", async () => {
    const session = store("shop", { answer: "For paired eyes." });
    const { link, token, id } = await site.hub.pair();
    const page = await site.open("phone", link);
    expect(page.url()).not.toContain(token);
    await page.getByRole("navigation").waitFor();
    expect(page.requested.join()).not.toContain(token);
    await page.goto(`${site.hub.address}/#token=wrong`);
    await page.shows("This link is wrong");
    // As the link in a notice does.
    await page.goto(`${site.hub.address}/#session=${session}`);
    await page.shows("For paired eyes.");
    await page.field.fill("a private draft");
    await page.attach();
    await site.hub.cli(["revoke", id]);
    expect(await page.shows(/Pair this device.*was revoked/s)).not.toContain("paired eyes");
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toMatch(
      new RegExp(`${token}|private draft`),
    );
    await expect.poll(() => page.inPictureStore("count")).toBe(0);
    expect((await site.hub.cli(["logs"])).stdout).not.toContain(token);
  });

  it("gives a read-only link one session, and nothing to press", async () => {
    const [session, other] = [
      store("docs", { answer: "On show." }),
      store("docs", { name: "Private", answer: "Hidden." }),
    ];
    const page = await site.open("desk", (await site.hub.pair("--read-only", "--session", session)).link);
    expect(await page.shows(/On show.*read-only link/s)).not.toContain("Private");
    expect(await page.locator("textarea, button:enabled:not(.usage)").count()).toBe(0);
    await page.checkAccessible();
    await page.goto(`${site.hub.address}/#session=${other}`);
    await page.reload();
    expect(await page.shows("link is for another session")).not.toMatch(/Hidden|On show/);
  });

  it("starts no Pi for a read-only link, and lets a paired tab go on to its own sessions", async () => {
    const [shared, own] = [store("docs", { answer: "Shared." }), store("docs", { answer: "My own." })];
    const page = await site.open("phone", `${site.hub.address}/#token=${site.token}`);
    await page.getByRole("navigation").waitFor();
    const { link } = await site.hub.pair("--read-only", "--session", shared);
    await page.goto(link);
    await page.shows(/Shared\..*read-only link/s);
    await site.ask("stop", { session: shared });
    await page.shows(/Shared\..*The session has stopped/s);
    expect((await site.ask("list")).sessions.find(({ id }) => id === shared).state).toBe("stored");
    await page.goto(`${site.hub.address}/#session=${own}`);
    await page.shows("My own.");
    await page.goto(link);
    await page.shows("read-only link");
    await page.push("Sessions");
    await page.getByRole("navigation").waitFor();
  });

  it("unpairs every tab, and revokes the link", async () => {
    const { link, id } = await site.hub.pair();
    const page = await site.open("phone", link);
    await page.getByRole("navigation").waitFor();
    const other = await site.openTab(page, "phone", link);
    await other.getByRole("navigation").waitFor();
    other.once("dialog", (question) => question.accept());
    await other.push("Unpair this device");
    await other.shows("Pair this device");
    await page.reload();
    await page.shows("Pair this device");
    expect((await site.hub.cli(["links"])).stdout).not.toContain(id);
  });

  it.skipIf(inFirefox)("can be put on the home screen", async () => {
    const page = await site.open("phone", site.hub.address);
    const tools = await page.context().newCDPSession(page);
    const { errors, data } = await tools.send("Page.getAppManifest");
    expect(errors).toEqual([]);
    const { display, icons } = JSON.parse(data);
    expect(display).toBe("standalone");
    for (const { src, type } of icons)
      expect((await fetch(`${site.hub.address}/${src}`)).headers.get("content-type")).toBe(type);
  });
});

describe("the page", () => {
  it("works under a proxy's path prefix", async () => {
    const proxy = createServer((near) => {
      const far = connect(site.hub.port, "127.0.0.1");
      near.on("data", (chunk) => {
        const text = chunk.toString("latin1");
        if (/^GET \/(?!desk)/.test(text)) near.end("HTTP/1.1 404 Not Found\r\n\r\n");
        else far.write(text.replace(/^GET \/desk\/?/, "GET /"), "latin1");
      });
      far.pipe(near);
      for (const socket of [near, far]) socket.on("error", () => {}).on("close", () => far.destroy());
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const page = await site.open("desk", site.linkTo(store("shop"), `http://127.0.0.1:${proxy.address().port}/desk`));
    await page.shows("An answer.");
    await page.goto(`http://127.0.0.1:${proxy.address().port}/desk`);
    await page.shows("must end in a slash");
    // The files that were not found.
    await page.waitForLoadState("load");
    page.ignores = /404|MIME type/;
    proxy.close();
  });
});

describe.each(["phone", "desk"])("the list at %s size", (device) => {
  it("starts, renames, stops and resumes a session, and puts one that waits first", async () => {
    store("shop", { name: `Older ${device}` });
    const name = `Renamed ${device}`;
    const page = await site.open(device, `${site.hub.address}/#token=${site.token}`);
    const toList = () => device === "phone" && page.push(/^Sessions/);
    await page.push("New session");
    await page.push("api");
    await page.checkAccessible();
    await page.push("Start here");
    await page.shows("Ready in api");
    await page.say(`hello ${device}`);
    await page.shows("You said: hello");
    await page.idle();
    await page.say("/confirm");
    await page.shows("Deploy?");
    await toList();
    store("shop", { name: `Newer ${device}` });
    await page.reload();
    await page.shows(new RegExp(`api\\n.*hello ${device}\\s+Needs you.*shop\\n.*Newer ${device}`, "s"));
    await page.checkAccessible();

    await page.push(`Actions for hello ${device}`);
    await page.getByLabel("Name", { exact: true }).fill(name);
    await page.checkAccessible();
    await page.push("Rename");
    await page.getByRole("link", { name }).click();
    await page.getByRole("heading", { name }).waitFor();
    await page.push("No");
    await page.push("Session actions");
    await page.getByRole("button", { name: /^Stop this session/ }).click();
    await page.shows(/You said: hello.*The session was stopped/s);
    await page.checkAccessible();
    await page.say("again");
    await page.shows(/You said: hello.*You said: again/s);
    await toList();
    await page.getByRole("link", { name: `Older ${device}` }).click();
    await page.log.getByText("An answer.").waitFor();
    expect(await page.log.innerText()).not.toContain("hello");
  });
});

describe("a phone", () => {
  const { behindRelay } = site;

  it("is told when a folder is outside the roots", async () => {
    const page = await site.open("phone", `${site.hub.address}/#token=${site.token}`);
    await page.push("New session");
    await page.getByLabel("Folder").fill(makeProject());
    await page.push("Start here");
    await page.shows(/is not a folder under/);
    expect(await page.getByRole("dialog").innerText()).toContain("is not a folder under");
  });

  it("loses and doubles nothing when the network is cut in mid-answer", async () => {
    const session = await site.newSession();
    const { relay, page } = await behindRelay(session);
    const viewer = await site.hub.greet({ session, mode: "ro" });
    let tail = "";
    // The cut is made by the relay, inside a frame, so that it is in mid-answer however slow the machine.
    relay.toClient = (chunk) => {
      tail = tail.slice(-20) + chunk;
      if (!/w1\d\d/.test(tail)) return chunk;
      Object.assign(relay, { down: true, toClient: (next) => next });
      return chunk.subarray(0, chunk.length - 5);
    };
    await page.say("recite");
    expect(await page.shows(/Reconnecting.*w0 w1/s)).not.toContain("w399");
    await page.field.fill("written in a tunnel");
    expect(await page.getByRole("button", { name: "Steer" }).isDisabled()).toBe(true);
    await viewer.event("agent_settled");
    relay.down = false;
    await page.idle();
    expect(await page.locator(".markdown").allInnerTexts()).toEqual([WORDS]);
    await page.reload();
    expect(await page.field.inputValue()).toBe("written in a tunnel");
    await viewer.close();
  });

  it.each(["toServer", "toClient"])("sends a prompt once when the connection dies %s", async (direction) => {
    const { relay, page } = await behindRelay(await site.newSession());
    // Frames are masked, so the prompt is known by its size. The page may still be asking for other things.
    await page.field.fill(`only once ${Array.from({ length: 500 }, (_, n) => n * 7919).join(" ")}`);
    const pass = (chunk) => chunk;
    const cut = (chunk) => {
      relay[direction] = pass;
      relay.cut();
      return chunk.subarray(0, 0);
    };
    relay.toServer = (chunk) => {
      if (chunk.length < 1000) return chunk;
      if (direction === "toServer") return cut(chunk);
      [relay.toServer, relay.toClient] = [pass, cut];
      return chunk;
    };
    await page.push("Send");
    await page.shows("You said: only once");
    expect([relay.toServer, relay[direction]]).toEqual([pass, pass]);
    await page.reload();
    await page.shows("You said: only once");
    expect(count(await page.log.innerText(), "only once")).toBe(2);
    expect(await page.field.inputValue()).toBe("");
  });

  it("goes on after the server was stopped and started, and after Pi was killed", async (context) => {
    needsPosix(context, "signals");
    const { relay, page } = await behindRelay(store("shop"));
    await page.field.fill("a draft");
    await site.hub.stop();
    await page.shows("Reconnecting");
    site.hub = await startHub({ roots: site.hub.roots, env: site.hub.env });
    relay.port = site.hub.port;
    await page.push("Send");
    await page.shows(/An answer\..*You said: a draft/s);
    await page.idle();
    await page.say("!kill -9 $PPID");
    await page.shows("killed by SIGKILL");
    await page.say("once more");
    await page.shows(/You said: a draft.*You said: once more/s);
  });

  it("names a message that it cannot draw, and draws the rest", async () => {
    const page = await site.open("phone", site.linkTo(store("shop", { answer: 7 })));
    await page.shows(/Question 0\s+A message cannot be shown/);
  });

  it("gives up a socket that died in its sleep", async () => {
    const { relay, page } = await behindRelay(await site.newSession());
    relay.stall();
    await page.say("after waking");
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await page.shows("You said: after waking");
    expect(count(await page.log.innerText(), "after waking")).toBe(2);
  });

  it("loads a long history from the end, a page at a time, and holds its place", async () => {
    const page = await site.open("phone", site.linkTo(store("docs", { turns: 100 })));
    const prompts = () => page.locator(".prompt p").allInnerTexts();
    const topOf = async (text) => (await page.log.getByText(text, { exact: true }).boundingBox()).y;
    await page.shows("Question 99");
    const first = await prompts();
    expect(first.length).toBeLessThan(50);
    expect(await topOf("Question 99")).toBeLessThan(800);
    await page.log.evaluate((log) => log.scrollTo(0, 0));
    await eventually(async () => (await prompts()).length > first.length);
    expect(await topOf(first[0])).toSatisfy((top) => top > 0 && top < 200);
    await eventually(async () => {
      await page.log.evaluate((log) => log.scrollTo(0, 0));
      return (await prompts())[0] === "Question 0";
    });
    expect(await prompts()).toEqual(Array.from({ length: 100 }, (_, turn) => `Question ${turn}`));
    await page.push("Go to the end");
    expect(await topOf("Question 99")).toBeLessThan(800);
  });
});
