// The tools' way to the outline engine, which loads only when a call needs it.
import { lazy } from "../base/lazy.ts";
import { messageOf, ToolError, throwIfAborted } from "../base/tool-error.ts";
import type { Outline, SymbolMatch } from "../outline/types.ts";
import { escapeLine } from "../text/escape.ts";
import type { FilePath } from "../text/paths.ts";
import type { Span, TextFile } from "../text/text-file.ts";
import type { LineRange, SymbolRef } from "./values.ts";
import type { Workspace } from "./workspace.ts";

export const loadLookup = lazy(() => import("../outline/lookup.ts"));

const MAX_CANDIDATES = 20;

/** A file's outline or, as a string, why there is none. */
export async function outlineOf(
  path: FilePath,
  file: TextFile,
  workspace: Workspace,
  options: { signal: AbortSignal | undefined; useDisk?: boolean },
): Promise<Outline | string> {
  try {
    const outliner = await workspace.outliner();
    // The first line holds any shebang, so a large log need not be decoded to learn that it has no map.
    const isKnown = outliner.canOutline(path.absolute, file.decode({ start: 0, end: 1 }));
    return (
      (isKnown && (await outliner.outline(path.absolute, file.decode(), options))) ||
      "its kind or size is not supported"
    );
  } catch (error) {
    throwIfAborted(options.signal);
    // Whatever is wrong with a parser, the rows can still be shown.
    const hint = error instanceof ToolError ? error.hint : undefined;
    return escapeLine([messageOf(error).split("\n")[0], hint].join(" ").trim().replace(/\.$/, ""));
  }
}

export function spanOf({ startLine, endLine }: LineRange): Span {
  return { start: startLine - 1, end: endLine };
}

export function symbolRef({ symbol: { name, kind, startLine, endLine }, parentName }: SymbolMatch): SymbolRef {
  return { name, kind, ...(parentName !== undefined && { parentName }), startLine, endLine };
}

export function describeSymbol({ selector, symbol }: SymbolMatch): string {
  return `${escapeLine(selector)} (${symbol.kind}) ${symbol.startLine}-${symbol.endLine}`;
}

export function listCandidates(candidates: SymbolMatch[]): string {
  const rest = candidates.length - MAX_CANDIDATES;
  return [...candidates.slice(0, MAX_CANDIDATES).map(describeSymbol), ...(rest > 0 ? [`and ${rest} more`] : [])].join(
    "\n",
  );
}

export function describeMissing(selector: string, near: string[], shown: string): string {
  return escapeLine(
    `${shown} has no symbol "${selector.slice(0, 200)}".${near.length > 0 ? ` Near: ${near.join(", ")}.` : ""}`,
  );
}
