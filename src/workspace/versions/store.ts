import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { staleFiles } from "../../base/stale-files.ts";
import { cacheFolder } from "../../base/system.ts";
import type { Version } from "../../change/version.ts";
import { digestOf } from "../../text/digest.ts";
import { exists, realOfKey } from "../../text/paths.ts";
import { hasSecretName } from "../../text/secrets.ts";
import { mayKeep } from "./keepable.ts";

const MEMORY_BYTES = 192 * 1024 * 1024;
const ON_DISK = { maxFiles: 10_000, maxBytes: 512 * 1024 * 1024, maxAgeMs: 30 * 24 * 3600 * 1000 };
export const VERSION_ID = /^[0-9a-f]{20}$/;
/** A copy that is named by its id alone is from before we asked what may be kept. */
const COPY_NAME = /^[0-9a-f]{20}(?:\.copy)?$/;
/** A version that was only shown is saved once the call has been answered. */
const SAVE_DELAY_MS = 250;
const PRUNE_AFTER_BYTES = 64 * 1024 * 1024;

/** By id, what may not go to the disk. It is the process's, since Pi's /reload and /resume make all else anew. */
const shared = globalThis as { [name: symbol]: LRUCache<string, Buffer> | undefined };
const OFF_DISK = Symbol.for("pi-hashline.off-disk");
const offDisk =
  shared[OFF_DISK] ?? new LRUCache({ maxSize: MEMORY_BYTES, sizeCalculation: (bytes: Buffer) => bytes.length + 500 });
shared[OFF_DISK] = offDisk;

export const versionsFolder = () => join(cacheFolder(), "versions");
export const copyPath = (folder: string, id: string) => join(folder, `${id}.copy`);

/** Gives the copy's path, unless it could not be made. */
export function keepCopy(folder: string, id: string, bytes: Buffer): string | undefined {
  const path = copyPath(folder, id);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A kill or a full disk may have left a part of it.
    if (statSync(path, { throwIfNoEntry: false })?.size === bytes.length) utimesSync(path, new Date(), new Date());
    else writeFileSync(path, bytes, { mode: 0o600 });
    return path;
  } catch {
    // The refusal that this may cost after a resume says what is missing.
    return undefined;
  }
}

/** The contents that the ledger's events name. It is a cache: what is lost costs a refusal, or an undo. */
export class VersionStore {
  readonly #memory = new LRUCache<string, Version>({
    maxSize: MEMORY_BYTES,
    sizeCalculation: ({ file }) => file.bytes.length + file.starts.byteLength + 500,
  });
  readonly #folder: string | undefined;
  readonly #tidying: Promise<void> | undefined;
  readonly #unsaved = new Map<string, { real: string; version: Version }>();
  readonly #withheld = new Set<string>();
  /** The keys that a moved file has had. */
  readonly #formerly = new Map<string, Set<string>>();
  #timer: NodeJS.Timeout | undefined;
  #bytesSincePrune = PRUNE_AFTER_BYTES;

  /** With a folder, the versions that may be kept outlast the process. `tidying` is work there that `save` waits for. */
  constructor(folder?: string, tidying?: Promise<void>) {
    this.#folder = folder;
    this.#tidying = tidying;
  }

  /** `decode` makes a version of bytes that come from the disk. */
  get(key: string, id: string, decode: (bytes: Buffer) => Version): Version | undefined {
    const heldAs = (name: string) => this.#memory.get(id + name) ?? this.#unsaved.get(id + name)?.version;
    const inherited = heldAs(key) ? undefined : [...(this.#formerly.get(key) ?? [])].map(heldAs).find(Boolean);
    // Under its new name it may have another encoding.
    if (inherited) this.#memory.set(id + key, decode(inherited.file.bytes));
    const held = heldAs(key);
    if (held || !this.#folder || !VERSION_ID.test(id)) return held;
    try {
      const path = copyPath(this.#folder, id);
      const bytes = offDisk.get(id) ?? readFileSync(exists(path) ? path : join(this.#folder, id));
      return digestOf(bytes) === id ? decode(bytes) : undefined;
    } catch {
      return undefined;
    }
  }

  put(key: string, version: Version): void {
    if (!VERSION_ID.test(version.id) || this.#memory.get(version.id + key)) return;
    this.#memory.set(version.id + key, version);
    if (!this.#folder) return;
    this.#unsaved.set(version.id + key, { real: realOfKey(key), version });
    this.#timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS).unref();
  }

  /** A file has moved. Its versions are found under its new key, and a secret stays one. */
  inherit(heir: string, key: string): void {
    this.#formerly.set(heir, new Set([key, ...(this.#formerly.get(key) ?? []), ...(this.#formerly.get(heir) ?? [])]));
    if (hasSecretName(realOfKey(key)) || this.#withheld.has(realOfKey(key))) this.withhold(realOfKey(heir));
  }

  /** Keeps a file off the disk although its own name would not. */
  withhold(real: string): void {
    this.#withheld.add(real);
  }

  /** Writes the copies that are due. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const folder = this.#folder;
    if (!folder || this.#unsaved.size === 0) return;
    const saves = [...this.#unsaved].map(async ([name, { real, version }]) => {
      const { bytes } = version.file;
      const isKept = !this.#withheld.has(real) && (await mayKeep(real, bytes));
      if (!this.#unsaved.delete(name)) return;
      if (!isKept) offDisk.set(version.id, bytes);
      else if (keepCopy(folder, version.id, bytes))
        this.#bytesSincePrune += bytes.length + ON_DISK.maxBytes / ON_DISK.maxFiles;
    });
    await Promise.all(saves);
    if (this.#bytesSincePrune < PRUNE_AFTER_BYTES) return;
    this.#bytesSincePrune = 0;
    staleFiles(folder, COPY_NAME, ON_DISK)
      .then((stale) => Promise.all(stale.map(({ path }) => rm(path, { force: true }))))
      .catch(() => {});
  }

  /** Leaves nothing to do, so that the process may end. */
  async save(): Promise<void> {
    await Promise.all([this.flush(), this.#tidying]);
  }
}
