import type { Outline, SymbolMatch } from "../outline/types.ts";
import { escapeLine } from "../text/escape.ts";
import { anchoredLine, formatRows, rowBytes, takeRows } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import { type ReadRequest, type RowSource, readPage } from "./read-page.ts";
import { describeSymbol, loadLookup, spanOf, symbolRef } from "./structure.ts";
import type { ReadValue, ToolResult } from "./values.ts";

const BUNDLE_BYTES = 8 * 1024;
/** Of a longer declaration, the start tells how to use it. */
const DEPENDENCY = { maxLines: 40, maxBytes: 2 * 1024 };
const MAX_NAMED = 30;

function bundleOf(file: TextFile, dependencies: SymbolMatch[]) {
  const bundle: NonNullable<ReadValue["bundle"]> = [];
  const text: string[] = [];
  const leftOut: string[] = [];
  let room = BUNDLE_BYTES;
  for (const match of dependencies) {
    const span = spanOf(match.symbol);
    const lines = takeRows(span, DEPENDENCY, (index) => anchoredLine(file, index));
    const bytes = lines.reduce((sum, line) => sum + rowBytes(line), 0);
    if (bytes > room) {
      leftOut.push(escapeLine(match.selector));
      continue;
    }
    room -= bytes;
    bundle.push({ symbol: symbolRef(match), lines });
    const cut = lines.length < span.end - span.start ? `, first ${lines.length} lines` : "";
    text.push(`[uses ${describeSymbol(match)}${cut}]`, formatRows(lines));
  }
  const more = leftOut.length > MAX_NAMED ? ` and ${leftOut.length - MAX_NAMED} more` : "";
  if (leftOut.length > 0) text.push(`[Also used, over the budget: ${leftOut.slice(0, MAX_NAMED).join(", ")}${more}]`);
  return { bundle, text };
}

/** A symbol's rows under one header line. `offset` and `limit` page within it. */
export async function readSymbol(
  request: ReadRequest,
  file: TextFile,
  source: RowSource,
  outline: Outline,
  match: SymbolMatch,
): Promise<ToolResult<ReadValue>> {
  const whole = spanOf(match.symbol);
  const asked = (request.offset ?? 0) - 1;
  const start = asked > whole.start && asked < whole.end ? asked : whole.start;
  const span = { start, end: Math.min(whole.end, start + (request.limit ?? whole.end)) };
  const page = readPage(request, source, span, { extent: whole.end });
  const text = [`[${describeSymbol(match)}]`, page.text];
  const value = { ...page.value, symbol: symbolRef(match) };
  if (request.bundle) {
    const { localDependencies } = await loadLookup();
    const used = bundleOf(file, localDependencies(outline, match.symbol, file.decode()));
    value.bundle = used.bundle;
    text.push(...used.text);
  }
  return { text: text.join("\n"), value };
}
