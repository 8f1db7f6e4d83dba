import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { staleFiles } from "../base/stale-files.ts";
import { digestOf, type Version } from "../change/version.ts";
import { exists } from "../text/paths.ts";

const MEMORY_BYTES = 192 * 1024 * 1024;
const ON_DISK = { maxFiles: 10_000, maxBytes: 512 * 1024 * 1024, maxAgeMs: 30 * 24 * 3600 * 1000 };
const NAME = /^[0-9a-f]{20}$/;
/** Saving waits until the call has been answered. */
const SAVE_DELAY_MS = 250;
const PRUNE_AFTER_BYTES = 64 * 1024 * 1024;

/** The contents that the ledger's events name. It is a cache: what is lost costs a refusal, or an undo. */
export class VersionStore {
  readonly #memory = new LRUCache<string, Version>({
    maxSize: MEMORY_BYTES,
    sizeCalculation: ({ file }) => file.bytes.length + file.starts.byteLength + 500,
  });
  readonly #folder: string | undefined;
  readonly #unsaved = new Map<string, Buffer>();
  #timer: NodeJS.Timeout | undefined;
  #bytesSincePrune = PRUNE_AFTER_BYTES;

  /** With a folder, versions outlast the process. */
  constructor(folder?: string) {
    this.#folder = folder;
  }

  /** `decode` makes a version of bytes that come from the disk. */
  get(key: string, id: string, decode: (bytes: Buffer) => Version): Version | undefined {
    const held = this.#memory.get(id + key);
    if (held || !this.#folder || !NAME.test(id)) return held;
    try {
      const bytes = this.#unsaved.get(id) ?? readFileSync(join(this.#folder, id));
      return digestOf(bytes) === id ? decode(bytes) : undefined;
    } catch {
      return undefined;
    }
  }

  put(key: string, version: Version): void {
    if (!NAME.test(version.id) || this.#memory.get(version.id + key)) return;
    this.#memory.set(version.id + key, version);
    if (!this.#folder) return;
    this.#unsaved.set(version.id, version.file.bytes);
    this.#timer ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref();
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const folder = this.#folder;
    if (!folder || this.#unsaved.size === 0) return;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      for (const [id, bytes] of this.#unsaved) {
        const path = join(folder, id);
        if (exists(path)) utimesSync(path, new Date(), new Date());
        else writeFileSync(path, bytes, { mode: 0o600 });
        this.#bytesSincePrune += bytes.length + ON_DISK.maxBytes / ON_DISK.maxFiles;
      }
    } catch {
      // The refusal that this may cost after a resume says what is missing.
    }
    this.#unsaved.clear();
    if (this.#bytesSincePrune < PRUNE_AFTER_BYTES) return;
    this.#bytesSincePrune = 0;
    staleFiles(folder, NAME, ON_DISK)
      .then((stale) => Promise.all(stale.map(({ path }) => rm(path, { force: true }))))
      .catch(() => {});
  }
}
