// Moves and copies, within a file and between files.

import { isAscii } from "node:buffer";
import { ToolError } from "../../../base/tool-error.ts";
import { assertFits, OverlapError, type Splice } from "../../../change/splice.ts";
import { showsPicture, USE_JSON } from "../../../notebook/attachments.ts";
import { fragment, type Span } from "../../../text/text-file.ts";
import { objectToGuess } from "../../../workspace/guessed-encoding.ts";
import type { Draft } from "../draft.ts";
import { atNewDepth } from "../indent/indent.ts";
import { importedLines, typedLines } from "../new-lines.ts";
import { assertOneRange, type Operation } from "../operations.ts";
import { findAll } from "../symbols.ts";
import { type Declarations, declarationsMatched, gapOf, groupsOf, paddingAt } from "./spacing.ts";

/** The splice that puts `span` of `source` at `at` of `target`. */
async function arrival(operation: Operation, source: Draft, target: Draft, span: Span, at: number): Promise<Splice> {
  const { kind, item } = operation;
  const isForeign = source !== target;
  const taken = isForeign
    ? importedLines(target.file, at, source.file, span)
    : fragment(source.file.slice(span), source.file.encoding);
  const lines = await atNewDepth(operation, taken, { source, span }, { target, at });
  target.copiedBytes += lines.bytes.length;
  assertFits(target.copiedBytes);
  // Editors call every pasted picture image.png, so in another notebook the line would show another one.
  if (
    isForeign &&
    source.path.cells &&
    (target.path.cells || kind === "move_lines") &&
    showsPicture(source.file.decode(span))
  )
    throw new ToolError("invalid-edit-variant", `Item ${item} takes a line that shows an attached picture.`, {
      hint: USE_JSON,
    });
  if (isForeign) target.foreign.push(source.file.decode(span));
  const [from, to] = [source.file.encoding, target.file.encoding];
  // Between two files of one guessed encoding, the target's own warning says it.
  if (from.guessed && !(to.guessed && to.name === from.name) && !isAscii(source.file.slice(span)))
    target.warnOnce(objectToGuess(source.path, from));
  const moves = kind === "move_lines" && !isForeign;
  const isUnseen = !source.hasInContext(span);
  const splice: Splice = { start: at, end: at, lines, item, origin: "copied", isUnseen };
  if (moves && lines.bytes.equals(taken.bytes)) splice.movedFrom = span.start;
  else if (moves) target.reindented.set(splice, span.start);
  return splice;
}

function depart({ kind, item }: Operation, source: Draft, span: Span): void {
  if (kind === "move_lines")
    source.splices.push({ ...span, lines: typedLines(source.file, span, ""), item, origin: "copied" });
}

/** Declarations leave and arrive with the blank lines that their file puts between declarations. */
async function transferDeclarations(
  operation: Operation,
  source: Draft,
  target: Draft,
  { groups, gap }: Declarations,
  after: number,
): Promise<void> {
  const { item, kind } = operation;
  const vacated =
    source === target && kind === "move_lines"
      ? groups.find(({ leaves }) => leaves.start <= after && after <= leaves.end)
      : undefined;
  if (vacated && groups.length === 1) {
    const { span } = vacated;
    if (after > span.start && after < span.end) throw new OverlapError(item, item, after);
    if (operation.fields.reindent || operation.fields.levels)
      target.splices.push(Object.assign(await arrival(operation, source, target, span, span.start), span));
    return;
  }
  const at = vacated?.leaves.start ?? after;
  const between = (source === target ? undefined : await gapOf(target, at)) ?? gap;
  const { above, below } = paddingAt(target, at, vacated?.leaves.end ?? at, between);
  const place = { start: at, end: at };
  const blanks = (count: number): Splice => ({
    ...place,
    lines: typedLines(target.file, place, "\n".repeat(count), source.file),
    item,
    origin: "spacing",
  });
  for (const [position, { span }] of groups.entries()) {
    target.splices.push(blanks(position === 0 ? above : between), await arrival(operation, source, target, span, at));
    depart(operation, source, span);
    if (kind === "move_lines") source.departed.push({ span, item });
  }
  target.splices.push(blanks(below));
}

/** Removes the blank lines that go with the declarations that have left, whichever operations took them. */
export function closeGaps({ file, departed, splices }: Draft): void {
  const waiting = departed.toSorted((a, b) => a.span.start - b.span.start);
  const remove = (start: number, end: number, item: number) => {
    if (end > start) splices.push({ start, end, lines: typedLines(file, { start, end }, ""), item, origin: "spacing" });
  };
  for (const { leaves } of groupsOf(
    file,
    waiting.map(({ span }) => span),
  )) {
    let [at, item] = [leaves.start, 0];
    for (let next = waiting[0]; next && next.span.start < leaves.end; next = waiting[0]) {
      waiting.shift();
      item = next.item;
      remove(at, next.span.start, item);
      at = next.span.end;
    }
    remove(at, leaves.end, item);
  }
}

/** Gives the source's lines that it takes, or undefined if an anchor does not hold. */
export async function planTransfer(operation: Operation, source: Draft, target: Draft): Promise<Span[] | undefined> {
  const { kind, item, fields } = operation;
  assertOneRange(operation);
  if (fields.symbol !== undefined) {
    const [declarations, at] = [
      await declarationsMatched(await findAll(fields.symbol, source), source),
      target.after(operation, "after_anchor"),
    ];
    if (at === undefined) return undefined;
    await transferDeclarations(operation, source, target, declarations, at);
    return declarations.groups.map(({ span }) => span);
  }

  const [span, at] = [source.range(operation, "start_anchor", "end_anchor"), target.after(operation, "after_anchor")];
  if (!span || at === undefined) return undefined;
  if (source === target && kind === "move_lines" && at >= span.start && at <= span.end) {
    if (at > span.start && at < span.end) throw new OverlapError(item, item, at);
    // They stay where they are, but no other operation may touch these lines.
    target.splices.push(Object.assign(await arrival(operation, source, target, span, span.start), span));
  } else {
    depart(operation, source, span);
    target.splices.push(await arrival(operation, source, target, span, at));
  }
  return [span];
}
