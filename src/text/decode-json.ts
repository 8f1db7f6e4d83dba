/** JSON starts with an ASCII character, so a zero byte gives away UTF-16 that has no BOM. */
export function decodeJson(bytes: Buffer): string {
  if (bytes[0] === 0xfe || bytes[0] === 0) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder(bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : "utf-8", { fatal: true }).decode(bytes);
}
