import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf, messageOf, ToolError } from "../base/tool-error.ts";
import { assertRegularFile, fileError } from "./disk.ts";
import type { FilePath } from "./paths.ts";

/** A file that we may write can still be one that we cannot replace: another's, in a closed folder, or a mount. */
const CANNOT_REPLACE = new Set(["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL"]);

export function assertWritable({ real, shown }: FilePath, stats: fs.BigIntStats): void {
  assertRegularFile(stats, shown);
  // The mode is checked apart, since root passes every access check.
  if ((Number(stats.mode) & 0o222) === 0) {
    throw new ToolError("permission-denied", `${shown} is read-only.`, {
      hint: "If it is meant to change, make it writable first.",
    });
  }
  try {
    fs.accessSync(real, fs.constants.W_OK);
  } catch (error) {
    throw fileError(error, shown);
  }
}

/** Narrows the time in which another program's save could be lost to that of one rename. */
function assertUnchanged({ real, shown }: FilePath, before: fs.BigIntStats | undefined): void {
  const now = fs.statSync(real, { bigint: true, throwIfNoEntry: false });
  if ((["ino", "size", "mtimeNs", "ctimeNs"] as const).every((field) => now?.[field] === before?.[field])) return;
  throw new ToolError("file-changed", `Another program changed ${shown} during this call.`, { hint: "Retry." });
}

function writeAt(descriptor: number, bytes: Buffer, from: number, to: number): void {
  for (let at = from; at < to; ) at += fs.writeSync(descriptor, bytes, at, to - at, at);
}

function replaceByRename(path: FilePath, bytes: Buffer, before: fs.BigIntStats | undefined): void {
  const name = `.${basename(path.real).slice(0, 40).toWellFormed()}.${randomBytes(6).toString("hex")}.tmp`;
  const temporary = join(dirname(path.real), name);
  const descriptor = fs.openSync(temporary, "wx", before ? 0o600 : 0o666);
  try {
    try {
      writeAt(descriptor, bytes, 0, bytes.length);
      if (before) {
        const { uid, gid } = fs.fstatSync(descriptor, { bigint: true });
        if (uid !== before.uid || gid !== before.gid) fs.fchownSync(descriptor, Number(before.uid), Number(before.gid));
        // After the owner, since changing that clears setuid bits.
        fs.fchmodSync(descriptor, Number(before.mode) & 0o7777);
      }
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    assertUnchanged(path, before);
    fs.renameSync(temporary, path.real);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function overwriteInPlace(path: FilePath, bytes: Buffer, before: fs.BigIntStats): void {
  assertUnchanged(path, before);
  const oldSize = Number(before.size);
  const descriptor = fs.openSync(path.real, "r+");
  try {
    try {
      // Growing first lets a full disk stop us before any old byte is gone.
      writeAt(descriptor, bytes, oldSize, bytes.length);
    } catch (error) {
      fs.ftruncateSync(descriptor, oldSize);
      throw error;
    }
    try {
      writeAt(descriptor, bytes, 0, Math.min(oldSize, bytes.length));
      fs.ftruncateSync(descriptor, bytes.length);
    } catch (error) {
      throw new ToolError("partial-write", `${path.shown} was only partly written: ${messageOf(error)}.`, {
        hint: "Fix that cause, then check the file and restore it if needed.",
      });
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes `bytes` the file's content. `before` is its state when it was read, or undefined if there was no file. */
export function safeWrite(path: FilePath, bytes: Buffer, before: fs.BigIntStats | undefined): void {
  try {
    if (!before) fs.mkdirSync(dirname(path.real), { recursive: true });
    // A rename would cut this name off from the file's other hard links.
    if (before && before.nlink > 1n) overwriteInPlace(path, bytes, before);
    else {
      try {
        replaceByRename(path, bytes, before);
      } catch (error) {
        if (!before || !CANNOT_REPLACE.has(errnoOf(error) ?? "")) throw error;
        overwriteInPlace(path, bytes, before);
      }
    }
  } catch (error) {
    throw fileError(error, path.shown);
  }
}
