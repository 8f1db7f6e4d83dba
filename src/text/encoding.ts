import { createRequire } from "node:module";
import type * as Iconv from "iconv-lite";
import { ToolError } from "../base/tool-error.ts";

export interface Encoding {
  /** A label that iconv-lite knows. UTF-8 and UTF-16 are always `utf-8`, `utf-16le` and `utf-16be`. */
  name: string;
  /** The length in bytes of the byte order mark, or 0. */
  bom: number;
  /** Nobody named it, and the bytes do not prove it. */
  guessed?: true;
}

export const UTF8: Encoding = { name: "utf-8", bom: 0 };

/** Loaded on demand: most sessions never meet a file that needs it. */
export function iconv(): typeof Iconv {
  return createRequire(import.meta.url)("iconv-lite");
}

const UNICODE_FORMS: Record<string, string> = {
  "2be282ac0a": "utf-8",
  "2b00ac200a00": "utf-16le",
  "002b20ac000a": "utf-16be",
};

/**
 * Our name for an encoding that a user has named. Gives undefined if iconv-lite lacks it, or if a line of it cannot be
 * changed apart from the rest, as in UTF-7, UTF-32 and base64.
 */
export function encodingNamed(label: string): string | undefined {
  const name = label.trim().toLowerCase();
  if (!iconv().encodingExists(name)) return undefined;
  const hexOf = (text: string) => iconv().encode(text, name, { addBOM: false }).toString("hex");
  const form = UNICODE_FORMS[hexOf("+€\n")];
  // CESU-8 differs from UTF-8 only above the first plane.
  if (form && hexOf("😀").length === 8) return form;
  return hexOf("+\r\n") === "2b0d0a" ? name : undefined;
}

export function isUtf16({ name }: Encoding): boolean {
  return name === "utf-16le" || name === "utf-16be";
}

export function decodeText(bytes: Buffer, { name }: Encoding): string {
  if (name === "utf-8") return bytes.toString("utf8");
  if (name === "utf-16le") return bytes.toString("utf16le");
  return iconv().decode(bytes, name, { stripBOM: false });
}

/** The bytes of `text`, or undefined if they would not read back as the same text. */
export function tryEncodeText(text: string, encoding: Encoding): Buffer | undefined {
  if (!text.isWellFormed()) return undefined;
  if (encoding.name === "utf-8") return Buffer.from(text);
  if (isUtf16(encoding)) {
    const bytes = Buffer.from(text, "utf16le");
    return encoding.name === "utf-16le" ? bytes : bytes.swap16();
  }
  const bytes = iconv().encode(text, encoding.name);
  // iconv-lite maps U+FFFD to whichever byte the encoding leaves undefined.
  return decodeText(bytes, encoding) === text && !text.includes("\ufffd") ? bytes : undefined;
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  const bytes = tryEncodeText(text, encoding);
  if (bytes) return bytes;
  const culprit = [...new Set(text)].find((char) => !tryEncodeText(char, encoding)) ?? text;
  const guess = encoding.guessed ? " This encoding is a guess: the setting encodings can name another." : "";
  throw new ToolError("unencodable-text", `${encoding.name} cannot hold ${codePointName(culprit)}.`, {
    hint: `Use another character or an escape sequence, or convert the file's encoding first.${guess}`,
  });
}

export function codePointName(char: string): string {
  return `U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
