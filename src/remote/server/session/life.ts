// Whether a session has a Pi. It gets one when a writer needs it, and its file answers for it until then.
// A terminal may also bring one, which the server neither starts nor ends.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { RpcSessionState, SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { describeHolder, holderOfSession } from "../../claims.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { rationed } from "../log.ts";
import { fetchBranch } from "../pi/queries.ts";
import { ask, type OnRecord, type Pi } from "../pi/source.ts";
import { createSupervisor, type PiListener, type SupervisorOptions } from "../pi/supervisor.ts";
import { keepUnwritten } from "../store/session-file.ts";
import { storedSource } from "../store/stored-source.ts";

const LOG_LINES_A_MINUTE = 300;
/** How long work that is stopped has to end in order, so that what it did is stored. */
export const WIND_DOWN_MS = 3000;
/** How long another Pi that has the session open gets to end, or to join. */
const HOLDER_MS = 3000;

export interface LifeOptions extends SupervisorOptions {
  /** Resolves once one more Pi may run. */
  makeRoom(): Promise<void>;
  /** Its Pi keeps dying. */
  onFailure(error: Error): void;
}

interface LifeListener extends Pick<PiListener, "onRecord" | "place"> {
  onReady(state?: RpcSessionState): void;
  /** Before its open commands fail. */
  onExit(reason: string, isCrash: boolean): void;
  /** Pi could not be started or has gone, and the session is stored as before. */
  onAsleep(): void;
}

type Step = (failure?: Rejection) => void;

export function createLife(options: LifeOptions, { onRecord, place, onReady, onExit, onAsleep }: LifeListener) {
  const stored = place() && storedSource(place);
  const log = rationed(options.log, LOG_LINES_A_MINUTE);
  let pi: Pi | undefined;
  let terminal: Pi | undefined;
  let supervisor: ReturnType<typeof createSupervisor> | undefined;
  /** Counts the terminals that have joined. One that does takes the place of a start. */
  let joins = 0;
  let waking: Promise<void> | undefined;
  let stopping = false;
  const postponed: Step[] = [];
  /** The branch of a session that has had no prompt, which Pi keeps only in memory. */
  let unwritten: SessionEntry[] = [];

  function release(failure?: Rejection): void {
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

  function afterExit(ended: Pi | undefined, reason: string, isCrash = !stopping): void {
    pi = undefined;
    onExit(reason, isCrash);
    ended?.failOpenCommands(reason);
    release(new Rejection("PI_PROCESS_ERROR", reason));
    saveUnwritten();
  }

  function fallAsleep(ended: Pi | undefined, reason: string, isCrash: boolean): void {
    afterExit(ended, reason, isCrash);
    [terminal, supervisor, waking] = [undefined, undefined, undefined];
    onAsleep();
  }

  function onStarted(started: Pi, state?: RpcSessionState): void {
    pi = started;
    onReady(state);
  }

  async function untilFree(isOver: () => boolean): Promise<void> {
    for (const deadline = Date.now() + HOLDER_MS; !isOver(); await sleep(50)) {
      const holder = holderOfSession(place()?.id ?? "");
      if (!holder) return;
      if (Date.now() < deadline) continue;
      throw new Rejection("SESSION_IN_USE", `${describeHolder(holder)} Go on there, or here once it has ended.`);
    }
  }

  async function start(): Promise<void> {
    const before = joins;
    const isOver = () => stopping || joins !== before;
    try {
      await untilFree(isOver);
      if (!isOver()) await options.makeRoom();
      if (isOver()) return;
      supervisor = createSupervisor({ ...options, log }, { onRecord, place, onExit: afterExit, onReady: onStarted });
      (await supervisor.start()).ended.catch(options.onFailure);
    } catch (error) {
      if (joins !== before) return;
      const refusal = error instanceof Rejection ? error : new Rejection("PI_PROCESS_ERROR", messageOf(error));
      [supervisor, waking] = [undefined, undefined];
      release(refusal);
      onAsleep();
      throw refusal;
    }
  }

  return {
    stored,
    release,
    saveUnwritten,
    pid: () => supervisor?.pid(),
    pi: () => pi,
    terminal: () => terminal,
    /** None while Pi starts. */
    source: () => (waking ? pi : stored),
    isAwake: () => waking !== undefined,
    isStopping: () => stopping,
    holdsUnwritten: () => unwritten.some(({ type }) => type === "message"),

    wake(): Promise<void> {
      waking ??= start();
      return waking;
    },

    /** `isBusy` says whether its going, when it goes, cuts something off. */
    join(accept: (onRecord: OnRecord) => Pi, isBusy: () => boolean): void {
      if (supervisor || terminal || stopping) throw new Rejection("SESSION_IN_USE", "That session has a Pi.");
      const joined = accept(onRecord);
      [terminal, waking, joins] = [joined, Promise.resolve(), joins + 1];
      onStarted(joined);
      void joined.exited.then(() => stopping || fallAsleep(joined, "The terminal's Pi has ended.", isBusy()));
    },

    /** Ends the server's own Pi, and keeps the clients. */
    async giveWay(): Promise<void> {
      const running = pi;
      pi = undefined;
      await supervisor?.stop();
      fallAsleep(running, "Another Pi has opened the session.", false);
    },

    /** Does `step` now or, if Pi is starting, in its turn at `release`. */
    whenReady(step: Step): void {
      if (stopping) step(new Rejection("PI_PROCESS_ERROR", "The session is stopping."));
      else if (waking && (!pi || postponed.length > 0)) postponed.push(step);
      else step();
    },

    noteUnwritten(): void {
      const file = place()?.file;
      if (!pi || terminal || !file || existsSync(file)) return;
      fetchBranch(pi, (branch) => {
        if (typeof branch !== "string") unwritten = branch;
      });
    },

    /** `interrupt` stops Pi's work, and resolves when that has ended. */
    async stop(interrupt: (pi: Pi) => Promise<unknown>): Promise<void> {
      stopping = true;
      const running = pi;
      // The last answer comes after those that tell what is unwritten.
      const woundDown = running && !terminal && interrupt(running).then(() => ask(running, { type: "get_state" }));
      await Promise.race([woundDown, sleep(WIND_DOWN_MS, undefined, { ref: false })]);
      await (terminal ?? supervisor)?.stop();
      afterExit(running, "The session was stopped.");
    },
  };
}
