// From the command line to the server, the session and the prompt that it means.
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { createProgram, UsageError } from "../../base/command-line.ts";
import type { RemoteOptions } from "../client/remote.ts";
import { EXPOSED, isExposed } from "../loopback.ts";
import { findRunningServer, knowsToken, NO_SERVER } from "../running-server.ts";
import { generatedTokenPath, readTokenFile, tokenFromEnvironment } from "../token.ts";
import { nodeTransport } from "./dial.ts";

const DEFAULT_URL = "ws://localhost:3333";

const USAGE = `[OPTION...]                    this folder's latest session, on your running server
       pi-client connect [URL] [OPTION...]      (${DEFAULT_URL})
       pi-client send [URL] PROMPT [OPTION...]  prints the answer; "-" reads stdin`;

const AFTERWORD = `
Exit codes: 0 done, 1 failed, 2 wrong usage.

Examples:
  pi-client
  git diff | pi-client send -
  pi-client connect wss://pi.example.com --cwd /srv/shop --token-file token`;

export interface ClientArguments {
  options: RemoteOptions;
  /** Set for `send`. */
  prompt?: string;
  /** The command that attaches here again. */
  again: string;
}

interface Server {
  url: string;
  token?: string;
}

function socketUrl(text: string): string {
  const full = text.includes("://") ? text.replace(/^http/i, "ws") : `ws://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url && /^wss?:$/.test(url.protocol) && !url.hash) return full;
  // What follows "#" in a pairing link is a secret.
  throw new UsageError(`"${text.replace(/#.*/s, "#…")}" is not a server's address. Give one such as ${DEFAULT_URL}.`);
}

async function ownServer(): Promise<Server> {
  const running = await findRunningServer();
  if (!running) throw new Error(NO_SERVER);
  return running;
}

async function serverAt(address: string, token: string | undefined, privateNetwork?: boolean): Promise<Server> {
  const url = socketUrl(address);
  const { protocol, hostname, port } = new URL(url);
  if (isExposed(new URL(url)) && !privateNetwork) throw new UsageError(`A connection to ${url} ${EXPOSED}`);
  if (token !== undefined || !["localhost", "127.0.0.1"].includes(hostname)) return { url, token };
  // By the address that it has proved: another program could listen on the same port of ::1.
  const running = await findRunningServer().catch(() => undefined);
  if (running && [running.url, running.address].some((own) => new URL(own).port === port)) return running;
  if (!existsSync(generatedTokenPath())) return { url };
  const own = { url: `ws://127.0.0.1:${port}`, token: readTokenFile(generatedTokenPath()) };
  // Over TLS, the certificate is the proof.
  if (protocol === "wss:") return { ...own, url };
  return (await knowsToken(own.url, own.token, port).catch(() => false)) ? own : { url };
}

function splitWords([command, ...words]: string[]): { address?: string; prompt?: string } {
  if (command === undefined) return {};
  if (command === "connect") {
    if (words.length > 1) throw new UsageError("connect takes one URL.");
    return { address: words[0] ?? DEFAULT_URL };
  }
  if (command !== "send") throw new UsageError('The commands are "connect" and "send".');
  const [first = "", second] = words;
  if (words.length === 2) return { address: first, prompt: second };
  // An address alone is a forgotten prompt, not one to send.
  if (words.length === 1 && !/^(wss?:\/\/\S+|[\w.-]+:\d+)$/.test(first)) return { prompt: first };
  throw new UsageError("send takes one prompt, in quotes, after the URL if there is one.");
}

export async function readArguments(args: string[]): Promise<ClientArguments> {
  const program = createProgram("pi-client", "Attaches to a Pi session that pi-server runs.")
    .usage(USAGE)
    .allowExcessArguments()
    .option("--new", "Start a new session")
    .option("--session <ID>", 'Attach to this session; "pi-server list --json" has the ids')
    .option("--cwd <DIR>", "Use the sessions of this folder on the server")
    .option("--read-only", "Watch, beside any number of other viewers")
    .option("--takeover", "Displace the client that is writing")
    .option("--token-file <FILE>", "The server's token; PI_SERVER_TOKEN also gives it")
    .option("--private-network", "Allow plain ws:// beyond this machine, as in a VPN")
    .addHelpText("after", AFTERWORD)
    .parse(args[0] === "help" ? ["--help"] : args, { from: "user" });
  const { readOnly, takeover, tokenFile, new: fresh, session, ...values } = program.opts();
  const { address, prompt } = splitWords(program.args);
  if (readOnly && (takeover || fresh || prompt !== undefined)) {
    throw new UsageError("A --read-only client cannot take over, start a session or send.");
  }
  if (session !== undefined && (fresh || values.cwd !== undefined)) {
    throw new UsageError("--session names the session, so it goes with neither --new nor --cwd.");
  }
  const given = tokenFile === undefined ? undefined : readTokenFile(tokenFile);
  const isOwn = address === undefined;
  const { url, token } = isOwn
    ? await ownServer()
    : await serverAt(address, given ?? tokenFromEnvironment(), values.privateNetwork);
  const cwd = isOwn && session === undefined ? resolve(values.cwd ?? ".") : values.cwd;
  const options = {
    transport: nodeTransport(url),
    token: given ?? token,
    readOnly,
    target: { session, cwd, fresh, takeover },
    // At a named address the other writer may be somebody else, and a script must not wait for its turn unseen.
    share: isOwn && prompt === undefined && !readOnly && process.stdin.isTTY === true,
    clientName: `Terminal on ${hostname()}`,
  };
  return { options, prompt, again: isOwn ? "pi-client" : `pi-client connect ${address}` };
}
