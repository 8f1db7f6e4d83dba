// `replace_symbol` names no lines, so its author does not see what it does to them. It checks that itself.
import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import { applySplices, type Splice } from "../../change/splice.ts";
import { findMishaps, type Mishap } from "../../outline/replacement.ts";
import type { OutlineSymbol } from "../../outline/types.ts";
import { warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { indexesOf } from "../../text/rows.ts";
import type { TextFile } from "../../text/text-file.ts";
import { outlineOf } from "../shared/structure.ts";
import type { Draft } from "./draft.ts";
import { outlineFor } from "./symbols.ts";

const MAX_NAMES = 8;

const linesOf = (file: TextFile) => indexesOf({ start: 0, end: file.lineCount }).map((index) => file.text(index));

function refusalOf({ kind, symbol, lost }: Mishap): ToolError {
  const name = escapeLine(symbol.name);
  if (kind === "bare-body") {
    return new ToolError("invalid-edit-variant", `new_body lacks the head of ${name}, which would be gone.`, {
      hint: `Give the whole declaration, as lines ${symbol.startLine}-${symbol.endLine} hold it. To put other code there, use replace_lines.`,
    });
  }
  const message = `The new ${name} would swallow or hide ${escapeLine(listSome(lost, MAX_NAMES))}.`;
  return new ToolError("invalid-edit-variant", message, {
    hint: "Check its indentation and brackets. If that is meant, use replace_lines.",
  });
}

function warningOf({ kind, symbol, lost }: Mishap): string {
  const name = escapeLine(symbol.name);
  return kind === "lost-siblings"
    ? `After the new ${name}, the map no longer finds ${escapeLine(listSome(lost, MAX_NAMES))} in place.`
    : `${name} is gone: its new text declares nothing in its place.`;
}

/** Warns of what replacing these symbols may have lost, and gives the refusal of each that surely would. */
export async function checkSymbolResults(
  draft: Draft,
  planned: Map<Splice, OutlineSymbol>,
): Promise<{ splice: Splice; error: ToolError }[]> {
  const { after: version } = applySplices(draft.open.version, [...planned.keys()]);
  const after = await outlineOf(draft.path, version.file, draft.context, { useDisk: false });
  if (typeof after === "string") {
    draft.warnOnce(warning("symbol-lost", `Whether the new text hides a symbol was not checked: ${after}.`));
    return [];
  }
  const replacements = [...planned].map(([{ lines }, symbol]) => ({ symbol, lines: linesOf(lines) }));
  const spliceOf = new Map([...planned].map(([splice, symbol]) => [symbol, splice]));
  // Another operation that touches it may supply what its text lacks.
  const edges = new Set(draft.splices.flatMap((one) => (planned.has(one) ? [] : [one.start, one.end])));
  return findMishaps(await outlineFor(draft), after, linesOf(draft.file), replacements).flatMap((mishap) => {
    const splice = spliceOf.get(mishap.symbol);
    if (!splice || edges.has(splice.start) || edges.has(splice.end)) return [];
    if (mishap.isCertain) return [{ splice, error: refusalOf(mishap) }];
    draft.warnings.push(warning("symbol-lost", warningOf(mishap)));
    return [];
  });
}
