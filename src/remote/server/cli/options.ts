import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { UsageError } from "../../../base/command-line.ts";
import { findPi, INSTALL_PI, isAtLeast, OLDEST_PI, piCommand } from "../../../base/find-pi.ts";
import { expandHome } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { EXPOSED, isExposed, isLoopback } from "../../loopback.ts";
import { parseCommandLine } from "../../program.ts";
import { folderUnder, realFolder } from "../access/roots.ts";
import { ownerToken, serverToken } from "../access/server-token.ts";
import type { Log } from "../log.ts";
import { sessionFlagIn, withFullPaths } from "../pi/arguments.ts";
import type { ServerOptions } from "../server.ts";
import { MAX_TIMER_MS } from "../session/dialogs.ts";

/** Pi's flags that take it out of RPC mode, or need its terminal. */
const NOT_FOR_RPC = ["--mode", "--print", "-p", "--resume", "-r", "--"];

function wholeNumber(flag: string, text: string, max: number, min = 0): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new UsageError(`${flag} must be a whole number from ${min} to ${max}, not "${text}".`);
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

function locatePi(cliPath: string | undefined, log: Log): ServerOptions["command"] {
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

/** An address that a browser or a webhook has. */
function webUrl(flag: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  // Not quoted: it may hold a secret.
  throw new UsageError(`${flag} takes a whole address that starts with https:// or http://.`);
}

/** The address of the page. Its files are named relative to it, so it ends in a slash. */
export function pageUrl(flag: string, text: string): string {
  const { origin, pathname, href } = webUrl(flag, text);
  if (href !== origin + pathname)
    throw new UsageError(`${flag} takes no user, query or fragment: only a host and a path.`);
  return origin + pathname.replace(/\/?$/, "/");
}

function folder(flag: string, path: string): string {
  const real = realFolder(resolve(expandHome(path)));
  if (real !== undefined && path !== "") return real;
  throw new UsageError(`${flag} ${resolve(path)} is not a folder.`);
}

const SERVE_FLAGS = {
  port: { type: "string", default: "3333" },
  host: { type: "string", default: "127.0.0.1" },
  cwd: { type: "string" },
  "pi-cli-path": { type: "string" },
  "ui-timeout": { type: "string", default: "0" },
  "token-file": { type: "string" },
  "allow-origin": { type: "string", multiple: true },
  "tls-cert": { type: "string" },
  "tls-key": { type: "string" },
  "private-network": { type: "boolean" },
  "notify-url": { type: "string" },
  "notify-format": { type: "string" },
  "notify-text": { type: "boolean" },
} as const;

const START_FLAGS = {
  root: { type: "string", multiple: true },
  "public-url": { type: "string" },
  "max-sessions": { type: "string" },
  "idle-timeout": { type: "string" },
  foreground: { type: "boolean" },
} as const;

export function parseServerCommand(args: string[]) {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const { values, positionals } = parseCommandLine(args.slice(0, split), { ...SERVE_FLAGS, ...START_FLAGS });
  const [command, stray] = positionals;
  if (command !== "serve" && command !== "start") {
    throw new UsageError("The commands are start, status, list, logs, stop, pair, links, revoke and serve.");
  }
  if (stray !== undefined) {
    throw new UsageError(
      `"${stray}" is not an option. Name a folder with --root or --cwd; arguments for Pi go after "--".`,
    );
  }
  const unfit = command === "serve" && Object.keys(START_FLAGS).find((flag) => flag in values);
  if (unfit) throw new UsageError(`--${unfit} is an option of "pi-server start", not of "serve".`);
  return { command, values, piArgs: args.slice(split + 1) };
}

type Flags = ReturnType<typeof parseServerCommand>["values"];

function readNotify(flags: Flags, publicUrl: string | undefined): ServerOptions["notify"] {
  const { "notify-url": url, "notify-format": format = "text", "notify-text": withText = false } = flags;
  if (format !== "text" && format !== "json") throw new UsageError(`--notify-format is text or json, not "${format}".`);
  if (url !== undefined) {
    const { href, username, password } = webUrl("--notify-url", url);
    if (/%(?![\da-f]{2})/i.test(username + password)) {
      throw new UsageError("--notify-url has a % in its user name or password. Write it as %25.");
    }
    return { url: href, format, withText, publicUrl };
  }
  if (withText || "notify-format" in flags) throw new UsageError("Say where notices go, with --notify-url.");
  return undefined;
}

/** What differs for many sessions. `cwd` is where a client that names no folder is put. */
function readHub(flags: Flags, piArgs: string[], cwd: string): Pick<ServerOptions, "cwd" | "piArgs" | "many"> {
  const unfit = sessionFlagIn(piArgs);
  if (unfit)
    throw new UsageError(`"start" chooses each Pi's session itself, so "${unfit}" has no place. "serve" takes it.`);
  const roots = [...new Set(flags.root?.map((root) => folder("--root", root)) ?? [folder("--cwd", cwd)])];
  const own = flags.cwd === undefined ? roots[0] : folderUnder(roots, cwd);
  if (own === undefined) throw new UsageError(`--cwd ${cwd} is not under a --root.`);
  const maxSessions = wholeNumber("--max-sessions", flags["max-sessions"] ?? "32", 1000, 1);
  const idleMs = wholeNumber("--idle-timeout", flags["idle-timeout"] ?? "1800000", MAX_TIMER_MS);
  const publicUrl = flags["public-url"] === undefined ? undefined : pageUrl("--public-url", flags["public-url"]);
  const many = { roots, maxSessions, idleMs, publicUrl, ownerToken: ownerToken() };
  return { cwd: own, piArgs: withFullPaths(piArgs, cwd), many };
}

/** The server that a command line asks for. */
export function readOptions(args: string[], log: Log): ServerOptions {
  const { command: kind, values, piArgs } = parseServerCommand(args);
  const unfit = piArgs.find((arg) => NOT_FOR_RPC.includes(arg));
  if (unfit) throw new UsageError(`Pi cannot be served with "${unfit}". To resume, use --continue or --session FILE.`);
  // Node takes an empty host to mean every interface.
  const host = values.host.replace(/^\[(.*)\]$/, "$1");
  if (host === "") throw new UsageError("--host is empty. Give an address, such as 127.0.0.1.");
  const port = wholeNumber("--port", values.port, 65_535);
  const uiTimeoutMs = wholeNumber("--ui-timeout", values["ui-timeout"], MAX_TIMER_MS);
  const cwd = resolve(values.cwd ?? ".");
  if (realFolder(cwd) === undefined) throw new UsageError(`--cwd ${cwd} is not a folder.`);
  const sessions = kind === "start" ? readHub(values, piArgs, cwd) : { cwd, piArgs };
  const publicUrl = "many" in sessions ? sessions.many?.publicUrl : undefined;
  const allowedOrigins = [...(values["allow-origin"] ?? []), ...(publicUrl ? [publicUrl] : [])].map(origin);
  const notify = readNotify(values, publicUrl);
  const tls = readTls(values["tls-cert"], values["tls-key"]);
  const privateNetwork = values["private-network"];
  const exposed = Object.entries({
    [`A connection to --host ${host}`]: !tls && !isLoopback(host),
    "A connection to --public-url": publicUrl && isExposed(new URL(publicUrl)),
    "A notice to --notify-url": notify && isExposed(new URL(notify.url)),
  }).find(([, isIt]) => isIt);
  if (exposed && !privateNetwork) throw new UsageError(`${exposed[0]} ${EXPOSED}`);
  const command = locatePi(values["pi-cli-path"], log);
  // Only Linux can tell whose a local socket is. `start` has a secret of its own.
  const needsToken = !isLoopback(host) || (kind === "serve" && process.platform !== "linux");
  const token = serverToken(values["token-file"], needsToken, log);
  return { ...sessions, host, port, command, uiTimeoutMs, token, allowedOrigins, privateNetwork, tls, notify, log };
}
