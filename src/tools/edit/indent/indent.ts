// Lines that change only their depth: where they are, or as they arrive from a move or a copy.
import { countBelow } from "../../../base/bisect.ts";
import { ToolError } from "../../../base/tool-error.ts";
import { assertFits } from "../../../change/splice.ts";
import { CALLABLE_KINDS } from "../../../languages/kinds.ts";
import { indentWidth } from "../../../languages/scanner/tokens.ts";
import { isMarker } from "../../../notebook/notebook.ts";
import { placesOf } from "../../../outline/places.ts";
import { objection, warning } from "../../../report/blocks.ts";
import { encodeText } from "../../../text/encoding.ts";
import { indexesOf } from "../../../text/rows.ts";
import { fragment, type Span, type TextFile } from "../../../text/text-file.ts";
import { describeSpans } from "../../shared/unseen.ts";
import type { Draft } from "../draft.ts";
import { missing, type Operation, whereIs } from "../operations.ts";
import { hasText, levelIn, lineWithText, marginAt, marginOf, nameOfLevel, usualLevel } from "./indentation.ts";
import { longStringsIn } from "./long-strings.ts";

const MAX_LEVELS = 50;

/** Gives a line's new margin, or undefined if it has too little. */
type Shift = (margin: string) => string | undefined;

function levelOf(draft: Draft, span: Span, otherwise?: string): string {
  const known = levelIn(draft.file, span) ?? otherwise;
  const level = known ?? usualLevel(draft.path.absolute);
  if (!known)
    draft.warnOnce(
      warning("indentation", `${draft.path.shown} has no indentation, so a level is ${nameOfLevel(level)}.`),
    );
  return level;
}

function byLevels(operation: Operation, levels: number, level: string): Shift {
  if (Math.abs(levels) > MAX_LEVELS)
    throw new ToolError("invalid-edit-variant", `${whereIs(operation, "levels")} is ${levels}.`, {
      hint: `It counts levels, up to ${MAX_LEVELS} either way.`,
    });
  const step = level.repeat(Math.abs(levels));
  // Tabs come first in a margin, and the spaces that align a line come last.
  if (levels > 0) return (margin) => (level === "\t" ? step + margin : margin + step);
  if (level === "\t") return (margin) => (margin.startsWith(step) ? margin.slice(step.length) : undefined);
  return (margin) => (margin.endsWith(step) ? margin.slice(0, margin.length - step.length) : undefined);
}

/** A string's lines are data, so shifting them changes what the program does. Those of a docstring are only prose. */
function tellOfStrings(source: Draft, target: Draft, shifted: number[]): void {
  const touched = longStringsIn(source).filter(
    ({ start, end }) => countBelow(shifted, end) > countBelow(shifted, start),
  );
  const { data = [], prose = [] } = Object.groupBy(touched, ({ isDoc }) => (isDoc ? "prose" : "data"));
  const of = source === target ? "" : ` of ${source.path.shown}`;
  if (data.length > 0) {
    const message = `This changes the content of a multi-line string, in ${describeSpans(data)}${of}.`;
    target.warnings.push(objection("string-content", message, "To keep it, shift only the lines around it."));
  } else if (prose.length > 0)
    target.warnOnce(warning("string-content", `The docstring in ${describeSpans(prose)}${of} is shifted too.`));
}

/** `lines` are those of `span` in `source`, as they are to stand in `target`. */
function shiftLines({ item }: Operation, lines: TextFile, shift: Shift, span: Span, source: Draft, target: Draft) {
  const shifted: number[] = [];
  let size = 0;
  const parts = indexesOf({ start: 0, end: lines.lineCount }).flatMap((at) => {
    const [text, bytes] = [lines.text(at), lines.slice({ start: at, end: at + 1 })];
    if (!hasText(text) || (source.path.cells && isMarker(text))) return [bytes];
    const margin = marginOf(text);
    const next = shift(margin);
    if (next === undefined)
      throw new ToolError(
        "invalid-edit-variant",
        `Item ${item}: line ${span.start + at + 1} of ${source.path.shown} is not indented enough for that, or in another way than its neighbours.`,
        { hint: "Leave that line out of the range, or take fewer levels." },
      );
    if (next !== margin) shifted.push(span.start + at);
    size += next.length;
    assertFits(size);
    return [encodeText(next, lines.encoding), bytes.subarray(margin.length * lines.unit)];
  });
  tellOfStrings(source, target, shifted);
  return fragment(Buffer.concat(parts), lines.encoding);
}

export function planIndent(operation: Operation, draft: Draft, span: Span): void {
  const { levels } = operation.fields;
  if (levels === undefined) throw missing(operation, "levels", "1 for one level in, or -1 for one out");
  const old = fragment(draft.file.slice(span), draft.file.encoding);
  const lines = shiftLines(operation, old, byLevels(operation, levels, levelOf(draft, span)), span, draft, draft);
  const splice = { ...span, lines, item: operation.item, origin: "copied", isUnseen: true } as const;
  draft.splices.push(splice);
  draft.reindented.set(splice, span.start);
}

/** The margin that lines which start at `first` of `source` would have at `at` of `target`. */
async function marginFor(source: Draft, first: number, target: Draft, at: number, level: string): Promise<string> {
  const blocksOf = async (draft: Draft) => {
    const outline = draft.file.lineCount > 0 ? await draft.outline() : "";
    const symbols = typeof outline === "object" ? placesOf(outline.symbols).map(({ symbol }) => symbol) : [];
    return symbols.filter(({ startLine, endLine }) => endLine > startLine);
  };
  // Where no bracket closes a body, a declaration after its last line is meant to stand beside it, and not in it.
  const ending = (await blocksOf(target)).findLast(({ endLine, kind }) => endLine === at && CALLABLE_KINDS.has(kind));
  const isDeclaration = ending && (await blocksOf(source)).some(({ startLine }) => startLine === first + 1);
  return isDeclaration ? marginOf(target.file.text(ending.startLine - 1)) : marginAt(target.file, at, level);
}

function fitsAt(margin: string, file: TextFile, at: number): boolean {
  const neighbours = [lineWithText(file, at - 1, -1), lineWithText(file, at, 1)];
  const margins = neighbours.map((index) => (index === undefined ? "" : marginOf(file.text(index))));
  return margins.includes(margin) || margin === marginAt(file, at, levelIn(file, { start: at, end: at }) ?? "");
}

/** The lines of a move or a copy, at the depth that the operation asks for. */
export async function atNewDepth(
  operation: Operation,
  lines: TextFile,
  { source, span }: { source: Draft; span: Span },
  { target, at }: { target: Draft; at: number },
): Promise<TextFile> {
  const { levels, reindent, after_anchor = "" } = operation.fields;
  const first = lineWithText(source.file, span.start, 1, span.end);
  if (first === undefined) return lines;
  const place = { start: at, end: at };
  const old = marginOf(source.file.text(first));
  if (!reindent && levels === undefined) {
    // Another operation may be what gives them their place.
    const isFirst = target.splices.every(({ item }) => item === operation.item);
    const advice = "The lines kept their depth. With reindent:true they take that of their new place.";
    if (isFirst && !fitsAt(old, target.file, at)) target.warnOnce(warning("indentation", advice));
    return lines;
  }
  if (reindent && levels !== undefined)
    throw new ToolError("invalid-edit-variant", `${whereIs(operation, "levels")} stands beside reindent.`, {
      hint: "Give one or the other.",
    });
  const from = levelIn(source.file, span);
  if (levels !== undefined)
    return shiftLines(
      operation,
      lines,
      byLevels(operation, levels, from ?? levelOf(target, place)),
      span,
      source,
      target,
    );

  const level = levelIn(target.file, place) ?? from ?? usualLevel(target.path.absolute);
  const base = /^\s*end\s*$/i.test(after_anchor) ? "" : await marginFor(source, first, target, at, level);
  const outermost = indexesOf(span)
    .map((index) => source.file.text(index))
    .filter(hasText)
    .reduce((least, line) => (indentWidth(line) < indentWidth(least) ? marginOf(line) : least), old);
  const levelsOf = new RegExp(`^(?:${from ?? level})*`);
  const shift: Shift = (margin) =>
    margin.startsWith(outermost)
      ? base +
        margin.slice(outermost.length).replace(levelsOf, (all) => level.repeat(all.length / (from ?? level).length))
      : undefined;
  return shiftLines(operation, lines, shift, span, source, target);
}
