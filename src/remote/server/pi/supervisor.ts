import { setTimeout as sleep } from "node:timers/promises";
import type { RpcSessionState } from "@earendil-works/pi-coding-agent";
import { plainText } from "../../plain-text.ts";
import type { Limits } from "../../protocol/limits.ts";
import { HOOKS_EXTENSION, OWN_EXTENSION, resumeArguments, type SessionPlace } from "./arguments.ts";
import { CHOICES_VARIABLE } from "./hooks.ts";
import { type PiExit, type PiProcess, spawnPi } from "./process.ts";
import { ask, type OnRecord } from "./source.ts";

export const RESTARTS = {
  /** The wait before each restart in a row. When they are used up, the session is given up. */
  delaysMs: [250, 500, 1000, 2000, 4000],
  /** A Pi that lived this long ends the row. */
  stableMs: 60_000,
  /** Generous, since Pi may install packages first. */
  startMs: 120_000,
};

/** What Pi says of every session that we start under an id of our choice. */
const NEW_ID_WARNING = "creating a new session with that id";
const HELD_LINES = 200;

export interface SupervisorOptions {
  command: [program: string, ...args: string[]];
  piArgs: string[];
  cwd: string;
  restarts: typeof RESTARTS;
  limits: Pick<Limits, "recordBytes">;
  log(line: string): void;
}

export interface PiListener {
  onRecord: OnRecord;
  onReady(pi: PiProcess, state: RpcSessionState): void;
  /** `reason` is for clients. */
  onExit(pi: PiProcess, reason: string): void;
  /** Where the next Pi is to start. With none, Pi's arguments decide. */
  place(): SessionPlace | undefined;
}

function startFailure({ how, stderr }: PiExit): Error {
  const said = stderr.filter((line) => !line.includes(NEW_ID_WARNING)).map((line) => `  ${plainText(line)}`);
  const advice =
    said.length > 0
      ? `It said:\n${said.join("\n")}\nCheck Pi's arguments after "--", and that "pi" starts in this folder.`
      : 'It said nothing. An extension that opens a dialog at start-up has this effect: try "-- --no-extensions".';
  return new Error(`Pi ${how} before it was ready. ${advice}`);
}

/** Keeps one Pi running on one session. */
export function createSupervisor(options: SupervisorOptions, listener: PiListener) {
  const { command, piArgs, cwd, restarts, limits, log } = options;
  const stopping = new AbortController();
  let current: PiProcess | undefined;

  /** There is no `state` if Pi exited first. */
  async function launch() {
    const place = listener.place();
    // If Pi fails to start, its stderr goes into that error, and is not logged twice.
    let held: string[] | undefined = [];
    const relay = (line: string) => line.includes(NEW_ID_WARNING) || log(`pi: ${plainText(line)}`);
    const args = place ? resumeArguments(piArgs, place) : piArgs;
    const pi = spawnPi({
      argv: [...command, "--mode", "rpc", "--extension", HOOKS_EXTENSION, "--extension", OWN_EXTENSION, ...args],
      cwd: place?.cwd ?? cwd,
      env: { [CHOICES_VARIABLE]: place && JSON.stringify({ model: place.model, thinkingLevel: place.thinkingLevel }) },
      recordBytes: limits.recordBytes,
      onRecord: listener.onRecord,
      onStderr: (line) => (held && held.length < HELD_LINES ? held.push(line) : relay(line)),
    });
    current = pi;
    const timer = setTimeout(() => {
      log(`Pi has not answered in ${restarts.startMs / 1000} s: stopping it.`);
      void pi.stop();
    }, restarts.startMs);
    const response = await ask(pi, { type: "get_state" });
    const state = response?.success && response.command === "get_state" ? response.data : undefined;
    clearTimeout(timer);
    if (state) held.forEach(relay);
    held = undefined;
    return { pi, state };
  }

  async function keepRunning(pi: PiProcess): Promise<void> {
    let readyAt: number | undefined = performance.now();
    for (let failures = 0; ; failures++) {
      const exit = await pi.exited;
      if (stopping.signal.aborted) return;
      if (readyAt !== undefined && performance.now() - readyAt >= restarts.stableMs) failures = 0;
      const delay = restarts.delaysMs[failures];
      const next = delay === undefined ? `Giving up after ${failures} restarts in a row.` : "Restarting it.";
      const reason = `Pi ${exit.how}. ${next}`;
      listener.onExit(pi, reason);
      if (readyAt === undefined) log(startFailure(exit).message);
      if (delay === undefined) throw new Error(reason);
      log(reason);
      await sleep(delay, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      const launched = await launch();
      pi = launched.pi;
      readyAt = launched.state && performance.now();
      if (launched.state) listener.onReady(pi, launched.state);
    }
  }

  return {
    /** Resolves once Pi answers. `ended` then resolves on `stop`, and rejects when restarting is given up. */
    async start() {
      const { pi, state } = await launch();
      if (!state) throw startFailure(await pi.exited);
      listener.onReady(pi, state);
      return { ended: keepRunning(pi) };
    },

    async stop() {
      stopping.abort();
      await current?.stop();
    },

    pid: () => current?.pid,
  };
}
