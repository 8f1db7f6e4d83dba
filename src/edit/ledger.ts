import { detectEncoding } from "../text/detect-encoding.ts";
import type { AnchoredLine } from "../text/rows.ts";
import { TextFile } from "../text/text-file.ts";
import { FileRecord, type Showing } from "./file-record.ts";

const DEFAULT_LIMITS = { maxBytes: 192 * 1024 * 1024, maxFiles: 5000 };

/** A file as it was just read from disk, with the record that goes with it. */
export interface Snapshot {
  /** The file's real path. */
  key: string;
  file: TextFile;
  record: FileRecord;
}

/** Remembers what was shown of each file. The least recently used files are forgotten first. */
export class Ledger {
  /** Rises with every showing and every change. */
  #clock = 0;
  #bytes = 0;
  readonly #entries = new Map<string, { record: FileRecord; bytes: number }>();
  readonly #limits: typeof DEFAULT_LIMITS;

  constructor(limits = DEFAULT_LIMITS) {
    this.#limits = limits;
  }

  get now(): number {
    return this.#clock;
  }

  /** Brings the file's record up to the bytes now on disk. Gives undefined if they are not text. */
  observe(key: string, bytes: Buffer): Snapshot | undefined {
    let record = this.#entries.get(key)?.record;
    if (!record?.file.bytes.equals(bytes)) {
      const encoding = detectEncoding(bytes);
      if (!encoding) return undefined;
      const file = new TextFile(bytes, encoding);
      if (record) record.followOutsideChange(file, ++this.#clock);
      else record = new FileRecord(file);
    }
    return this.#keep(key, record);
  }

  show({ key, file, record }: Snapshot, lines: AnchoredLine[], showing: Showing, issuedAt: number): void {
    record.show(file, lines, showing, issuedAt, ++this.#clock);
    // Not if the file was rewritten, or the ledger cleared, in the meantime.
    if ((this.#entries.get(key)?.record ?? record) === record) this.#keep(key, record);
  }

  recordEdit({ key, record }: Snapshot, next: TextFile, destinations: Int32Array): Snapshot {
    record.followOwnEdit(next, destinations, ++this.#clock);
    return this.#keep(key, record);
  }

  /** Starts the file's record afresh: no earlier anchor of it means anything. */
  restart(key: string, file: TextFile): Snapshot {
    return this.#keep(key, new FileRecord(file));
  }

  forgetMaps(): void {
    for (const { record } of this.#entries.values()) record.mapShown = false;
  }

  clear(): void {
    this.#entries.clear();
    this.#bytes = 0;
  }

  #keep(key: string, record: FileRecord): Snapshot {
    this.#drop(key);
    const bytes = record.memory;
    this.#entries.set(key, { record, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#entries.keys()) {
      if (oldest === key || (this.#bytes <= this.#limits.maxBytes && this.#entries.size <= this.#limits.maxFiles))
        break;
      this.#drop(oldest);
    }
    return { key, file: record.file, record };
  }

  #drop(key: string): void {
    this.#bytes -= this.#entries.get(key)?.bytes ?? 0;
    this.#entries.delete(key);
  }
}
