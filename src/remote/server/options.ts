import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { UsageError } from "../../base/command-line.ts";
import { findPi, INSTALL_PI, isAtLeast, OLDEST_PI, piCommand } from "../../base/find-pi.ts";
import { messageOf } from "../../base/tool-error.ts";
import { isLoopback } from "../loopback.ts";
import { parseCommandLine } from "../program.ts";
import { MAX_TIMER_MS } from "./dialogs.ts";
import type { ServerOptions } from "./server.ts";
import { serverToken } from "./server-token.ts";

/** Pi's flags that take it out of RPC mode, or need its terminal. */
const NOT_FOR_RPC = ["--mode", "--print", "-p", "--resume", "-r", "--"];

function wholeNumber(flag: string, text: string, max: number): number {
  if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
  throw new UsageError(`${flag} must be a whole number from 0 to ${max}, not "${text}".`);
}

function origin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host && !url.host.includes("*")) return `${url.protocol}//${url.host}`;
  throw new UsageError(`--allow-origin takes one exact origin, such as https://app.example.com, not "${text}".`);
}

function readTls(certFile: string | undefined, keyFile: string | undefined): ServerOptions["tls"] {
  if (certFile === undefined && keyFile === undefined) return undefined;
  if (certFile === undefined || keyFile === undefined) throw new UsageError("Give both --tls-cert and --tls-key.");
  try {
    const tls = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new Error(`--tls-cert and --tls-key must be a PEM certificate and its key (${messageOf(error)}).`);
  }
}

function locatePi(cliPath: string | undefined, log: (line: string) => void): ServerOptions["command"] {
  const pi = findPi(cliPath);
  // On an old Node, npm picks an old Pi without a word.
  if (pi?.version && !isAtLeast(pi.version, OLDEST_PI)) {
    log(`Warning: ${pi.cli} is Pi ${pi.version}, and ${OLDEST_PI} or later is needed. Update it on a current Node.`);
  }
  if (pi) return piCommand(pi);
  if (cliPath !== undefined)
    throw new Error(`There is no Pi at ${cliPath}. Give --pi-cli-path Pi's executable or cli.js.`);
  throw new Error(`Pi was not found. Install it with "${INSTALL_PI}", or name it with --pi-cli-path.`);
}

/** The server that a command line asks for. */
export function readOptions(args: string[], log: (line: string) => void): ServerOptions {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const piArgs = args.slice(split + 1);
  const { values, positionals } = parseCommandLine(args.slice(0, split), {
    port: { type: "string", default: "3333" },
    host: { type: "string", default: "127.0.0.1" },
    cwd: { type: "string", default: "." },
    "pi-cli-path": { type: "string" },
    "ui-timeout": { type: "string", default: "0" },
    "token-file": { type: "string" },
    "allow-origin": { type: "string", multiple: true, default: [] },
    "tls-cert": { type: "string" },
    "tls-key": { type: "string" },
  });
  if (positionals.join(" ") !== "serve") {
    throw new UsageError('The one command is "serve". Arguments for Pi go after "--".');
  }
  const unfit = piArgs.find((arg) => NOT_FOR_RPC.includes(arg));
  if (unfit) throw new UsageError(`Pi cannot be served with "${unfit}". To resume, use --continue or --session FILE.`);
  // Node takes an empty host to mean every interface.
  const host = values.host.replace(/^\[(.*)\]$/, "$1");
  if (host === "") throw new UsageError("--host is empty. Give an address, such as 127.0.0.1.");
  const port = wholeNumber("--port", values.port, 65_535);
  const uiTimeoutMs = wholeNumber("--ui-timeout", values["ui-timeout"], MAX_TIMER_MS);
  const allowedOrigins = values["allow-origin"].map(origin);
  const cwd = resolve(values.cwd);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`--cwd ${cwd} is not a folder.`);
  const tls = readTls(values["tls-cert"], values["tls-key"]);
  const command = locatePi(values["pi-cli-path"], log);
  const token = serverToken(values["token-file"], host, log);
  if (!tls && !isLoopback(host)) {
    log(
      "Warning: plain ws:// shows the token and the session to the network. Use --tls-cert and --tls-key, or an SSH tunnel.",
    );
  }
  return { host, port, cwd, command, piArgs, uiTimeoutMs, token, allowedOrigins, tls, log };
}
