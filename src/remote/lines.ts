import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";

export interface LineLimit {
  length: number;
  /** A line grew longer than `length`. Nothing more is read. */
  onExceeded(): void;
}

/** Calls `onLine` for each line. Only LF ends one: `readline` also splits at U+2028, which JSON strings may hold. */
export function readLines(stream: Readable, onLine: (line: string) => void, limit?: LineLimit): void {
  let unfinished = "";
  const emit = (line: string) => onLine(line.endsWith("\r") ? line.slice(0, -1) : line);
  // Not `setEncoding`, which a socket of an HTTP server refuses.
  const decoder = new StringDecoder();
  stream.on("data", (chunk: Buffer) => {
    const lines = decoder.write(chunk).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) emit(line);
    if (!limit || unfinished.length <= limit.length) return;
    unfinished = "";
    stream.destroy();
    limit.onExceeded();
  });
  stream.on("end", () => {
    unfinished += decoder.end();
    if (unfinished) emit(unfinished);
  });
}
