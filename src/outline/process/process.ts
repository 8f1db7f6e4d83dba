import { spawn } from "node:child_process";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, ToolError } from "../../base/tool-error.ts";
import { MAX_PARSER_BYTES, OUT_OF_MEMORY, type ParserJob, type ParserReply, type Results } from "./messages.ts";

const ENTRY = fileURLToPath(new URL("../../../bin/parser-process.js", import.meta.url));
/** Loading a parser can be slow on a busy machine, and says nothing of the file. */
const START_TIMEOUT_MS = 60_000;
/** Below the limit on resident memory, so that V8 collects garbage in earnest before that is reached. */
const HEAP_MIB = 1100;
/** A process seldom gives memory back, so one that grew past this is replaced. */
const RETIRE_AT_BYTES = 384 * 1024 * 1024;

export interface JobLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface ParserProcess {
  /** One job at a time. A failure is a `ToolError` whose message is a clause, as in "its parser crashed". */
  run(job: ParserJob, limits: JobLimits): Promise<Results[ParserJob["kind"]]>;
  isAlive(): boolean;
  stop(): void;
}

function causeOfDeath(status: string | number | null, stderr: string): ToolError {
  if (stderr.includes(OUT_OF_MEMORY)) {
    return new ToolError("file-too-large", `parsing it takes over ${MAX_PARSER_BYTES / 1024 ** 3} GiB of memory`);
  }
  const detail = /^\w*Error\b.{0,200}/m.exec(stderr)?.[0] ?? (typeof status === "number" ? `exit ${status}` : status);
  return new ToolError("io-error", `its parser crashed (${detail})`);
}

/** Starts a process that never keeps this one alive, except while a job is awaited. */
export function startParserProcess(): ParserProcess {
  const isGroup = process.platform !== "win32";
  const child = spawn(
    process.execPath,
    [...(process.versions.bun ? [] : [`--max-old-space-size=${HEAP_MIB}`]), ENTRY, String(process.pid)],
    {
      // Not the project's folder, from which Bun would load settings and scripts.
      cwd: dirname(ENTRY),
      // The last two make a standalone Pi or an Electron app act as its runtime. The host's debugger is not for us.
      env: { ...process.env, NODE_OPTIONS: "", BUN_BE_BUN: "1", ELECTRON_RUN_AS_NODE: "1" },
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      serialization: "advanced",
      // A group of its own, so that one signal also ends the ast-grep that it runs.
      detached: isGroup,
      windowsHide: true,
    },
  );
  let alive = true;
  let isUp = false;
  let stderr = "";
  let current: { onReply(reply: ParserReply): void; fail(error: ToolError): void } | undefined;

  function stop(): void {
    if (!alive) return;
    alive = false;
    try {
      if (child.pid) process.kill(isGroup ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }

  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    if (stderr.length < 16_384) stderr += chunk;
  });
  child.on("message", (reply: ParserReply) => current?.onReply(reply));
  child.on("error", (error) => {
    stop();
    current?.fail(new ToolError("io-error", `its parser could not start (${messageOf(error)})`));
  });
  child.on("exit", stop);
  child.on("close", (code, signal) => current?.fail(causeOfDeath(signal ?? code, stderr)));
  // Under Bun the channel has no such method, and goes with the process.
  for (const handle of [child, child.channel, child.stderr]) {
    if (handle && "unref" in handle && typeof handle.unref === "function") handle.unref();
  }

  return {
    stop,
    isAlive: () => alive,
    run: (job, { timeoutMs, signal }) =>
      new Promise((resolve, reject) => {
        let timer: NodeJS.Timeout | undefined;
        function finish(): void {
          clearTimeout(timer);
          signal?.removeEventListener("abort", abort);
          current = undefined;
        }
        function fail(error: ToolError): void {
          finish();
          stop();
          reject(error);
        }
        function allow(ms: number, error: () => ToolError): void {
          clearTimeout(timer);
          timer = setTimeout(() => fail(error()), ms);
          // The job's timer is all that keeps a command running, and no one waits for a mere load.
          if (job.kind === "load") timer.unref();
        }
        const abort = () => fail(new ToolError("aborted", "The call was aborted."));
        const allowLoading = () => allow(START_TIMEOUT_MS, () => new ToolError("io-error", "its parser did not start"));
        const allowParsing = () =>
          allow(timeoutMs, () => new ToolError("timeout", `parsing it takes over ${timeoutMs / 1000} s`));
        function onReply(reply: ParserReply): void {
          isUp = true;
          if (reply.kind === "loading" || reply.kind === "loaded") {
            (reply.kind === "loading" ? allowLoading : allowParsing)();
            return;
          }
          finish();
          if (reply.residentBytes > RETIRE_AT_BYTES) stop();
          if (reply.kind === "done") resolve(reply.result);
          else reject(new ToolError(reply.code, reply.message, { hint: reply.hint }));
        }

        current = { onReply, fail };
        stderr = "";
        signal?.addEventListener("abort", abort);
        if (isUp) allowParsing();
        else allowLoading();
        // A failure to send shows as the end of the process, which says more.
        if (child.connected) child.send(job, () => {});
      }),
  };
}
