// Checks on text that the model typed, for traces of how we showed the file.
import { plural } from "../base/plural.ts";
import { ToolError } from "../base/tool-error.ts";
import { escapeLine } from "../text/escape.ts";
import { findClipMarker, indexesOf } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import type { FileRecord } from "./file-record.ts";
import type { Anchor } from "./operations.ts";
import type { Applied } from "./splice.ts";

export interface Warning {
  code: string;
  message: string;
}

const ROW_PREFIX = /(?<=^|\n)(?:>>> )?([1-9]\d{0,9}):([0-9a-f]{3})\|/g;
const MAX_LISTED = 5;

/** Takes off the row prefixes whose anchors are this file's. Text that only looks like one stays. */
export function stripAnchors(text: string, isReal: (anchor: Anchor) => boolean): string {
  return text.replace(ROW_PREFIX, (prefix, line: string, hash: string) =>
    isReal({ line: Number(line), hash, text: `${line}:${hash}` }) ? "" : prefix,
  );
}

export function assertNoClipMarker(text: string, file: TextFile, hint: string): void {
  const marker = findClipMarker(text);
  if (!marker || file.decode().includes(marker)) return;
  throw new ToolError(
    "invalid-edit-variant",
    `The new text holds ${marker}, which stands for text that was not shown.`,
    { hint },
  );
}

/** Warnings about what an edit did, each kind once with its lines. `record` is still that of the old version. */
export function reviewPlacements(record: FileRecord, { next, placements, destinations }: Applied): Warning[] {
  const { file } = record;
  const found = { repeated: [] as number[], clipped: [] as number[], escaped: [] as number[] };
  const repeats = (index: number, neighbour: number) =>
    neighbour >= 0 &&
    neighbour < next.lineCount &&
    next.sameContent(index, next, neighbour) &&
    next.text(index).trim() !== "";

  for (const { splice, placed } of placements) {
    if (splice.origin !== "typed") continue;
    const typed = splice.lines.decode();
    for (let index = splice.start; index < splice.end; index++) {
      if ((destinations[index] ?? 0) >= 0) continue;
      if (record.wasOnlyClipped(index)) found.clipped.push(index + 1);
      if (!/\\u[0-9a-f]{4}|\ufffd/.test(typed)) continue;
      const standIns = [...new Set(file.text(index))].filter((char) => char === "\ufffd" || escapeLine(char) !== char);
      if (standIns.some((char) => typed.includes(escapeLine(char)))) found.escaped.push(index + 1);
    }
    if (placed.end === placed.start) continue;
    // A repeat that was there before is no news.
    const isNew = (fresh: number, old: number) => splice.end === splice.start || !next.sameContent(fresh, file, old);
    if (repeats(placed.start, placed.start - 1) && isNew(placed.start, splice.start))
      found.repeated.push(placed.start + 1);
    else if (repeats(placed.end - 1, placed.end) && isNew(placed.end - 1, splice.end - 1))
      found.repeated.push(placed.end);
  }

  const warn = (code: string, lines: number[], what: string): Warning[] => {
    const more = lines.length > MAX_LISTED ? ` and ${plural(lines.length - MAX_LISTED, "other")}` : "";
    return lines.length > 0 ? [{ code, message: what.replace("#", lines.slice(0, MAX_LISTED).join(", ") + more) }] : [];
  };
  return [
    ...warn("duplicate-line", found.repeated, "New line # repeats its neighbour; it was written as given."),
    ...warn("clipped-line", found.clipped, "Old line # was seen only clipped; its hidden part is gone too."),
    ...warn(
      "escaped-text",
      found.escaped,
      "Old line # held bytes shown as \\uXXXX or \ufffd; those stand-ins were written as text.",
    ),
  ];
}

/** A range may be given by its ends alone, as from two search hits. The model should know what it never saw. */
export function warnOfUnseenLines(record: FileRecord, { placements }: Applied): Warning[] {
  const ranges = placements
    .map(({ splice }) => splice)
    .filter(({ origin, start, end }) => origin === "typed" && end - start > 2);
  if (ranges.length === 0) return [];
  const shown = record.sightings.shownLines();
  const unseen = ranges.flatMap(indexesOf).filter((index) => !shown.has(index) && !record.seams.isKnownNew(index));
  return unseen.length > 0
    ? [{ code: "unseen-lines", message: `${unseen.length} of the removed lines had never been shown.` }]
    : [];
}
