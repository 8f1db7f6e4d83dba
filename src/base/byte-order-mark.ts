const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** The encoding that a byte order mark at the start of `bytes` names, and that mark's length. */
export function byteOrderMarkOf(bytes: Buffer): { name: string; bom: number } | undefined {
  const head = bytes.toString("hex", 0, 3);
  const [mark, name] = Object.entries(MARKS).find(([hex]) => head.startsWith(hex)) ?? [];
  return mark && name ? { name, bom: mark.length / 2 } : undefined;
}
