import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Applied } from "../../change/splice.ts";
import { type WarningBlock, warning } from "../../report/blocks.ts";
import type { Span } from "../../text/text-file.ts";
import { assertNoClipMarker, assertNoNul, looksLabelled, objectToLabels, stripLabels } from "../shared/typed-text.ts";
import type { Draft } from "./draft.ts";
import { missing, type Operation, typedTextOf } from "./operations.ts";

const MAX_LISTED = 5;

/** An operation's new text as it is to be written. `near` is the lines that it replaces, if they are known. */
export function newTextOf(operation: Operation, draft: Draft, near?: Span): string {
  const { kind, item } = operation;
  const { file, locator } = draft;
  const { lenient, rows } = draft.context.policy;
  const text = typedTextOf(operation);
  if (text === undefined) throw missing(operation, kind === "replace_symbol" ? "new_body" : "new_text");
  assertNoNul(text, file, "invalid-edit-variant");
  // `replace` is the way to write the marker on purpose, so it is stopped only where lines were clipped.
  if (kind !== "replace" || locator.seen.hasClippedLines)
    assertNoClipMarker(
      text,
      file,
      lenient ? "Use replace to change a part of a long line." : "Read the whole line through charOffset first.",
    );

  const bare = stripLabels(text, locator, rows === "numbered", near);
  if (bare !== text && !lenient)
    throw new ToolError("invalid-edit-variant", `Item ${item}: new_text holds LINE:HASH| prefixes of this file.`, {
      hint: "Send the content alone.",
    });
  if (operation.kept) draft.foreign.push(bare);
  if (looksLabelled(bare, file, rows === "numbered")) draft.warnOnce(objectToLabels());
  if (bare === text) return text;
  draft.warnOnce(warning("anchors-stripped", "Pasted row labels were stripped from the new text."));
  // The row of a blank line, pasted alone, still means a blank line.
  return kind !== "replace" && (bare === "" || (bare.endsWith("\n") && !text.endsWith("\n"))) ? `${bare}\n` : bare;
}

/** Warnings about what an edit does, each kind once with its lines. */
export function reviewPlacements(draft: Draft, applied: Applied): WarningBlock[] {
  const { file } = draft;
  const next = applied.after.file;
  const repeated: number[] = [];
  const repeats = (index: number, neighbour: number) =>
    neighbour >= 0 &&
    neighbour < next.lineCount &&
    next.sameContent(index, next, neighbour) &&
    next.text(index).trim() !== "";

  for (const { splice, placed } of applied.placements) {
    if (splice.origin !== "typed" || placed.end === placed.start) continue;
    // A repeat that was there before is no news.
    const isNew = (fresh: number, old: number) => splice.end === splice.start || !next.sameContent(fresh, file, old);
    if (repeats(placed.start, placed.start - 1) && isNew(placed.start, splice.start)) repeated.push(placed.start + 1);
    else if (repeats(placed.end - 1, placed.end) && isNew(placed.end - 1, splice.end - 1)) repeated.push(placed.end);
  }

  const warn = (code: string, lines: number[], what: string) =>
    lines.length > 0 ? [warning(code, what.replace("#", listSome(lines, MAX_LISTED)))] : [];
  // A call that changes nothing at all says so in its first line.
  const done = new Set(applied.placements.map(({ splice }) => splice.item));
  const idle =
    done.size > 0 ? [...new Set(draft.splices.map(({ item }) => item))].filter((item) => !done.has(item)) : [];
  return [
    ...warn("no-change", idle, "Item # changed nothing: the text was already so."),
    ...warn("duplicate-line", repeated, "New line # repeats its neighbour; it was written as given."),
  ];
}
