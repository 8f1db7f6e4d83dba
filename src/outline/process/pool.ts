// The parser processes of this host, shared by all of its sessions.
import { messageOf, ToolError, throwIfAborted } from "../../base/tool-error.ts";
import type { ParserJob, Results } from "./messages.ts";
import { type JobLimits, type ParserProcess, startParserProcess } from "./process.ts";

const MAX_PROCESSES = 3;
/** Most jobs end sooner than a process starts, so another is started only for a job that has waited this long. */
const PATIENCE_MS = 400;
const IDLE_MS = 10 * 60_000;

/** One process is kept warm. */
let idle: { parser: ParserProcess; timer: NodeJS.Timeout } | undefined;
let busy = 0;
/** The language that was last loaded ahead of need. */
let warmed: string | undefined;
/** Each is called with the turn of a job that ended. */
const waiting = new Set<() => void>();

function takeProcess(): ParserProcess {
  const warm = idle?.parser;
  clearTimeout(idle?.timer);
  idle = undefined;
  return warm?.isAlive() ? warm : startParserProcess();
}

function giveBack(parser: ParserProcess): void {
  if (idle?.parser.isAlive()) parser.stop();
  else idle = { parser, timer: setTimeout(parser.stop, IDLE_MS).unref() };
}

/** Waits for a process. Taking it and counting it are one step, so that two jobs never count on the same one. */
function acquire(signal: AbortSignal | undefined): Promise<ParserProcess> {
  return new Promise((resolve, reject) => {
    function leave(): void {
      waiting.delete(start);
      clearInterval(timer);
      signal?.removeEventListener("abort", abort);
    }
    function start(): void {
      leave();
      try {
        resolve(takeProcess());
        busy++;
      } catch (error) {
        reject(new ToolError("io-error", `its parser could not start (${messageOf(error)})`));
      }
    }
    function abort(): void {
      leave();
      reject(new ToolError("aborted", "The call was aborted."));
    }
    const timer = setInterval(() => busy < MAX_PROCESSES && start(), PATIENCE_MS);
    signal?.addEventListener("abort", abort);
    waiting.add(start);
    if (busy === 0 || idle?.parser.isAlive()) start();
  });
}

/** Runs a job in a parser process. Abort and the time limit end that process at once, and disturb no other job. */
export async function runJob<J extends ParserJob>(job: J, limits: JobLimits): Promise<Results[J["kind"]]> {
  throwIfAborted(limits.signal);
  const parser = await acquire(limits.signal);
  try {
    throwIfAborted(limits.signal);
    return (await parser.run(job, limits)) as Results[J["kind"]];
  } finally {
    if (parser.isAlive()) giveBack(parser);
    busy--;
    const [next] = waiting;
    next?.();
  }
}

/** Has a parser loaded ahead of need, unless a process is at work. No one waits for it, and a failure shows later. */
export function warmUp(language: string, path: string, text: string): void {
  if (busy > 0) return;
  if (warmed === language && idle?.parser.isAlive()) return void idle.timer.refresh();
  warmed = language;
  runJob({ kind: "load", path, text }, { timeoutMs: IDLE_MS }).catch(() => {});
}
