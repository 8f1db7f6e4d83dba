import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf, messageOf, ToolError } from "../base/tool-error.ts";
import { copyAttributes } from "./attributes.ts";
import { assertRegularFile, fileError } from "./disk.ts";
import { exists, type FilePath } from "./paths.ts";

/** A file that we may write can still be one that we cannot replace: another's, in a closed folder, or a mount. */
const CANNOT_REPLACE = new Set(["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL"]);

const BUSY = new Set(["EACCES", "EPERM", "EBUSY"]);
const MAX_PAUSE_MS = 320;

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

export function isUnchanged({ real }: FilePath, before: fs.BigIntStats | undefined): boolean {
  const now = fs.statSync(real, { bigint: true, throwIfNoEntry: false });
  return (["ino", "size", "mtimeNs", "ctimeNs"] as const).every((field) => now?.[field] === before?.[field]);
}

export function overtakenError({ shown }: FilePath): ToolError {
  return new ToolError("file-changed", `Another program changed ${shown} during this call.`, { hint: "Retry." });
}

function writeAt(descriptor: number, bytes: Buffer, from: number, to: number): void {
  for (let at = from; at < to; ) at += fs.writeSync(descriptor, bytes, at, to - at, at);
}

/** On Windows a rename fails for as long as an editor or a virus scanner has the file open. */
export function retryWhileBusy(action: () => void, platform = process.platform): void {
  for (let pause = 5; ; pause *= 2) {
    try {
      action();
      return;
    } catch (error) {
      if (platform !== "win32" || pause > MAX_PAUSE_MS || !BUSY.has(errnoOf(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

/** Gives false, and leaves nothing, if the new file cannot be given all that the old one has. */
function writeBeside(
  temporary: string,
  { real }: FilePath,
  bytes: Buffer,
  before: fs.BigIntStats | undefined,
): boolean {
  let isWhole = false;
  try {
    const descriptor = fs.openSync(temporary, "wx", before ? 0o600 : 0o666);
    try {
      writeAt(descriptor, bytes, 0, bytes.length);
      if (before) {
        const { uid, gid } = fs.fstatSync(descriptor, { bigint: true });
        if (uid !== before.uid || gid !== before.gid) fs.fchownSync(descriptor, Number(before.uid), Number(before.gid));
        // Before the mode, whose group bits are the ACL's mask, and would otherwise go to the file's group.
        if (!copyAttributes(real, temporary)) return false;
        // After the owner, since changing that clears setuid bits.
        fs.fchmodSync(descriptor, Number(before.mode) & 0o7777);
      }
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    isWhole = true;
  } catch (error) {
    if (!before || !CANNOT_REPLACE.has(errnoOf(error) ?? "")) throw error;
  } finally {
    if (!isWhole && exists(temporary)) fs.rmSync(temporary);
  }
  return isWhole;
}

function overwriteInPlace(path: FilePath, bytes: Buffer, before: fs.BigIntStats): void {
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

/** A save that is ready, and has changed nothing yet. */
export interface Staged {
  publish(): void;
  /** Removes what staging made, if it is still there. */
  discard(): void;
}

function inOurTerms<T>({ shown }: FilePath, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw fileError(error, shown);
  }
}

/** `before` is the file's state when it was read, or undefined if there was none. With no `bytes`, it is removed. */
export function stage(path: FilePath, bytes: Buffer | undefined, before: fs.BigIntStats | undefined): Staged {
  const folder = dirname(path.real);
  const temporary = join(
    folder,
    `.${basename(path.real).slice(0, 40).toWellFormed()}.${randomBytes(6).toString("hex")}.tmp`,
  );
  const firstMade = before ? undefined : inOurTerms(path, () => fs.mkdirSync(folder, { recursive: true }));
  function discard(): void {
    if (exists(temporary)) fs.rmSync(temporary);
    for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made))
      if (exists(made) && fs.readdirSync(made).length === 0) fs.rmdirSync(made);
  }

  let isBeside: boolean;
  try {
    // A rename would cut this name off from the file's other hard links.
    isBeside = bytes !== undefined && (before?.nlink ?? 1n) <= 1n && writeBeside(temporary, path, bytes, before);
  } catch (error) {
    discard();
    throw fileError(error, path.shown);
  }

  function publish(): void {
    // Narrows the time in which another program's save could be lost to that of one rename.
    if (!isUnchanged(path, before)) throw overtakenError(path);
    try {
      if (!bytes) fs.rmSync(path.real);
      else if (isBeside) retryWhileBusy(() => fs.renameSync(temporary, path.real));
    } catch (error) {
      if (!bytes || !before || !CANNOT_REPLACE.has(errnoOf(error) ?? "")) throw error;
      isBeside = false;
    }
    if (bytes && before && !isBeside) overwriteInPlace(path, bytes, before);
  }
  return { publish: () => inOurTerms(path, publish), discard };
}

export function safeWrite(path: FilePath, bytes: Buffer | undefined, before: fs.BigIntStats | undefined): void {
  const staged = stage(path, bytes, before);
  try {
    staged.publish();
  } finally {
    staged.discard();
  }
}
