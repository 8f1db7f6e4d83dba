// Results that were stored before there were layouts. This file also runs in the browser.
import { isRecord } from "../base/guards.ts";
import { WARNING_LABEL } from "../report/row-format.ts";
import type { StoredBlock } from "../report/stored.ts";

/** The lines that the value lists as rows or warnings are those. */
export function blocksByValue(lines: string[], value: unknown): StoredBlock[] {
  const [anchors, warnings] = [new Set<string>(), new Set<string>()];
  const isRefusal = isRecord(value) && value.ok === false;
  const visit = (part: unknown, depth: number): void => {
    if (typeof part !== "object" || part === null || depth > 6) return;
    if ("anchor" in part) anchors.add(`${part.anchor}|`);
    else if ("code" in part && "message" in part) warnings.add(WARNING_LABEL + part.message);
    for (const inner of Object.values(part)) visit(inner, depth + 1);
  };
  visit(value, 0);
  const blocks: StoredBlock[] = [];
  for (const line of lines) {
    const label = line.slice(0, line.indexOf("|") + 1);
    // A refusal's value lists only the rows in question, and not those around them.
    const isRow = anchors.has(label) || (isRefusal && /^(?:>>> )?\d+:[0-9a-f]{3}\|$/.test(label));
    const number = isRow ? Number.parseInt(label.replace(">>> ", ""), 10) : undefined;
    const kind = isRow ? (label.startsWith(">") ? "marked" : "rows") : warnings.has(line) ? "warning" : "note";
    const [last, text] = [blocks.at(-1), number ? line.slice(label.length) : line];
    if (last?.kind === kind && (!number || number === (last.firstLine ?? 0) + last.lines.length)) last.lines.push(text);
    else blocks.push({ kind, lines: [text], ...(number && { firstLine: number }) });
  }
  return blocks;
}
