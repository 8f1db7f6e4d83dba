import { closeSync, openSync, readSync } from "node:fs";
import { recordIn } from "../../../base/guards.ts";

const FIRST_BYTES = 16 * 1024;

/** Of a session file of that size, without reading the rest. Undefined if its last line is torn, or is its header. */
export function lastEntryId(file: string, size: number): string | undefined {
  const descriptor = openSync(file, "r");
  try {
    for (let wanted = FIRST_BYTES; ; wanted *= 8) {
      const tail = Buffer.alloc(Math.min(wanted, size));
      readSync(descriptor, tail, 0, tail.length, size - tail.length);
      const lines = tail.toString().trimEnd();
      const start = lines.lastIndexOf("\n");
      if (start < 0 && wanted < size) continue;
      const { type, id } = recordIn(lines.slice(start + 1)) ?? {};
      return type !== "session" && typeof id === "string" ? id : undefined;
    }
  } finally {
    closeSync(descriptor);
  }
}
