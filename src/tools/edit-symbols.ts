import { ToolError } from "../base/tool-error.ts";
import type { Snapshot } from "../edit/ledger.ts";
import type { Operation } from "../edit/operations.ts";
import type { Outline, SymbolMatch } from "../outline/types.ts";
import { escapeLine } from "../text/escape.ts";
import type { FilePath } from "../text/paths.ts";
import type { Span } from "../text/text-file.ts";
import { describeMissing, describeSymbol, listCandidates, loadLookup, outlineOf, spanOf } from "./structure.ts";
import type { Call, Workspace } from "./workspace.ts";

const LINE_SUFFIX = /\s*@\s*\d+(?:-\d+)?\s*$/;

async function findExactly(selector: string, outline: Outline, path: FilePath, { record }: Snapshot): Promise<Span> {
  const { findSymbol } = await loadLookup();
  const choose = (cause: string, candidates: SymbolMatch[]) => {
    for (const { symbol } of candidates) record.listedSinceShift?.add(symbol.name);
    const message = `"${escapeLine(selector)}" ${cause}:\n${listCandidates(candidates)}`;
    return new ToolError("ambiguous-match", message, { hint: "Give one of these as symbol." });
  };

  const lookup = findSymbol(outline, selector);
  if (lookup.kind === "ambiguous") throw choose("is ambiguous", lookup.candidates);
  // An old `name@line` may by now point into a namesake.
  const namesakes = LINE_SUFFIX.test(selector) ? findSymbol(outline, selector.replace(LINE_SUFFIX, "")) : undefined;
  const listed = record.listedSinceShift;
  if (namesakes?.kind === "ambiguous" && listed && !listed.has("*")) {
    const { candidates } = namesakes;
    if (!candidates.some(({ symbol }) => listed.has(symbol.name)))
      throw choose("names a line, but lines have shifted. Now", candidates);
  }
  if (lookup.kind === "missing") {
    const hint = "Give the exact name, or use replace_lines.";
    throw new ToolError("symbol-not-found", describeMissing(selector, lookup.near, path.shown), { hint });
  }
  if (lookup.match.symbol.sharesLines) {
    const message = `${describeSymbol(lookup.match)} shares a line with other code, which would be lost.`;
    throw new ToolError("invalid-edit-variant", message, {
      hint: "Use replace, or replace_lines with all that those lines hold.",
    });
  }
  return spanOf(lookup.match.symbol);
}

/** The lines of each symbol that the operations name, from a parse of this very snapshot. */
export async function findSymbols(
  operations: Operation[],
  path: FilePath,
  snapshot: Snapshot,
  workspace: Workspace,
  { signal }: Call,
): Promise<Map<string, Span>> {
  const spans = new Map<string, Span>();
  const selectors = operations.flatMap((operation) => (operation.kind === "replace_symbol" ? [operation.symbol] : []));
  if (selectors.length === 0) return spans;
  const outline = await outlineOf(path, snapshot.file, workspace, { signal, useDisk: false });
  if (typeof outline === "string") {
    throw new ToolError("symbol-not-found", `${path.shown} has no symbols: ${outline}.`, {
      hint: "Use replace_lines.",
    });
  }
  for (const selector of selectors) spans.set(selector, await findExactly(selector, outline, path, snapshot));
  return spans;
}
