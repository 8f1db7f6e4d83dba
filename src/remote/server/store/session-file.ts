// Pi's session files, read without Pi: loading it would cost the server a second and 138 MB.
import { randomBytes } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, statSync, utimesSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { plainText } from "../../plain-text.ts";
import type { Place } from "../pi/arguments.ts";

const LF = 0x0a;
const HEADER_BYTES = 16 * 1024;
const CHUNK_BYTES = 256 * 1024;
const PREVIEW_LENGTH = 120;
const MESSAGE_HEAD = /^\{"type":"message","id":"([^"\\]+)"/;
const USAGE = Buffer.from('"usage"');

export interface Header {
  id: string;
  cwd: string;
  version: unknown;
}

/** What the entries of a file add up to. */
export interface Digest extends Pick<Place, "name" | "model" | "thinkingLevel"> {
  preview?: string;
  cost: number;
  messageCount: number;
  lastEntryId?: string;
  /** How much of the file this covers. Pi only appends, so the next reading goes on from here. */
  bytes: number;
}

function parse(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : undefined;
  } catch {
    // Pi skips a torn line too.
    return undefined;
  }
}

/** Synchronous: for hundreds of small files, a stream's trips to the thread pool cost more than the reading. */
function* chunksOf(file: string, position: number, size: number): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    for (let length = size; length === size; position += length) {
      const buffer = Buffer.allocUnsafe(size);
      length = readSync(descriptor, buffer, 0, size, position);
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for whatever is not a session file. */
export function readHeader(file: string): Header | undefined {
  try {
    // Opening a pipe would block.
    if (!statSync(file).isFile()) return undefined;
    const [start = ""] = chunksOf(file, 0, HEADER_BYTES);
    const { type, id, cwd, version } = parse(start.toString().trimStart().split("\n", 1)[0] ?? "") ?? {};
    return type === "session" && typeof id === "string" && typeof cwd === "string" ? { id, cwd, version } : undefined;
  } catch {
    return undefined;
  }
}

function costOf(holder: unknown): number {
  const cost = isRecord(holder) && isRecord(holder.usage) && isRecord(holder.usage.cost) && holder.usage.cost.total;
  return typeof cost === "number" ? cost : 0;
}

function previewOf(content: unknown): string {
  const blocks: unknown[] = Array.isArray(content) ? content : [{ text: content }];
  const text = blocks.map((block) => (isRecord(block) && typeof block.text === "string" ? block.text : "")).join(" ");
  const line = plainText(text.trimStart().slice(0, 4 * PREVIEW_LENGTH)).replace(/\s+/g, " ");
  return [...line].slice(0, PREVIEW_LENGTH).join("").trim();
}

function addLine(digest: Digest, line: Buffer): void {
  // Most bytes are tool results, of which only the count matters.
  const head = digest.preview === undefined ? null : MESSAGE_HEAD.exec(line.toString("latin1", 0, 80));
  if (head && !line.includes(USAGE)) {
    digest.messageCount++;
    digest.lastEntryId = head[1];
    return;
  }
  const record = parse(line.toString());
  if (!record || record.type === "session") return;
  const entry = record as unknown as SessionEntry;
  digest.lastEntryId = entry.id;
  digest.cost += costOf(entry.type === "message" ? entry.message : entry);
  if (entry.type === "session_info") digest.name = String(entry.name ?? "").trim() || undefined;
  if (entry.type === "model_change") digest.model = { provider: String(entry.provider), id: String(entry.modelId) };
  if (entry.type === "thinking_level_change") digest.thinkingLevel = entry.thinkingLevel as Place["thinkingLevel"];
  if (entry.type !== "message" || !entry.message) return;
  const { message } = entry;
  digest.messageCount++;
  if (message.role === "user") digest.preview ??= previewOf(message.content);
  if (message.role === "assistant") digest.model ??= { provider: message.provider, id: message.model };
}

/** Reads on from `known`, in pieces, so that a long file holds up no other session. */
export async function readDigest(file: string, known?: Digest): Promise<Digest> {
  const digest: Digest = { cost: 0, messageCount: 0, bytes: 0, ...known };
  let pieces: Buffer[] = [];
  for (const bytes of chunksOf(file, digest.bytes, CHUNK_BYTES)) {
    let start = 0;
    for (let end = bytes.indexOf(LF); end >= 0; end = bytes.indexOf(LF, start)) {
      const piece = bytes.subarray(start, end);
      const line = pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece;
      addLine(digest, line);
      digest.bytes += line.length + 1;
      [pieces, start] = [[], end + 1];
    }
    if (start < bytes.length) pieces.push(bytes.subarray(start));
    await nextTurn();
  }
  // A last line without its end counts if it is whole, as it does for Pi.
  const rest = Buffer.concat(pieces);
  if (rest.length > 0 && parse(rest.toString())) {
    addLine(digest, rest);
    digest.bytes += rest.length;
  }
  return digest;
}

/** Names a session that no Pi has open, with the entry that Pi would write. */
export function appendName(file: string, digest: Digest, name: string): void {
  const { atime, mtime } = statSync(file);
  const id = randomBytes(4).toString("hex");
  const entry = { type: "session_info", id, parentId: digest.lastEntryId ?? null, timestamp: new Date(), name };
  // The first line feed ends a torn line, if there is one. Pi skips an empty line.
  appendFileSync(file, `\n${JSON.stringify(entry)}\n`);
  // The time says which session is a folder's latest, which a new name does not change.
  utimesSync(file, atime, mtime);
}
