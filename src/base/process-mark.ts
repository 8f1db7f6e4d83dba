// A name for this process, for the files by which it holds something, and whether the bearer of one still runs.
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { attempt } from "./attempt.ts";
import { errnoOf } from "./tool-error.ts";

/** Tells a process from a later one with its id. Only Linux says. */
function startOf(pid: number): string | undefined {
  const fields = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1"))?.replace(/^.*\) /s, "");
  return fields?.startsWith("Z") ? "ended" : fields?.split(" ")[19];
}

/** Processes that share this know each other by their ids. */
const PLACE = createHash("sha256")
  .update(
    [
      hostname(),
      attempt(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")),
      attempt(() => readlinkSync("/proc/self/ns/pid")),
    ].join(),
  )
  .digest("hex")
  .slice(0, 16);
export const PROCESS_MARK = [PLACE, process.pid, startOf(process.pid) ?? ""].join("-");

/** For a file whose name starts with a mark and a hyphen. Undefined if it cannot be told. */
export function isAlive(path: string): boolean | undefined {
  const [place, pid, start] = basename(path).split("-");
  if (place !== PLACE) return undefined;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (errnoOf(error) === "ESRCH") return false;
  }
  const started = start && startOf(Number(pid));
  return started ? started === start : undefined;
}
