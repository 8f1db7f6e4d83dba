// An outline as bytes, for the way from a parser process and for the disk: lines of JSON, each quick to parse.
import { setImmediate } from "node:timers/promises";
import type { FormattedMap } from "../map.ts";
import { placesOf } from "../places.ts";
import type { Outline, OutlineSymbol } from "../types.ts";

const SYMBOLS_PER_LINE = 4000;
const LF = 0x0a;

export interface MappedOutline {
  outline: Outline;
  map: FormattedMap;
}

type PackedSymbol = [depth: number, symbol: OutlineSymbol];

export function pack({ outline, map }: MappedOutline): Buffer {
  const places = placesOf(outline.symbols);
  const lines = [JSON.stringify({ outline: { ...outline, symbols: [] }, map })];
  for (let at = 0; at < places.length; at += SYMBOLS_PER_LINE) {
    const some = places.slice(at, at + SYMBOLS_PER_LINE);
    lines.push(JSON.stringify(some.map(({ depth, symbol }): PackedSymbol => [depth, { ...symbol, children: [] }])));
  }
  return Buffer.from(`${lines.join("\n")}\n`);
}

/** Lets the event loop turn between lines: a data file may have a million symbols. */
export async function unpack(packed: Uint8Array): Promise<MappedOutline> {
  const bytes = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
  let from = 0;
  function nextLine(): string {
    const start = from;
    from = bytes.indexOf(LF, start) + 1 || bytes.length;
    return bytes.toString("utf8", start, from);
  }
  const whole: MappedOutline = JSON.parse(nextLine());
  const siblingsAt = [whole.outline.symbols];
  while (from < bytes.length) {
    const rows: PackedSymbol[] = JSON.parse(nextLine());
    for (const [depth, symbol] of rows) {
      siblingsAt[depth]?.push(symbol);
      siblingsAt[depth + 1] = symbol.children;
    }
    if (from < bytes.length) await setImmediate();
  }
  return whole;
}
