import { existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { afterEach, describe, expect, it, vi } from "vitest";
import { cacheFolder } from "../../../../src/base/system.ts";
import { FILLER, fileOf, NO_CACHE, reads, recapIn, recordOf, startLong } from "../../../support/long-session.ts";
import { textOf } from "../../../support/pi-session.ts";
import { makeProject } from "../../../support/project.ts";
import { anchor, row, setLine } from "../../../support/rows.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const PICTURE = { type: "image", data: PNG, mimeType: "image/png" };
const CACHED = { cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 }, promptCache: { short: 300 } };
const say = (word) => ({ calls: [["bash", { command: `seq -f ${word}-%g 40` }]] });
const replies = (messages) => messages.filter(({ role }) => role === "assistant");
const shutDown = (pi) => pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });

describe("a recap", () => {
  it("keeps what was said word for word, and makes a line of each call", async () => {
    const camera = (api) =>
      api.registerTool({
        name: "camera",
        description: "Takes a picture.",
        parameters: { type: "object", properties: { of: { type: "string" } } },
        execute: async () => ({ content: [{ type: "text", text: "Click." }, PICTURE] }),
      });
    const pi = await startLong({ extensions: [camera], files: { "skills/a/SKILL.md": "Always use tabs.\n" } });
    const calls = [
      ["camera", { of: "the page" }],
      ["write", { path: "deep/folder/a.txt", content: "secret-body\n" }],
      ["edit", { path: "deep/folder/a.txt", edits: [{ replace: { old_text: "secret", new_text: "other" } }] }],
      ["edit", { path: "deep/folder/a.txt", edits: [{ replace: { old_text: "absent", new_text: "x" } }] }],
      ["read", { path: "skills/a/SKILL.md" }],
    ];
    const failing = { calls: [["bash", { command: "seq 3; exit 4" }]] };
    await pi.play([{ thinking: "Private.", text: "I look  first.", calls }, failing], "Mind\n  this.", {
      images: [PICTURE],
    });
    await pi.session.sendCustomMessage({ customType: "note", content: "From an extension.", display: true });
    const request = await pi.play(reads(20));

    const recap = recapIn(request);
    expect(recap.replace(/ @\d+$/gm, "")).toMatch(
      /\[User\]\nMind\n {2}this\.\n+\[You\]\nI look {2}first\.\n• camera "of":"the page" → "Click\.", 1 picture\n• write deep\/folder\/a\.txt → written\n• edit …\/a\.txt → \+1 -1\n• edit …\/a\.txt → refused\n• read skills.*\n<instructions>\n.*Always use tabs\.\n<\/instructions>\n• bash seq 3; exit 4 → exit 4\nDone\.\n\[Note\]\nFrom an extension\.\n\[User\]\nGo on\./,
    );
    expect(request[1].content.filter(({ type }) => type === "image")).toEqual([PICTURE]);
    expect(JSON.stringify(request)).not.toMatch(/Private\.|secret-body/);
    expect(recordOf(recap, "write").text).toContain("--- content:\nsecret-body\n");
    const picture = /picture-\d+\.png/.exec(recordOf(recap, "camera").text)[0];
    expect(readFileSync(join(dirname(fileOf(recap)), picture), "base64")).toBe(PNG);
    expect(pi.notices).toEqual([]);
  });

  it("leaves ten replies whole, changes nothing between two recaps, and only grows", async () => {
    const pi = await startLong();
    await pi.play(reads(40));
    let recaps = 0;
    for (const [at, request] of pi.requests.slice(1).entries()) {
      const before = pi.requests[at];
      if (recapIn(request) === recapIn(before)) expect(request.slice(0, before.length)).toEqual(before);
      else {
        recaps++;
        expect(replies(request)).toHaveLength(10);
        expect(recapIn(request).startsWith(recapIn(before)?.split("</recap>")[0] ?? "")).toBe(true);
      }
    }
    expect(recaps).toBeGreaterThan(1);
    expect(pi.marks()).toHaveLength(recaps);
    expect(pi.marks()[0].data.line).toMatch(/^Recap: 10 old replies .* \d+k → \d+k tokens$/);
    expect(replies(pi.session.messages)).toHaveLength(41);
  });

  it("obeys its settings", async () => {
    vi.stubEnv("PI_HASHLINE_RECAP_KEEP_REPLIES", "3");
    expect(replies(await (await startLong()).play(reads(20)))).toHaveLength(3);
    vi.stubEnv("PI_HASHLINE_RECAP_KEEP_REPLIES", "15");
    const pi = await startLong();
    await pi.play(reads(45));
    expect(replies(pi.requests.find(recapIn))).toHaveLength(15);
    vi.stubEnv("PI_HASHLINE_RECAP", "0");
    expect(replies(await (await startLong()).play(reads(20)))).toHaveLength(20);
  });

  it("never comes in a short task", async () => {
    const pi = await startLong();
    expect((await pi.play(reads(19))).slice(1)).toEqual(
      pi.session.messages.slice(1, -1).map((one) => JSON.parse(JSON.stringify(one))),
    );
    expect(pi.marks()).toEqual([]);
  });

  it("waits while the cache is warm, and comes when it has expired", async () => {
    const pi = await startLong({ traits: CACHED, settings: { cacheWarming: "off" } });
    await pi.play(reads(22));
    expect(recapIn(await pi.play())).toBeUndefined();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 301_000 });
    expect(recapIn(await pi.play())).toBeDefined();
  });

  it("comes for a model with no prices", async () => {
    expect(recapIn(await (await startLong({ traits: {} })).play(reads(70)))).toBeDefined();
  });

  it("keeps a tool that was turned on among the old replies", async () => {
    const pi = await startLong();
    await pi.play(reads(2));
    pi.session.setActiveToolsByName([...pi.session.getActiveToolNames(), "ls"]);
    const request = await pi.play(reads(20));
    expect(request.slice(0, 3).map(({ role }) => role)).toEqual(["system", "user", "assistant"]);
    expect(request[0].toolsAdded.map(({ name }) => name)).toEqual(expect.arrayContaining(["read", "ls"]));
  });
});

describe("what left", () => {
  const lastResult = (request) => textOf(request.at(-1).content);
  async function expectBack(pi, word) {
    const recap = recapIn(await pi.play());
    const { place } = recordOf(recap, word);
    expect(lastResult(await pi.play([{ calls: [["read", { path: place }]] }]))).toMatch(
      new RegExp(`=== bash\\n.*seq -f ${word}[\\s\\S]*\\|${word}-40\\n`),
    );
    return recap;
  }

  it("comes back by read and grep with no stored session, even after the cache folder was deleted", async () => {
    const pi = await startLong();
    await pi.play([say("early"), ...reads(20)]);
    const path = fileOf(await expectBack(pi, "early"));
    const grep = ["grep", { pattern: "early-17", path }];
    const wipe = ["bash", { command: `rm -r '${cacheFolder()}'` }];
    expect(lastResult(await pi.play([{ calls: [wipe] }, { calls: [grep] }]))).toContain("|early-17");
    if (process.platform !== "win32")
      expect([path, dirname(path)].map((one) => statSync(one).mode & 0o777)).toEqual([0o600, 0o700]);

    const left = join(dirname(dirname(path)), "killed");
    mkdirSync(left);
    utimesSync(left, 0, 0);
    await shutDown(pi);
    expect([dirname(path), left].filter(existsSync)).toEqual([]);
  });

  it("permits no edit: one by such an anchor is refused with the rows, and its retry needs no read", async () => {
    const pi = await startLong({ files: { "a.js": "const one = 1;\nconst two = 2;\n" } });
    const edit = {
      calls: [["edit", { path: "a.js", edits: [setLine(anchor(2, "const two = 2;"), "const two = 3;")] }]],
    };
    await pi.play([{ calls: [["read", { path: "a.js" }]] }, ...reads(20)]);
    expect(lastResult(await pi.play([edit]))).toContain(row(2, "const two = 2;"));
    expect(pi.content("a.js")).toContain("two = 2");
    await pi.play([edit]);
    expect(pi.content("a.js")).toContain("two = 3");
  });

  it("permits none either where the recap came with the first request after a resume", async () => {
    const cwd = makeProject({ "filler.js": FILLER, "a.js": "const two = 2;\n" });
    vi.stubEnv("PI_HASHLINE_RECAP", "0");
    const first = await startLong({ cwd, sessionManager: SessionManager.create(cwd, makeProject()) });
    await first.play([{ calls: [["read", { path: "a.js" }]] }, ...reads(20)]);
    vi.unstubAllEnvs();
    const resumed = await startLong({ cwd, sessionManager: SessionManager.open(first.session.sessionFile) });
    const edit = { calls: [["edit", { path: "a.js", edits: [setLine(anchor(1, "const two = 2;"), "three")] }]] };
    await resumed.play([edit]);
    expect([resumed.marks().length, resumed.content("a.js")]).toEqual([1, "const two = 2;\n"]);
    await resumed.play([edit]);
    expect(resumed.content("a.js")).toBe("three\n");
  });

  it("comes back after a resume, a fork and /tree", async () => {
    const [cwd, folder] = [makeProject({ "filler.js": FILLER }), makeProject()];
    const first = await startLong({ cwd, sessionManager: SessionManager.create(cwd, folder) });
    await first.play([say("root")]);
    const fork = first.session.sessionManager.getLeafId();
    const sent = recapIn(await first.play([say("left"), ...reads(18)]));
    await shutDown(first);
    rmSync(cacheFolder(), { recursive: true });

    const file = first.session.sessionFile;
    const resumed = await startLong({ cwd, sessionManager: SessionManager.open(file) });
    expect(await expectBack(resumed, "left")).toBe(sent);
    const forked = await startLong({ cwd, sessionManager: SessionManager.forkFrom(file, cwd, folder) });
    await expectBack(forked, "left");

    const leaf = resumed.session.sessionManager.getLeafId();
    await resumed.session.navigateTree(fork);
    expect(recapIn(await resumed.play())).toBeUndefined();
    await resumed.play([say("right"), ...reads(20)]);
    expect(await expectBack(resumed, "right")).not.toContain("left-");
    await resumed.session.navigateTree(leaf);
    await expectBack(resumed, "left");
    await expectBack(forked, "root");
  });
});

describe("beside Pi's compaction", () => {
  const compacting = (contextWindow, cost = { ...CACHED.cost, cacheRead: 0.001 }) => ({
    traits: { cost, contextWindow },
    settings: { compaction: { enabled: true, reserveTokens: 2000, keepRecentTokens: 3000 }, retry: { baseDelayMs: 1 } },
  });

  it("a recap comes first, even where it would not pay", async () => {
    const pi = await startLong(compacting(40_000));
    await pi.play(reads(60));
    expect(pi.marks().length).toBeGreaterThan(1);
    expect(pi.summaries).toEqual([]);
    expect(Math.max(...replies(pi.session.messages).map(({ usage }) => usage.totalTokens))).toBeLessThan(40_000);

    // After a failed request Pi measures the real history, which is past the window by now.
    await pi.play(Array(4).fill({ error: "529 overloaded" }));
    await pi.play();
    expect(pi.summaries).toEqual([]);
  });

  it("with compaction turned off, a recap still keeps the request within the window", async () => {
    const { traits } = compacting(40_000);
    const pi = await startLong({ traits, settings: { compaction: { enabled: false, reserveTokens: 2000 } } });
    await pi.play(reads(40));
    expect(Math.max(...replies(pi.session.messages).map(({ usage }) => usage.totalTokens))).toBeLessThan(40_000);
  });

  it("Pi compacts where a recap would leave too much", async () => {
    const pi = await startLong(compacting(20_000));
    await pi.play(reads(30));
    expect(pi.entries("compaction").length).toBeGreaterThan(0);
    expect(pi.marks()).toEqual([]);
  });

  it("/compact summarises the real history, and recaps go on after it", async () => {
    const pi = await startLong(compacting(1_000_000, NO_CACHE.cost));
    expect(recapIn(await pi.play([say("early"), ...reads(22)]))).toBeDefined();
    await pi.session.compact();
    expect(pi.summaries.join()).toContain("early-40");
    expect(pi.summaries.join()).not.toContain("<recap>");
    const recap = recapIn(await pi.play([say("later"), ...reads(22)]));
    expect(recap).toContain("A summary.");
    expect(recordOf(recap, "later").text).toContain("later-40");
  });

  it("a history that has outgrown the window is summarised with its start recapped", async () => {
    const pi = await startLong(compacting(40_000));
    await pi.play(reads(80), "The first prompt.");
    await pi.session.compact();
    expect(pi.summaries).toHaveLength(1);
    expect(pi.summaries[0]).toMatch(/<recap>[\s\S]*The first prompt\.[\s\S]*\[Tool result\]/);
    expect(pi.summaries[0].length).toBeLessThan(40_000 * 3);
  });
});

describe("the recap stands down, and says so once,", () => {
  const isOld = (messages, at) => messages[at].role === "toolResult" && at < messages.length - 8;
  const hook = (change) => (api) => api.on("context", ({ messages }) => ({ messages: change(messages) }));
  const GONE = [{ type: "text", text: "gone" }];
  const editor = (api) =>
    api.on("turn_end", ({ toolResultEntryIds }) => ({
      entries: toolResultEntryIds.map((targetId) => ({
        type: "context_edit",
        targetId,
        replacement: { content: GONE },
      })),
    }));

  it.each([
    ["shortens results", hook((all) => all.map((one, at) => (isOld(all, at) ? { ...one, content: GONE } : one)))],
    ["drops replies", hook((all) => (all.length > 24 ? [all[0], ...all.slice(-24)] : all))],
    ["stores edits of the context", editor],
  ])("beside an extension that %s", async (_name, extension) => {
    const pi = await startLong({ extensions: [extension] });
    await pi.play(reads(25));
    expect(pi.marks()).toEqual([]);
    expect(pi.notices).toEqual([expect.stringContaining("another extension prunes the context")]);
  });

  it("but not beside one that hides a secret and adds a reminder", async () => {
    const hide = (all) => JSON.parse(JSON.stringify(all).replaceAll("hidden-7", "***"));
    const reminder = { role: "user", content: "Remember.", timestamp: 0 };
    const pi = await startLong({ extensions: [hook((all) => [...hide(all), reminder])] });
    const request = await pi.play([say("hidden"), ...reads(20)]);
    expect(recordOf(recapIn(request), "hidden").text).toContain("hidden-6\n***\n");
    expect(request.at(-1).content).toBe("Remember.");
  });

  it("where its file cannot be written", async () => {
    vi.stubEnv("XDG_CACHE_HOME", join(makeProject({ file: "" }), "file"));
    const pi = await startLong();
    expect(recapIn(await pi.play(reads(25)))).toBeUndefined();
    expect(pi.notices).toEqual([expect.stringContaining("its file cannot be written")]);
  });

  it("where the model has no read", async () => {
    const pi = await startLong({ tools: ["bash"] });
    expect(recapIn(await pi.play(Array(25).fill({ calls: [["bash", { command: "cat filler.js" }]] })))).toBeUndefined();
    expect(pi.notices).toEqual([expect.stringContaining("no `read`")]);
  });
});

describe("/hashline", () => {
  /** The scripted provider counts tokens, but puts no price on them. */
  const billing = (api) =>
    api.on("message_end", ({ message }) => {
      if (message.role !== "assistant") return;
      const { totalTokens, output, cost } = message.usage;
      cost.total = ((totalTokens - output) * 3 + output * 15) / 1e6;
    });
  async function moneyOf(turns, options) {
    const pi = await startLong({ extensions: [billing], ...options });
    await pi.play(turns);
    const real = pi.session.getSessionStats().cost;
    await pi.session.prompt("/hashline");
    const [cost, without] = Array.from(pi.notices.join().matchAll(/\$([\d.]+\d)/g), ([, amount]) => Number(amount));
    return { text: pi.notices.join(), cost, without, real };
  }

  it("gives the provider's cost, and an estimate near that of the same work with no recap", async () => {
    const turns = Array(40).fill({ calls: [["bash", { command: "cat filler.js" }]] });
    const { text, cost, without, real } = await moneyOf(turns);
    expect(cost).toBeCloseTo(real, 2);
    expect(text).toMatch(/pi-hashline saved \d+%/);
    expect(without / (await moneyOf(turns, { stock: true })).real).toBeCloseTo(1, 1.5);
  });

  it("says so where we cost more", async () => {
    const { text, cost, without } = await moneyOf(reads(2));
    expect(text).toMatch(/pi-hashline cost \d+% more/);
    expect(without).toBeLessThan(cost);
  });

  it("names no sum for a model with no prices", async () => {
    const { text } = await moneyOf(reads(2), { traits: {}, extensions: [] });
    expect(text).toMatch(/no prices[^$]*cost \d+% more/);
  });
});
