// What is worth saying of any change, whichever tool made it.

import { lazy } from "../../base/lazy.ts";
import { listSome } from "../../base/quote.ts";
import type { Hunk } from "../../change/change-set.ts";
import { ABSENT, UNREAD, type Version } from "../../change/version.ts";
import type { Review } from "../../outline/review.ts";
import { type WarningBlock, warning } from "../../report/blocks.ts";
import { findConflicts } from "../../text/conflicts.ts";
import { escapeLine } from "../../text/escape.ts";
import type { FilePath } from "../../text/paths.ts";
import { indexesOf } from "../../text/rows.ts";
import type { TextFile } from "../../text/text-file.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { programOf } from "./structure.ts";

export interface FileReview {
  symbols: Review["symbols"];
  warnings: WarningBlock[];
}

const COMMENT = /^\s*(?:\/\/|#|\/\*|\*|--|<!--|;|%|\{\/\*|\(?\.\.\.|…)/;
const ELLIPSIS = /\.\.\.|…/;
const SAME_AS_BEFORE =
  /\b(?:rest|remain\w*|existing|unchanged|same|previous|original|omitted|other|more|snip\w*|as before)\b/i;
const PLAINLY_A_STAND_IN =
  /\b(?:rest|remainder) of\b.*\b(?:unchanged|same|here|omitted|as before)\b|\b(?:existing|unchanged) code\b|\b(?:remains?|stays?) (?:unchanged|the same)\b/i;

const loadReview = lazy(() => import("../../outline/review.ts"));

export function emptyReview(): FileReview {
  return { symbols: { added: [], removed: [], changed: [] }, warnings: [] };
}

function isPlaceholder(line: string): boolean {
  if (line.length > 200 || !COMMENT.test(line)) return false;
  return (
    PLAINLY_A_STAND_IN.test(line) ||
    (ELLIPSIS.test(line) && (SAME_AS_BEFORE.test(line) || !/\w/.test(line)) && line.trim() !== "...")
  );
}

function warnOfPlaceholder(before: TextFile, after: TextFile, hunks: Hunk[], canUndo: boolean): WarningBlock[] {
  for (const { old, fresh } of hunks) {
    if (old.end - old.start <= fresh.end - fresh.start) continue;
    const at = indexesOf(fresh).find((index) => isPlaceholder(after.text(index)));
    if (at === undefined || before.decode(old).includes(after.text(at).trim())) continue;
    const message = `Line ${at + 1} looks like a placeholder. It was written as text, and old lines ${old.start + 1}-${old.end} are gone.`;
    return [warning("placeholder", canUndo ? `${message} The operation {"undo":true} brings them back.` : message)];
  }
  return [];
}

function warnOfMarkers(before: TextFile, after: TextFile): WarningBlock[] {
  const old = findConflicts(before);
  // `=======` alone is also a heading's underline, so only a file that had a conflict is looked at.
  const strays = old.conflicts.length > 0 ? findConflicts(after).strays : [];
  if (strays.length <= old.strays.length) return [];
  const lines = listSome(
    strays.map((index) => index + 1),
    10,
  );
  return [warning("conflict-markers", `Markers of a merge conflict are left at line ${lines}.`)];
}

async function reviewSyntax(
  path: FilePath,
  before: Version,
  after: Version,
  context: ToolContext,
): Promise<FileReview> {
  const { name, textOf } = programOf(path);
  const outliner = await context.outliner();
  if (after === ABSENT || !outliner.canOutline(name, after.file.decode({ start: 0, end: 1 }))) return emptyReview();
  const change = {
    path: name,
    before: before === ABSENT || before === UNREAD ? undefined : textOf(before.file),
    after: textOf(after.file),
    signal: context.signal,
  };
  const { symbols, syntaxError, unchecked } = await (await loadReview()).reviewChange(outliner, change);
  const warnings = [
    ...(syntaxError
      ? [warning("syntax-error", `New syntax error at line ${syntaxError.line}: ${escapeLine(syntaxError.message)}`)]
      : []),
    ...(unchecked ? [warning("syntax-unchecked", `The syntax was not checked: ${escapeLine(unchecked)}.`)] : []),
  ];
  return { symbols, warnings };
}

/** Which symbols a change touches, and what is amiss with its result. */
export async function reviewFile(
  path: FilePath,
  before: Version,
  after: Version,
  hunks: Hunk[],
  context: ToolContext,
): Promise<FileReview> {
  const { lenient, remembers } = context.policy;
  const { symbols, warnings } = await reviewSyntax(path, before, after, context);
  return {
    symbols,
    warnings: [
      ...warnOfPlaceholder(before.file, after.file, hunks, lenient && remembers),
      ...warnOfMarkers(before.file, after.file),
      ...warnings,
    ],
  };
}
