import { spawn } from "node:child_process";
import { once } from "node:events";
import { text as readAll } from "node:stream/consumers";
import { UsageError } from "../../base/command-line.ts";
import { describeOldNode, findNodeFor, findPi, INSTALL_PI } from "../../base/find-pi.ts";
import { messageOf } from "../../base/tool-error.ts";
import { attach, type RemoteOptions } from "../client/remote.ts";
import { runAndExit } from "../program.ts";
import type { ErrorCode } from "../protocol/frames.ts";
import { Rejection } from "../protocol/rejection.ts";
import { readArguments } from "./arguments.ts";
import { runLineMode } from "./line-mode.ts";
import { loadScreen } from "./load-screen.ts";
import { sendPrompt } from "./send.ts";

const SCRIPT_PATIENCE_MS = 60_000;

/** What to do about a refusal, in this program's terms. */
const ADVICE: Partial<Record<ErrorCode, string>> = {
  CLIENT_ALREADY_CONNECTED: ". Use --takeover to displace it, or --read-only to watch.",
  INCOMPATIBLE_PROTOCOL: " Install the same version of pi-hashline on both machines.",
  TAKEN_OVER: " Use --takeover to take it back.",
  UNAUTHORIZED: " The client takes its token from --token-file or PI_SERVER_TOKEN.",
};

async function runUnder(node: string): Promise<number> {
  const child = spawn(node, process.argv.slice(1), { stdio: ["inherit", "inherit", "inherit", "ipc"] });
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

async function connect(options: RemoteOptions, again: string): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb") {
    return runLineMode(await attach({ ...options, patienceMs: process.stdin.isTTY ? undefined : SCRIPT_PATIENCE_MS }));
  }
  const pi = findPi();
  const node = pi?.root && findNodeFor(pi);
  if (node && node !== process.execPath) return runUnder(node);
  // If the process that ran this one is killed, an orphan must not keep the session.
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  // Before Pi is loaded, so that a refusal comes at once.
  const remote = await attach(options);
  let screen: Awaited<ReturnType<typeof loadScreen>>;
  try {
    if (!pi?.root) throw new Error(`The full screen needs Pi's npm package here: ${INSTALL_PI}`);
    if (!node) throw new Error(describeOldNode(pi));
    screen = await loadScreen(pi.root);
  } catch (error) {
    console.error(`Using line mode. ${messageOf(error)}`);
    return runLineMode(remote);
  }
  await screen.runScreen(remote);
  console.log(`Detached. The session goes on: ${again}`);
  return 0;
}

async function send(options: RemoteOptions, prompt: string): Promise<number> {
  const message = prompt === "-" ? await readAll(process.stdin) : prompt;
  if (message.trim() === "") throw new UsageError("The prompt is empty.");
  const remote = await attach({ ...options, patienceMs: SCRIPT_PATIENCE_MS });
  try {
    return await sendPrompt(remote, message);
  } finally {
    // Wait for the server to let go, so that the next command of a script finds the session free.
    remote.close();
    await remote.ended.catch(() => {});
  }
}

async function run(): Promise<void> {
  const { options, prompt, again } = await readArguments(process.argv.slice(2));
  try {
    process.exitCode = await (prompt === undefined ? connect(options, again) : send(options, prompt));
  } catch (error) {
    throw error instanceof Rejection ? new Error(error.message + (ADVICE[error.code] ?? "")) : error;
  }
}

export const main = () => runAndExit("pi-client", run);
