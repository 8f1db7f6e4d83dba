import { createHash, type Hash } from "node:crypto";

const PART_BYTES = 256 * 1024;
/** For a large content, the state of its hash after each whole part. */
const midways = new WeakMap<Buffer, Hash[]>();

const shorten = (hash: Hash) => hash.digest("hex").slice(0, 20);

export const digestOf = (content: Buffer | string) => shorten(createHash("sha1").update(content));

/** The same. What `bytes` share at their start with `earlier`, which came through here too, is not hashed again. */
export function digestAfter(bytes: Buffer, earlier?: Buffer): string {
  const partOf = (whole: Buffer, part: number) => whole.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
  const known = (earlier && midways.get(earlier)) ?? [];
  const differing = known.findIndex((_, part) => !earlier || !partOf(bytes, part).equals(partOf(earlier, part)));
  const states = known.slice(0, differing === -1 ? undefined : differing);
  const hash = states.at(-1)?.copy() ?? createHash("sha1");
  while ((states.length + 1) * PART_BYTES <= bytes.length)
    states.push(hash.update(partOf(bytes, states.length)).copy());
  midways.set(bytes, states);
  return shorten(hash.update(partOf(bytes, states.length)));
}
