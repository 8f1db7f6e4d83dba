// What stands above a result's blocks, from its structured value.
import { plural } from "../base/plural.ts";
import type { ValueOf } from "../tools/index.ts";
import { drawBlocks, wordFinder } from "./blocks.ts";
import type { Drawing, Scene } from "./drawing.ts";
import { fieldsOf, stringOf } from "./fields.ts";
import type { ScreenRow } from "./layout.ts";
import { linesOf, type Pen } from "./pen.ts";

const PREVIEW_LINES = 8;
const WRITE_PREVIEW_LINES = 6;

/** For a result that has nothing to sum up. */
export function drawText(scene: Scene): Drawing {
  return { ...drawBlocks(scene), preview: PREVIEW_LINES };
}

/** A call that a hook blocked, or that Pi turned away, has only its text. */
export function drawFailure(scene: Scene): Drawing {
  const { pen, details } = scene;
  const { tool, error } = fieldsOf(details.ptcValue);
  const { code } = fieldsOf(error);
  const refused = (tool === "edit" || tool === "write") && code !== "partial-write";
  const { size, rows } = drawBlocks(scene);
  const cause = pen.paint("error", linesOf(scene.text)[0] ?? "");
  return {
    summary:
      pen.bold("error", refused ? "Refused" : "Failed") + (code ? pen.paint("muted", ` (${stringOf(code)})`) : ""),
    size,
    rows: (limit) => [{ text: cause }, ...rows(limit).slice(1)],
    preview: PREVIEW_LINES,
  };
}

type MapSymbols = { children: MapSymbols }[];
const countSymbols = (symbols: MapSymbols): number =>
  symbols.reduce((sum, { children }) => sum + 1 + countSymbols(children), 0);

export function drawRead(value: ValueOf<"read">, scene: Scene): Drawing {
  const { range, symbol, bundle, encoding, map, entries, also, files } = value;
  const { startLine, endLine, totalLines } = range;
  const facts = [
    symbol && `${symbol.kind} ${symbol.name}`,
    endLine > 0 &&
      (endLine - startLine + 1 === totalLines
        ? plural(totalLines, "line")
        : `lines ${startLine}-${endLine} of ${totalLines}`),
    bundle?.length && `${plural(bundle.length, "declaration")} that it uses`,
    encoding,
    map && `map of ${plural(countSymbols(map.symbols), "symbol")}`,
    files ? `map of ${plural(files.length, "file")}` : entries && plural(entries.length, "entry", "entries"),
    also && `and ${plural(also.length, "more place")}`,
  ].filter(Boolean);
  return facts.length > 0
    ? { ...drawBlocks(scene), summary: scene.pen.paint("muted", facts.join(", ")) }
    : drawText(scene);
}

export function drawMatches(value: ValueOf<"grep" | "ast_search">, scene: Scene): Drawing {
  const { pen, args } = scene;
  if (value.totalMatches === 0) return drawText(scene);
  const matches = plural(value.totalMatches, "match", "matches");
  // A stored value has no records, and one from before there were layouts has no blocks that name files.
  const listed = value.tool === "grep" ? (value.counts ?? value.records) : value.files;
  const names =
    listed?.map(({ path }) => path) ?? scene.blocks.flatMap(({ kind, lines }) => (kind === "file" ? lines : []));
  const files = new Set(names).size;
  const summary = value.complete
    ? pen.paint("muted", `${matches} in ${plural(files, "file")}`)
    : pen.paint("muted", `${matches}, `) + pen.paint("warning", "not all shown");
  return { ...drawBlocks(scene, value.tool === "grep" ? wordFinder(args) : undefined), summary };
}

export function drawEntries({ entries: { length }, totalEntries }: ValueOf<"ls" | "find">, scene: Scene): Drawing {
  const count = plural(totalEntries, "entry", "entries");
  const summary =
    length < totalEntries ? scene.pen.paint("warning", `${length} of ${count}`) : scene.pen.paint("muted", count);
  return length === 0 ? drawText(scene) : { ...drawBlocks(scene), summary };
}

/** The lines of a `write` from index `start`, up to `end`. */
export function contentRows(pen: Pen, path: unknown, lines: string[], start: number, end = lines.length): ScreenRow[] {
  const width = String(Math.min(end, lines.length)).length;
  return pen
    .highlight(stringOf(path), lines.slice(start, end))
    .map((text, at) => ({ gutter: pen.gutter(start + at + 1, width), text }));
}

export function drawWrite(_value: unknown, { pen, args, blocks }: Scene): Drawing {
  const lines = linesOf(stringOf(args.content));
  return {
    summary: pen.paint("muted", blocks[0]?.lines[0] ?? ""),
    size: lines.length,
    rows: (limit) => contentRows(pen, args.path, lines, 0, limit),
    preview: WRITE_PREVIEW_LINES,
  };
}
