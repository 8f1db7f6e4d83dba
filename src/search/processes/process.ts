import { type ChildProcess, spawn } from "node:child_process";
import { basename } from "node:path";
import { errnoOf, messageOf, ToolError, throwIfAborted } from "../../base/tool-error.ts";

const LF = 0x0a;
const MAX_STDERR_BYTES = 64 * 1024;
/** Leaves a record short enough to become a string. */
const MAX_RECORD_BYTES = 256 * 1024 * 1024;
const WINDOWS_COMMAND_LINE = 32_767;

export interface StreamOptions {
  command: string;
  args: string[];
  cwd?: string;
  /** A promise lets the program start early. It must not reject, and `timeoutMs` counts from when it resolves. */
  input?: string | Uint8Array | Promise<Uint8Array>;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** At `timeoutMs`, give what there is and set `timedOut`, in place of an error. */
  endsQuietly?: boolean;
  /** The byte that ends a record. Default: LF. */
  separator?: number;
  onStart?(child: ChildProcess): void;
  /** How much of standard error to keep. Default: 64 KiB. */
  maxStderrBytes?: number;
  /** Gets each record of standard output without its separator. Returning `false` stops the process. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most callbacks return nothing
  onRecord(record: Buffer): boolean | void;
}

export interface StreamResult {
  exitCode: number | null;
  stderr: string;
  stopped: boolean;
  timedOut: boolean;
}

function tooLong(command: string): ToolError {
  return new ToolError("invalid-argument", `The arguments for ${basename(command)} are too long for this system.`, {
    hint: "Shorten the pattern, or give fewer paths.",
  });
}

/** Whether Windows would take this command line. Quoting may double each quote and backslash. */
export function fitsWindowsCommandLine(command: string, args: string[]): boolean {
  const escapes = (word: string) =>
    (word.match(/\\+"?|"/g) ?? []).filter((run) => run.endsWith('"') || word.endsWith(run));
  const lengthOf = (word: string) => word.length + 3 + escapes(word).join("").length;
  return [command, ...args].reduce((sum, word) => sum + lengthOf(word), 0) < WINDOWS_COMMAND_LINE;
}

function startFailure(command: string, error: unknown): ToolError {
  if (errnoOf(error) === "E2BIG") return tooLong(command);
  const missing = ["ENOENT", "EACCES", "ENOEXEC"].includes(errnoOf(error) ?? "");
  return new ToolError(
    missing ? "binary-missing" : "io-error",
    `Could not start ${basename(command)}: ${messageOf(error)}`,
  );
}

/** Runs a program and hands over its output record by record, holding no more than one record in memory. */
export async function streamProcess(options: StreamOptions): Promise<StreamResult> {
  const { command, signal, timeoutMs, separator = LF, maxStderrBytes = MAX_STDERR_BYTES } = options;
  throwIfAborted(signal);
  if (process.platform === "win32" && !fitsWindowsCommandLine(command, options.args)) throw tooLong(command);
  const name = basename(command);
  let child: ChildProcess;
  try {
    child = start(options);
  } catch (error) {
    throw startFailure(command, error);
  }

  options.onStart?.(child);

  let pending: Buffer[] = [];
  let pendingBytes = 0;
  const stderr: Buffer[] = [];
  let stderrBytes = 0;
  let stopped = false;
  let failure: unknown;

  function stop(reason?: unknown): void {
    if (stopped) return;
    stopped = true;
    failure = reason;
    child.kill("SIGKILL");
    // A wrapper script's own children would hold the pipes open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  function deliver(tail: Buffer): void {
    const record = pending.length > 0 ? Buffer.concat([...pending, tail]) : tail;
    pending = [];
    pendingBytes = 0;
    try {
      if (options.onRecord(record) === false) stop();
    } catch (error) {
      stop(error);
    }
  }

  child.on("error", (error) => stop(startFailure(command, error)));
  // The pipes are absent when the system had no descriptors left; "error" then follows.
  child.stdout?.on("data", (chunk: Buffer) => {
    let from = 0;
    for (let end = chunk.indexOf(separator); end >= 0 && !stopped; end = chunk.indexOf(separator, from)) {
      deliver(chunk.subarray(from, end));
      from = end + 1;
    }
    if (stopped || from === chunk.length) return;
    pending.push(chunk.subarray(from));
    pendingBytes += chunk.length - from;
    if (pendingBytes > MAX_RECORD_BYTES)
      stop(new ToolError("file-too-large", `One result of ${name} is over 256 MiB.`));
  });
  child.stderr?.on("data", (chunk: Buffer) => {
    if (stderrBytes < maxStderrBytes) stderr.push(chunk);
    stderrBytes += chunk.length;
  });
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  const abort = () => stop(new ToolError("aborted", "The call was aborted."));
  signal?.addEventListener("abort", abort);
  // A program may exit without reading its input; its exit code tells the story.
  child.stdin?.on("error", () => {}).end(await options.input);
  let timedOut = false;
  function expire(ms: number): void {
    timedOut = !stopped;
    stop(options.endsQuietly ? undefined : new ToolError("timeout", `${name} did not finish in ${ms / 1000} s.`));
  }
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs, timeoutMs);
  const exitCode = await closed;
  clearTimeout(timer);
  signal?.removeEventListener("abort", abort);

  if (!stopped && pending.length > 0) deliver(Buffer.alloc(0));
  if (failure !== undefined) throw failure;
  return { exitCode, stderr: Buffer.concat(stderr).toString("utf8", 0, maxStderrBytes), stopped, timedOut };
}

function start({ command, args, cwd, input }: StreamOptions): ChildProcess {
  // With a pipe for input, ripgrep would search the pipe and not the folder.
  return spawn(command, args, {
    cwd,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
    windowsHide: true,
  });
}
