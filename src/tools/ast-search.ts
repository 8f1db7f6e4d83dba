import { createArgumentReader } from "../base/arguments.ts";
import { ToolError } from "../base/tool-error.ts";
import { searchStructure } from "../search/structure-search.ts";
import { detectEncoding } from "../text/detect-encoding.ts";
import { assertRegularFile } from "../text/disk.ts";
import { anchoredLine, edgesOf, mergeSpans, PAGE } from "../text/rows.ts";
import { TextFile } from "../text/text-file.ts";
import { statExisting } from "./existing-path.ts";
import { createSearchListing, cutNote, type ListedRow } from "./search-listing.ts";
import { spanOf } from "./structure.ts";
import type { AstSearchValue, LineRange, ToolResult } from "./values.ts";
import { formatWarnings, searchWarnings } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 100;
/** Of a longer match, both ends are enough to replace or move it. */
const EDGE_ROWS = 30;

function decode(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  return encoding && new TextFile(bytes, encoding).decode();
}

function* rowsOf(file: TextFile, ranges: LineRange[]): Generator<ListedRow> {
  const spans = ranges.map(spanOf);
  const starts = new Map<number, number>();
  for (const { start } of spans) starts.set(start, (starts.get(start) ?? 0) + 1);
  const indexes = [...new Set(spans.flatMap((span) => edgesOf(span, EDGE_ROWS)))].sort((a, b) => a - b);
  for (const [at, index] of indexes.entries()) {
    if (index >= file.lineCount) return;
    const from = (indexes[at - 1] ?? index) + 1;
    const skipsInside = from < index && spans.some(({ start, end }) => start < from && end > index);
    const heading = skipsInside ? `[lines ${from + 1}-${index} of this match are not shown]` : undefined;
    yield { line: anchoredLine(file, index), matches: starts.get(index) ?? 0, heading };
  }
}

export async function run(input: unknown, workspace: Workspace, call: Call): Promise<ToolResult<AstSearchValue>> {
  const args = createArgumentReader(input);
  const query = {
    pattern: args.required("pattern"),
    lang: args.optional("lang"),
    limit: args.integer("limit", 1) ?? DEFAULT_LIMIT,
  };
  const root = workspace.resolve(args.optional("path") ?? ".");
  const stats = await statExisting(root, workspace);
  if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
  const found = await searchStructure({ ...query, path: root.absolute, signal: call.signal, decode });

  const listing = createSearchListing(PAGE, workspace, call);
  const problems = [...found.warnings];
  for (const { path: absolute, ranges } of found.files) {
    if (listing.isFull()) break;
    try {
      const path = workspace.locate(absolute);
      const { snapshot } = workspace.load(path);
      if (snapshot) listing.addFile(path, snapshot, rowsOf(snapshot.file, ranges));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      problems.push(error.message);
    }
  }

  const { totalMatches } = found;
  const warnings = searchWarnings(problems);
  const { text, items, matches, full } = listing.finish((shown) => [
    ...(totalMatches === 0 ? ["No matches."] : cutNote(shown.matches, totalMatches, shown.full)),
    ...formatWarnings(warnings),
  ]);
  const files = found.files.flatMap(({ path, ranges }) => {
    const lines = items.flatMap((item) => (item.path.absolute === path && item.row ? [item.row.line] : []));
    const spans = mergeSpans(ranges.filter(({ startLine }) => startLine <= (lines.at(-1)?.line ?? 0)).map(spanOf));
    return lines.length > 0
      ? [{ path, ranges: spans.map(({ start, end }) => ({ startLine: start + 1, endLine: end })), lines }]
      : [];
  });
  const complete = found.complete && matches === totalMatches && !full && problems.length === 0;
  return { text, value: { tool: "ast_search", ok: true, files, totalMatches, complete, warnings } };
}
