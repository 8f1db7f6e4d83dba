import { isUtf8 } from "node:buffer";
import { closeSync, constants, openSync, readFileSync, readSync, statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { byteOrderMarkOf } from "../../base/byte-order-mark.ts";
import { BINARY_PROBE_BYTES } from "../../text/detect-encoding.ts";
import { MAX_FILE_BYTES } from "../../text/disk.ts";
import { isUtf16, UTF8 } from "../../text/encoding.ts";

/**
 * `plain` is UTF-8 with no NUL, which ripgrep reads as we do. `other` is any other text. Of a `huge` file we know only
 * that it starts as text.
 */
export type ByteKind = "plain" | "other" | "binary" | "huge";

/** Most files never change in a session, and asking for their times is far cheaper than reading them. */
const known = new LRUCache<string, { size: number; ctimeMs: number; kind: ByteKind }>({ max: 20_000 });

export function readHead(path: string, length: number): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const head = Buffer.allocUnsafe(length);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

function examine(path: string, size: number): ByteKind {
  const head = readHead(path, BINARY_PROBE_BYTES);
  if (head.includes(0) && !isUtf16(byteOrderMarkOf(head) ?? UTF8)) return "binary";
  if (size > MAX_FILE_BYTES) return "huge";
  const bytes = head.length < BINARY_PROBE_BYTES ? head : readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0) ? "plain" : "other";
}

/** Gives undefined for a file that is gone or closed to us. */
export function byteKindOf(path: string): ByteKind | undefined {
  try {
    const { size, ctimeMs } = statSync(path);
    const entry = known.get(path);
    if (entry?.size === size && entry.ctimeMs === ctimeMs) return entry.kind;
    const kind = examine(path, size);
    known.set(path, { size, ctimeMs, kind });
    return kind;
  } catch {
    return undefined;
  }
}
