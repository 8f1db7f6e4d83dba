// This file also runs in the browser.
import { isRecord } from "../base/guards.ts";
import { labelOf } from "../report/row-format.ts";
import type { Layout, StoredBlock } from "../report/stored.ts";
import { blocksByValue } from "../upgrade/results.ts";

function isLayoutOf(layout: unknown, text: string): layout is Layout {
  return (
    isRecord(layout) && layout.length === text.length && Array.isArray(layout.runs) && layout.runs.every(Array.isArray)
  );
}

/** A result of any tool or release as blocks. What is not ours comes as one note. */
export function blocksOf({ content, details }: { content?: unknown; details?: unknown }): StoredBlock[] {
  const parts = Array.isArray(content) ? content.filter(isRecord) : [];
  const text = parts
    .flatMap((part) => (part.type === "text" && typeof part.text === "string" ? [part.text] : []))
    .join("\n");
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const { layout, ptcValue } = isRecord(details) ? details : {};
  if (!isLayoutOf(layout, text)) return blocksByValue(lines, ptcValue);
  let at = 0;
  return layout.runs.map(([kind, count, firstLine]) => {
    const own = lines.slice(at, at + count);
    at += count;
    if (firstLine === undefined) return { kind, lines: own };
    const labelLength = (offset: number) => labelOf(kind, firstLine + offset, "000", layout.rows).length;
    return { kind, firstLine, lines: own.map((line, offset) => line.slice(labelLength(offset))) };
  });
}
