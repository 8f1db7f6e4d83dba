import { shorten } from "../signature.ts";
import type { Declaration, Span } from "../types.ts";

/** A mapping's key with its value. */
export function keyDeclaration(key: string, span: Span): Declaration {
  const name = shorten(key, 200) || '""';
  return { kind: "key", name, signature: name, ...span };
}

/** A list's item goes by its index. `label` is a value of it that tells a reader which item it is. */
export function itemDeclaration(index: number, label: string | undefined, span: Span): Declaration {
  const name = `[${index}]`;
  return { kind: "item", name, signature: shorten(`${name} ${label ?? ""}`, 60), ...span };
}

/** The keys whose values label an item, best first. */
export const LABEL_KEYS = ["name", "id", "title", "key", "uses", "path", "type"];
