import { quote } from "../base/arguments.ts";
import { ToolError } from "../base/tool-error.ts";
import { escapeLine } from "../text/escape.ts";
import { edgesOf } from "../text/rows.ts";
import { fragment, type Span } from "../text/text-file.ts";
import type { Locator } from "./locator.ts";
import { findNearMiss } from "./near-miss.ts";
import { importedLines, typedLines } from "./new-lines.ts";
import { assertNoClipMarker, stripAnchors, type Warning } from "./new-text.ts";
import type { Operation } from "./operations.ts";
import { type RefusalContext, showRows } from "./refusal.ts";
import { findText, linesOfMatch, patchesToSplices, type TextPatch } from "./replace-text.ts";
import { assertFits, overlapError, type Splice } from "./splice.ts";

export interface PlanContext extends RefusalContext {
  locator: Locator;
  strict: boolean;
  /** The locator of each `from_path` that names another file. */
  sources: Map<string, Locator>;
  /** The lines of each symbol that the call names. */
  symbols: Map<string, Span>;
}

const MAX_REPLACEMENTS = 200_000;
const MAX_MATCHES_SHOWN = 10;
const MAX_MISSES = 5;

function textNotFound(context: PlanContext, oldText: string, item: number): ToolError {
  const miss = findNearMiss(context.snapshot.file, oldText);
  const cause = `Item ${item}: ${escapeLine(quote(oldText))} is not in ${context.shown}`;
  if (!miss)
    return new ToolError("text-not-found", `${cause}.`, { hint: "Look at the file, then copy its text exactly." });
  const { text, updatedAnchors } = showRows(context, edgesOf(miss.span, 15), []);
  return new ToolError(
    "text-not-found",
    `${cause}${miss.difference ? `: ${miss.difference}` : ""}. Closest lines:\n${text}`,
    {
      hint: "Use these anchors, or copy the text exactly.",
      details: { updatedAnchors },
    },
  );
}

function findPatches(context: PlanContext, oldText: string, text: string, all: boolean, item: number): TextPatch[] {
  const { file } = context.snapshot;
  const search = (wanted: string) => findText(file, wanted, !all, all ? MAX_REPLACEMENTS + 1 : MAX_MATCHES_SHOWN + 1);
  const bare = stripAnchors(oldText, (anchor) => context.locator.knows(anchor));
  let matches = search(oldText);
  if (matches.length === 0 && bare !== oldText && bare !== "") matches = search(bare);
  if (matches.length === 0) throw textNotFound(context, bare, item);
  if (matches.length > MAX_REPLACEMENTS) {
    throw new ToolError("invalid-argument", `Item ${item}: old_text occurs over ${MAX_REPLACEMENTS} times.`, {
      hint: "Use a streaming program such as sed.",
    });
  }
  if (matches.length > 1 && !all) {
    const starts = matches.slice(0, MAX_MATCHES_SHOWN).map((match) => linesOfMatch(file, match).start);
    const { text: rows, updatedAnchors } = showRows(context, starts, starts);
    const times = matches.length > MAX_MATCHES_SHOWN ? `over ${MAX_MATCHES_SHOWN}` : matches.length;
    throw new ToolError(
      "ambiguous-match",
      `Item ${item}: old_text occurs ${times} times in ${context.shown}:\n${rows}`,
      {
        hint: "Use one of these anchors, a longer old_text, or all:true.",
        details: { updatedAnchors },
      },
    );
  }
  return matches.map((match) => ({ ...match, text, item }));
}

/** Turns operations into splices of the one snapshot. Anchors that do not hold are left with their locators. */
export function planSplices(
  operations: Operation[],
  context: PlanContext,
): { splices: Splice[]; warnings: Warning[]; misses: ToolError[] } {
  const { locator, strict } = context;
  const { file, record } = context.snapshot;
  const splices: Splice[] = [];
  const replacements: (() => TextPatch[])[] = [];
  const warnings: Warning[] = [];
  let copiedBytes = 0;

  function cleaned({ kind, text }: Extract<Operation, { text: string }>, item: number): string {
    // `replace` is the way to write the marker on purpose, so it is stopped only where lines were clipped.
    if (kind !== "replace" || record.hasClippedLines) {
      assertNoClipMarker(
        text,
        file,
        strict ? "Read the whole line through charOffset first." : "Use replace to change a part of a long line.",
      );
    }
    const bare = stripAnchors(text, (anchor) => locator.knows(anchor));
    if (bare === text) return text;
    if (strict) {
      throw new ToolError("invalid-edit-variant", `Item ${item}: new_text holds LINE:HASH| prefixes of this file.`, {
        hint: "Send the content alone.",
      });
    }
    if (warnings.length === 0)
      warnings.push({
        code: "anchors-stripped",
        message: "Pasted LINE:HASH| prefixes were stripped from the new text.",
      });
    // The row of a blank line, pasted alone, still means a blank line.
    return kind !== "replace" && (bare === "" || (bare.endsWith("\n") && !text.endsWith("\n"))) ? `${bare}\n` : bare;
  }

  function transfer(operation: Extract<Operation, { fromPath: unknown }>, item: number): void {
    const source = context.sources.get(operation.fromPath ?? "");
    const [span, at] = [(source ?? locator).span(operation.range), locator.after(operation.after)];
    if (!span || at === undefined) return;
    const lines = source
      ? importedLines(file, at, source.snapshot.file, span)
      : fragment(file.slice(span), file.encoding);
    copiedBytes += lines.bytes.length;
    assertFits(copiedBytes);
    const arrival: Splice = { start: at, end: at, lines, item, origin: "copied" };
    if (source || operation.kind === "copy_lines") splices.push(arrival);
    else if (at > span.start && at < span.end) throw overlapError(item, item, at);
    else if (at === span.start || at === span.end) splices.push({ ...arrival, ...span });
    else
      splices.push(
        { ...span, lines: typedLines(file, span, ""), item, origin: "copied" },
        { ...arrival, movedFrom: span.start },
      );
  }

  function targetOf(operation: Exclude<Extract<Operation, { text: string }>, { kind: "replace" }>): Span | undefined {
    if (operation.kind === "insert_after") {
      const at = locator.after(operation.after);
      return at === undefined ? undefined : { start: at, end: at };
    }
    if (operation.kind !== "replace_symbol") return locator.span(operation.range);
    const span = context.symbols.get(operation.symbol);
    return span && locator.symbol(operation.symbol, span);
  }

  for (const [index, operation] of operations.entries()) {
    const item = index + 1;
    if ("fromPath" in operation) transfer(operation, item);
    else if (operation.kind === "replace") {
      const text = cleaned(operation, item);
      replacements.push(() => findPatches(context, operation.oldText, text, operation.all, item));
    } else {
      const [text, target] = [cleaned(operation, item), targetOf(operation)];
      if (target) splices.push({ ...target, lines: typedLines(file, target, text), item, origin: "typed" });
    }
  }

  // Every miss is reported at once, so that one retry can mend them all.
  const misses: ToolError[] = [];
  const patches = replacements.flatMap((find) => {
    try {
      return misses.length < MAX_MISSES ? find() : [];
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      misses.push(error);
      return [];
    }
  });
  return { splices: [...splices, ...patchesToSplices(file, patches)], warnings, misses };
}
