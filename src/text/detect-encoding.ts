import { isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type * as Jschardet from "jschardet";
import { byteOrderMarkOf } from "../base/byte-order-mark.ts";
import { type Encoding, isUtf16, UTF8 } from "./encoding.ts";

/** git looks this far for a NUL byte too. */
export const BINARY_PROBE_BYTES = 8000;
const SAMPLE_BYTES = 32 * 1024;

/** A lone é or £ says little, and is nearly always Western. Another code page must lead by this. */
const LEAD_OVER_WESTERN = 0.05;

/** What the detector chooses between, by its names and by ours. Each one more would cost right guesses on short text. */
const GUESSABLE: Record<string, string> = {
  cp1250: "windows-1250",
  cp1251: "windows-1251",
  cp1252: "windows-1252",
  cp1253: "windows-1253",
  cp1254: "windows-1254",
  "iso8859-2": "iso-8859-2",
  "koi8-r": "koi8-r",
  cp932: "shift_jis",
  euc_jis_2004: "euc-jp",
  gb18030: "gb18030",
  big5hkscs: "big5",
  cp949: "euc-kr",
};

/**
 * How `bytes` are encoded, or undefined if they are not text: by their byte order mark, else as `named` (a name from
 * `encodingNamed`), else as UTF-8 if they are valid, else by a guess.
 */
export function detectEncoding(bytes: Buffer, named?: string): Encoding | undefined {
  const stated = byteOrderMarkOf(bytes) ?? (named === undefined ? undefined : { name: named, bom: 0 });
  // The mark of UTF-32 begins like that of UTF-16.
  if (stated && isUtf16(stated))
    return bytes.length % 2 === 0 && bytes.toString("hex", 0, 4) !== "fffe0000" ? stated : undefined;
  if (bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return undefined;
  if (stated || isUtf8(bytes)) return stated ?? UTF8;

  const sample = sampleOfNonAscii(bytes);
  if (count(sample.toString("latin1"), /[\x00-\x08\x0e-\x1a\x1c-\x1f]/g) > sample.length / 20 + 1) return undefined;
  return { name: isDamagedUtf8(sample) ? "utf-8" : guess(sample), bom: 0, guessed: true };
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** The lines that hold high bytes: in source code, all the rest would drown them. */
function sampleOfNonAscii(bytes: Buffer): Buffer {
  const lines: Buffer[] = [];
  let size = 0;
  for (let start = 0; start < bytes.length && size < SAMPLE_BYTES; ) {
    const end = bytes.indexOf(10, start) + 1 || bytes.length;
    const line = bytes.subarray(start, end);
    if (!isAscii(line)) {
      const from = line.length > SAMPLE_BYTES ? line.findIndex((byte) => byte > 0x7f) : 0;
      lines.push(line.subarray(from, from + SAMPLE_BYTES));
      size += line.length;
    }
    start = end;
  }
  return Buffer.concat(lines);
}

/** A few stray bytes do not make a UTF-8 file a legacy one. No detector allows for them. */
function isDamagedUtf8(sample: Buffer): boolean {
  const text = sample.toString("utf8");
  const hasValidLine = text.split("\n").some((line) => /[^\x00-\x7f]/.test(line) && !line.includes("\ufffd"));
  return count(text, /[^\x00-\x7f\ufffd]/gu) >= count(text, /\ufffd/g) * (hasValidLine ? 1 : 2);
}

function guess(sample: Buffer): string {
  const { chardet }: typeof Jschardet = createRequire(import.meta.url)("jschardet");
  const options = { includeEncodings: Object.keys(GUESSABLE), compatNames: false, ignoreThreshold: true };
  const ranked = chardet.detectAll(sample, options);
  const name = GUESSABLE[ranked[0]?.encoding ?? ""] ?? "windows-1252";
  const lead = (ranked[0]?.confidence ?? 0) - (ranked.find(({ encoding }) => encoding === "cp1252")?.confidence ?? 0);
  if (/^(?:windows|iso|koi8)-/.test(name) && lead < LEAD_OVER_WESTERN) return "windows-1252";
  // A program that reads GBK would choke on the four-byte codes that new text could bring.
  return name === "gb18030" && !/[\x81-\xfe]\d[\x81-\xfe]\d/.test(sample.toString("latin1")) ? "gbk" : name;
}
