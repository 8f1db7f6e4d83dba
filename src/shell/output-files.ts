import { randomBytes } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, mkdir, open, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { staleFiles } from "../base/stale-files.ts";
import { errnoOf, messageOf } from "../base/tool-error.ts";

/** Of a longer output, half of this is taken from each end. */
export const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_FILES = 500;
const MAX_FOLDER_BYTES = 256 * 1024 * 1024;
const OWN_NAME = /^[0-9a-f]{8}\.log$/;

export interface CommandOutput {
  text: string;
  /** Bytes missing from the middle of `text`, which was over the size limit. */
  skippedBytes: number;
}

const isOurs = (stats: Stats) => !process.getuid || stats.uid === process.getuid();

export function joinEnds(head: Buffer, skippedBytes: number, tail: Buffer): CommandOutput {
  if (skippedBytes === 0) return { text: Buffer.concat([head, tail]).toString(), skippedBytes };
  return { text: `${head}\n[${skippedBytes} bytes skipped]\n${tail}`, skippedBytes };
}

async function readEnds(file: FileHandle, size: number): Promise<CommandOutput> {
  const read = async (position: number, length: number) => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  const headBytes = Math.min(size, MAX_OUTPUT_BYTES / 2);
  const tailBytes = Math.min(size - headBytes, MAX_OUTPUT_BYTES / 2);
  return joinEnds(await read(0, headBytes), size - headBytes - tailBytes, await read(size - tailBytes, tailBytes));
}

/** Reads the file in which Pi kept a long output. Anything but a regular file of ours in the temp folder is refused. */
export async function readOriginal(path: string): Promise<CommandOutput | undefined> {
  let file: FileHandle | undefined;
  try {
    const resolved = join(await realpath(dirname(path)), basename(path));
    if (!isAbsolute(path) || !resolved.startsWith(join(await realpath(tmpdir()), sep))) return undefined;
    // Windows has no O_NOFOLLOW. The flags cover a link or a pipe that is swapped in after this check.
    if (!(await lstat(resolved)).isFile()) return undefined;
    file = await open(resolved, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = await file.stat();
    return stats.isFile() && stats.nlink === 1 && isOurs(stats) ? await readEnds(file, stats.size) : undefined;
  } catch {
    // The caller falls back on the part that Pi showed.
    return undefined;
  } finally {
    await file?.close();
  }
}

async function privateFolder(): Promise<string> {
  const folder = join(tmpdir(), `pi-hashline-${process.getuid?.() ?? "output"}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // The name can be guessed, so another user could have made the folder first in order to read what we save.
  const stats = await lstat(folder);
  const isPrivate = process.platform === "win32" || (stats.mode & 0o077) === 0;
  if (!stats.isDirectory() || !isOurs(stats) || !isPrivate) throw new Error(`${folder} is not a private folder`);
  return folder;
}

async function prune(folder: string): Promise<void> {
  // One place is left for the file about to be saved.
  const stale = await staleFiles(folder, OWN_NAME, {
    maxFiles: MAX_FILES - 1,
    maxBytes: MAX_FOLDER_BYTES,
    maxAgeMs: MAX_AGE_MS,
  });
  // Another session may be pruning too.
  await Promise.allSettled(stale.map(({ path }) => rm(path)));
}

export type SavedOutput = { path: string; error?: undefined } | { path?: undefined; error: string };

/** The name is short because the model pays for it. */
export async function saveOutput(text: string): Promise<SavedOutput> {
  try {
    const folder = await privateFolder();
    await prune(folder);
    const path = join(folder, `${randomBytes(4).toString("hex")}.log`);
    await writeFile(path, text, { mode: 0o600, flag: "wx" }).catch(async (error) => {
      // A partial file would only fill the disk further.
      if (errnoOf(error) !== "EEXIST") await rm(path, { force: true });
      throw error;
    });
    return { path };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
