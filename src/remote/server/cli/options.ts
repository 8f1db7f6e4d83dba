import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { UsageError } from "../../../base/command-line.ts";
import { findPi, INSTALL_PI, isAtLeast, OLDEST_PI, piCommand } from "../../../base/find-pi.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { EXPOSED, isExposed, isLoopback } from "../../loopback.ts";
import { folderUnder, realFolder } from "../access/roots.ts";
import { ownerToken, serverToken } from "../access/server-token.ts";
import type { Log } from "../log.ts";
import { sessionFlagIn, withFullPaths } from "../pi/arguments.ts";
import type { ServerOptions } from "../server.ts";
import { folder, type ServeFlags, type StartFlags, webUrl } from "./flags.ts";

/** Pi's flags that take it out of RPC mode, or need its terminal. */
const NOT_FOR_RPC = ["--mode", "--print", "-p", "--resume", "-r", "--"];

function readTls({ tlsCert: certFile, tlsKey: keyFile }: ServeFlags): ServerOptions["tls"] {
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

function readNotify(flags: ServeFlags, publicUrl: string | undefined): ServerOptions["notify"] {
  const { notifyUrl: url, notifyFormat: format, notifyText: withText = false } = flags;
  if (url !== undefined) {
    const { href, username, password } = webUrl("--notify-url", url);
    if (/%(?![\da-f]{2})/i.test(username + password)) {
      throw new UsageError("--notify-url has a % in its user name or password. Write it as %25.");
    }
    return { url: href, format: format ?? "text", withText, publicUrl };
  }
  if (withText || format) throw new UsageError("Say where notices go, with --notify-url.");
  return undefined;
}

/** What differs for many sessions. `cwd` is where a client that names no folder is put. */
function readHub(flags: StartFlags, piArgs: string[], cwd: string): Pick<ServerOptions, "cwd" | "piArgs" | "many"> {
  const unfit = sessionFlagIn(piArgs);
  if (unfit)
    throw new UsageError(`"start" chooses each Pi's session itself, so "${unfit}" has no place. "serve" takes it.`);
  const { root: roots = [folder("--cwd", cwd)], maxSessions, idleTimeout: idleMs, publicUrl } = flags;
  const own = flags.cwd === undefined ? roots[0] : folderUnder(roots, cwd);
  if (own === undefined) throw new UsageError(`--cwd ${cwd} is not under a --root.`);
  const many = { roots, maxSessions, idleMs, publicUrl, ownerToken: ownerToken() };
  return { cwd: own, piArgs: withFullPaths(piArgs, cwd), many };
}

/** The server that a command line asks for. */
export function readOptions(flags: ServeFlags | StartFlags, piArgs: string[], log: Log): ServerOptions {
  const { port, uiTimeout: uiTimeoutMs, privateNetwork } = flags;
  const isHub = "maxSessions" in flags;
  const unfit = piArgs.find((arg) => NOT_FOR_RPC.includes(arg));
  if (unfit) throw new UsageError(`Pi cannot be served with "${unfit}". To resume, use --continue or --session FILE.`);
  // Node takes an empty host to mean every interface.
  const host = flags.host.replace(/^\[(.*)\]$/, "$1");
  if (host === "") throw new UsageError("--host is empty. Give an address, such as 127.0.0.1.");
  const cwd = resolve(flags.cwd ?? ".");
  if (realFolder(cwd) === undefined) throw new UsageError(`--cwd ${cwd} is not a folder.`);
  const sessions = isHub ? readHub(flags, piArgs, cwd) : { cwd, piArgs };
  const publicUrl = isHub ? flags.publicUrl : undefined;
  const allowedOrigins = [...(flags.allowOrigin ?? []), ...(publicUrl ? [new URL(publicUrl).origin] : [])];
  const notify = readNotify(flags, publicUrl);
  const tls = readTls(flags);
  const exposed = Object.entries({
    [`A connection to --host ${host}`]: !tls && !isLoopback(host),
    "A connection to --public-url": publicUrl && isExposed(new URL(publicUrl)),
    "A notice to --notify-url": notify && isExposed(new URL(notify.url)),
  }).find(([, isIt]) => isIt);
  if (exposed && !privateNetwork) throw new UsageError(`${exposed[0]} ${EXPOSED}`);
  const command = locatePi(flags.piCliPath, log);
  // Only Linux can tell whose a local socket is. `start` has a secret of its own.
  const needsToken = !isLoopback(host) || (!isHub && process.platform !== "linux");
  const token = serverToken(flags.tokenFile, needsToken, log);
  return { ...sessions, host, port, command, uiTimeoutMs, token, allowedOrigins, privateNetwork, tls, notify, log };
}
