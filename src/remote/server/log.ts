import { appendFileSync, copyFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { plainText } from "../plain-text.ts";
import { serverFolder } from "../running-server.ts";

const LOG_BYTES = 2 * 2 ** 20;

export type Log = (line: string) => void;

export const logPath = () => join(serverFolder(), "server.log");

/** For lines that a stranger or a flooding Pi causes: neither may fill a disk, or crowd out the others' lines. */
export function rationed(log: Log, linesAMinute: number): Log {
  let minute = 0;
  let lines = 0;
  return (line) => {
    const now = Math.floor(Date.now() / 60_000);
    if (now !== minute) [minute, lines] = [now, 0];
    if (++lines <= linesAMinute) log(line);
    else if (lines === linesAMinute + 1) log("More such lines are left out for the rest of this minute.");
  };
}

export function logToFile(line: string): void {
  const path = logPath();
  try {
    appendFileSync(path, `${new Date().toISOString()} ${plainText(line)}\n`, { mode: 0o600 });
    if (statSync(path).size < LOG_BYTES) return;
    // Not a rename: the file is also this process's stderr.
    copyFileSync(path, `${path}.old`);
    truncateSync(path);
  } catch {
    // A full disk must not end the sessions, and there is nowhere left to say so.
  }
}
