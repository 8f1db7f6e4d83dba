import { byteOrderMarkOf } from "../base/byte-order-mark.ts";

/** JSON starts with an ASCII character, so a zero byte gives away UTF-16 that has no BOM. */
export function decodeJson(bytes: Buffer): string {
  const unmarked = bytes[0] === 0 ? "utf-16be" : bytes[1] === 0 ? "utf-16le" : "utf-8";
  return new TextDecoder(byteOrderMarkOf(bytes)?.name ?? unmarked, { fatal: true }).decode(bytes);
}
