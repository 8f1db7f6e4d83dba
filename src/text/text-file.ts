import { decodeText, type Encoding, isUtf16 } from "./encoding.ts";

export type LineEnding = "\n" | "\r\n";

/** Lines `start` up to but not including `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

const LF = 10;
const CR = 13;

export const FNV_SEED = 0x811c9dc5;

/** FNV-1a 32. Pass an earlier result as `seed` to go on with more bytes. */
export function fnv1a(bytes: Uint8Array, start: number, end: number, seed = FNV_SEED): number {
  let hash = seed | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash >>> 0;
}

export function shortHash(fingerprint: number): string {
  return (fingerprint & 0xfff).toString(16).padStart(3, "0");
}

/** The offset just past the next line feed at or after `from`, or 0. In UTF-16, `from` must be even. */
export function afterNextLineFeed(bytes: Buffer, from: number, encoding: Encoding): number {
  if (!isUtf16(encoding)) return bytes.indexOf(LF, from) + 1;
  const low = encoding.name === "utf-16le" ? 0 : 1;
  for (let at = bytes.indexOf(LF, from); at !== -1; at = bytes.indexOf(LF, at + 1)) {
    if (at % 2 === low && bytes[at + 1 - 2 * low] === 0) return at - low + 2;
  }
  return 0;
}

/** A search in a string costs half of one in a buffer, and a part of this size is cheap to make. */
const INDEXED_BYTES = 65_536;

function indexLines(bytes: Buffer, encoding: Encoding): Uint32Array {
  let starts = new Uint32Array((bytes.length >> 5) + 2);
  let count = 0;
  function add(start: number): void {
    if (count === starts.length) {
      const grown = new Uint32Array(count * 2);
      grown.set(starts);
      starts = grown;
    }
    starts[count++] = start;
  }
  add(encoding.bom);
  if (isUtf16(encoding)) {
    for (let at = afterNextLineFeed(bytes, encoding.bom, encoding); at > 0; at = afterNextLineFeed(bytes, at, encoding))
      add(at);
  } else {
    for (let from = 0; from < bytes.length; from += INDEXED_BYTES) {
      const part = bytes.toString("latin1", from, from + INDEXED_BYTES);
      for (let at = part.indexOf("\n"); at !== -1; at = part.indexOf("\n", at + 1)) add(from + at + 1);
    }
  }
  if (starts[count - 1] !== bytes.length) add(bytes.length);
  return starts.subarray(0, count);
}

/** One immutable version of a file: its bytes, seen as lines. Line indexes count from 0. */
export class TextFile {
  readonly bytes: Buffer;
  readonly encoding: Encoding;
  readonly lineCount: number;
  /** The byte offset of each line, then the file's length. */
  readonly starts: Uint32Array;
  /** Bytes in a code unit. */
  readonly unit: 1 | 2;

  constructor(bytes: Buffer, encoding: Encoding, starts = indexLines(bytes, encoding)) {
    this.bytes = bytes;
    this.encoding = encoding;
    this.starts = starts;
    this.lineCount = starts.length - 1;
    this.unit = isUtf16(encoding) ? 2 : 1;
  }

  start(index: number): number {
    return this.starts[index] ?? this.bytes.length;
  }

  /** Where the line's content stops and its ending, if any, begins. */
  contentEnd(index: number): number {
    const start = this.start(index);
    let end = this.start(index + 1);
    if (end === start || this.unitAt(end - this.unit) !== LF) return end;
    end -= this.unit;
    return end > start && this.unitAt(end - this.unit) === CR ? end - this.unit : end;
  }

  ending(index: number): LineEnding | "" {
    const units = (this.start(index + 1) - this.contentEnd(index)) / this.unit;
    return units === 0 ? "" : units === 1 ? "\n" : "\r\n";
  }

  /** The ending for a new line that stands at or next to `index`. */
  endingNear(index: number): LineEnding {
    const at = Math.max(0, Math.min(index, this.lineCount - 1));
    return this.ending(at) || (at > 0 && this.ending(at - 1)) || "\n";
  }

  content(index: number): Buffer {
    return this.bytes.subarray(this.start(index), this.contentEnd(index));
  }

  text(index: number): string {
    if (this.encoding.name === "utf-8") return this.bytes.toString("utf8", this.start(index), this.contentEnd(index));
    return decodeText(this.content(index), this.encoding);
  }

  fingerprint(index: number): number {
    return fnv1a(this.bytes, this.start(index), this.contentEnd(index));
  }

  hash(index: number): string {
    return shortHash(this.fingerprint(index));
  }

  /** The bytes of whole lines, endings included. */
  slice({ start, end }: Span): Buffer {
    return this.bytes.subarray(this.start(start), this.start(end));
  }

  decode(span: Span = { start: 0, end: this.lineCount }): string {
    return decodeText(this.slice(span), this.encoding);
  }

  sameContent(index: number, other: TextFile, otherIndex: number): boolean {
    const [from, to] = [other.start(otherIndex), other.contentEnd(otherIndex)];
    return this.bytes.compare(other.bytes, from, to, this.start(index), this.contentEnd(index)) === 0;
  }

  /** The line that holds the byte at `offset`. */
  lineAt(offset: number): number {
    let [low, high] = [0, Math.max(0, this.lineCount - 1)];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.start(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  unitAt(offset: number): number | undefined {
    if (this.unit === 1 || offset < 0 || offset + 2 > this.bytes.length) return this.bytes[offset];
    return this.encoding.name === "utf-16le" ? this.bytes.readUInt16LE(offset) : this.bytes.readUInt16BE(offset);
  }
}

/** Lines with no byte order mark before them, such as new text for a file in `encoding`. */
export function fragment(bytes: Buffer, encoding: Encoding): TextFile {
  return new TextFile(bytes, { name: encoding.name, bom: 0 });
}

/** What a new file starts from. */
export function emptyFile(name = "utf-8"): TextFile {
  return new TextFile(Buffer.alloc(0), { name, bom: 0 });
}
