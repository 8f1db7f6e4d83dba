import { Worker } from "node:worker_threads";
import { MAX_PARSER_BYTES, OUT_OF_MEMORY } from "./jobs.ts";

const INTERVAL_MS = 50;
const IDLE_INTERVAL_MS = 5000;

export interface Watchdog {
  /** It seldom looks while there is no job. */
  setBusy(busy: boolean): void;
  /** Ends this process and the programs that it started. */
  end(): void;
}

/** Plain JavaScript, since a thread has no loader for TypeScript. */
const WATCH = `
const { busy, host, victim } = require("node:worker_threads").workerData;
for (;;) {
  Atomics.wait(busy, 0, 0, ${IDLE_INTERVAL_MS});
  Atomics.wait(busy, 0, 1, ${INTERVAL_MS});
  const isFull = process.memoryUsage.rss() > ${MAX_PARSER_BYTES};
  if (isFull) require("node:fs").writeSync(2, "${OUT_OF_MEMORY}");
  if (isFull || process.ppid !== host) process.kill(victim, "SIGKILL");
}`;

/** A thread that ends a parser process which takes too much memory or outlives its host, even in native code. */
export function startWatchdog(host: number): Watchdog {
  const busy = new Int32Array(new SharedArrayBuffer(4));
  // The host made this process the leader of a group. Windows ends a process's children by itself.
  const victim = process.platform === "win32" ? process.pid : -process.pid;
  new Worker(WATCH, { eval: true, workerData: { busy, host, victim } }).unref();
  return {
    setBusy(isBusy) {
      Atomics.store(busy, 0, Number(isBusy));
      if (isBusy) Atomics.notify(busy, 0);
    },
    end: () => process.kill(victim, "SIGKILL"),
  };
}
