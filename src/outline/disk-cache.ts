import { createHash, randomBytes, subtle } from "node:crypto";
import { constants, readdirSync, rmSync } from "node:fs";
import { mkdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { staleFiles } from "../base/stale-files.ts";

/** Only files named like this are ever removed. */
const OWN_FILE = /^[0-9a-f]{64}\.outline(?:\.[0-9a-f]{12}\.tmp)?$/;
/** Entries from when files with secrets had them too. No later engine reads them. */
const OLD_FILE = /^[0-9a-f]{64}\.map(?:\.[0-9a-f]{12}\.tmp)?$/;
const PRUNE_EVERY = 32;
const DIGEST_LENGTH = 64;

export interface DiskCache {
  read(key: string): Promise<Buffer | undefined>;
  write(key: string, content: Uint8Array): Promise<void>;
}

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part).update("\0");
  return hash.digest("hex");
}

const cleared = new Set<string>();

export function removeOldMaps(folder: string): void {
  if (cleared.has(folder)) return;
  cleared.add(folder);
  try {
    for (const name of readdirSync(folder)) if (OLD_FILE.test(name)) rmSync(join(folder, name), { force: true });
  } catch {
    // There is no such folder, or it is not ours to change.
  }
}

/** Hashes on another thread, since an entry may run to many megabytes. */
async function sealOf(key: string, content: Uint8Array): Promise<string> {
  return Buffer.from(await subtle.digest("SHA-256", Buffer.concat([Buffer.from(key), content]))).toString("hex");
}

/**
 * Packed outlines in files, least recently used out first. An entry starts with a digest of its key and content and arrives
 * by rename, so several processes can share the folder. Any failure is a miss.
 */
export function createDiskCache(folder: string, { maxFiles = 2000, maxBytes = 64 * 1024 * 1024 } = {}): DiskCache {
  const pathOf = (key: string) => join(folder, `${key}.outline`);
  let writes = 0;
  let unprunedBytes = 0;

  async function prune(): Promise<void> {
    for (const { path, stats } of await staleFiles(folder, OWN_FILE, { maxFiles, maxBytes })) {
      if (stats.isFile()) await rm(path, { force: true });
    }
  }

  return {
    async read(key) {
      try {
        const entry = await readFile(pathOf(key), { flag: constants.O_RDONLY | constants.O_NONBLOCK });
        const content = entry.subarray(DIGEST_LENGTH);
        if (entry.toString("latin1", 0, DIGEST_LENGTH) !== (await sealOf(key, content))) return undefined;
        await utimes(pathOf(key), new Date(), new Date()).catch(() => {});
        return content;
      } catch {
        return undefined;
      }
    },

    async write(key, content) {
      if (content.length > maxBytes / 4) return;
      const temporary = `${pathOf(key)}.${randomBytes(6).toString("hex")}.tmp`;
      try {
        // Signatures quote the user's code, so no one else may read them.
        await mkdir(folder, { recursive: true, mode: 0o700 });
        await writeFile(temporary, [await sealOf(key, content), content], { flag: "wx", mode: 0o600 });
        await rename(temporary, pathOf(key));
        unprunedBytes += content.length;
        if (writes++ % PRUNE_EVERY === 0 || unprunedBytes > maxBytes / 16) {
          unprunedBytes = 0;
          await prune();
        }
      } catch {
        await rm(temporary, { force: true }).catch(() => {});
      }
    },
  };
}
