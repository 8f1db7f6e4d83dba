// Whether a session has a Pi. It gets one when a writer needs it, and its file answers for it until then.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { RpcSessionState, SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { rationed } from "../log.ts";
import { ask, type PiProcess } from "../pi/process.ts";
import { fetchBranch } from "../pi/queries.ts";
import { createSupervisor, type PiListener, type SupervisorOptions } from "../pi/supervisor.ts";
import { keepUnwritten } from "../store/session-file.ts";
import { storedSource } from "../store/stored-source.ts";

const LOG_LINES_A_MINUTE = 300;
/** How long work that is stopped has to end in order, so that what it did is stored. */
const WIND_DOWN_MS = 3000;

export interface LifeOptions extends SupervisorOptions {
  /** Resolves once one more Pi may run. */
  makeRoom(): Promise<void>;
  /** Its Pi keeps dying. */
  onFailure(error: Error): void;
}

interface LifeListener extends Pick<PiListener, "onRecord" | "place"> {
  onReady(state: RpcSessionState): void;
  /** Before its open commands fail. */
  onExit(reason: string, isCrash: boolean): void;
  /** Pi could not be started, and the session is stored as before. */
  onAsleep(): void;
}

type Step = (failure?: Refusal) => void;

export function createLife(options: LifeOptions, { onRecord, place, onReady, onExit, onAsleep }: LifeListener) {
  const stored = place() && storedSource(place);
  let pi: PiProcess | undefined;
  let waking: Promise<void> | undefined;
  let stopping = false;
  const postponed: Step[] = [];
  /** The branch of a session that has had no prompt, which Pi keeps only in memory. */
  let unwritten: SessionEntry[] = [];

  function release(failure?: Refusal): void {
    for (const step of postponed.splice(0)) step(failure);
  }

  function saveUnwritten(): void {
    try {
      keepUnwritten(place(), unwritten);
    } catch (error) {
      options.log(`Cannot store the session: ${messageOf(error)}`);
    }
    unwritten = [];
  }

  function afterExit(ended: PiProcess | undefined, reason: string): void {
    pi = undefined;
    onExit(reason, !stopping);
    ended?.failOpenCommands(reason);
    release(new Refusal("PI_PROCESS_ERROR", reason));
    saveUnwritten();
  }

  const supervisor = createSupervisor(
    { ...options, log: rationed(options.log, LOG_LINES_A_MINUTE) },
    {
      ...{ onRecord, place, onExit: afterExit },
      onReady(started, state) {
        pi = started;
        onReady(state);
      },
    },
  );

  async function start(): Promise<void> {
    try {
      await options.makeRoom();
      if (!stopping) (await supervisor.start()).ended.catch(options.onFailure);
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal("PI_PROCESS_ERROR", messageOf(error));
      waking = undefined;
      release(refusal);
      onAsleep();
      throw refusal;
    }
  }

  return {
    stored,
    release,
    saveUnwritten,
    pid: supervisor.pid,
    pi: () => pi,
    /** None while Pi starts. */
    source: () => (waking ? pi : stored),
    isAwake: () => waking !== undefined,
    isStopping: () => stopping,
    holdsUnwritten: () => unwritten.some(({ type }) => type === "message"),

    wake(): Promise<void> {
      waking ??= start();
      return waking;
    },

    /** Does `step` now or, if Pi is starting, in its turn at `release`. */
    whenReady(step: Step): void {
      if (stopping) step(new Refusal("PI_PROCESS_ERROR", "The session is stopping."));
      else if (waking && (!pi || postponed.length > 0)) postponed.push(step);
      else step();
    },

    noteUnwritten(): void {
      const file = place()?.file;
      if (!pi || !file || existsSync(file)) return;
      fetchBranch(pi, (branch) => {
        if (typeof branch !== "string") unwritten = branch;
      });
    },

    /** `interrupt` stops Pi's work, and resolves when that has ended. */
    async stop(interrupt: (pi: PiProcess) => Promise<unknown>): Promise<void> {
      stopping = true;
      const running = pi;
      // The last answer comes after those that tell what is unwritten.
      const woundDown = running && interrupt(running).then(() => ask(running, { type: "get_state" }));
      await Promise.race([woundDown, sleep(WIND_DOWN_MS, undefined, { ref: false })]);
      await supervisor.stop();
      afterExit(running, "The session was stopped.");
    },
  };
}
