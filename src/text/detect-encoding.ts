import { isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type * as Chardet from "chardet";
import { decodeText, type Encoding, UTF8 } from "./encoding.ts";

/** git looks this far for a NUL byte too. */
const BINARY_PROBE_BYTES = 8000;
const SAMPLE_BYTES = 32 * 1024;

/** chardet's names for the encodings that we choose between, mapped to the supersets that people really use. */
const MULTI_BYTE: Record<string, string> = {
  Shift_JIS: "shift_jis",
  GB18030: "gbk",
  Big5: "big5",
  "EUC-JP": "euc-jp",
  "EUC-KR": "euc-kr",
};
const OTHER_ALPHABETS: Record<string, string> = {
  "windows-1251": "windows-1251",
  "KOI8-R": "koi8-r",
  "ISO-8859-7": "windows-1253",
  "windows-1253": "windows-1253",
};

/** How `bytes` are encoded, or undefined if they are not text. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  const mark = bytes.toString("hex", 0, 4);
  if (mark === "fffe0000") return undefined;
  if (mark.startsWith("fffe") || mark.startsWith("feff")) {
    return bytes.length % 2 === 0 ? { name: mark.startsWith("fffe") ? "utf-16le" : "utf-16be", bom: 2 } : undefined;
  }
  if (bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return undefined;
  if (mark.startsWith("efbbbf")) return { name: "utf-8", bom: 3 };
  if (isUtf8(bytes)) return UTF8;

  const sample = sampleOfNonAscii(bytes);
  if (count(sample.toString("latin1"), /[\x00-\x08\x0e-\x1a\x1c-\x1f]/g) > sample.length / 20 + 1) return undefined;
  const asUtf8 = sample.toString("utf8");
  // A few stray bytes do not make a UTF-8 file a legacy one.
  if (count(asUtf8, /[^\x00-\x7f\ufffd]/gu) >= count(asUtf8, /\ufffd+/g)) {
    const validLines = asUtf8.split("\n").some((line) => /[^\x00-\x7f]/.test(line) && !line.includes("\ufffd"));
    if (validLines || count(asUtf8, /[^\x00-\x7f\ufffd]/gu) >= 2 * count(asUtf8, /\ufffd/g)) return UTF8;
  }
  return { name: guessLegacy(sample), bom: 0 };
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

/** chardet needs a paragraph and source files often hold a word, so the shape of the bytes is weighed first. */
function guessLegacy(sample: Buffer): string {
  // The sample may end in mid-character.
  const decode = (name: string) => decodeText(sample, { name, bom: 0 }).slice(0, SAMPLE_BYTES / 2 - 2);
  const fits = (name: string) => !decode(name).includes("\ufffd");
  const raw = sample.toString("latin1");

  const japanese = decode("shift_jis");
  const kana = count(japanese, /[\u3041-\u30ff]/g);
  if (fits("shift_jis") && kana * 5 >= count(japanese, /[^\x00-\x7f]/g)) return "shift_jis";

  // Accents and typographic marks stand alone or in pairs among ASCII; other scripts come in runs.
  const inRuns = (raw.match(/[\x80-\xff]{3,}/g) ?? []).join("").length;
  const highBytes = count(raw, /[\x80-\xff]/g);
  const kanjiLeads = count(raw, /[\x81\x88-\x90\x98\x9d]/g);
  if (inRuns * 2 < highBytes && !(fits("shift_jis") && kanjiLeads * 3 >= highBytes)) return "windows-1252";

  const chardet: typeof Chardet = createRequire(import.meta.url)("chardet");
  for (const { name, confidence } of chardet.analyse(sample)) {
    const label = MULTI_BYTE[name] ?? OTHER_ALPHABETS[name];
    if (label && confidence > 10 && fits(label)) return label;
  }
  // Everyday Chinese lies in GB 2312, whose bytes are all above 0xA0; Shift-JIS kanji mostly start below that.
  const order = /[\x81-\xa0]/.test(raw) ? ["shift_jis", "gbk"] : ["gbk", "windows-1251"];
  return order.find(fits) ?? "windows-1252";
}
