import { spawn } from "node:child_process";
import { once } from "node:events";
import { text as readAll } from "node:stream/consumers";
import { UsageError } from "../../base/command-line.ts";
import { describeOldNode, findNodeFor, findPi, INSTALL_PI } from "../../base/find-pi.ts";
import { messageOf } from "../../base/tool-error.ts";
import { isLoopback } from "../loopback.ts";
import { parseCommandLine, runProgram } from "../program.ts";
import { readTokenFile, tokenFromEnvironment } from "../token.ts";
import { runLineMode } from "./line-mode.ts";
import { loadScreen } from "./load-screen.ts";
import { attach, type RemoteOptions } from "./remote.ts";
import { sendPrompt } from "./send.ts";

const DEFAULT_URL = "ws://localhost:3333";
const SCRIPT_PATIENCE_MS = 60_000;

const HELP = `Attaches to a Pi session that pi-server runs.

Usage: pi-client connect [URL] [OPTION...]      (${DEFAULT_URL})
       pi-client send URL PROMPT [OPTION...]    prints the answer; "-" reads stdin

  --read-only         Watch, beside any number of other viewers
  --takeover          Displace the client that is attached
  --token-file FILE   The server's token; PI_SERVER_TOKEN also gives it

Exit codes: 0 done, 1 failed, 2 wrong usage.

Examples:
  pi-client connect ws://localhost:3333
  git diff | pi-client send ws://localhost:3333 -`;

function socketUrl(text: string): string {
  const full = text.includes("://") ? text.replace(/^http/i, "ws") : `ws://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url && /^wss?:$/.test(url.protocol) && !url.hash) return full;
  throw new UsageError(`"${text}" is not a server's address. Give one such as ${DEFAULT_URL}.`);
}

async function runUnder(node: string): Promise<number> {
  const child = spawn(node, process.argv.slice(1), { stdio: ["inherit", "inherit", "inherit", "ipc"] });
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

async function connect(options: RemoteOptions): Promise<number> {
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

async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseCommandLine(args, {
    "read-only": { type: "boolean" },
    takeover: { type: "boolean" },
    "token-file": { type: "string" },
  });
  const { "read-only": readOnly, takeover, "token-file": tokenFile } = values;
  const [command, address = DEFAULT_URL, prompt, ...extra] = positionals;
  if (command !== "connect" && command !== "send") throw new UsageError('The commands are "connect" and "send".');
  if (extra.length > 0 || (command === "send") !== (prompt !== undefined)) {
    throw new UsageError(command === "send" ? "send takes a URL and one prompt, in quotes." : "connect takes one URL.");
  }
  if (readOnly && (takeover || command === "send"))
    throw new UsageError("A --read-only client cannot take over or send.");
  const url = socketUrl(address);
  const token = tokenFile === undefined ? tokenFromEnvironment() : readTokenFile(tokenFile);
  const { protocol, hostname } = new URL(url);
  if (protocol === "ws:" && !isLoopback(hostname)) {
    console.error(
      "Warning: plain ws:// shows the token and the session to the network. Prefer wss:// or an SSH tunnel.",
    );
  }
  const options = { url, token, readOnly, takeover };
  return prompt === undefined ? connect(options) : send(options, prompt);
}

export const main = () => runProgram("pi-client", HELP, run);
