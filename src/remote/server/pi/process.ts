import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { RpcCommand, RpcExtensionUIRequest, RpcResponse } from "@earendil-works/pi-coding-agent";
import { recordIn } from "../../../base/guards.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { readLines } from "../../lines.ts";
import type { PiEvent } from "../../protocol/frames.ts";
import { TOKEN_VARIABLE } from "../../token.ts";
import { killDescendants, RUN_VARIABLE } from "./descendants.ts";

const STOP_GRACE_MS = 3000;
const DRAIN_MS = 500;
const STDERR_LINES = 40;
const STDERR_COLUMNS = 2000;

export type PiRecord = PiEvent | RpcExtensionUIRequest;

export interface PiExit {
  /** Such as "exited with code 1". */
  how: string;
  stderr: string[];
}

export interface PiProcessOptions {
  argv: [program: string, ...args: string[]];
  cwd: string;
  env: Record<string, string | undefined>;
  recordBytes: number;
  /** `line` is the record as Pi wrote it. */
  onRecord(record: PiRecord, line: string, from: PiProcess): void;
  onStderr(line: string): void;
}

/** What answers for a session: its Pi, or its file while it has none. */
export interface Source {
  /**
   * Sends a command under a new id, and returns that id. The answer comes by callback, not by promise, so that it is
   * handled exactly between the events that Pi wrote before and after it.
   */
  request(command: RpcCommand, onResponse: (response: RpcResponse) => void): string;
}

export interface PiProcess extends Source {
  pid: number | undefined;
  exited: Promise<PiExit>;
  write(record: object): void;
  /** Answers every open command with a failure. */
  failOpenCommands(error: string): void;
  stop(): Promise<void>;
}

/** One Pi in RPC mode, from its start to its exit. */
export function spawnPi({
  argv: [program, ...args],
  cwd,
  env,
  recordBytes,
  onRecord,
  onStderr,
}: PiProcessOptions): PiProcess {
  const run = randomUUID();
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env, [TOKEN_VARIABLE]: undefined, [RUN_VARIABLE]: run },
    // Ctrl+C must reach the server alone, or Pi's exit would look like a crash.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const waiting = new Map<string, { type: string; onResponse(response: RpcResponse): void }>();
  const stderr: string[] = [];
  let lastId = 0;

  let fault: string | undefined;

  function note(whole: string): void {
    const line = whole.length > STDERR_COLUMNS ? `${whole.slice(0, STDERR_COLUMNS)}...` : whole;
    if (stderr.push(line) > STDERR_LINES) stderr.shift();
    onStderr(line);
  }

  function dispatch(line: string): void {
    const record = recordIn(line) as PiRecord | RpcResponse | undefined;
    if (typeof record?.type !== "string") note(line);
    else if (record.type !== "response") onRecord(record, line, pi);
    else if (record.id !== undefined) {
      const request = waiting.get(record.id);
      waiting.delete(record.id);
      request?.onResponse(record);
    }
  }

  // Neither an endless line nor a malformed record may take down the server, and the other sessions with it.
  const limit = {
    length: recordBytes,
    onExceeded() {
      fault = `wrote a line of more than ${recordBytes / 2 ** 20} MiB and was stopped`;
      child.kill("SIGKILL");
    },
  };
  const onLine = (line: string) => {
    try {
      dispatch(line);
    } catch (error) {
      note(`A record of Pi's could not be handled: ${messageOf(error)}`);
    }
  };
  readLines(child.stderr, note, limit);
  readLines(child.stdout, onLine, limit);
  // A write to a dead Pi fails; its exit is what gets reported.
  child.stdin.on("error", () => {});

  const exited = new Promise<PiExit>((resolve) => {
    child.on("error", (error) => resolve({ how: `could not be run (${error.message})`, stderr }));
    child.on("exit", () => {
      if (child.pid) killDescendants(child.pid, run);
      // A survivor may hold the pipes open.
      setTimeout(() => {
        child.stdout.destroy();
        child.stderr.destroy();
      }, DRAIN_MS).unref();
    });
    child.on("close", (code, signal) => {
      resolve({ how: fault ?? (signal ? `was killed by ${signal}` : `exited with code ${code}`), stderr });
    });
  });

  function write(record: object): void {
    child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  const pi: PiProcess = {
    pid: child.pid,
    exited,
    write,

    request(command, onResponse) {
      const id = `pi-server-${++lastId}`;
      write({ ...command, id });
      waiting.set(id, { type: command.type, onResponse });
      return id;
    },

    failOpenCommands(error) {
      const open = [...waiting];
      waiting.clear();
      for (const [id, { type, onResponse }] of open) {
        onResponse({ id, type: "response", command: type, success: false, error });
      }
    },

    async stop(): Promise<void> {
      child.stdin.end();
      // On Windows any signal kills at once, and the closed input is all that lets Pi shut down in order.
      if (process.platform !== "win32") child.kill("SIGTERM");
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
  return pi;
}

/** Pi's response to a command, or undefined if it exits first. */
export function ask(pi: PiProcess, command: RpcCommand): Promise<RpcResponse | undefined> {
  return new Promise((resolve) => {
    void pi.exited.then(() => resolve(undefined));
    pi.request(command, resolve);
  });
}
