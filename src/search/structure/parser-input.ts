import { setImmediate } from "node:timers/promises";
import { countBelow } from "../../base/bisect.ts";
import { foldsOf } from "./long-lines.ts";

/** One offset in this many is noted, and the others are counted from there. */
const STRIDE = 64;
const FOLDS_PER_TURN = 1000;

/** A text as ast-grep gets it, and the way back from what it reports. */
export interface ParserInput {
  bytes: Buffer;
  /** The UTF-16 offset in the original text of an offset into `bytes`. */
  offsetOf(byte: number): number;
}

function createUnitCounter(bytes: Buffer): (byte: number) => number {
  function unitsBetween(from: number, to: number): number {
    let units = 0;
    for (let at = from; at < to; at++) {
      const byte = bytes[at] ?? 0;
      if (byte >> 6 !== 0b10) units += byte >= 0xf0 ? 2 : 1;
    }
    return units;
  }
  const noted = [0];
  return (byte) => {
    const index = Math.floor(byte / STRIDE);
    for (let next = noted.length; next <= index; next++) {
      noted.push((noted[next - 1] ?? 0) + unitsBetween((next - 1) * STRIDE, next * STRIDE));
    }
    return (noted[index] ?? 0) + unitsBetween(index * STRIDE, byte);
  };
}

/** Breaks up long lines, and adds the final line break that several grammars demand. */
export async function prepareInput(text: string, language: string): Promise<ParserInput> {
  const pieces: string[] = [];
  /** Where the added line breaks stand in the new text. */
  const added: number[] = [];
  let from = 0;
  for (const at of foldsOf(text, language)) {
    pieces.push(text.slice(from, at));
    from = at;
    if (added.push(at + added.length) % FOLDS_PER_TURN === 0) await setImmediate();
  }
  const wrapped = [...pieces, text.slice(from)].join("\n") + (text.endsWith("\n") ? "" : "\n");
  const bytes = Buffer.from(wrapped);
  const unitsBefore = bytes.length === wrapped.length ? (byte: number) => byte : createUnitCounter(bytes);
  return {
    bytes,
    offsetOf(byte) {
      const offset = unitsBefore(byte);
      return Math.min(text.length, offset - countBelow(added, offset));
    },
  };
}
