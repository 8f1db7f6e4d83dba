// `serve` and `start`: the commands that run a server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, rmSync } from "node:fs";
import { isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { setFlagsFromString } from "node:v8";
import { isRecord } from "../../../base/guards.ts";
import { serverRecordPath } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { isLoopback } from "../../loopback.ts";
import { findRunningServer, nameOf, proofOf, type RunningServer } from "../../running-server.ts";
import { generatedTokenPath, readTokenFile } from "../../token.ts";
import { logPath, logToFile } from "../log.ts";
import { exclusively, writeJson } from "../private-file.ts";
import { createPiServer, type ServerOptions } from "../server.ts";
import type { ServeFlags, StartFlags } from "./flags.ts";
import { describeServer } from "./manage.ts";
import { readOptions } from "./options.ts";

/** Tells the process in the background that it is the server. */
const DETACHED_VARIABLE = "PI_SERVER_DETACHED";
const EVERY_INTERFACE = ["0.0.0.0", "::"];

/** What the process in the background tells the one that started it. */
type Outcome = { started: boolean } | { error: string };

function urlOf(scheme: "ws" | "http", { host, tls }: Pick<ServerOptions, "host" | "tls">, port: number): string {
  const name = host === "127.0.0.1" ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return `${scheme}${tls ? "s" : ""}://${name}:${port}`;
}

function recordOf(options: ServerOptions, port: number, localPort: number): RunningServer {
  const everywhere = EVERY_INTERFACE.includes(options.host);
  const outward = everywhere
    ? Object.values(networkInterfaces())
        .flat()
        .find((one) => one?.family === "IPv4" && !one.internal)?.address
    : options.host;
  const direct = outward && !isLoopback(outward) ? `${urlOf("http", { ...options, host: outward }, port)}/` : undefined;
  return {
    pid: process.pid,
    url: `ws://127.0.0.1:${localPort}`,
    token: options.many?.ownerToken ?? "",
    address: urlOf("http", everywhere ? { ...options, host: "localhost" } : options, port),
    publicUrl: options.many?.publicUrl ?? direct,
    privateNetwork: options.privateNetwork,
  };
}

/** Runs until `life` is over or a signal comes, and then stops the server. */
async function runServer(life: () => Promise<void>, stop: () => Promise<void>): Promise<void> {
  // Under a flood of output V8 would grow its young generation to some 100 MB, all of it garbage.
  setFlagsFromString("--semi-space-growth-factor=1");
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve());
  });
  // Sessions are there to outlast the terminal that started them. Node also undoes what nohup does.
  process.on("SIGHUP", () => {});
  try {
    await Promise.race([life(), signalled]);
  } finally {
    await stop();
  }
}

export async function serve(flags: ServeFlags, piArgs: string[]): Promise<void> {
  const options = readOptions(flags, piArgs, console.error);
  // Only a generated token: the proof would let one that the user chose be guessed at leisure.
  const generated = existsSync(generatedTokenPath()) && readTokenFile(generatedTokenPath());
  const prove = (challenge: string, port?: number) =>
    options.token === generated ? proofOf(generated, String(port), challenge) : undefined;
  const server = createPiServer({ ...options, prove });
  const life = async () => {
    const { port, ended } = await server.start();
    console.log(`WebSocket listening on ${urlOf("ws", options, port)}`);
    return ended;
  };
  await runServer(life, server.stop);
}

/** Runs the user's one server in this process. `report` hears whether it started, or another was there first. */
async function runHub(options: ServerOptions, report: (started: boolean) => unknown): Promise<void> {
  let record: RunningServer | undefined;
  const server = createPiServer({
    ...options,
    prove: (challenge) => record && proofOf(record.token, nameOf(record), challenge),
  });

  async function life(): Promise<void> {
    const listening = await exclusively("start", async () => {
      if (await findRunningServer()) return undefined;
      const started = await server.start();
      record = recordOf(options, started.port, started.localPort);
      writeJson(serverRecordPath(), record);
      logToFile(`Listening on ${record.address} as process ${record.pid}.`);
      return started;
    });
    await report(listening !== undefined);
    await listening?.ended;
  }

  // Under the lock: until every Pi has exited, the next server must not open their sessions.
  const retire = () =>
    exclusively("start", async () => {
      await server.stop();
      logToFile(`Process ${process.pid} has stopped.`);
      rmSync(serverRecordPath(), { force: true });
    });

  await runServer(life, () => (record ? retire().finally(server.stop) : server.stop()));
}

async function runDetached(flags: StartFlags, piArgs: string[]): Promise<void> {
  delete process.env[DETACHED_VARIABLE];
  const tell = (outcome: Outcome) =>
    new Promise((sent) => (process.connected ? process.send?.(outcome, sent) : sent(null)));
  try {
    await runHub(readOptions(flags, piArgs, logToFile), (started) => tell({ started }));
  } catch (error) {
    logToFile(messageOf(error));
    await tell({ error: messageOf(error) });
    process.exitCode = 1;
  }
}

async function detach(): Promise<boolean> {
  const log = openSync(logPath(), "a", 0o600);
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [DETACHED_VARIABLE]: "1" },
    stdio: ["ignore", log, log, "ipc"],
    detached: true,
    windowsHide: true,
  });
  const [outcome]: unknown[] = await Promise.race([once(child, "message"), once(child, "disconnect")]);
  if (isRecord(outcome) && typeof outcome.started === "boolean") return outcome.started;
  throw new Error(isRecord(outcome) ? String(outcome.error) : `The server ended as it started. See ${logPath()}.`);
}

async function announce(started: boolean): Promise<void> {
  const server = await findRunningServer();
  if (!server) throw new Error(`The server has ended. See ${logPath()}.`);
  if (started)
    console.log(`Listening on ${server.address}\nAttach with "pi-client", or open the page by "pi-server pair".`);
  else {
    console.log(`A server is already running, and is left as it is. To change it, run "pi-server stop" first.`);
    console.log(await describeServer(server));
  }
}

export async function start(flags: StartFlags, piArgs: string[]): Promise<void> {
  if (process.env[DETACHED_VARIABLE]) return runDetached(flags, piArgs);
  const options = readOptions(flags, piArgs, console.error);
  if (!flags.foreground) return announce((await findRunningServer()) ? false : await detach());
  const log = (line: string) => {
    console.error(line);
    logToFile(line);
  };
  await runHub({ ...options, log }, (started) => {
    // A service manager must not take the other server for its own.
    if (!started) process.exitCode = 1;
    return announce(started);
  });
}
