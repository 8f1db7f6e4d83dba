import { lazy } from "../../base/lazy.ts";
import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import type { Outline } from "../../outline/types.ts";
import { type Block, note, warning } from "../../report/blocks.ts";
import { conflictsIn } from "../../text/conflicts.ts";
import { anchoredLine } from "../../text/rows.ts";
import type { TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { outlineOf, programOf, UNSUPPORTED } from "../shared/structure.ts";
import type { MapSymbol } from "./declaration.ts";
import { extend, type PagePart, type RowSource, readPage, requestedSpan, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";

/** Enough for the imports and the opening comment; the map stands in for the rest. */
const HEAD_BYTES = 4 * 1024;
/** Of a longer file a model seldom needs all, and pays for all on every later turn. */
const WHOLE_FILE_LINES = 600;

const loadSymbolReader = lazy(() => import("./symbols.ts"));

const hasContent = (outline: Outline) => outline.symbols.length > 0 || outline.note !== undefined;

function publicFields({ name, kind, signature, startLine, endLine, children }: MapSymbol): MapSymbol {
  return { name, kind, signature, startLine, endLine, children: children.map(publicFields) };
}

export function rowSourceOf({ path, version }: OpenFile): RowSource {
  const { file } = version;
  return {
    path,
    version,
    encoding: file.encoding,
    lineCount: file.lineCount,
    rowAt: (index, window) => anchoredLine(file, index, window),
  };
}

async function withMap(
  part: PagePart,
  outline: Outline,
  source: RowSource,
  context: ToolContext,
  ...advice: Block[]
): Promise<PagePart> {
  const { text, symbols, omitted } = (await context.outliner()).mapOf(outline);
  const { language, partial } = outline;
  const map = { language, partial, symbols: symbols.map(publicFields), ...(omitted && { omitted }) };
  return extend(part, [{ kind: "map", lines: text.split("\n"), of: { source, symbols: ["*"] } }, ...advice], () => ({
    map,
  }));
}

function warnOfConflicts(file: TextFile): Block[] {
  const lines = conflictsIn(file).map(({ start, end }) => `${start + 1}-${end}`);
  return lines.length > 0 ? [warning("merge-conflict", `Merge conflicts at lines ${listSome(lines, 20)}.`)] : [];
}

async function readRange(
  request: ReadRequest,
  source: RowSource,
  file: TextFile,
  context: ToolContext,
): Promise<PagePart> {
  const { path } = source;
  const span = requestedSpan(request, file.lineCount);
  const page = readPage(request, source, span);
  const hasRange = request.offset !== undefined || request.limit !== undefined || request.charOffset !== undefined;
  // A script or a pipe wants the page that it asked for.
  const isLong = file.lineCount > WHOLE_FILE_LINES && context.turn.audience === "model" && context.policy.remembers;
  const wantsMap = hasRange ? page.isCapped && !context.seen(path).mapShown : page.isCapped || isLong;
  // A map of a notebook leaves out its prose, and all the code that is in no function.
  if (!request.map && (!wantsMap || path.cells)) return page;

  const outline = await outlineOf(path, file, context);
  if (typeof outline === "string") {
    const why =
      request.map || outline !== UNSUPPORTED
        ? [warning("no-map", `${path.shown} has no map or symbols: ${outline}.`)]
        : [];
    return { ...page, blocks: [...why, ...page.blocks] };
  }
  const goOn = `Go on with ${outline.symbols.length > 0 ? 'symbol (bundle:"local" adds what it uses), or ' : ""}offset and limit.`;
  if (request.map && !hasRange && hasContent(outline) && context.turn.audience === "model") {
    const range = { startLine: 0, endLine: 0, totalLines: file.lineCount };
    const advice = note(`[${plural(file.lineCount, "line")}. ${goOn}]`);
    return withMap(withoutRows(path, [], { range }), outline, source, context, advice);
  }
  const standsIn = !hasRange && (page.isCapped ? hasContent(outline) : isLong && outline.symbols.length > 0);
  if (!standsIn)
    return request.map || (page.isCapped && hasContent(outline)) ? withMap(page, outline, source, context) : page;
  const advice = note(`[${goOn}]`);
  return withMap(readPage(request, source, span, { maxBytes: HEAD_BYTES }), outline, source, context, advice);
}

async function readByName(
  request: ReadRequest,
  list: string,
  source: RowSource,
  file: TextFile,
  context: ToolContext,
): Promise<PagePart[]> {
  const [outline, { readSymbols, readMentions }] = [
    await outlineOf(source.path, file, context),
    await loadSymbolReader(),
  ];
  if (typeof outline === "string") return [await readMentions(list, source, file, outline)];
  const { parts, allMissing } = await readSymbols(request, list, source, file, outline);
  const [first, ...others] = parts;
  return first && (request.map || allMissing) ? [await withMap(first, outline, source, context), ...others] : parts;
}

/** Reads a text file that is in memory. */
export async function readText(request: ReadRequest, open: OpenFile, context: ToolContext): Promise<PagePart[]> {
  const [source, { file }] = [rowSourceOf(open), open.version];
  const parts = request.symbol
    ? await readByName(request, request.symbol, source, file, context)
    : [await readRange(request, source, file, context)];
  // An edit is likely to follow, and should find the parser ready.
  if (context.policy.remembers)
    context.outliner().then(
      (outliner) => outliner.prepare(programOf(open.path).name, file.text(0)),
      () => {},
    );
  return parts.map((part, at) => (at === 0 ? { ...part, blocks: [...warnOfConflicts(file), ...part.blocks] } : part));
}
