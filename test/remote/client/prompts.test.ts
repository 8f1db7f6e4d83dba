// The client state that the page and the terminal share, against a real server and real Pi.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createInput, isBusy } from "../../../src/remote/client/input.ts";
import { attach } from "../../../src/remote/client/remote.ts";
import { writingOf } from "../../../src/remote/protocol/entries.ts";
import { nodeTransport } from "../../../src/remote/terminal/dial.ts";
import { needsPosix } from "../../support/programs.ts";
import { makeProject } from "../../support/project.ts";
import { eventually, isRunning, PICTURE, startHub, startRelay } from "../support.ts";

/** PROMPT_SEEDS=1,2,3 tries others. */
const SEEDS = (process.env.PROMPT_SEEDS ?? "21").split(",").map(Number);
const STEPS = 120;
/** Those that start a Pi take seconds, and so are rare. */
const WEIGHTS = { steer: 14, queue: 14, stop: 4, takeBack: 4, cut: 5, mute: 4, reload: 5 };
const COSTLY = ["fork", "stopSession", "killPi", "restart", "killServer"];

let [hub, relay] = [];
const env = { SCRIPTED_MODEL_SPEED: "60", PID_FOLDER: makeProject() };
beforeAll(async () => {
  hub = await startHub({ env });
  relay = await startRelay(hub.port);
});
afterAll(() => {
  relay.stop();
  return hub.stop();
});

async function stepsFor(seed) {
  const cheap = fc.oneof(
    ...Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })),
  );
  const step = fc.record({ name: cheap, pause: fc.constantFrom(0, 0, 2, 10, 40, 150), picture: fc.boolean() });
  const steps = await fc.sample(step, { seed, numRuns: STEPS });
  const [order] = await fc.sample(fc.shuffledSubarray(COSTLY, { minLength: COSTLY.length }), { seed, numRuns: 1 });
  for (const [index, name] of order.entries()) steps[((index + 1) * STEPS) / (COSTLY.length + 1)].name = name;
  return steps;
}

it.for(SEEDS)(
  "each prompt ends in the history once, or whole in the draft: seed %i",
  { timeout: 400_000 },
  async (seed, context) => {
    needsPosix(context, "signals");
    const kept = new Map();
    const read = (session) => kept.get(session) ?? { text: "", images: [], sent: [] };
    const [clientId, [cwd], written, returned] = [randomUUID(), hub.roots, [], []];
    let [remote, input, leave] = [];
    const here = () => remote.view().sessionState.sessionId;

    /** As a page that is loaded: only the shelf is left of the one before, which can write no more. */
    async function load(target) {
      leave?.abort();
      const own = new AbortController();
      leave = own;
      const write = (session, change) => own.signal.aborted || kept.set(session, { ...read(session), ...change });
      const options = { transport: nodeTransport(relay.url), token: hub.token, shelf: { read, write }, clientId };
      remote = await attach({ ...options, target, signal: own.signal, share: true, insistent: true, loyal: true });
      input = createInput(remote, { choose: async () => 0 });
    }

    /** The user cuts what has come back out of the draft. */
    function emptyDraft() {
      const { text, images } = remote.prompts.read();
      if (text || images.length > 0) returned.push({ texts: text.split("\n\n"), pictures: images.length });
      remote.prompts.edit({ text: "", images: [] });
    }

    function send(behaviour, picture) {
      emptyDraft();
      const text = `prompt ${written.length} ${picture ? "with" : "without"} a picture`;
      written.push(text);
      remote.prompts.edit({ text, images: picture ? [PICTURE] : [] });
      void input.submit(text, behaviour);
    }

    async function startAgain() {
      await eventually(() => !isRunning(hub.pid));
      hub = await startHub({ roots: hub.roots, env: hub.env });
      relay.port = hub.port;
    }

    const connected = () => remote.until((view) => view.connection === "connected");
    /** Has a run going, with a message behind it, so that what follows has something to lose. */
    async function getBusy() {
      await eventually(async () => {
        await connected();
        send("followUp", true);
        await sleep(50);
        await eventually(() => remote.prompts.read().sent.every(({ state }) => state === "queued"));
        return remote.prompts.read().sent.length > 0;
      });
    }

    const pass = (chunk) => chunk;
    const actions = {
      steer: (picture) => send("steer", picture),
      queue: (picture) => send("followUp", picture),
      stop: () => input.interrupt(),
      takeBack: () => void input.editQueue(),
      cut: () => relay.cut(),
      /** The next bytes are lost, one way or the other, and the connection with them. */
      mute(toServer) {
        const direction = toServer ? "toServer" : "toClient";
        relay[direction] = (chunk) => {
          relay[direction] = pass;
          return chunk.subarray(0, 0);
        };
      },
      reload: () => load({ session: here(), cwd }),
      async fork() {
        const before = here();
        await input.command("fork");
        // What a fork puts in its draft is a copy.
        if (here() !== before) remote.prompts.edit({ text: "", images: [] });
      },
      stopSession: () => remote.askServer("stop", { session: here() }),
      killPi() {
        const file = join(env.PID_FOLDER, here());
        process.kill(Number(readFileSync(file)), "SIGKILL");
        rmSync(file);
        return eventually(() => existsSync(file));
      },
      restart: () => hub.stop().then(startAgain),
      killServer: () => process.kill(hub.pid, "SIGKILL") && startAgain(),
    };

    await load({ cwd, fresh: true });
    for (const { name, pause, picture } of await stepsFor(seed)) {
      if (COSTLY.includes(name)) {
        await getBusy();
        send("steer", picture);
      } else if (pause > 0) await connected();
      await sleep(pause);
      await actions[name](picture);
    }

    Object.assign(relay, { toServer: pass, toClient: pass });
    const stored = new Map();
    for (const session of [...kept.keys()]) {
      await load({ session, cwd });
      await eventually(
        () => !isBusy(remote) && remote.prompts.read().sent.length === 0,
        () => JSON.stringify([remote.prompts.read().sent, remote.view().live]),
      );
      emptyDraft();
      await load({ session, cwd });
      const prompts = remote.view().items.filter(({ role }) => role === "user");
      expect(new Set(prompts.map(({ promptId }) => promptId)).size).toBe(prompts.length);
      // A fork shares the start of its history.
      for (const prompt of prompts) stored.set(prompt.promptId, writingOf(prompt));
    }
    leave.abort();

    const inHistory = [...stored.values()].map(({ text, images }) => ({ texts: [text], pictures: images.length }));
    expect([...inHistory, ...returned].flatMap(({ texts }) => texts).sort()).toEqual(written.toSorted());
    for (const { texts, pictures } of [...inHistory, ...returned]) {
      expect(pictures, texts.join()).toBe(texts.filter((text) => text.includes("with a")).length);
    }
    expect(Math.min(inHistory.length, returned.length)).toBeGreaterThan(3);
  },
);
