// Pi's session files, read without Pi: loading it would cost the server a second and 138 MB.
import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord, recordIn } from "../../../base/guards.ts";
import { plainText } from "../../plain-text.ts";
import { writingOf } from "../../protocol/entries.ts";
import type { SessionPlace } from "../pi/arguments.ts";

const LF = 0x0a;
const HEADER_BYTES = 16 * 1024;
const CHUNK_BYTES = 256 * 1024;
const PREVIEW_LENGTH = 120;
const RESULT_HEAD = /^\{"type":"message","id":"([^"\\]+)"[^{]*\{"role":"toolResult"/;
const SESSION_VERSION = 3;
const USAGE = Buffer.from('"usage"');

export interface Header {
  id: string;
  cwd: string;
  version: unknown;
  forked: boolean;
}

/** What the entries of a file add up to. */
export interface Digest extends Pick<SessionPlace, "name" | "model" | "thinkingLevel"> {
  preview?: string;
  /** Those of every prompt, in lower case. */
  words: Set<string>;
  /** Of the last message. Pi also writes to a file that it only opens. */
  spokenAt?: number;
  cost: number;
  messageCount: number;
  lastEntryId?: string;
  /** How much of the file this covers. Pi only appends, so the next reading goes on from here. */
  bytes: number;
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
    const [first = ""] = start.toString().trimStart().split("\n", 1);
    const { type, id, cwd, version, parentSession } = recordIn(first) ?? {};
    if (type !== "session" || typeof id !== "string" || typeof cwd !== "string") return undefined;
    return { id, cwd, version, forked: parentSession !== undefined };
  } catch {
    return undefined;
  }
}

function costOf(holder: unknown): number {
  const cost = isRecord(holder) && isRecord(holder.usage) && isRecord(holder.usage.cost) && holder.usage.cost.total;
  return typeof cost === "number" ? cost : 0;
}

function previewOf(text: string): string {
  const line = plainText(text.trimStart().slice(0, 4 * PREVIEW_LENGTH)).replace(/\s+/g, " ");
  return [...line].slice(0, PREVIEW_LENGTH).join("").trim();
}

export const emptyDigest = (): Digest => ({ cost: 0, messageCount: 0, bytes: 0, words: new Set() });

export function addEntry(digest: Digest, entry: SessionEntry): void {
  digest.lastEntryId = entry.id;
  digest.cost += costOf(entry.type === "message" ? entry.message : entry);
  if (entry.type === "session_info") digest.name = String(entry.name ?? "").trim() || undefined;
  if (entry.type === "model_change") digest.model = { provider: String(entry.provider), id: String(entry.modelId) };
  if (entry.type === "thinking_level_change")
    digest.thinkingLevel = entry.thinkingLevel as SessionPlace["thinkingLevel"];
  if (entry.type !== "message") return;
  const { message } = entry;
  digest.messageCount++;
  digest.spokenAt = Date.parse(entry.timestamp) || undefined;
  if (message.role === "assistant") digest.model ??= { provider: message.provider, id: message.model };
  if (message.role !== "user" || !message.content) return;
  const { text } = writingOf(message);
  digest.preview ??= previewOf(text);
  for (const word of text.toLowerCase().split(/\s+/)) digest.words.add(word);
}

function entryIn(line: Buffer): SessionEntry | undefined {
  // Pi skips a torn line too.
  const record = recordIn(line.toString());
  const isEntry = record && record.type !== "session" && (record.type !== "message" || isRecord(record.message));
  return isEntry ? (record as unknown as SessionEntry) : undefined;
}

/** Reads from `position` in pieces, so that a long file holds up no other session. Resolves to where it ended. */
async function eachLine(file: string, position: number, onLine: (line: Buffer) => void): Promise<number> {
  let pieces: Buffer[] = [];
  for (const bytes of chunksOf(file, position, CHUNK_BYTES)) {
    let start = 0;
    for (let end = bytes.indexOf(LF); end >= 0; end = bytes.indexOf(LF, start)) {
      const piece = bytes.subarray(start, end);
      const line = pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece;
      onLine(line);
      position += line.length + 1;
      [pieces, start] = [[], end + 1];
    }
    if (start < bytes.length) pieces.push(bytes.subarray(start));
    await nextTurn();
  }
  // A last line without its end counts if it is whole, as it does for Pi.
  const rest = Buffer.concat(pieces);
  if (!recordIn(rest.toString())) return position;
  onLine(rest);
  return position + rest.length;
}

/** Reads on from `known`. */
export async function readDigest(file: string, known?: Digest): Promise<Digest> {
  const digest = { ...emptyDigest(), ...known };
  digest.bytes = await eachLine(file, digest.bytes, (line) => {
    // Most bytes are tool results, of which only the count matters.
    const head = RESULT_HEAD.exec(line.toString("latin1", 0, 200));
    if (head && !line.includes(USAGE)) {
      digest.messageCount++;
      digest.lastEntryId = head[1];
      return;
    }
    const entry = entryIn(line);
    if (entry) addEntry(digest, entry);
  });
  return digest;
}

export async function readEntries(file: string | undefined): Promise<SessionEntry[]> {
  const entries: SessionEntry[] = [];
  if (file === undefined || !existsSync(file)) return entries;
  await eachLine(file, 0, (line) => {
    const entry = entryIn(line);
    if (entry) entries.push(entry);
  });
  return entries;
}

/** An entry as Pi would write it. */
export function newEntry(parentId: string | null | undefined, fields: { type: string } & Record<string, unknown>) {
  const head = { type: fields.type, id: randomBytes(4).toString("hex"), parentId: parentId ?? null };
  return { ...head, timestamp: new Date().toISOString(), ...(fields as object) } as SessionEntry;
}

/** Does nothing if the file is there. */
export function writeSession({ id, cwd, file }: SessionPlace, entries: SessionEntry[], parentSession?: string): void {
  if (file === undefined || existsSync(file)) return;
  const header = { type: "session", version: SESSION_VERSION, id, timestamp: new Date(), cwd, parentSession };
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join(""), { flag: "wx" });
}

/** Pi writes a session from its first prompt on. One that has only a name or a shell command is worth keeping too. */
export function keepUnwritten(place: SessionPlace | undefined, entries: SessionEntry[]): void {
  if (place && entries.some(({ type }) => type === "message" || type === "session_info")) writeSession(place, entries);
}

/** Names a session that no Pi has open, with the entry that Pi would write. */
export function appendName(file: string, digest: Digest, name: string): void {
  const { atime, mtime } = statSync(file);
  const entry = newEntry(digest.lastEntryId, { type: "session_info", name });
  // The first line feed ends a torn line, if there is one. Pi skips an empty line.
  appendFileSync(file, `\n${JSON.stringify(entry)}\n`);
  // The time says which session is a folder's latest, which a new name does not change.
  utimesSync(file, atime, mtime);
}
