// A file is saved in place, so it stays the same file for its links, its mounts and the programs that hold it open.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { ToolError } from "../base/tool-error.ts";
import { assertRegularFile, fileError } from "./disk.ts";
import { exists, type FilePath } from "./paths.ts";

/** A kill cuts a write short only between two pages. */
const PAGE_BYTES = 4096;
const STRIDES = [64 * PAGE_BYTES, PAGE_BYTES];
const SET_ID_BITS = 0o6000;

/** A file's bytes, or undefined where there is no file. */
export type Content = Buffer | undefined;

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

export const isSameContent = (a: Content, b: Content) => (a && b ? a.equals(b) : a === b);

/** How many bytes two contents share at their start, and after that at their end, in whole pages. */
export function sharedEnds(a: Buffer, b: Buffer): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  const isShared = (inA: number, inB: number, size: number) => a.compare(b, inB, inB + size, inA, inA + size) === 0;
  let [head, tail] = [0, 0];
  for (const size of STRIDES) while (head + size <= most && isShared(head, head, size)) head += size;
  for (const size of STRIDES)
    while (head + tail + size <= most && isShared(a.length - tail - size, b.length - tail - size, size)) tail += size;
  return { head, tail };
}

export function withOpenFile<T>(path: string, flags: string, action: (descriptor: number) => T, mode?: number): T {
  const descriptor = fs.openSync(path, flags, mode);
  try {
    return action(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Sends a file to the disk now, and does not wait. */
export function startSync(path: string): void {
  const descriptor = fs.openSync(path, "r+");
  fs.fsync(descriptor, () => fs.close(descriptor));
}

function writeAt(descriptor: number, bytes: Buffer, from: number, to: number): void {
  for (let at = from; at < to; ) at += fs.writeSync(descriptor, bytes, at, to - at, at);
}

function overwrite(descriptor: number, from: Buffer, to: Buffer): void {
  const { head, tail } = sharedEnds(from, to);
  const { mode } = fs.fstatSync(descriptor);
  // Growing first lets a full disk stop us before any old byte is gone.
  writeAt(descriptor, to, from.length, to.length);
  // It ends with a page, so that `isBetween` knows the file at every moment.
  const end = from.length === to.length ? Math.ceil((to.length - tail) / PAGE_BYTES) * PAGE_BYTES : from.length;
  writeAt(descriptor, to, head, Math.min(end, to.length));
  if (to.length < from.length) fs.ftruncateSync(descriptor, to.length);
  // A write clears these bits, and only the owner may set them.
  if (mode & SET_ID_BITS && fs.fstatSync(descriptor).uid === process.getuid?.()) fs.fchmodSync(descriptor, mode);
}

/** Turns a file that holds `from` into one that holds `to`. `mode` is for a file that is made. */
export function rewrite(real: string, from: Content, to: Content, mode?: number): void {
  if (!to) {
    fs.unlinkSync(real);
    return;
  }
  if (!from) fs.mkdirSync(dirname(real), { recursive: true });
  withOpenFile(real, from ? "r+" : "wx", (descriptor) => overwrite(descriptor, from ?? Buffer.alloc(0), to), mode);
}

/** Removes `folder` and those above it, up to `outermost`, as far as they are empty. */
export function removeEmptyFolders(folder: string, outermost: string | undefined): void {
  for (let at = folder; outermost && at.length >= outermost.length; at = dirname(at))
    if (exists(at) && fs.readdirSync(at).length === 0) fs.rmdirSync(at);
}

/** Whether `now` is what rewrites between two contents, in either direction, can leave when they are cut short. */
export function isBetween(now: Buffer, a: Buffer = Buffer.alloc(0), b: Buffer = Buffer.alloc(0)): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (now.length < short.length || now.length > long.length) return false;
  if (now.length !== short.length && now.length !== long.length && now.length % PAGE_BYTES !== 0) return false;
  const grown = Buffer.concat([short, long.subarray(short.length)]);
  for (let at = 0; at < now.length; at += PAGE_BYTES) {
    const end = Math.min(at + PAGE_BYTES, now.length);
    if ([grown, long].every((one) => now.compare(one, at, end, at, end) !== 0)) return false;
  }
  return true;
}
