// What is worth saying of any change, whichever tool made it.

import { lazy } from "../../base/lazy.ts";
import { listSome } from "../../base/quote.ts";
import { ABSENT, UNREAD, type Version } from "../../change/version.ts";
import type { ChangeReview } from "../../outline/review.ts";
import { type WarningBlock, warning } from "../../report/blocks.ts";
import { conflictsIn, findConflicts } from "../../text/conflicts.ts";
import { escapeLine } from "../../text/escape.ts";
import type { FilePath } from "../../text/paths.ts";
import type { TextFile } from "../../text/text-file.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { programOf } from "./structure.ts";

export interface FileReview {
  symbols: ChangeReview["symbols"];
  warnings: WarningBlock[];
}

const loadReview = lazy(() => import("../../outline/review.ts"));

export function emptyReview(): FileReview {
  return { symbols: { added: [], removed: [], changed: [] }, warnings: [] };
}

function warnOfMarkers(before: TextFile, after: TextFile): WarningBlock[] {
  // `=======` alone is also a heading's underline, so only a file that had a conflict is looked at.
  if (conflictsIn(before).length === 0) return [];
  const { strays } = findConflicts(after);
  if (strays.length <= findConflicts(before).strays.length) return [];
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
  const firstLine = after.file.decode({ start: 0, end: 1 });
  if (after === ABSENT || !outliner.canOutline(name, firstLine)) return emptyReview();
  const { MAX_REVIEWED_BYTES, reviewChange, tooLargeToReview } = await loadReview();
  // Decoding a large file takes much of an edit's time. Of a notebook's cells only the code counts.
  const isLarge = !path.cells && [before, after].some(({ file }) => file.bytes.length > MAX_REVIEWED_BYTES);
  const { symbols, syntaxError, unchecked } = isLarge
    ? tooLargeToReview(name, firstLine)
    : await reviewChange(outliner, {
        path: name,
        before: before === ABSENT || before === UNREAD ? undefined : textOf(before.file),
        after: textOf(after.file),
        signal: context.signal,
      });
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
  context: ToolContext,
): Promise<FileReview> {
  const { symbols, warnings } = await reviewSyntax(path, before, after, context);
  return { symbols, warnings: [...warnOfMarkers(before.file, after.file), ...warnings] };
}
