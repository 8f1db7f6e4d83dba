// What a save is about to do, on disk before it starts: a line of JSON, then for each file its old bytes and the new
// bytes that differ. A later release may find one, so add fields and never change them.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { ABSENT, UNREAD } from "../../change/version.ts";
import { digestOf } from "../../text/digest.ts";
import { MAX_FILE_BYTES } from "../../text/disk.ts";
import { outermostMissing } from "../../text/entries.ts";
import { exists } from "../../text/paths.ts";
import {
  type Content,
  isBetween,
  isSameContent,
  removeEmptyFolders,
  rewrite,
  sharedEnds,
  withOpenFile,
} from "../../text/safe-write.ts";
import type { FileChange } from "../tool.ts";
import { type EntryStep, endsOf } from "./entry-step.ts";
import { listSaveFolders, noSaveFolder } from "./folders.ts";
import type { Lock } from "./lock.ts";

/** What a save does to one file. */
export interface SaveStep {
  real: string;
  before: Content;
  after: Content;
  /** The digest of `before`. */
  id: string;
  mode?: number | undefined;
  /** The outermost folder that is made for it. */
  made?: string | undefined;
  /** The size of a file that is too large to hold. `before` is only the part that is overwritten; the rest goes last. */
  cutFrom?: number | undefined;
}

interface Save {
  session: string | undefined;
  steps: SaveStep[];
  /** In place of steps. */
  entry?: EntryStep | undefined;
}

interface Header extends Omit<Save, "steps"> {
  steps: (Omit<SaveStep, "before" | "after"> & {
    old?: number;
    fresh?: { head: number; middle: number; tail: number };
  })[];
}

const ENDING = /\.(journal|written)$/;
const NO_BYTES = Buffer.alloc(0);
/** A kill needs no sync; only a power cut in mid-save does. For a larger journal of one file it adds half to the save's time. */
const MAX_SYNCED_BYTES = 1024 * 1024;

function readStart(real: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  withOpenFile(real, "r", (descriptor) => fs.readSync(descriptor, bytes, 0, length, 0));
  return bytes;
}

export function stepOf({ path: { real }, stats, before, after }: FileChange): SaveStep {
  const [old, fresh] = [before, after].map((version) => (version === ABSENT ? undefined : version.file.bytes));
  const step: SaveStep = { real, before: old, after: fresh, id: before.id, mode: stats && Number(stats.mode) & 0o777 };
  step.made = outermostMissing(dirname(real));
  if (before !== UNREAD) return step;
  const start = readStart(real, after.file.bytes.length);
  return { ...step, before: start, id: digestOf(start), cutFrom: Number(stats?.size) };
}

/** A file as a save may have left it. "cut" is new for good, and "theirs" is no work of that save. */
export function inspect({ real, before, after, cutFrom }: SaveStep) {
  const stats = exists(real) ? fs.lstatSync(real) : undefined;
  const isUncut = stats !== undefined && stats.size === cutFrom;
  if (stats && (!stats.isFile() || (stats.size > MAX_FILE_BYTES && !isUncut))) return { state: "theirs" } as const;
  const now = stats && (isUncut ? readStart(real, before?.length ?? 0) : fs.readFileSync(real));
  if (cutFrom && !isUncut) return { state: isSameContent(now, after) ? "cut" : "theirs" } as const;
  if (isSameContent(now, before)) return { state: "old" } as const;
  if (isSameContent(now, after) && !cutFrom) return { state: "new", now } as const;
  return { state: now && isBetween(now, before, after) ? "torn" : "unknown", now } as const;
}

export type PutBackResult = "old" | "restored" | "theirs" | Error;

/** Takes a step back, unless somebody else has changed the file. With `hasFailed`, our own write has just broken off. */
export function putBack(step: SaveStep, hasFailed = false): PutBackResult {
  const { real, before, after, mode, made } = step;
  try {
    const { state, now } = inspect(step);
    // A failed write can end at any byte.
    const isOurs = state === "new" || state === "torn" || (hasFailed && now && (before || isStartOf(after, now)));
    if (isOurs) rewrite(real, now, before, mode);
    if (isOurs && before) withOpenFile(real, "r+", fs.fsyncSync);
    removeEmptyFolders(dirname(real), made);
    return isOurs ? "restored" : state === "old" ? state : "theirs";
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  }
}

const isStartOf = (whole: Content, start: Buffer) => isSameContent(whole?.subarray(0, start.length), start);

export class Journal {
  path: string;
  /** It would outlast a power cut. */
  isSynced = false;
  #content: Save | undefined;

  constructor(path: string) {
    this.path = path;
  }

  /** In the first of the lock's folders that has room. */
  static write({ stems }: Lock, steps: SaveStep[], session: string | undefined, entry?: EntryStep): Journal {
    const header: Header = { session, steps: [], entry };
    const parts = steps.flatMap(({ before, after, ...facts }) => {
      const { head, tail } = sharedEnds(before ?? NO_BYTES, after ?? NO_BYTES);
      const middle = after?.subarray(head, after.length - tail) ?? NO_BYTES;
      header.steps.push({ ...facts, old: before?.length, fresh: after && { head, middle: middle.length, tail } });
      return [before ?? NO_BYTES, middle];
    });
    const failures: unknown[] = [];
    for (const stem of stems) {
      const journal = new Journal(`${stem}.journal`);
      function fill(descriptor: number): void {
        for (const part of [`${JSON.stringify(header)}\n`, ...parts]) fs.writeFileSync(descriptor, part);
        journal.isSynced = steps.length > 1 || fs.fstatSync(descriptor).size <= MAX_SYNCED_BYTES;
        if (journal.isSynced) fs.fsyncSync(descriptor);
      }
      try {
        withOpenFile(journal.path, "wx", fill, 0o600);
        return journal;
      } catch (error) {
        failures.push(error);
        journal.remove();
      }
    }
    throw noSaveFolder(failures);
  }

  /** Its path less the ending, which is that of its save's lock. */
  get stem(): string {
    return this.path.replace(ENDING, "");
  }

  /** Every file had been written, and the session told. */
  get isWritten(): boolean {
    return this.path.endsWith(".written");
  }

  /** It has no files if it is gone or not whole. Its save then has changed nothing. */
  read(): Save {
    this.#content ??= this.#parse();
    return this.#content ?? { session: undefined, steps: [] };
  }

  get files(): string[] {
    const { steps, entry } = this.read();
    return entry ? endsOf(entry) : steps.map(({ real }) => real);
  }

  markWritten(): void {
    fs.renameSync(this.path, `${this.stem}.written`);
    this.path = `${this.stem}.written`;
  }

  remove(): void {
    fs.rmSync(this.path, { force: true });
  }

  #parse() {
    let bytes: Buffer;
    let header: Header;
    try {
      bytes = fs.readFileSync(this.path);
      header = JSON.parse(bytes.toString("utf8", 0, bytes.indexOf("\n")));
    } catch (error) {
      if (error instanceof SyntaxError || !exists(this.path)) return undefined;
      throw error;
    }
    let at = bytes.indexOf("\n") + 1;
    function take(length: number): Buffer {
      at += length;
      return bytes.subarray(at - length, at);
    }
    const steps = header.steps.map(({ old, fresh, ...facts }): SaveStep => {
      const kept = take(old ?? 0);
      const after =
        fresh &&
        Buffer.concat([kept.subarray(0, fresh.head), take(fresh.middle), kept.subarray(kept.length - fresh.tail)]);
      return { ...facts, before: old === undefined ? undefined : kept, after };
    });
    const isWhole = at === bytes.length && steps.every(({ before, id }) => !before || digestOf(before) === id);
    return isWhole ? { ...header, steps } : undefined;
  }
}

export const findJournals = () => listSaveFolders().flatMap((path) => (ENDING.test(path) ? new Journal(path) : []));
