import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isRecord } from "../base/guards.ts";
import { expandHome } from "../base/system.ts";
import { ToolError, throwIfAborted } from "../base/tool-error.ts";
import { compactOutput, type GuardReport } from "./compact.ts";
import type { GuardLimits } from "./guard.ts";
import { killTree } from "./jobs/process-tree.ts";
import { type CommandOutput, joinEnds, MAX_OUTPUT_BYTES } from "./output-files.ts";

export interface NushellOptions {
  program: string;
  cwd: string;
  signal: AbortSignal | undefined;
  limits: GuardLimits;
}

interface Ending {
  exitCode: number | null;
  /** Empty after a success. */
  status: string;
}

const DEFAULT_TIMEOUT_SECONDS = 30;
const MAX_TIMEOUT_SECONDS = 2_147_483;
/** How long to wait for the pipes to close, since a background process may hold them for good. */
const PIPE_GRACE_MS = 500;

function parseInput(input: unknown): { command: string; timeout: number } {
  const { command, timeout = DEFAULT_TIMEOUT_SECONDS } = isRecord(input) ? input : {};
  if (typeof command !== "string" || !command.trim() || command.includes("\0")) {
    throw new ToolError("invalid-argument", "command must be a Nushell script: not empty, and with no NUL.");
  }
  if (typeof timeout !== "number" || !(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
    throw new ToolError("invalid-argument", `timeout must be more than 0 and at most ${MAX_TIMEOUT_SECONDS} seconds.`);
  }
  return { command, timeout };
}

function configArguments(cwd: string): string[] {
  const named = process.env.PI_NUSHELL_CONFIG;
  if (!named) return ["--no-config-file"];
  const path = resolve(cwd, expandHome(named));
  if (existsSync(path)) return ["--config", path];
  throw new ToolError("file-not-found", `PI_NUSHELL_CONFIG names ${path}, which does not exist. Correct or unset it.`);
}

/** Holds both ends of a stream of any length. */
function createCollector() {
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let [headBytes, tailBytes, skippedBytes] = [0, 0, 0];
  return {
    add(chunk: Buffer): void {
      if (headBytes < MAX_OUTPUT_BYTES / 2) {
        head.push(chunk);
        headBytes += chunk.length;
        return;
      }
      tail.push(chunk);
      tailBytes += chunk.length;
      while (tailBytes > MAX_OUTPUT_BYTES / 2) {
        const dropped = tail.shift()?.length ?? 0;
        tailBytes -= dropped;
        skippedBytes += dropped;
      }
    },
    output: (): CommandOutput => joinEnds(Buffer.concat(head), skippedBytes, Buffer.concat(tail)),
  };
}

async function waitForEnd(child: ChildProcess, timeout: number, signal: AbortSignal | undefined): Promise<Ending> {
  let stopped: string | undefined;
  const stop = (status: string) => {
    stopped ??= status;
    killTree(child);
  };
  const abort = () => stop("Command aborted");
  let timer = setTimeout(stop, timeout * 1000, `Command timed out after ${timeout} seconds`);
  signal?.addEventListener("abort", abort);
  // The child leads its own process group, so nothing else would end it when Pi quits.
  process.on("exit", abort);
  try {
    await new Promise((done, fail) => {
      child.on("error", fail).on("close", done);
      child.on("exit", () => {
        clearTimeout(timer);
        timer = setTimeout(() => setImmediate(done), PIPE_GRACE_MS);
      });
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    process.off("exit", abort);
    for (const stream of child.stdio) stream?.destroy();
  }
  const { exitCode, signalCode } = child;
  const failure = signalCode ? `Command terminated by ${signalCode}` : `Command exited with code ${exitCode}`;
  return { exitCode, status: stopped ?? (exitCode === 0 ? "" : failure) };
}

export async function runNushell(
  input: unknown,
  { program, cwd, signal, limits }: NushellOptions,
): Promise<{ text: string; isError: boolean; exitCode: number | null; guard: GuardReport }> {
  const { command, timeout } = parseInput(input);
  throwIfAborted(signal);
  const child = spawn(program, [...configArguments(cwd), "--commands", command], {
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const collector = createCollector();
  child.stdout.on("data", collector.add);
  child.stderr.on("data", collector.add);
  const { exitCode, status } = await waitForEnd(child, timeout, signal);

  // Pi does not truncate this tool's output, so the guard cannot be turned off for it.
  const source = { command: "", output: collector.output(), footer: status && `\n\n${status}` };
  const { text, guard } = await compactOutput(source, { ...limits, enabled: true });
  return { text: text.replace(/^\n+/, "") || "(no output)", isError: status !== "", exitCode, guard };
}
