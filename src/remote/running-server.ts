// How the user's programs find the server that `pi-server start` left running.

import { createHmac, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { get, type IncomingMessage } from "node:http";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import { isRecord, recordIn } from "../base/guards.ts";
import { serverRecordPath } from "../base/system.ts";
import { errnoOf } from "../base/tool-error.ts";

const ANSWER_MS = 10_000;

export const NO_SERVER = 'No server is running. Start one with "pi-server start".';

export interface RunningServer {
  pid: number;
  /** Where this machine's programs connect: `ws://` on loopback, whatever the server offers to others. */
  url: string;
  token: string;
  /** Where a browser finds the page. */
  address: string;
  /** Where another device finds it, if the server knows. */
  publicUrl?: string;
  privateNetwork?: boolean;
}

/** Private to the user: it holds the record of the running server, its token, its links and its log. */
export const serverFolder = () => dirname(serverRecordPath());

/** What only a server that knows the token can answer. `name` ties it to one server, so that it cannot be passed on. */
export function proofOf(token: string, name: string, challenge: string): string {
  return createHmac("sha256", token).update(`${name} ${challenge}`).digest("hex");
}

export const nameOf = ({ pid, url }: RunningServer) => `${pid} ${url}`;

/** Whether what listens at a `ws://` address knows the token. Rejects if it is silent. */
export async function knowsToken(url: string, token: string, name: string): Promise<boolean> {
  const challenge = randomUUID();
  const signal = AbortSignal.timeout(ANSWER_MS);
  try {
    // Not fetch, whose first use takes longer than all the rest of a command.
    const response = new Promise<IncomingMessage>((resolve, reject) =>
      get(`${url.replace("ws", "http")}/healthz?challenge=${challenge}`, { signal, agent: false }, resolve).on(
        "error",
        reject,
      ),
    );
    const answer = await json(await response);
    return isRecord(answer) && answer.proof === proofOf(token, name, challenge);
  } catch (error) {
    if (signal.aborted) throw error;
    return false;
  }
}

async function readRecord(): Promise<RunningServer | undefined> {
  const orEmpty = (error: unknown) => (errnoOf(error) === "ENOENT" ? "" : Promise.reject(error));
  const record = recordIn(await readFile(serverRecordPath(), "utf8").catch(orEmpty));
  const isWhole = typeof record?.pid === "number" && typeof record.token === "string" && "address" in record;
  return isWhole && /^ws:\/\/127\.0\.0\.1:\d+$/.test(String(record.url))
    ? (record as unknown as RunningServer)
    : undefined;
}

export function processExists(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * The user's running server, if there is one. After a crash, its process id and its port may both be someone else's,
 * so whatever listens there has to prove that it knows the token before it is told anything.
 */
export async function findRunningServer(): Promise<RunningServer | undefined> {
  const record = await readRecord();
  if (!record || !processExists(record.pid)) return undefined;
  try {
    return (await knowsToken(record.url, record.token, nameOf(record))) ? record : undefined;
  } catch {
    throw new Error(
      `${record.address} does not answer. If process ${record.pid} is pi-server, end it; if not, delete ${serverRecordPath()}.`,
    );
  }
}
