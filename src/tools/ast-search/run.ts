import { ToolError } from "../../base/tool-error.ts";
import { type Block, type Delivery, note, type RowsBlock, type ShownRow } from "../../report/blocks.ts";
import { budgetOf } from "../../report/fit.ts";
import { searchStructure } from "../../search/structure-search.ts";
import { detectEncoding } from "../../text/detect-encoding.ts";
import { assertRegularFile } from "../../text/disk.ts";
import { anchoredLine, edgesOf, lineOf, mergeSpans, PAGE } from "../../text/rows.ts";
import { type Span, TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { statExisting } from "../shared/existing-path.ts";
import { countMatches, cutNote, searchWarnings } from "../shared/search-listing.ts";
import { spanOf } from "../shared/structure.ts";
import type { astSearch } from "./declaration.ts";

const DEFAULT_LIMIT = 100;
/** Of a longer match, both ends are enough to replace or move it. */
const EDGE_ROWS = 30;
/** File times come from a coarser clock than ours, and lag behind it by up to this. */
const CLOCK_LAG_MS = 12;

function* rowsOf(file: TextFile, spans: Span[]): Generator<ShownRow> {
  const starts = new Map<number, number>();
  for (const { start } of spans) starts.set(start, (starts.get(start) ?? 0) + 1);
  const indexes = [...new Set(spans.flatMap((span) => edgesOf(span, EDGE_ROWS)))].sort((a, b) => a - b);
  for (const [at, index] of indexes.entries()) {
    if (index >= file.lineCount) return;
    const from = (indexes[at - 1] ?? index) + 1;
    const skipsInside = from < index && spans.some(({ start, end }) => start < from && end > index);
    const heading = skipsInside ? `[lines ${from + 1}-${index} of this match are not shown]` : undefined;
    yield { ...anchoredLine(file, index), matches: starts.get(index) ?? 0, heading };
  }
}

/** A version and the matches in that very version, so that no row pairs one version's number with another's text. */
async function pinMatches<Matches>(
  first: Matches,
  searchedAt: number,
  load: () => OpenFile,
  searchAgain: () => Promise<Matches>,
) {
  let open = load();
  if (Number(open.stats?.ctimeMs) < searchedAt - CLOCK_LAG_MS) return { matches: first, open };
  for (let attempt = 0; attempt < 3; attempt++) {
    const [before, matches] = [open, await searchAgain()];
    open = load();
    if (before.version.id === open.version.id && before.stats?.ctimeNs === open.stats?.ctimeNs)
      return { matches, open };
  }
  return undefined;
}

export async function run(
  input: InputOf<typeof astSearch>,
  { files, signal }: ToolContext,
): Promise<Outcome<FieldsOf<typeof astSearch>>> {
  const root = files.resolve(input.path ?? ".");
  const stats = await statExisting(root, files);
  if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
  function decode(bytes: Buffer, path: string): string | undefined {
    const encoding = detectEncoding(bytes, files.encodingOf(path));
    return encoding && new TextFile(bytes, encoding).decode();
  }
  const query = { limit: DEFAULT_LIMIT, ...input, path: root.absolute, cwd: files.cwd, signal, decode };
  const startedAt = Date.now();
  const found = await searchStructure(query);

  const listed = new Map<RowsBlock, Span[]>();
  const problems = [...found.warnings];
  for (const { path: absolute, ranges } of found.files.slice(0, PAGE.maxLines)) {
    try {
      const path = files.locate(absolute);
      const searchAgain = async () =>
        (await searchStructure({ ...query, path: absolute, limit: ranges.length })).files[0]?.ranges ?? [];
      const pinned = await pinMatches(ranges, startedAt, () => files.load(path), searchAgain);
      if (!pinned) problems.push(`${path.shown} matches, but keeps changing`);
      if (!pinned || pinned.open.isBinary) continue;
      const [source, spans] = [pinned.open, pinned.matches.map(spanOf)];
      listed.set({ kind: "rows", source, as: "glimpse", named: true, rows: rowsOf(source.version.file, spans) }, spans);
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }

  const { totalMatches } = found;
  const rows = [...listed.keys()];
  function tell(delivery: Delivery): string | undefined {
    const { shown, full } = countMatches(rows, delivery);
    return cutNote(shown, totalMatches, full);
  }
  const closing: Block = totalMatches === 0 ? note("No matches.") : { kind: "tally", about: rows, tell };
  return {
    blocks: [...rows, closing, ...searchWarnings(problems)],
    budget: budgetOf(PAGE),
    value(delivery) {
      const shownFiles = [...listed].flatMap(([block, spans]) => {
        const lines = delivery.rowsOf(block).map(lineOf);
        const merged = mergeSpans(spans.filter(({ start }) => start < (lines.at(-1)?.line ?? 0)));
        const ranges = merged.map(({ start, end }) => ({ startLine: start + 1, endLine: end }));
        return lines.length > 0 ? [{ path: block.source.path.absolute, ranges, lines }] : [];
      });
      const { shown, full } = countMatches(rows, delivery);
      return {
        files: shownFiles,
        totalMatches,
        complete: found.complete && shown === totalMatches && !full && problems.length === 0,
      };
    },
  };
}
