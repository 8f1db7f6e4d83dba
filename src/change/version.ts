import { digestAfter } from "../text/digest.ts";
import { UTF8 } from "../text/encoding.ts";
import { TextFile } from "../text/text-file.ts";

/** Names a version without holding it. */
export interface Stamp {
  id: string;
  lineCount: number;
}

/** One immutable content of a file. */
export interface Version extends Stamp {
  file: TextFile;
}

export function versionOf(file: TextFile, earlier?: Version): Version {
  return { id: digestAfter(file.bytes, earlier?.file.bytes), lineCount: file.lineCount, file };
}

const noLines = new TextFile(Buffer.alloc(0), UTF8);

/** The version of a file that does not exist. */
export const ABSENT: Version = { id: "absent", lineCount: 0, file: noLines };
/** The version of a file that is too large to hold. */
export const UNREAD: Version = { id: "unread", lineCount: 0, file: noLines };
