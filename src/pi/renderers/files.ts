import { plural } from "../../base/plural.ts";
import type { AnchoredLine, EntryType, FindValue, LsValue, MapSymbol, ReadValue } from "../../tools/values.ts";
import { type Drawing, type Scene, stringOf } from "./drawing.ts";
import type { Row } from "./layout.ts";
import { drawText } from "./messages.ts";
import { linesOf, type Pen } from "./pen.ts";

const WRITE_PREVIEW_LINES = 6;

export function codeRows(pen: Pen, path: string, lines: AnchoredLine[]): Row[] {
  return pen.code(
    path,
    lines.map(({ line, display }) => ({ line, text: display })),
  );
}

/** The lines of a `write` from index `start`, up to `end`. */
export function contentRows(pen: Pen, path: unknown, lines: string[], start: number, end?: number): Row[] {
  return pen.code(
    stringOf(path),
    lines.slice(start, end).map((text, at) => ({ line: start + at + 1, text })),
  );
}

function flatten(symbols: MapSymbol[], depth = 0): { symbol: MapSymbol; depth: number }[] {
  return symbols.flatMap((symbol) => [{ symbol, depth }, ...flatten(symbol.children, depth + 1)]);
}

function mapRows(pen: Pen, symbols: ReturnType<typeof flatten>, totalLines: number): Row[] {
  return symbols.map(({ symbol, depth }) => ({
    gutter: pen.gutter(`${symbol.startLine}-${symbol.endLine}`, 2 * String(totalLines).length + 1),
    text: pen.paint("toolOutput", "  ".repeat(depth) + (symbol.signature || symbol.name)),
  }));
}

function describeRead({ lines, range, symbol, bundle, encoding }: ReadValue): string[] {
  const { startLine, endLine, totalLines } = range;
  const isWhole = lines.length === totalLines;
  return [
    symbol ? `${symbol.kind} ${symbol.name}` : "",
    lines.length > 0 && !isWhole ? `lines ${startLine}-${endLine} of ${totalLines}` : "",
    lines.length > 0 && isWhole ? plural(totalLines, "line") : "",
    bundle?.length ? `${plural(bundle.length, "declaration")} that it uses` : "",
    encoding ?? "",
  ];
}

export function drawRead(value: ReadValue, scene: Scene): Drawing {
  const { pen } = scene;
  const { path, lines, map, bundle = [], entries, range, warnings } = value;
  // The value of a folder's read does not tell whether entries were left out, but its text does.
  if (entries) return { ...drawText(scene), summary: describeEntries(pen, entries.length), preview: 0 };
  if (lines.length === 0 && !map) return drawText(warnings.length > 0 ? { ...scene, text: "" } : scene);

  const symbols = flatten(map?.symbols ?? []);
  const facts = [...describeRead(value), map ? `map of ${plural(symbols.length, "symbol")}` : ""];
  const heading = (text: string) => ({ text: pen.bold("muted", text) });
  return {
    summary: pen.paint("muted", facts.filter(Boolean).join(", ")),
    size: bundle.reduce((sum, used) => sum + 1 + used.lines.length, lines.length + (map ? 1 + symbols.length : 0)),
    rows: (limit) => [
      ...codeRows(pen, path, lines.slice(0, limit)),
      ...bundle.flatMap((used) => [heading(`Uses ${used.symbol.name}`), ...codeRows(pen, path, used.lines)]),
      ...(map ? [heading("Map"), ...mapRows(pen, symbols.slice(0, limit), range.totalLines)] : []),
    ],
  };
}

export function drawWrite(_value: unknown, { pen, args, text }: Scene): Drawing {
  const lines = linesOf(stringOf(args.content));
  return {
    summary: pen.paint("muted", text.split("\n", 1)[0]),
    size: lines.length,
    rows: (limit) => contentRows(pen, args.path, lines, 0, limit),
    preview: WRITE_PREVIEW_LINES,
  };
}

function describeEntries(pen: Pen, shown: number, total = shown): string {
  const count = plural(total, "entry", "entries");
  return shown < total ? pen.paint("warning", `${shown} of ${count}`) : pen.paint("muted", count);
}

export function drawEntries({ entries, totalEntries }: LsValue | FindValue, scene: Scene): Drawing {
  const { pen } = scene;
  if (entries.length === 0) return drawText(scene);
  const paintEntry = (name: string, type: EntryType) =>
    type === "dir" ? pen.paint("accent", `${name}/`) : pen.paint("toolOutput", name);
  return {
    summary: describeEntries(pen, entries.length, totalEntries),
    size: entries.length,
    rows: (limit) =>
      entries
        .slice(0, limit)
        .map((entry) => ({ text: paintEntry("name" in entry ? entry.name : entry.path, entry.type) })),
  };
}
