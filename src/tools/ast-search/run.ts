import { ToolError } from "../../base/tool-error.ts";
import { type Block, type Delivery, type ListBlock, note, type RowsBlock } from "../../report/blocks.ts";
import { budgetOf } from "../../report/fit.ts";
import { languageNamed } from "../../search/structure/languages.ts";
import { searchStructure } from "../../search/structure/search.ts";
import type { Hit } from "../../search/text/find-lines.ts";
import { detectEncoding } from "../../text/detect-encoding.ts";
import { assertRegularFile } from "../../text/disk.ts";
import { isNotebook } from "../../text/paths.ts";
import { lineOf, MAX_LINE_CHARS, mergeSpans, PAGE } from "../../text/rows.ts";
import { TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import { asCells, inForm, usualForm } from "../../workspace/notebooks.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { statExisting } from "../shared/existing-path.ts";
import { rowsOfMatches, spanOfHit } from "../shared/match-rows.ts";
import { cutNote, noteLinks, searchWarnings } from "../shared/search-listing.ts";
import { programOf } from "../shared/structure.ts";
import type { astSearch } from "./declaration.ts";
import { namesOfMatches } from "./names.ts";

type Fields = FieldsOf<typeof astSearch>;

/** What is shown of one file's matches. */
interface Listing {
  path: string;
  block: RowsBlock | ListBlock;
  delivered(delivery: Delivery): { hits: Hit[] } & Pick<Fields["files"][number], "lines" | "symbols">;
}

const DEFAULT_LIMIT = 100;
/** File times come from a coarser clock than ours, and lag behind it by up to this. */
const CLOCK_LAG_MS = 12;
/** From this many rows on, it pays to know of the shorter form. */
const MANY_ROWS = 150;

async function listFile(
  open: OpenFile,
  hits: Hit[],
  scope: "symbol" | "name" | undefined,
  context: ToolContext,
): Promise<Listing> {
  const path = open.path.absolute;
  if (scope === "name") {
    const { block, groups } = await namesOfMatches(open, hits, context);
    const delivered = (delivery: Delivery) => {
      const shown = groups.slice(0, Math.max(0, delivery.countOf(block) - 1));
      return {
        hits: shown.flatMap(({ hits }) => hits),
        lines: [],
        symbols: shown.flatMap(({ symbol }) => symbol ?? []),
      };
    };
    return { path, block, delivered };
  }
  const options = { before: 0, after: 0, scope, width: MAX_LINE_CHARS };
  const block = await rowsOfMatches(open, hits, hits.length, options, context);
  const delivered = (delivery: Delivery) => {
    const lines = delivery.rowsOf(block).map(lineOf);
    return { hits: hits.filter(({ line }) => line <= (lines.at(-1)?.line ?? 0)), lines };
  };
  return { path, block, delivered };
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

export async function run(input: InputOf<typeof astSearch>, context: ToolContext): Promise<Outcome<Fields>> {
  const { files, signal, turn } = context;
  const { scope, lang, glob } = input;
  const root = files.resolve(input.path ?? ".");
  const stats = await statExisting(root, files);
  if (!stats.isDirectory()) assertRegularFile(stats, root.shown);
  const form = input.notebook ?? (lang && languageNamed(lang) === "json" ? "json" : usualForm(turn));
  const load = (absolute: string) => files.load(inForm(files.locate(absolute), form, files));
  function decode(bytes: Buffer, path: string): string | undefined {
    const encoding = detectEncoding(bytes, files.encodingOf(path));
    return encoding && new TextFile(bytes, encoding).decode();
  }
  const problems: string[] = [];
  function programIn(absolute: string) {
    if (form !== "cells" || !isNotebook(absolute)) return undefined;
    try {
      const cells = asCells(files.locate(absolute), files);
      if (typeof cells !== "string") {
        const { name, textOf } = programOf(cells);
        return { name, text: textOf(files.load(cells).version.file) };
      }
      problems.push(`The cells of ${files.show(absolute)} were not searched: ${cells}`);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      problems.push(error.message);
    }
    return "skipped" as const;
  }
  const query = { limit: DEFAULT_LIMIT, ...input, path: root.absolute, cwd: files.cwd, signal, decode, programIn };
  const startedAt = Date.now();
  const found = await searchStructure(query);
  problems.push(...found.warnings);

  const listings: Listing[] = [];
  for (const { path, ranges } of found.files.slice(0, PAGE.maxLines)) {
    try {
      const searchAgain = async () =>
        (await searchStructure({ ...query, path, limit: ranges.length })).files[0]?.ranges ?? [];
      const pinned = await pinMatches(ranges, startedAt, () => load(path), searchAgain);
      if (!pinned) problems.push(`${files.show(path)} matches, but keeps changing`);
      if (!pinned || pinned.open.isBinary || pinned.matches.length === 0) continue;
      const hits = pinned.matches.map(({ startLine, endLine }) => ({ line: startLine, endLine, column: 0 }));
      listings.push(await listFile(pinned.open, hits, scope, context));
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      problems.push(error.message);
    }
  }

  const { totalMatches } = found;
  const blocks = listings.map(({ block }) => block);
  const countShown = (delivery: Delivery) => listings.flatMap(({ delivered }) => delivered(delivery).hits).length;
  function tell(delivery: Delivery): string | undefined {
    const isLong = !scope && blocks.reduce((sum, block) => sum + delivery.countOf(block), 0) >= MANY_ROWS;
    const advice =
      isLong && turn.audience === "model" && '[scope:"name" gives only the symbols that hold the matches.]';
    const cut = cutNote(countShown(delivery), totalMatches, blocks.some(delivery.isCut));
    return [cut, advice].filter(Boolean).join("\n") || undefined;
  }
  const links = totalMatches === 0 && stats.isDirectory() ? await noteLinks(root.absolute, glob, context) : [];
  const closing: Block = totalMatches === 0 ? note("No matches.") : { kind: "tally", about: blocks, tell };
  return {
    blocks: [...blocks, closing, ...links, ...searchWarnings([...new Set(problems)])],
    budget: budgetOf(PAGE),
    value: (delivery) => ({
      files: listings.flatMap(({ path, delivered }) => {
        const { hits, ...shown } = delivered(delivery);
        const ranges = mergeSpans(hits.map(spanOfHit)).map(({ start, end }) => ({
          startLine: start + 1,
          endLine: end,
        }));
        return hits.length > 0 ? [{ path, ranges, ...shown }] : [];
      }),
      totalMatches,
      complete:
        found.complete &&
        countShown(delivery) === totalMatches &&
        !blocks.some(delivery.isCut) &&
        problems.length === 0,
    }),
  };
}
