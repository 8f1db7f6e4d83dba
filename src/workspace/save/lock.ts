// A process announces the files that it wants under a name of its own, then looks for rivals, and steps back if there
// is one. No name is ever used twice, so removing a lock, be it one's own or a dead one's, cannot hit another.
import { randomBytes } from "node:crypto";
import { readFileSync, statSync, unlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../../base/attempt.ts";
import { isAlive, PROCESS_MARK } from "../../base/process-mark.ts";
import { ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { digestOf } from "../../text/digest.ts";
import type { FilePath } from "../../text/paths.ts";
import { listSaveFolders, makeSaveFolder, noSaveFolder, saveFolders } from "./folders.ts";

/** A holder that we cannot see counts as dead once it has not renewed its lock for this long. */
const STALE_MS = 10_000;
const MAX_WAIT_MS = 30_000;

export interface Lock {
  /** A path in each folder that took the lock, less the ending. */
  stems: string[];
  /** Tells if it is still ours. */
  renew(): boolean;
  release(): void;
}

/** Whether the save that a journal belongs to is surely still going on. */
export function isUnderWay(stem: string): boolean {
  return isAlive(stem) === true && statSync(`${stem}.lock`, { throwIfNoEntry: false }) !== undefined;
}

/** The locks that are held. Those of the dead are removed. */
export function heldLocks(): string[] {
  return listSaveFolders().filter((path) => {
    if (!path.endsWith(".lock")) return false;
    if (isAlive(path) ?? Date.now() - (attempt(() => statSync(path).mtimeMs) ?? 0) < STALE_MS) return true;
    attempt(() => unlinkSync(path));
    return false;
  });
}

/** In every folder that takes it, so that we also meet a process which can write only one of them. */
function announce(keys: string[]): Lock {
  const name = `${PROCESS_MARK}-${randomBytes(6).toString("hex")}`;
  const failures: unknown[] = [];
  const stems = saveFolders().flatMap((folder) => {
    const stem = join(folder, name);
    try {
      makeSaveFolder(folder);
      writeFileSync(`${stem}.lock`, keys.join("\n"));
      return [stem];
    } catch (error) {
      failures.push(error);
      attempt(() => unlinkSync(`${stem}.lock`));
      return [];
    }
  });
  if (stems.length === 0) throw noSaveFolder(failures);
  const renew = () =>
    attempt(() => {
      for (const stem of stems) utimesSync(`${stem}.lock`, new Date(), new Date());
      return true;
    }) ?? false;
  const timer = setInterval(renew, STALE_MS / 5).unref();
  function release(): void {
    clearInterval(timer);
    for (const stem of stems) attempt(() => unlinkSync(`${stem}.lock`));
  }
  return { stems, renew, release };
}

/** Waits until no other save of this user's holds any of the files, and takes all at once. */
export async function lockFiles(paths: Omit<FilePath, "absolute">[], signal: AbortSignal | undefined): Promise<Lock> {
  const wanted = new Map(paths.map(({ real, shown }) => [digestOf(real), shown]));
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let pause = 1; ; pause = Math.min(2 * pause, 20)) {
    const lock = announce([...wanted.keys()]);
    const taken = heldLocks()
      .filter((path) => !lock.stems.some((stem) => basename(path).startsWith(basename(stem))))
      .flatMap((path) => attempt(() => readFileSync(path, "latin1").split("\n")) ?? [])
      .find((key) => wanted.has(key));
    if (taken === undefined) return lock;
    lock.release();
    if (Date.now() > deadline)
      throw new ToolError(
        "timeout",
        `Another process has been saving ${wanted.get(taken)} for ${MAX_WAIT_MS / 1000} s.`,
        {
          hint: "If it is suspended, resume or end it. Then retry.",
        },
      );
    await sleep(pause * (0.5 + Math.random()));
    throwIfAborted(signal);
  }
}
