import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import { type Block, type Delivery, type ListBlock, note, type RowsBlock } from "../../report/blocks.ts";
import { budgetOf } from "../../report/fit.ts";
import { explainNoMatch } from "../../search/text/no-match.ts";
import { type FileMatches, searchText, type TextMatches, type TextQuery } from "../../search/text/search.ts";
import { assertRegularFile, formatSize, MAX_FILE_BYTES, statPath } from "../../text/disk.ts";
import { hasLine, mergeSpans, NEVER_CLIPPED_CHARS } from "../../text/rows.ts";
import type { Span } from "../../text/text-file.ts";
import type { Files } from "../../workspace/files.ts";
import { usualForm } from "../../workspace/notebooks.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { statExisting } from "../shared/existing-path.ts";
import { type RowOptions, rowsOfMatches, spanOfHit } from "../shared/match-rows.ts";
import { countMatches, cutNote, noteLinks, searchWarnings } from "../shared/search-listing.ts";
import { type Loaded, textSourceOf } from "../shared/text-source.ts";
import type { grep } from "./declaration.ts";

type Fields = FieldsOf<typeof grep>;

interface Search {
  found: FileMatches<Loaded>[];
  problems: string[];
  limit: number;
}

const DEFAULT_LIMIT = 100;
const MAX_PATHS = 1000;

const totalOf = (found: FileMatches[]) => found.reduce((sum, { count }) => sum + count, 0);

async function listMatches(search: Search, options: RowOptions, context: ToolContext): Promise<Outcome<Fields>> {
  const { found, problems, limit } = search;
  const matched = new Map<RowsBlock, Span[]>();
  let room = Math.min(limit, context.settings.grep.maxLines);
  for (const { path, hits, loaded } of found) {
    if (room <= 0) break;
    try {
      const source = loaded ?? { path: context.files.locate(path), version: undefined };
      if (!loaded && statPath(source.path).size <= MAX_FILE_BYTES)
        throw new ToolError("binary-file", `${source.path.shown} matches, but is a binary file`);
      const block = await rowsOfMatches(source, hits, room, options, context);
      matched.set(block, mergeSpans(hits.slice(0, room).map(spanOfHit)));
      room -= hits.length;
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }
  const [listed, totalMatches] = [[...matched.keys()], totalOf(found)];
  function tell(delivery: Delivery): string | undefined {
    const { shown, full } = countMatches(listed, delivery);
    const byFile = found.length > listed.length ? " summary:true counts them by file." : "";
    return full || totalMatches > limit ? cutNote(shown, totalMatches, full, "matches", byFile) : undefined;
  }
  return {
    blocks: [...listed, { kind: "tally", about: listed, tell }],
    value(delivery) {
      const records = [...matched].flatMap(([block, spans]) =>
        delivery.rowsOf(block).map(({ line, anchor, raw }) => ({
          path: block.source.path.absolute,
          line,
          anchor,
          kind: hasLine(spans, line - 1) ? ("match" as const) : ("context" as const),
          raw,
        })),
      );
      const { shown, full } = countMatches(listed, delivery);
      return { totalMatches, records, complete: shown === totalMatches && !full && problems.length === 0 };
    },
  };
}

function listCounts({ found, problems, limit }: Search, namesOnly: boolean, files: Files): Outcome<Fields> {
  const totalMatches = totalOf(found);
  const list: ListBlock = {
    kind: "list",
    lines: found.slice(0, limit).map(({ path, count }) => files.show(path) + (namesOnly ? "" : `: ${count}`)),
  };
  const total =
    totalMatches > 0 && !namesOnly
      ? [note(`[${plural(totalMatches, "match", "matches")} in ${plural(found.length, "file")}]`)]
      : [];
  const tell = (delivery: Delivery) => cutNote(delivery.countOf(list), found.length, delivery.isCut(list), "files");
  return {
    blocks: [list, ...total, { kind: "tally", about: [list], tell }],
    value(delivery) {
      const counts = found.slice(0, delivery.countOf(list)).map(({ path, count }) => ({ path, matches: count }));
      return { totalMatches, records: [], complete: counts.length === found.length && problems.length === 0, counts };
    },
  };
}

async function queriesOf(input: InputOf<typeof grep>, limit: number, context: ToolContext): Promise<TextQuery[]> {
  const { files, signal } = context;
  const { glob, literal = false, ignoreCase = false, word, multiline, patterns = [], also = [] } = input;
  if (also.length >= MAX_PATHS)
    throw new ToolError("invalid-argument", `A call searches at most ${MAX_PATHS} paths.`, {
      hint: "Give their folder, with a glob.",
    });
  const common = {
    pattern: [input.pattern, ...patterns],
    literal,
    ignoreCase,
    word,
    multiline,
    glob,
    cwd: files.cwd,
    limit,
    signal,
  };
  const queries: TextQuery[] = [];
  for (const given of [...(input.path === undefined && also.length > 0 ? [] : [input.path ?? "."]), ...also]) {
    const root = files.resolve(given);
    // The host's guards have seen only the call's own path.
    if (also.includes(given)) await context.screenRead({ path: root.shown }, []);
    const stats = await statExisting(root, files);
    if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
    queries.push({ ...common, path: root.absolute, isFolder: stats.isDirectory() });
  }
  return queries;
}

function problemsOf({ gaveUp, unheld, problems }: TextMatches<Loaded>, files: Files): string[] {
  const about = (paths: string[], why: string) =>
    paths.length > 0 ? [`Not searched: ${listSome([...new Set(paths)].map(files.show), 5)}. ${why}`] : [];
  return [
    ...about(gaveUp, "The pattern backtracks too much there: remove nested repetition such as (a+)+, or look-around."),
    ...about(unheld, `A search across lines takes only text files of up to ${formatSize(MAX_FILE_BYTES)}.`),
    ...problems,
  ];
}

async function explain(queries: TextQuery[], results: TextMatches<Loaded>[], context: ToolContext): Promise<Block[]> {
  const { files } = context;
  const [causes, links] = [[] as string[], [] as Block[]];
  for (const [at, result] of results.slice(0, 3).entries()) {
    const query = queries[at] as TextQuery;
    const [cause, linked] = await Promise.all([
      explainNoMatch(query, result.matchedOnDisk, result.gaveUp.length + result.unheld.length === 0, files.show),
      query.isFolder ? noteLinks(query.path, query.glob, context) : [],
    ]);
    causes.push(cause);
    links.push(...linked);
  }
  const binaries = results.flatMap((result) => result.binaries);
  const [fullest] = causes.sort((a, b) => b.length - a.length);
  const skipped = `[Skipped as binary: ${listSome(binaries.map(files.show), 3)}]`;
  return [...(fullest ? [note(fullest)] : []), ...links, ...(binaries.length > 0 ? [note(skipped)] : [])];
}

export async function run(input: InputOf<typeof grep>, context: ToolContext): Promise<Outcome<Fields>> {
  const { files, settings } = context;
  const { limit = DEFAULT_LIMIT, namesOnly = false, scope, context: lines = 0, before = lines, after = lines } = input;
  const isList = input.summary || namesOnly;
  const queries = await queriesOf(input, isList ? 0 : Math.min(limit, settings.grep.maxLines) + 1, context);
  const source = textSourceOf(files, input.notebook ?? usualForm(context.turn));
  const results: TextMatches<Loaded>[] = [];
  for (const query of queries) results.push(await searchText(query, source));

  // A file under two of the paths counts once.
  const byPath = Map.groupBy(
    results.flatMap((result) => result.files),
    ({ path }) => path,
  );
  const found = [...byPath.values()].flatMap((same) => same.slice(0, 1));
  const problems = [...new Set(results.flatMap((result) => problemsOf(result, files)))];
  const search = { found, problems, limit };
  const { blocks, value } = isList
    ? listCounts(search, namesOnly, files)
    : await listMatches(search, { before, after, scope, width: NEVER_CLIPPED_CHARS }, context);
  const opening = found.length === 0 ? await explain(queries, results, context) : [];
  return { blocks: [...blocks, ...opening, ...searchWarnings(problems)], budget: budgetOf(settings.grep), value };
}
