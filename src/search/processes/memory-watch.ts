import { type ChildProcess, execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

const INTERVAL_MS = process.platform === "linux" ? 50 : 250;

export interface MemoryWatch {
  /** The process was ended for passing the limit. */
  exceeded: boolean;
}

async function residentBytes(pid: number): Promise<number> {
  const kibibytes =
    process.platform === "linux"
      ? /^VmRSS:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/status`, "utf8"))?.[1]
      : (await promisify(execFile)("/bin/ps", ["-o", "rss=", "-p", String(pid)])).stdout;
  return Number(kibibytes) * 1024;
}

/** Ends a program whose resident memory passes the limit. Windows has no cheap way to ask, and is not watched. */
export function watchMemory(child: ChildProcess, maxBytes: number): MemoryWatch {
  const watch = { exceeded: false };
  const { pid } = child;
  if (pid === undefined || process.platform === "win32") return watch;
  const timer = setInterval(async () => {
    if ((await residentBytes(pid).catch(() => 0)) > maxBytes) watch.exceeded ||= child.kill("SIGKILL");
  }, INTERVAL_MS);
  child.on("exit", () => clearInterval(timer));
  return watch;
}
