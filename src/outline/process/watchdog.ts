import { Worker } from "node:worker_threads";
import { MAX_PARSER_BYTES, OUT_OF_MEMORY } from "./messages.ts";

const INTERVAL_MS = 100;
/** The host made this process the leader of a group. Windows ends a process's children by itself. */
const SELF = process.platform === "win32" ? process.pid : -process.pid;

/** Plain JavaScript, since a thread has no loader for TypeScript. */
const WATCH = `
setInterval(() => {
  const isFull = process.memoryUsage.rss() > ${MAX_PARSER_BYTES};
  if (isFull) require("node:fs").writeSync(2, "${OUT_OF_MEMORY}");
  if (isFull || process.ppid !== require("node:worker_threads").workerData) process.kill(${SELF}, "SIGKILL");
}, ${INTERVAL_MS});`;

let thread: Worker | undefined;

/** Ends this process and the programs that it started. */
export function endProcess(): void {
  process.kill(SELF, "SIGKILL");
}

/** From now on a thread ends this process if it takes too much memory or outlives its host, even in native code. */
export function ensureWatchdog(host: number): void {
  thread ??= new Worker(WATCH, { eval: true, workerData: host });
  thread.unref();
}
