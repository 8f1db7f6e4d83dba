// A folder's entries, its map, and the definitions below it.

import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import { DATA_KINDS, VALUE_KINDS } from "../../languages/kinds.ts";
import { fileLevelOf } from "../../outline/places.ts";
import type { Outline, SymbolMatch } from "../../outline/types.ts";
import { type Block, type ListBlock, note, warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import type { FilePath } from "../../text/paths.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { listFolder } from "../ls/run.ts";
import { searchWarnings } from "../shared/search-listing.ts";
import { describeSymbol, loadLookup, outlineOf } from "../shared/structure.ts";
import { extend, ignoredIn, type PagePart, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";
import { readSymbol } from "./symbols.ts";
import { rowSourceOf } from "./text.ts";
import { type Tree, treeOnDisk } from "./tree.ts";

/** About 3,000 tokens of paths and names. */
const MAP_CHARS = 10_000;
const MAX_MAPPED_FILES = 120;
const MAX_PARSED_FILES = 60;
const MAX_PARSE_MS = 10_000;
const MAX_DEFINITIONS_SHOWN = 8;
const DEFINING_WORD = String.raw`\b(?:def|class|function|fn|func|fun|struct|enum|interface|trait|type|const|let|var)\b[^=]{0,40}`;
const SIDE_FILE = /(?:^|[/_.-])(?:tests?|specs?|fixtures?|examples?|docs?|vendor|bench\w*)(?:[/_.-]|$)/i;

interface Parsed {
  open: OpenFile;
  outline: Outline;
}

/** Outlines files in the order given, for as long as the limits allow. */
async function parseSome(paths: string[], most: number, tree: Tree, context: ToolContext) {
  const outliner = await context.outliner();
  const [parsed, problems, deadline] = [[] as Parsed[], [] as string[], Date.now() + MAX_PARSE_MS];
  const known = paths.filter((path) => outliner.canOutline(path));
  let tried = 0;
  for (; tried < Math.min(most, known.length) && Date.now() < deadline; tried++) {
    try {
      const open = await tree.load(known[tried] ?? "");
      const outline = open.isBinary ? "it is binary" : await outlineOf(open.path, open.version.file, context);
      if (typeof outline === "string") problems.push(`${open.path.shown} has no map: ${outline}`);
      else parsed.push({ open, outline });
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }
  return { parsed, problems, untried: known.length - tried };
}

/** The longest first. Values and the keys of data files tell little of what a file is for. */
function mainSymbols({ symbols }: Outline): string[] {
  const main = fileLevelOf(symbols).filter(
    ({ kind, startLine, endLine }) => !DATA_KINDS.has(kind) && !(VALUE_KINDS.has(kind) && endLine - startLine < 3),
  );
  return [...new Set(main.sort((a, b) => b.endLine - b.startLine - (a.endLine - a.startLine)).map(({ name }) => name))];
}

/** A test's title is several words. */
const setApart = (name: string) => (/\s/.test(name) ? JSON.stringify(name) : name);

/** A row a file, under a row for its folder. */
function mapLines(entries: { shown: string; lineCount?: number; symbols: string[] }[], perFile: number): string[] {
  const byFolder = Map.groupBy(
    entries.toSorted((a, b) => (a.shown < b.shown ? -1 : 1)),
    ({ shown }) => shown.slice(0, shown.lastIndexOf("/") + 1),
  );
  return [...byFolder].flatMap(([folder, files]) => [
    folder || "./",
    ...files.map(({ shown, lineCount, symbols }) => {
      const more = symbols.length > perFile ? ` +${symbols.length - perFile}` : "";
      return escapeLine(
        ` ${shown.slice(folder.length)}${lineCount ? ` ${lineCount}` : ""}${symbols.length > 0 ? ":" : ""} ${symbols.slice(0, perFile).map(setApart).join(" ")}${more}`,
      ).trimEnd();
    }),
  ]);
}

async function mapFolder(folder: FilePath, tree: Tree, context: ToolContext): Promise<PagePart> {
  const { files } = context;
  const listing = await tree.files();
  const outliner = await context.outliner();
  const isCode = (path: string) => outliner.canOutline(path) && !/\.(?:jsonl?|ya?ml|toml|csv|md|lock|css)$/i.test(path);
  const rank = (path: string) =>
    (isCode(path) ? 0 : 200) +
    (SIDE_FILE.test(path.slice(folder.absolute.length)) ? 100 : 0) +
    path.split(/[/\\]/).length;
  const ranked = listing.files
    .map((path) => ({ path, rank: rank(path) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ path }) => path);
  const chosen = ranked.slice(0, MAX_MAPPED_FILES);
  const { parsed, problems, untried } = await parseSome(chosen.filter(isCode), MAX_MAPPED_FILES, tree, context);
  const byPath = new Map(parsed.map((one) => [one.open.path.absolute, one]));
  const entries = chosen.map((path) => {
    const { open, outline } = byPath.get(path) ?? {};
    return {
      path,
      shown: files.show(path),
      lineCount: open?.version.lineCount,
      symbols: outline ? mainSymbols(outline) : [],
    };
  });

  const size = (perFile: number) => mapLines(entries, perFile).join("\n").length;
  const perFile = [40, 20, 12, 8, 5, 3, 2].find((count) => size(count) <= MAP_CHARS) ?? 1;
  while (size(perFile) > MAP_CHARS) entries.pop();
  const rest = ranked.slice(entries.length).map((path) => files.show(path).replace(/[^/]*$/, "") || "./");
  const where = [...Map.groupBy(rest, (name) => name)]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([name, all]) => `${name} ${all.length}`);
  const leftOut = [
    ...(rest.length > 0 ? [`${plural(rest.length, "file")}, in ${listSome(where, 8)}`] : []),
    ...(untried > 0 ? [`the symbols of ${plural(untried, "file")}, for lack of time`] : []),
  ];
  const heading = `Map of ${folder.shown} (${plural(listing.files.length, "file")}; name, lines, longest symbols, +more; ignored files left out)`;
  const map: ListBlock = { kind: "map", lines: [heading, ...mapLines(entries, perFile)] };
  const blocks = [
    map,
    ...(leftOut.length > 0 ? [note(`[Left out: ${leftOut.join("; ")}]`)] : []),
    ...searchWarnings([...listing.problems, ...problems]),
  ];
  return withoutRows(folder, blocks, {
    files: entries.map(({ path, symbols }) => ({ path, symbols: symbols.slice(0, perFile) })),
  });
}

/** The files that hold one of the names, those that seem to define it first. */
async function filesNaming(selectors: string[], tree: Tree) {
  const names = selectors.map((selector) => {
    const name =
      selector
        .replace(/@\d+(?:-\d+)?$/, "")
        .split(/\.|::/)
        .at(-1) || selector;
    return `${/^\w/.test(name) ? "\\b" : ""}${name.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replaceAll("*", "\\w*")}${/\w$/.test(name) ? "\\b" : ""}`;
  });
  const pattern = `(?:${names.join("|")})`;
  const [likely, all] = await Promise.all([tree.filesMatching(DEFINING_WORD + pattern), tree.filesMatching(pattern)]);
  return { paths: [...new Set([...likely.files, ...all.files])], problems: all.problems };
}

async function readDefinitions(
  request: ReadRequest,
  list: string,
  tree: Tree,
  context: ToolContext,
): Promise<PagePart[]> {
  const folder = request.path;
  const { findSymbols, splitSelectors } = await loadLookup();
  const selectors = splitSelectors(list);
  const naming = await filesNaming(selectors, tree);
  const { parsed, problems, untried } = await parseSome(naming.paths, MAX_PARSED_FILES, tree, context);
  if (untried > 0)
    problems.unshift(
      `${plural(untried, "more file")} with that name in them were not looked at: name a smaller folder`,
    );

  const remarks: Block[] = [];
  const shown: (Parsed & { match: SymbolMatch })[] = [];
  for (const selector of selectors) {
    const all = parsed.flatMap((one) =>
      findSymbols(one.outline, selector).flatMap(({ lookup }) =>
        (lookup.kind === "found" ? [lookup.match] : lookup.kind === "ambiguous" ? lookup.candidates : []).map(
          (match) => ({ ...one, match }),
        ),
      ),
    );
    const inCode = all.filter(({ match }) => !DATA_KINDS.has(match.symbol.kind));
    const found = inCode.length > 0 ? inCode : all;
    const name = escapeLine(selector.slice(0, 200));
    if (found.length === 0) {
      const mentions = listSome(naming.paths.map(context.files.show), 5);
      remarks.push(
        warning(
          "symbol-not-found",
          `No file in ${folder.shown} defines "${name}".${mentions && selectors.length === 1 ? ` It is named in ${mentions}.` : ""}`,
        ),
      );
    } else if (found.length > MAX_DEFINITIONS_SHOWN) {
      const places = found.map(({ open, match }, at) => (at < 40 ? `${open.path.shown}#${describeSymbol(match)}` : ""));
      remarks.push(
        warning("ambiguous-symbol", `"${name}" has ${found.length} definitions:\n${listSome(places, 40, "\n")}`),
      );
    } else shown.push(...found);
  }
  const parts: PagePart[] = [];
  for (const { open, outline, match } of shown)
    parts.push(await readSymbol({ ...request, path: open.path }, rowSourceOf(open), open.version.file, outline, match));
  const unsearched = shown.length === 0 ? await tree.notesOnNothing() : [];
  const closing = [...remarks, ...unsearched, ...searchWarnings([...naming.problems, ...problems])];
  return [...parts.slice(0, -1), extend(parts.at(-1) ?? withoutRows(folder, []), closing)];
}

export async function readFolder(
  request: ReadRequest,
  context: ToolContext,
  tree = treeOnDisk(request.path, context),
): Promise<PagePart[]> {
  const { path, symbol, limit, map } = request;
  if (symbol) return readDefinitions(request, symbol, tree, context);
  const { blocks, value } = listFolder(path, await tree.entries(), context.files, limit);
  const ignored = ignoredIn(request, "a folder", "offset", "charOffset");
  if (!map)
    return [
      extend(withoutRows(path, []), [...blocks, ...ignored], (delivery) => ({ entries: value(delivery).entries })),
    ];
  const mapped = await mapFolder(path, tree, context);
  return [
    extend(mapped, ignored, (delivery) => ({ entries: value({ ...delivery, countOf: () => Infinity }).entries })),
  ];
}
