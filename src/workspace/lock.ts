import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Lockfile from "proper-lockfile";
import { cacheFolder } from "../base/system.ts";
import { errnoOf, ToolError, throwIfAborted } from "../base/tool-error.ts";
import { digestOf } from "../change/version.ts";
import type { FilePath } from "../text/paths.ts";

/** A holder renews its lock. One that a killed process left is taken over after this long. */
const STALE_MS = 5000;
const MAX_WAIT_MS = 30_000;

let lockfile: typeof Lockfile | undefined;

/** Waits for the file's lock among this user's processes. Gives its release, or the reason why no lock can be had. */
export async function lockFile(path: FilePath, signal: AbortSignal | undefined): Promise<(() => void) | Error> {
  lockfile ??= createRequire(import.meta.url)("proper-lockfile") as typeof Lockfile;
  const folder = join(cacheFolder(), "locks");
  // A lost lock must not bring the host down: the file is checked once more before it is replaced.
  const options = { realpath: false, stale: STALE_MS, onCompromised() {} };
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let pause = 1; Date.now() < deadline; pause = Math.min(2 * pause, 20)) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const release = lockfile.lockSync(join(folder, digestOf(path.real)), options);
      return () => {
        try {
          release();
        } catch {
          // It was lost, and is no longer ours to remove.
        }
      };
    } catch (error) {
      if (errnoOf(error) !== "ELOCKED") return error instanceof Error ? error : new Error(String(error));
    }
    await sleep(pause * (0.5 + Math.random()));
    throwIfAborted(signal);
  }
  throw new ToolError("timeout", `Another process has been saving ${path.shown} for ${MAX_WAIT_MS / 1000} s.`, {
    hint: "Retry.",
  });
}
