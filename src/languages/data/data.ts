import type { Declaration, Extent } from "../findings.ts";
import { shorten } from "../signature.ts";

/** A mapping's key with its value. */
export function keyDeclaration(key: string, extent: Extent): Declaration {
  const name = shorten(key, 200) || '""';
  return { kind: "key", name, signature: name, ...extent };
}

/** A list's item goes by its index. `label` is a value of it that tells a reader which item it is. */
export function itemDeclaration(index: number, label: string | undefined, extent: Extent): Declaration {
  const name = `[${index}]`;
  return { kind: "item", name, signature: shorten(`${name} ${label ?? ""}`, 60), ...extent };
}

/** The keys whose values label an item, best first. */
export const LABEL_KEYS = ["name", "id", "title", "key", "uses", "path", "type"];
