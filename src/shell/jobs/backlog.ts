import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, createReadStream, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MIB = 2 ** 20;
const MAX_MEMORY_BYTES = MIB;
const MAX_FILE_BYTES = 256 * MIB;
const MAX_UNFINISHED_BYTES = 64 * 1024;
const NOTHING: Buffer = Buffer.alloc(0);

/** With no name, nobody else can read it, and it goes with the process, however that ends. */
function openNamelessFile(): number {
  const path = join(tmpdir(), `pi-hashline-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}

/** Where the last line starts or, in one too long to hold back, the last character. */
function endOfLines(bytes: Buffer): number {
  const end = Math.max(bytes.lastIndexOf("\n"), bytes.lastIndexOf("\r")) + 1;
  if (bytes.length - end <= MAX_UNFINISHED_BYTES) return end;
  return Math.max(
    bytes.length - 4,
    bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80),
  );
}

/** Output that nobody has taken yet. Each byte is given once. */
export class Backlog {
  /** The last line, until it ends. A hook that hides secrets would not know one that came in two halves. */
  unfinished = NOTHING;
  #chunks: Buffer[] = [];
  #bytesInMemory = 0;
  #file: { descriptor: number; bytes: number } | undefined;

  get bytes(): number {
    return (this.#file?.bytes ?? 0) + this.#bytesInMemory + this.unfinished.length;
  }

  /** Throws if there is no room for more. The chunk is kept even then. */
  add(chunk: Buffer): void {
    const bytes = this.unfinished.length > 0 ? Buffer.concat([this.unfinished, chunk]) : chunk;
    const end = endOfLines(bytes);
    this.unfinished = bytes.subarray(end);
    this.#keep(bytes.subarray(0, end));
    if (this.#bytesInMemory <= MAX_MEMORY_BYTES) return;
    if (this.bytes > MAX_FILE_BYTES) throw new Error(`over ${MAX_FILE_BYTES / MIB} MiB of it were unread`);
    this.#file ??= { descriptor: openNamelessFile(), bytes: 0 };
    appendFileSync(this.#file.descriptor, Buffer.concat(this.#chunks));
    this.#file.bytes += this.#bytesInMemory;
    [this.#chunks, this.#bytesInMemory] = [[], 0];
  }

  /** Lets the last line be taken as it is. */
  finishLine(): void {
    this.#keep(this.unfinished);
    this.unfinished = NOTHING;
  }

  /** The whole lines that are there now. */
  async *take(): AsyncIterable<Buffer> {
    const [file, chunks] = [this.#file, this.#chunks];
    if (file?.bytes) this.#file = undefined;
    this.clear();
    // The stream closes the file.
    if (file?.bytes) yield* createReadStream("", { fd: file.descriptor, start: 0, end: file.bytes - 1 });
    yield* chunks;
  }

  /** Drops the whole lines. */
  clear(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    [this.#file, this.#chunks, this.#bytesInMemory] = [undefined, [], 0];
  }

  #keep(bytes: Buffer): void {
    if (bytes.length > 0) this.#chunks.push(bytes);
    this.#bytesInMemory += bytes.length;
  }
}
