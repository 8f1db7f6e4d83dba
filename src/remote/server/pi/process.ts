import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readLines } from "../../lines.ts";
import { TOKEN_VARIABLE } from "../../token.ts";
import { killDescendants, RUN_VARIABLE } from "./descendants.ts";
import { type OnRecord, speakRpc } from "./source.ts";

const STOP_GRACE_MS = 3000;
const DRAIN_MS = 500;
const STDERR_LINES = 40;
const STDERR_COLUMNS = 2000;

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
  onRecord: OnRecord;
  onStderr(line: string): void;
}

export type PiProcess = ReturnType<typeof spawnPi>;

/** One Pi in RPC mode, from its start to its exit. */
export function spawnPi({ argv: [program, ...args], cwd, env, recordBytes, onRecord, onStderr }: PiProcessOptions) {
  const run = randomUUID();
  const child = spawn(program, args, {
    cwd,
    // The agent's commands must not be able to print the token.
    env: { ...process.env, ...env, [TOKEN_VARIABLE]: undefined, [RUN_VARIABLE]: run },
    // Ctrl+C must reach the server alone, or Pi's exit would look like a crash.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const stderr: string[] = [];
  let fault: string | undefined;

  function note(whole: string): void {
    const line = whole.length > STDERR_COLUMNS ? `${whole.slice(0, STDERR_COLUMNS)}...` : whole;
    if (stderr.push(line) > STDERR_LINES) stderr.shift();
    onStderr(line);
  }

  const limit = {
    length: recordBytes,
    onExceeded() {
      fault = `wrote a line of more than ${recordBytes / 2 ** 20} MiB and was stopped`;
      child.kill("SIGKILL");
    },
  };
  readLines(child.stderr, note, limit);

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

  async function stop(): Promise<void> {
    child.stdin.end();
    // On Windows any signal kills at once, and the closed input is all that lets Pi shut down in order.
    if (process.platform !== "win32") child.kill("SIGTERM");
    const timer = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
    await exited;
    clearTimeout(timer);
  }

  return speakRpc(
    { input: child.stdout, output: child.stdin, limit, onRecord, note },
    { pid: child.pid, exited, stop },
  );
}
