import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { RpcCommand, RpcExtensionUIRequest, RpcResponse } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/guards.ts";
import { readLines } from "../lines.ts";
import type { PiEvent } from "../protocol/frames.ts";
import { TOKEN_VARIABLE } from "../token.ts";
import { killDescendants, RUN_VARIABLE } from "./descendants.ts";

const STOP_GRACE_MS = 3000;
const DRAIN_MS = 500;
const STDERR_LINES = 40;

export type PiRecord = PiEvent | RpcExtensionUIRequest;

export interface PiExit {
  /** Such as "exited with code 1". */
  how: string;
  stderr: string[];
}

export interface PiProcessOptions {
  argv: [program: string, ...args: string[]];
  cwd: string;
  /** `line` is the record as Pi wrote it. */
  onRecord(record: PiRecord, line: string): void;
  onStderr(line: string): void;
}

export type PiProcess = ReturnType<typeof spawnPi>;

function parseRecord(line: string): PiRecord | RpcResponse | undefined {
  try {
    const record: unknown = JSON.parse(line);
    return isRecord(record) && typeof record.type === "string" ? (record as PiRecord | RpcResponse) : undefined;
  } catch {
    return undefined;
  }
}

/** One Pi in RPC mode, from its start to its exit. */
export function spawnPi({ argv: [program, ...args], cwd, onRecord, onStderr }: PiProcessOptions) {
  const run = randomUUID();
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, [TOKEN_VARIABLE]: undefined, [RUN_VARIABLE]: run },
    // Ctrl+C must reach the server alone, or Pi's exit would look like a crash.
    detached: process.platform !== "win32",
  });
  const waiting = new Map<string, { type: string; onResponse(response: RpcResponse): void }>();
  const stderr: string[] = [];
  let lastId = 0;

  function note(line: string): void {
    if (stderr.push(line) > STDERR_LINES) stderr.shift();
    onStderr(line);
  }

  readLines(child.stderr, note);
  readLines(child.stdout, (line) => {
    const record = parseRecord(line);
    if (!record) note(line);
    else if (record.type !== "response") onRecord(record, line);
    else if (record.id !== undefined) {
      const request = waiting.get(record.id);
      waiting.delete(record.id);
      request?.onResponse(record);
    }
  });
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
      resolve({ how: signal ? `was killed by ${signal}` : `exited with code ${code}`, stderr });
    });
  });

  function write(record: object): void {
    child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  return {
    pid: child.pid,
    exited,
    write,

    /**
     * Sends a command under a new id, and returns that id. The answer comes by callback, not by promise, so that it
     * is handled exactly between the events that Pi wrote before and after it.
     */
    request(command: RpcCommand, onResponse: (response: RpcResponse) => void): string {
      const id = `pi-server-${++lastId}`;
      write({ ...command, id });
      waiting.set(id, { type: command.type, onResponse });
      return id;
    },

    /** Answers every open command with a failure. */
    failOpenCommands(error: string): void {
      const open = [...waiting];
      waiting.clear();
      for (const [id, { type, onResponse }] of open) {
        onResponse({ id, type: "response", command: type, success: false, error });
      }
    },

    async stop(): Promise<void> {
      child.stdin.end();
      child.kill("SIGTERM");
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}
