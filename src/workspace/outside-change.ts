import { ChangeSet, type Hunk } from "../change/change-set.ts";
import type { Stamp, Version } from "../change/version.ts";
import { witnessedChanges } from "../change/witness.ts";
import { type Changed, jsonOfSpan } from "../ledger/events.ts";
import { classifyChange } from "../outline/classify.ts";
import { type FilePath, ledgerKeyOf } from "../text/paths.ts";
import { indexesOf } from "../text/rows.ts";
import type { Span, TextFile } from "../text/text-file.ts";

/** Files in which a line's depth has a meaning, and the width of a level has none. */
const NESTED = /\.(?:py[iw]?|ya?ml)$/i;

/** The lines with one tab for each level. */
function levelled(file: TextFile): string[] {
  const widths = [0];
  return indexesOf({ start: 0, end: file.lineCount }).map((index) => {
    const text = file.text(index);
    const width = text.search(/\S/);
    if (width === -1) return "";
    while ((widths.at(-1) ?? 0) > width) widths.pop();
    if ((widths.at(-1) ?? 0) < width) widths.push(width);
    return "\t".repeat(widths.length - 1) + text.slice(width);
  });
}

/** Tells if a hunk changed only white space that means nothing. */
function createSpaceCheck({ absolute }: FilePath, before: TextFile, after: TextFile): (hunk: Hunk) => boolean {
  const isMere = (old: string, fresh: string) => classifyChange(absolute, old, fresh) === "whitespace-only";
  let levels: string[][] | undefined;
  return ({ old, fresh }) => {
    const [was, is] = [before.decode(old), after.decode(fresh)];
    if (!NESTED.test(absolute) || was.replace(/\s+/g, "") !== is.replace(/\s+/g, "")) return isMere(was, is);
    levels ??= [before, after].map(levelled);
    const levelledText = (side: number, { start, end }: Span) => levels?.[side]?.slice(start, end).join("\n") ?? "";
    return isMere(levelledText(0, old), levelledText(1, fresh));
  };
}

/** What something else did to a file. With no `before`, since that content is no longer kept, no line is followed. */
export function outsideChange(path: FilePath, latest: Stamp, before: Version | undefined, after: Version): Changed {
  const changes = before ? witnessedChanges(before, after) : new ChangeSet(latest, after);
  const event: Changed = { type: "changed", key: ledgerKeyOf(path), by: "outside", changes: changes.toJSON() };
  if (!before) return event;
  const respaced = changes.hunks().filter(createSpaceCheck(path, before.file, after.file));
  if (respaced.length > 0) event.respaced = respaced.map(({ old, fresh }) => [jsonOfSpan(old), jsonOfSpan(fresh)]);
  return event;
}
