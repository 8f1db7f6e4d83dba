import { existsSync, readdirSync, readFileSync } from "node:fs";

/** Set in Pi's environment, to a value of its own for each Pi, and so inherited by all that Pi starts. */
export const RUN_VARIABLE = "PI_SERVER_RUN";

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function carries(pid: string, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(mark);
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}

/**
 * Ends what a Pi left running. Pi gives each shell command a process group of its own, which outlives a killed Pi and
 * is adopted by init, so on Linux they are found by their environment.
 */
export function killDescendants(piPid: number, run: string): void {
  if (process.platform !== "win32") kill(-piPid);
  if (!existsSync("/proc/self/environ")) return;
  const killed = new Set<string>();
  // One of them may fork between the listing and the signal.
  for (let before = -1; killed.size > before; ) {
    before = killed.size;
    for (const pid of readdirSync("/proc")) {
      if (!/^\d+$/.test(pid) || killed.has(pid) || !carries(pid, `${RUN_VARIABLE}=${run}`)) continue;
      kill(Number(pid));
      killed.add(pid);
    }
  }
}
