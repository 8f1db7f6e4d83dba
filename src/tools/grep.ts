import { createArgumentReader } from "../base/arguments.ts";
import { plural } from "../base/plural.ts";
import { ToolError } from "../base/tool-error.ts";
import {
  type FileMatches,
  findIgnoredMatch,
  globSelectsNothing,
  searchText,
  type TextQuery,
} from "../search/text-search.ts";
import { assertRegularFile } from "../text/disk.ts";
import { statExisting } from "./existing-path.ts";
import { type RowOptions, rowsOfMatches } from "./grep-rows.ts";
import { createSearchListing, cutNote } from "./search-listing.ts";
import type { GrepRecord, GrepValue, ToolResult } from "./values.ts";
import { formatWarnings, searchWarnings } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 100;

type Listing = ReturnType<typeof createSearchListing>;

async function explainNoMatch(query: TextQuery, workspace: Workspace): Promise<string> {
  const ignored = query.isFolder ? await findIgnoredMatch(query) : undefined;
  if (ignored?.path)
    return `No matches, except in ignored files such as ${workspace.show(ignored.path)}. Give such a file or its folder as path.`;
  if (query.glob && (await globSelectsNothing(query)))
    return "No matches: no file fits the glob. For several kinds, write *.{a,b}.";
  return ignored?.timedOut
    ? "No matches. Ignored files were not searched: give one, or its folder, as path."
    : "No matches.";
}

/** Lists the first `limit` matches. Gives what kept a file from being shown. */
async function listMatches(
  listing: Listing,
  files: FileMatches[],
  limit: number,
  options: RowOptions,
  workspace: Workspace,
  call: Call,
): Promise<string[]> {
  const problems: string[] = [];
  let room = limit;
  for (const { path: absolute, hits } of files) {
    if (room <= 0 || listing.isFull()) break;
    try {
      const path = workspace.locate(absolute);
      const shown = Math.min(room, hits.length);
      const { snapshot, rows, isBinary } = await rowsOfMatches(path, hits, shown, options, workspace, call);
      if (isBinary) problems.push(`${path.shown} matches, but is a binary file`);
      else room -= shown;
      listing.addFile(path, snapshot, rows);
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }
  return problems;
}

export async function run(input: unknown, workspace: Workspace, call: Call): Promise<ToolResult<GrepValue>> {
  const args = createArgumentReader(input);
  const budget = workspace.settings.grep;
  const options = {
    context: args.integer("context", 0) ?? 0,
    bySymbol: args.choice("scope", ["symbol"]) !== undefined,
  };
  const [limit, summary] = [args.integer("limit", 1) ?? DEFAULT_LIMIT, args.flag("summary")];
  const root = workspace.resolve(args.optional("path") ?? ".");
  const stats = await statExisting(root, workspace);
  if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
  const query: TextQuery = {
    pattern: args.required("pattern"),
    literal: args.flag("literal"),
    ignoreCase: args.flag("ignoreCase"),
    glob: args.optional("glob"),
    path: root.absolute,
    isFolder: stats.isDirectory(),
    cwd: workspace.cwd,
    limit: summary ? 0 : Math.min(limit, budget.maxLines) + 1,
    signal: call.signal,
  };

  const { files, problems } = await searchText(query);
  const totalMatches = files.reduce((sum, { count }) => sum + count, 0);
  const listing = createSearchListing(budget, workspace, call);
  if (summary) {
    for (const { path, count } of files.slice(0, limit)) {
      const shown = workspace.show(path);
      if (!listing.addLine(`${shown}: ${count}`, { absolute: path, real: path, shown })) break;
    }
  } else problems.push(...(await listMatches(listing, files, limit, options, workspace, call)));

  const warnings = searchWarnings(problems);
  const opening = totalMatches === 0 ? [await explainNoMatch(query, workspace)] : [];
  const { text, items, matches, full } = listing.finish((shown) => [
    ...opening,
    ...(summary && totalMatches > 0
      ? [`[${plural(totalMatches, "match", "matches")} in ${plural(files.length, "file")}]`]
      : []),
    ...(summary
      ? cutNote(shown.items, files.length, shown.full, "files")
      : shown.full || totalMatches > limit
        ? cutNote(shown.matches, totalMatches, shown.full)
        : []),
    ...formatWarnings(warnings),
  ]);
  const records = items.flatMap(({ path, row }): GrepRecord[] => {
    if (!row) return [];
    const { line, anchor, raw } = row.line;
    return [{ path: path.absolute, line, anchor, kind: row.matches > 0 ? "match" : "context", raw }];
  });
  const allShown = summary ? items.length === files.length : matches === totalMatches;
  const counts = summary && files.slice(0, items.length).map(({ path, count }) => ({ path, matches: count }));
  const complete = allShown && !full && problems.length === 0;
  return {
    text,
    value: { tool: "grep", ok: true, totalMatches, records, complete, ...(counts && { counts }), warnings },
  };
}
