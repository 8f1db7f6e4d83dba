import { readFileSync } from "node:fs";

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // A zombie has ended: in a container, nothing may be there to reap it.
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}
