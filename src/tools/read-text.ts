import { lazy } from "../base/lazy.ts";
import type { Snapshot } from "../edit/ledger.ts";
import type { Outline } from "../outline/types.ts";
import { escapeLine } from "../text/escape.ts";
import { anchoredLine } from "../text/rows.ts";
import { type ReadRequest, type RowSource, readPage, requestedSpan, resultWithoutRows, windowOf } from "./read-page.ts";
import { describeMissing, listCandidates, loadLookup, outlineOf } from "./structure.ts";
import type { MapSymbol, ReadValue, ToolResult } from "./values.ts";
import { joinLines } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

/** Enough for the imports and the opening comment; the map stands in for the rest. */
const HEAD_BYTES = 4 * 1024;

const loadSymbolReader = lazy(() => import("./read-symbol.ts"));

type OpenFile = Snapshot & { workspace: Workspace };
type Result = ToolResult<ReadValue>;

const hasContent = (outline: Outline) => outline.symbols.length > 0 || outline.note !== undefined;

function publicFields({ name, kind, signature, startLine, endLine, children }: MapSymbol): MapSymbol {
  return { name, kind, signature, startLine, endLine, children: children.map(publicFields) };
}

function withWarning(result: Result, code: string, message: string): Result {
  return { ...result, value: { ...result.value, warnings: [...result.value.warnings, { code, message }] } };
}

async function withMap(
  result: Result,
  outline: Outline,
  { record, workspace }: OpenFile,
  advice?: string,
): Promise<Result> {
  const { text, symbols, omitted } = (await workspace.outliner()).mapOf(outline);
  record.mapShown = true;
  record.listedSinceShift?.add("*");
  const map = {
    language: outline.language,
    partial: outline.partial,
    symbols: symbols.map(publicFields),
    ...(omitted && { omitted }),
  };
  return { text: joinLines(result.text, text, advice), value: { ...result.value, map } };
}

async function readBySymbol(
  request: ReadRequest,
  selector: string,
  snapshot: OpenFile,
  source: RowSource,
  outline: Outline,
): Promise<Result> {
  const { path } = request;
  const lookup = (await loadLookup()).findSymbol(outline, selector);
  const noRows = resultWithoutRows(path, "", { range: { startLine: 0, endLine: 0, totalLines: source.lineCount } });
  if (lookup.kind === "missing") {
    return withMap(
      withWarning(noRows, "symbol-not-found", describeMissing(selector, lookup.near, path.shown)),
      outline,
      snapshot,
    );
  }
  for (const { symbol } of lookup.kind === "found" ? [lookup.match] : lookup.candidates)
    snapshot.record.listedSinceShift?.add(symbol.name);
  const result =
    lookup.kind === "found"
      ? await (await loadSymbolReader()).readSymbol(request, snapshot.file, source, outline, lookup.match)
      : withWarning(
          noRows,
          "ambiguous-symbol",
          `"${escapeLine(selector)}" is ambiguous. Give one of these as symbol:\n${listCandidates(lookup.candidates)}`,
        );
  return request.map ? withMap(result, outline, snapshot) : result;
}

async function compose(request: ReadRequest, snapshot: OpenFile, { signal }: Call): Promise<Result> {
  const { path, symbol } = request;
  const { file, record, workspace } = snapshot;
  const source = {
    encoding: file.encoding,
    lineCount: file.lineCount,
    rowAt: (index: number) => anchoredLine(file, index, windowOf(request, index)),
  };
  const getOutline = () => outlineOf(path, file, workspace, { signal });

  let outline = symbol !== undefined || request.map ? await getOutline() : undefined;
  if (symbol !== undefined && typeof outline === "object")
    return readBySymbol(request, symbol, snapshot, source, outline);

  const span = requestedSpan(request);
  const page = readPage(request, source, span);
  if (typeof outline === "string")
    return withWarning(page, "no-map", `${path.shown} has no map or symbols: ${outline}.`);

  const hasRange = request.offset !== undefined || request.limit !== undefined;
  if (page.value.truncation && !(hasRange && record.mapShown)) outline ??= await getOutline();
  if (typeof outline !== "object" || !(request.map || hasContent(outline))) return page;
  if (hasRange || !page.value.truncation || !hasContent(outline)) return withMap(page, outline, snapshot);
  const head = readPage(request, source, span, { maxBytes: HEAD_BYTES });
  return withMap(
    head,
    outline,
    snapshot,
    `[Go on with ${outline.symbols.length > 0 ? "symbol, or " : ""}offset and limit.]`,
  );
}

/** Reads a text file that is in memory, and notes in the ledger what was shown. */
export async function readText(
  request: ReadRequest,
  snapshot: Snapshot,
  workspace: Workspace,
  call: Call,
): Promise<Result> {
  const result = await compose(request, { ...snapshot, workspace }, call);
  const { lines, bundle = [] } = result.value;
  for (const rows of [lines, ...bundle.map((used) => used.lines)])
    workspace.ledger.show(snapshot, rows, "read", call.issuedAt);
  if (lines.length > 0 || snapshot.file.lineCount === 0) snapshot.record.awaitsRead = false;
  return result;
}
