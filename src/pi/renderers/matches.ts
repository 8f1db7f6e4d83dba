import { plural } from "../../base/plural.ts";
import type { AstSearchValue, GrepRecord, GrepValue } from "../../tools/values.ts";
import { type Drawing, type Fields, type Scene, stringOf } from "./drawing.ts";
import { codeRows } from "./files.ts";
import type { Row } from "./layout.ts";
import { drawText } from "./messages.ts";
import { clean, type Pen } from "./pen.ts";

/** Of a minified line, this much is enough to tell what it is. */
const MAX_MATCH_CHARS = 400;
const MAX_PATTERN_CHARS = 200;

function summarize(pen: Pen, { totalMatches, complete }: GrepValue | AstSearchValue, files: number): string {
  const matches = plural(totalMatches, "match", "matches");
  return complete === false
    ? pen.paint("muted", `${matches}, `) + pen.paint("warning", "not all shown")
    : pen.paint("muted", `${matches} in ${plural(files, "file")}`);
}

/** Finds the words of a plain pattern. A real regex is never run here: it could take forever, and is not JavaScript's. */
function wordFinder({ pattern, literal, ignoreCase }: Fields): RegExp | undefined {
  const source = stringOf(pattern);
  const words = literal ? [source] : source.replaceAll("\\b", "").split("|");
  const isPlain = (word: string) => word !== "" && (literal || /^(?:[^\\^$.*+?()[\]{}]|\\[^\w<>])+$/.test(word));
  if (source.length > MAX_PATTERN_CHARS || !words.every(isPlain)) return undefined;
  return new RegExp(`(${literal ? source.replace(/\W/g, "\\$&") : source})`, ignoreCase ? "i" : "");
}

function paintRecord(pen: Pen, { raw, kind }: GrepRecord, finder: RegExp | undefined): string {
  const from = raw.length > MAX_MATCH_CHARS && finder ? Math.max(0, raw.search(finder) - MAX_MATCH_CHARS / 4) : 0;
  const to = from + MAX_MATCH_CHARS;
  const text = (from > 0 ? "…" : "") + raw.slice(from, to) + (to < raw.length ? "…" : "");
  if (kind === "context") return pen.paint("dim", text);
  const parts = finder ? text.split(finder) : [text];
  return parts.map((part, at) => (at % 2 ? pen.bold("warning", part) : pen.paint("text", part))).join("");
}

/** Each file's path, then its rows, for as many files as `limit` rows can hold. */
function byFile<Line>(pen: Pen, files: [string, Line[]][], draw: (path: string, lines: Line[]) => Row[]) {
  return {
    size: files.reduce((sum, [, lines]) => sum + 1 + lines.length, 0),
    rows(limit: number): Row[] {
      const rows: Row[] = [];
      for (const [path, lines] of files) {
        if (rows.length >= limit) break;
        const indented = draw(path, lines.slice(0, limit)).map((row) => ({ ...row, gutter: `  ${row.gutter}` }));
        rows.push({ text: pen.path(path) }, ...indented);
      }
      return rows;
    },
  };
}

export function drawGrep(value: GrepValue, scene: Scene): Drawing {
  const { pen, args } = scene;
  const { counts, records } = value;
  if (value.totalMatches === 0) return drawNoMatch(scene);
  if (counts) {
    const width = counts.reduce((most, { matches }) => Math.max(most, clean(matches).length), 0);
    return {
      summary: summarize(pen, value, counts.length),
      size: counts.length,
      rows: (limit) =>
        counts
          .slice(0, limit)
          .map(({ path, matches }) => ({ gutter: pen.gutter(matches, width), text: pen.path(path) })),
    };
  }
  const files = [...Map.groupBy(records, ({ path }) => path)];
  const finder = wordFinder(args);
  const width = records.reduce((most, { line }) => Math.max(most, clean(line).length), 0);
  return {
    summary: summarize(pen, value, files.length),
    ...byFile(pen, files, (_path, lines) =>
      lines.map((record) => ({ gutter: pen.gutter(record.line, width), text: paintRecord(pen, record, finder) })),
    ),
  };
}

export function drawAstSearch(value: AstSearchValue, scene: Scene): Drawing {
  const { pen } = scene;
  if (value.files.length === 0) return drawNoMatch(scene);
  return {
    summary: summarize(pen, value, value.files.length),
    ...byFile(
      pen,
      value.files.map(({ path, lines }) => [path, lines]),
      (path, lines) => codeRows(pen, path, lines),
    ),
  };
}

/** The text may say why nothing matched. Its warnings are drawn from the value. */
function drawNoMatch(scene: Scene): Drawing {
  return drawText({ ...scene, text: scene.text.replace(/^Warning: .*\n?/gm, "") });
}
