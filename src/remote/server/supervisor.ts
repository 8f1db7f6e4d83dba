import { setTimeout as sleep } from "node:timers/promises";
import type { RpcSessionState } from "@earendil-works/pi-coding-agent";
import { plainText } from "../plain-text.ts";
import { conflictingCopy, OWN_EXTENSION, resumeArguments } from "./pi-arguments.ts";
import { type PiExit, type PiProcess, type PiRecord, spawnPi } from "./pi-process.ts";

export const RESTARTS = {
  /** The wait before each restart in a row. When they are used up, the server gives up. */
  delaysMs: [250, 500, 1000, 2000, 4000],
  /** A Pi that lived this long ends the row. */
  stableMs: 60_000,
  /** Generous, since Pi may install packages first. */
  startMs: 120_000,
};

export interface SupervisorOptions {
  command: [program: string, ...args: string[]];
  piArgs: string[];
  cwd: string;
  restarts: typeof RESTARTS;
  log(line: string): void;
}

export interface PiListener {
  onRecord(record: PiRecord, line: string): void;
  onReady(pi: PiProcess, state: RpcSessionState): void;
  /** `reason` is for clients. */
  onExit(pi: PiProcess, reason: string): void;
  lastState(): RpcSessionState | undefined;
}

function startFailure({ how, stderr }: PiExit): Error {
  const advice =
    stderr.length > 0
      ? `It said:\n${stderr.map((line) => `  ${line}`).join("\n")}\nCheck Pi's arguments after "--", and that "pi" starts in this folder.`
      : 'It said nothing. An extension that opens a dialog at start-up has this effect: try "-- --no-extensions".';
  return new Error(`Pi ${how} before it was ready. ${advice}`);
}

/** Keeps one Pi running on one session. */
export function createSupervisor({ command, piArgs, cwd, restarts, log }: SupervisorOptions, listener: PiListener) {
  const stopping = new AbortController();
  let current: PiProcess | undefined;

  /** Resolves when Pi answers, or has exited. */
  async function launch(args: string[]): Promise<{ pi: PiProcess; state?: RpcSessionState }> {
    // Until Pi is ready, its stderr may be about a conflict that the next attempt avoids.
    let held: string[] | undefined = [];
    const relay = (line: string) => log(`pi: ${plainText(line)}`);
    const pi = spawnPi({
      argv: [...command, "--mode", "rpc", ...args],
      cwd,
      onRecord: listener.onRecord,
      onStderr: (line) => (held ? held.push(line) : relay(line)),
    });
    current = pi;
    const timer = setTimeout(() => {
      log(`Pi has not answered in ${restarts.startMs / 1000} s: stopping it.`);
      void pi.stop();
    }, restarts.startMs);
    const state = await new Promise<RpcSessionState | undefined>((resolve) => {
      void pi.exited.then(() => resolve(undefined));
      pi.request({ type: "get_state" }, (response) => {
        if (response.success && response.command === "get_state") resolve(response.data);
      });
    });
    clearTimeout(timer);
    if (state) held.forEach(relay);
    held = undefined;
    return { pi, state };
  }

  async function launchWithTools(args: string[]): ReturnType<typeof launch> {
    const launched = await launch(["--extension", OWN_EXTENSION, ...args]);
    if (launched.state || stopping.signal.aborted) return launched;
    const copy = conflictingCopy((await launched.pi.exited).stderr.map(plainText));
    if (!copy) return launched;
    log(`Using the tools that Pi has installed already: ${copy}`);
    return launch(args);
  }

  async function keepRunning(pi: PiProcess, first: RpcSessionState): Promise<void> {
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
      if (delay === undefined) throw new Error(`${reason} Mend the cause, then serve again with "-- --continue".`);
      log(reason);
      await sleep(delay, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      const launched = await launchWithTools(resumeArguments(piArgs, first, listener.lastState() ?? first));
      pi = launched.pi;
      readyAt = launched.state && performance.now();
      if (launched.state) listener.onReady(pi, launched.state);
    }
  }

  return {
    /** Resolves once Pi answers. `ended` then resolves on `stop`, and rejects when restarting is given up. */
    async start(): Promise<{ ended: Promise<void> }> {
      const { pi, state } = await launchWithTools(piArgs);
      if (!state) throw startFailure(await pi.exited);
      listener.onReady(pi, state);
      return { ended: keepRunning(pi, state) };
    },

    async stop(): Promise<void> {
      stopping.abort();
      await current?.stop();
    },

    pid: () => current?.pid,
  };
}
