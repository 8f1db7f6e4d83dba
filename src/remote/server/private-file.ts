import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lock } from "proper-lockfile";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { serverFolder } from "../running-server.ts";

/** Undefined if there is no such file. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw new Error(`Cannot read ${path} (${messageOf(error)}). Mend it or delete it.`);
  }
}

/** For the user's eyes only, and whole or not at all. */
export function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, path);
}

/** Runs `work` while no other of the user's processes does the work of that name. */
export async function exclusively<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(serverFolder(), { recursive: true, mode: 0o700 });
  // For longer than the 10 s after which the lock of a killed process counts as stale.
  const retries = { retries: 200, factor: 1, minTimeout: 100 };
  const release = await lock(join(serverFolder(), name), { realpath: false, retries });
  try {
    return await work();
  } finally {
    await release();
  }
}
