// The tools' way to the outline engine, which loads only when a call needs it.

import { lazy } from "../../base/lazy.ts";
import { listSome } from "../../base/quote.ts";
import { messageOf, ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { codeOfView } from "../../notebook/code.ts";
import type { Outline, SymbolMatch } from "../../outline/types.ts";
import type { RowsBlock, Source } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import type { FilePath } from "../../text/paths.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { ToolContext } from "../../workspace/tool.ts";

export const loadLookup = lazy(() => import("../../outline/lookup.ts"));

export const UNSUPPORTED = "its kind is not supported";
const MAX_CANDIDATES = 20;

/** What a parser is to take a file for. A notebook's cells are a program in its language. */
export function programOf({ absolute, cells }: FilePath): { name: string; textOf(file: TextFile): string } {
  if (!cells) return { name: absolute, textOf: (file) => file.decode() };
  const { ending = ".txt" } = cells;
  return { name: absolute + ending, textOf: (file) => codeOfView(file.decode(), ending) };
}

/** A file's outline or, as a string, why there is none. */
export async function outlineOf(
  path: FilePath,
  file: TextFile,
  context: ToolContext,
  { useDisk = true } = {},
): Promise<Outline | string> {
  const { signal } = context;
  try {
    const { name, textOf } = programOf(path);
    const outliner = await context.outliner();
    // The first line holds any shebang, so a large log need not be decoded to learn that it has no map.
    const isKnown = outliner.canOutline(name, file.decode({ start: 0, end: 1 }));
    return (isKnown && (await outliner.outline(name, textOf(file), { signal, useDisk }))) || UNSUPPORTED;
  } catch (error) {
    throwIfAborted(signal);
    // Whatever is wrong with a parser, the rows can still be shown.
    const hint = error instanceof ToolError ? error.hint : undefined;
    return escapeLine([messageOf(error).split("\n")[0], hint].join(" ").trim().replace(/\.$/, ""));
  }
}

export function spanOfSymbol({ startLine, endLine }: { startLine: number; endLine: number }): Span {
  return { start: startLine - 1, end: endLine };
}

export function symbolRef({ symbol: { name, kind, startLine, endLine }, parentName }: SymbolMatch) {
  return { name, kind, ...(parentName !== undefined && { parentName }), startLine, endLine };
}

export function describeSymbol({ selector, symbol }: SymbolMatch): string {
  return `${escapeLine(selector)} (${symbol.kind}) ${symbol.startLine}-${symbol.endLine}`;
}

export function listCandidates(candidates: SymbolMatch[]): string {
  const described = candidates.map((match, at) => (at < MAX_CANDIDATES ? describeSymbol(match) : ""));
  return listSome(described, MAX_CANDIDATES, "\n");
}

/** Prints nothing. It tells the ledger that a note beside it gives these symbols' lines. */
export function listedSymbols(source: Source, matches: SymbolMatch[]): RowsBlock {
  const symbols = [...new Set(matches.map(({ symbol }) => symbol.name))];
  return { kind: "rows", source, as: "glimpse", rows: [], symbols };
}

export function describeMissing(selector: string, near: string[], shown: string): string {
  return escapeLine(
    `${shown} has no symbol "${selector.slice(0, 200)}".${near.length > 0 ? ` Near: ${near.join(", ")}.` : ""}`,
  );
}
