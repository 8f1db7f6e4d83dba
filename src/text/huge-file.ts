import { open } from "node:fs/promises";
import { byteOrderMarkOf } from "../base/byte-order-mark.ts";
import { throwIfAborted } from "../base/tool-error.ts";
import { detectEncoding } from "./detect-encoding.ts";
import { fileError } from "./disk.ts";
import { type Encoding, iconv, isUtf16 } from "./encoding.ts";
import type { FilePath } from "./paths.ts";
import { type CharWindow, clippedLine, type Row } from "./rows.ts";
import { afterNextLineFeed, FNV_SEED, fnv1a, fragment, shortHash } from "./text-file.ts";

const CHUNK_BYTES = 1024 * 1024;

export interface HugeFileRows {
  encoding: Encoding;
  lineCount: number;
  rows: Map<number, Row>;
}

/** Hashes a line piece by piece and keeps only the part to show, so the line may be of any length. */
function createRowBuilder(line: number, window: CharWindow, encoding: Encoding) {
  const decoder = iconv().getDecoder(encoding.name, { stripBOM: false });
  let [fingerprint, length, part] = [FNV_SEED, 0, ""];
  const addText = (text: string) => {
    const to = window.from + window.width - length;
    if (to > 0) part += structuredClone(text.slice(Math.max(0, window.from - length), to));
    length += text.length;
  };
  return {
    add(bytes: Buffer): void {
      fingerprint = fnv1a(bytes, 0, bytes.length, fingerprint);
      addText(decoder.write(bytes));
    },
    finish(): Row {
      addText(decoder.end() ?? "");
      return clippedLine(line, shortHash(fingerprint), part.toWellFormed(), Math.min(window.from, length), length);
    },
  };
}

/** Streams a file for the rows that `windowFor` picks by index. Gives undefined for a binary file. */
export async function readHugeFile(
  path: FilePath,
  named: string | undefined,
  windowFor: (index: number) => CharWindow | undefined,
  signal: AbortSignal | undefined,
): Promise<HugeFileRows | undefined> {
  const handle = await open(path.real, "r").catch((error) => Promise.reject(fileError(error, path.shown)));
  try {
    const { size } = await handle.stat();
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const head = buffer.subarray(0, (await handle.read(buffer, 0, CHUNK_BYTES, 0)).bytesRead);
    // Cut at an ASCII byte, so that half a character does not pass for another encoding.
    const wholeCharacters = head.subarray(0, head.findLastIndex((byte) => byte < 0x30) + 1 || head.length);
    const encoding = detectEncoding(named || byteOrderMarkOf(head) ? head : wholeCharacters, named);
    if (!encoding) return undefined;

    const unit = isUtf16(encoding) ? 2 : 1;
    const rows = new Map<number, Row>();
    let builder: ReturnType<typeof createRowBuilder> | undefined;
    let [lineCount, inLine] = [0, false];
    for (let position = encoding.bom; position < size; ) {
      throwIfAborted(signal);
      const { bytesRead } = await handle.read(buffer, 0, Math.min(CHUNK_BYTES, size - position), position);
      if (bytesRead === 0) break;
      // A CR at the end waits for the next chunk, which may start with its LF.
      const endsInCr =
        bytesRead > unit && fragment(buffer.subarray(bytesRead - unit, bytesRead), encoding).unitAt(0) === 13;
      const chunk = buffer.subarray(0, endsInCr ? bytesRead - unit : bytesRead);
      position += chunk.length;
      for (let at = 0; at < chunk.length; ) {
        if (!inLine) {
          const window = windowFor(lineCount++);
          builder = window && createRowBuilder(lineCount, window, encoding);
        }
        const next = unit === 1 ? chunk.indexOf(10, at) + 1 : afterNextLineFeed(chunk, at, encoding);
        builder?.add(fragment(chunk.subarray(at, next || chunk.length), encoding).content(0));
        inLine = next === 0;
        if (builder && !inLine) rows.set(lineCount - 1, builder.finish());
        at = next || chunk.length;
      }
    }
    if (builder && inLine) rows.set(lineCount - 1, builder.finish());
    return { encoding, lineCount, rows };
  } finally {
    await handle.close();
  }
}
