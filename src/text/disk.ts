// File access is synchronous on purpose. Reading a file and telling the ledger are then one step, and so are
// replacing it and telling the ledger: no parallel call can mistake our own edit for an outside change.
import { type BigIntStats, closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { errnoOf, messageOf, ToolError } from "../base/tool-error.ts";
import { escapeLine } from "./escape.ts";
import type { FilePath } from "./paths.ts";

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

export interface DiskContent {
  bytes: Buffer;
  stats: BigIntStats;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

/** A system error in our terms. */
export function fileError(error: unknown, shown: string): ToolError {
  if (error instanceof ToolError) return error;
  switch (errnoOf(error)) {
    case "ENOENT":
      return new ToolError("file-not-found", `${shown} does not exist.`, { hint: "Check the path." });
    case "ENOTDIR":
      return new ToolError("not-a-directory", `A part of ${shown} is a file, not a folder.`, {
        hint: "Check the path.",
      });
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return new ToolError("permission-denied", `Permission denied: ${shown}.`, {
        hint: "Check the owner and mode of the file and its folder.",
      });
    case "ENOSPC":
    case "EDQUOT":
      return new ToolError("io-error", `No space is left for ${shown}.`, { hint: "Free some space, then retry." });
    case "ELOOP":
      return new ToolError("io-error", `${shown} is a symlink loop.`, { hint: "Mend or remove the link." });
    default:
      return new ToolError("io-error", `${shown}: ${escapeLine(messageOf(error).slice(0, 200))}.`, {
        hint: "Fix that cause, then retry.",
      });
  }
}

export function statPath({ real, shown }: FilePath): BigIntStats {
  try {
    return statSync(real, { bigint: true });
  } catch (error) {
    throw fileError(error, shown);
  }
}

export function assertRegularFile(stats: BigIntStats, shown: string): void {
  if (stats.isFile()) return;
  if (stats.isDirectory()) throw new ToolError("path-is-directory", `${shown} is a folder.`, { hint: "Name a file." });
  const kind = stats.isFIFO() ? "pipe" : stats.isSocket() ? "socket" : "device";
  throw new ToolError("not-a-regular-file", `${shown} is a ${kind}, not a file.`, { hint: "Use the shell for it." });
}

function tooLarge(shown: string): ToolError {
  return new ToolError("file-too-large", `${shown} is over ${formatSize(MAX_FILE_BYTES)}, the limit for editing.`, {
    hint: "Change it with a streaming program such as sed, or split it.",
  });
}

export function readWhole(path: FilePath): DiskContent {
  // Merely opening a device can have effects, and opening a pipe can block.
  assertRegularFile(statPath(path), path.shown);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path.real, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor, { bigint: true });
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(path.shown);
    // The size is only a first guess: files in /proc report none, and logs grow.
    let bytes = Buffer.allocUnsafeSlow(Number(stats.size) + 1);
    for (let length = 0; length <= MAX_FILE_BYTES; ) {
      if (length === bytes.length) bytes = Buffer.concat([bytes], length * 2 + 4096);
      const read = readSync(descriptor, bytes, length, bytes.length - length, null);
      if (read === 0) return { bytes: bytes.subarray(0, length), stats };
      length += read;
    }
    throw tooLarge(path.shown);
  } catch (error) {
    throw fileError(error, path.shown);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
