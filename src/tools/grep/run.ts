import { plural } from "../../base/plural.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Version } from "../../change/version.ts";
import { type Block, type Delivery, type ListBlock, note, type RowsBlock } from "../../report/blocks.ts";
import { budgetOf } from "../../report/fit.ts";
import {
  type FileMatches,
  findIgnoredMatch,
  globSelectsNothing,
  searchText,
  type TextQuery,
  type TextSource,
} from "../../search/text-search.ts";
import { assertRegularFile, MAX_FILE_BYTES, statPath } from "../../text/disk.ts";
import type { Files } from "../../workspace/files.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { statExisting } from "../shared/existing-path.ts";
import { countMatches, cutNote, searchWarnings } from "../shared/search-listing.ts";
import type { grep } from "./declaration.ts";
import { type RowOptions, rowsOfMatches } from "./rows.ts";

type Fields = FieldsOf<typeof grep>;

interface Search {
  found: FileMatches<Version>[];
  problems: string[];
  limit: number;
}

const DEFAULT_LIMIT = 100;

const totalOf = (found: FileMatches[]) => found.reduce((sum, { count }) => sum + count, 0);

async function explainNoMatch(query: TextQuery, files: Files): Promise<string> {
  const ignored = query.isFolder ? await findIgnoredMatch(query) : undefined;
  if (ignored?.path)
    return `No matches, except in ignored files such as ${files.show(ignored.path)}. Give such a file or its folder as path.`;
  if (query.glob && (await globSelectsNothing(query)))
    return "No matches: no file fits the glob. For several kinds, write *.{a,b}.";
  return ignored?.timedOut
    ? "No matches. Ignored files were not searched: give one, or its folder, as path."
    : "No matches.";
}

/** Hits are found in the very version whose rows are shown. */
function sourceOf(files: Files): TextSource<Version> {
  return {
    load(path) {
      const { version, isBinary } = files.load(files.locate(path));
      return isBinary ? undefined : version;
    },
    isReadByName: () => false,
  };
}

async function listMatches(search: Search, options: RowOptions, context: ToolContext): Promise<Outcome<Fields>> {
  const { found, problems, limit } = search;
  const listed: RowsBlock[] = [];
  let room = Math.min(limit, context.settings.grep.maxLines);
  for (const { path, hits, loaded } of found) {
    if (room <= 0) break;
    try {
      const source = { path: context.files.locate(path), version: loaded };
      if (!loaded && statPath(source.path).size <= MAX_FILE_BYTES)
        throw new ToolError("binary-file", `${source.path.shown} matches, but is a binary file`);
      listed.push(await rowsOfMatches(source, hits, Math.min(room, hits.length), options, context));
      room -= hits.length;
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }
  const totalMatches = totalOf(found);
  function tell(delivery: Delivery): string | undefined {
    const { shown, full } = countMatches(listed, delivery);
    return full || totalMatches > limit ? cutNote(shown, totalMatches, full) : undefined;
  }
  return {
    blocks: [...listed, { kind: "tally", about: listed, tell }],
    value(delivery) {
      const records = listed.flatMap((block) =>
        delivery.rowsOf(block).map(({ line, anchor, raw, matches }) => ({
          path: block.source.path.absolute,
          line,
          anchor,
          kind: matches ? ("match" as const) : ("context" as const),
          raw,
        })),
      );
      const { shown, full } = countMatches(listed, delivery);
      return { totalMatches, records, complete: shown === totalMatches && !full && problems.length === 0 };
    },
  };
}

function listCounts({ found, problems, limit }: Search, files: Files): Outcome<Fields> {
  const totalMatches = totalOf(found);
  const list: ListBlock = {
    kind: "list",
    lines: found.slice(0, limit).map(({ path, count }) => `${files.show(path)}: ${count}`),
  };
  const total =
    totalMatches > 0 ? [note(`[${plural(totalMatches, "match", "matches")} in ${plural(found.length, "file")}]`)] : [];
  const tell = (delivery: Delivery) => cutNote(delivery.countOf(list), found.length, delivery.isCut(list), "files");
  return {
    blocks: [list, ...total, { kind: "tally", about: [list], tell }],
    value(delivery) {
      const counts = found.slice(0, delivery.countOf(list)).map(({ path, count }) => ({ path, matches: count }));
      return { totalMatches, records: [], complete: counts.length === found.length && problems.length === 0, counts };
    },
  };
}

export async function run(input: InputOf<typeof grep>, context: ToolContext): Promise<Outcome<Fields>> {
  const { files, settings, signal } = context;
  const { pattern, glob, literal = false, ignoreCase = false, limit = DEFAULT_LIMIT, summary, scope } = input;
  const root = files.resolve(input.path ?? ".");
  const stats = await statExisting(root, files);
  if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
  const query: TextQuery = {
    pattern,
    literal,
    ignoreCase,
    glob,
    path: root.absolute,
    isFolder: stats.isDirectory(),
    cwd: files.cwd,
    limit: summary ? 0 : Math.min(limit, settings.grep.maxLines) + 1,
    signal,
  };

  const { files: found, problems } = await searchText(query, sourceOf(files));
  const search = { found, problems, limit };
  const { blocks, value } = summary
    ? listCounts(search, files)
    : await listMatches(search, { context: input.context ?? 0, scope }, context);
  const opening: Block[] = totalOf(found) === 0 ? [note(await explainNoMatch(query, files))] : [];
  return { blocks: [...blocks, ...opening, ...searchWarnings(problems)], budget: budgetOf(settings.grep), value };
}
