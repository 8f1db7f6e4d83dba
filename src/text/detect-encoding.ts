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
  const [valid, stray] = [count(asUtf8, /[^\x00-\x7f\ufffd]/gu), count(asUtf8, /\ufffd/g)];
  const hasValidLine = asUtf8.split("\n").some((line) => /[^\x00-\x7f]/.test(line) && !line.includes("\ufffd"));
  // A few stray bytes do not make a UTF-8 file a legacy one.
  if (valid >= (hasValidLine ? stray : stray * 2)) return UTF8;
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

/** Runs of punctuation, kana and the commonest kanji, and of punctuation and the commonest hanzi. */
const EVERYDAY_SHIFT_JIS = /(?:[\x81-\x83\x88-\x98][\x40-\x7e\x80-\xfc]){2,}|[\x82\x83][\x40-\x7e\x80-\xfc]/g;
const EVERYDAY_GBK = /(?:[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]){2,}/g;

/** chardet needs a paragraph and source files often hold a word, so the shape of the bytes is weighed too. */
function guessLegacy(sample: Buffer): string {
  const raw = sample.toString("latin1");
  // The sample may end in mid-character.
  const fits = (name: string) =>
    !decodeText(sample, { name, bom: 0 })
      .slice(0, SAMPLE_BYTES / 2 - 2)
      .includes("\ufffd");
  const highBytes = (text: string) => count(text, /[\x80-\xff]/g);
  const share = (pattern: RegExp) => highBytes((raw.match(pattern) ?? []).join("")) / highBytes(raw);

  if (share(EVERYDAY_SHIFT_JIS) >= 0.6 && fits("shift_jis")) return "shift_jis";
  // Accents and typographic marks stand alone or in pairs among ASCII; other scripts come in runs.
  if (share(/[\x80-\xff]{3,}/g) < 0.5) return "windows-1252";

  const chardet: typeof Chardet = createRequire(import.meta.url)("chardet");
  const ranked = chardet.analyse(sample).filter(({ confidence }) => confidence > 10);
  const among = (labels: Record<string, string>) => ranked.flatMap(({ name }) => labels[name] ?? []);
  const unsure = /[\x81-\xa0]/.test(raw)
    ? ["shift_jis", "gbk"]
    : share(/[\xe0-\xff]/g) > 0.7
      ? ["windows-1251"]
      : ["gbk"];
  const candidates = [
    ...among(MULTI_BYTE),
    ...(share(EVERYDAY_GBK) >= 0.8 ? ["gbk"] : []),
    ...among(OTHER_ALPHABETS),
    ...unsure,
  ];
  // Chinese read as Korean is full of hanja, which Korean itself hardly uses.
  const isPlausible = (name: string) => name !== "euc-kr" || share(/(?:[\xa1-\xa4\xb0-\xc8][\xa1-\xfe])+/g) > 0.95;
  return candidates.filter(isPlausible).find(fits) ?? "windows-1252";
}
