// The files that hold what left the context. They are a copy of the session, and are made again whenever they are missing.
import { hash } from "node:crypto";
import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { staleFiles } from "../base/stale-files.ts";
import { cacheFolder } from "../base/system.ts";
import type { CallRecord } from "./record.ts";

/** For those of a process that was killed. */
const MAX_AGE_MS = 60 * 60 * 1000;

const root = () => join(cacheFolder(), "recap");

const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });

/** A program that embeds Pi may exit without ending its sessions. It loads this file anew for each of them. */
function foldersInUse(): Set<string> {
  const shared: typeof globalThis & { piHashlineRecapFolders?: Set<string> } = globalThis;
  if (!shared.piHashlineRecapFolders) process.once("exit", () => foldersInUse().forEach(remove));
  shared.piHashlineRecapFolders ??= new Set();
  return shared.piHashlineRecapFolders;
}

export class Archive {
  readonly path: string;
  readonly #folder: string;
  #written: { name: string; stamp: string } | undefined;

  /** The path follows from the session's id, so that a resumed session sends the same text. */
  constructor(sessionId: string) {
    this.#folder = join(root(), hash("sha256", sessionId).slice(0, 10));
    this.path = join(this.#folder, "calls.txt");
  }

  /** Makes the files hold `record`, unless they do already. `name` differs whenever the record does. */
  hold(name: string, record: CallRecord): void {
    if (this.#written?.name === name && this.#written.stamp === this.#stamp()) return;
    remove(this.#folder);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    foldersInUse().add(this.#folder);
    for (const [file, data] of record.pictures)
      writeFileSync(join(this.#folder, file), data, { encoding: "base64", mode: 0o600 });
    writeFileSync(this.path, record.text(), { mode: 0o600 });
    this.#written = { name, stamp: this.#stamp() };
  }

  remove(): void {
    this.#written = undefined;
    if (foldersInUse().delete(this.#folder)) remove(this.#folder);
  }

  #stamp(): string {
    return [this.#folder, this.path].map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs).join();
  }
}

/** A session that still runs makes its files again. */
export async function removeOldArchives(): Promise<void> {
  const limits = { maxFiles: Number.POSITIVE_INFINITY, maxBytes: Number.POSITIVE_INFINITY, maxAgeMs: MAX_AGE_MS };
  for (const { path } of await staleFiles(root(), /^\w+$/, limits)) await rm(path, { recursive: true, force: true });
}
