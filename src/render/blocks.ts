// Draws any tool's blocks. A tool needs no code here, though a few have a better summary.
import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { WARNING_LABEL } from "../report/row-format.ts";
import type { StoredBlock } from "../report/stored.ts";
import type { Drawing, Scene } from "./drawing.ts";
import { type Fields, stringOf } from "./fields.ts";
import type { ScreenRow } from "./layout.ts";
import type { Pen } from "./pen.ts";

const MAX_PATTERN_CHARS = 200;

const COLOURS: Partial<Record<StoredBlock["kind"], ThemeColor>> = { file: "accent", marked: "warning" };

/** Finds the words of a plain pattern. A real regex is never run here: it could take forever, and is not JavaScript's. */
export function wordFinder({ pattern, literal, ignoreCase }: Fields): RegExp | undefined {
  const source = stringOf(pattern);
  const words = literal ? [source] : source.replaceAll("\\b", "").split("|");
  const isPlain = (word: string) => word !== "" && (literal || /^(?:[^\\^$.*+?()[\]{}]|\\[^\w<>])+$/.test(word));
  if (source.length > MAX_PATTERN_CHARS || !words.every(isPlain)) return undefined;
  return new RegExp(`(${literal ? source.replace(/\W/g, "\\$&") : source})`, ignoreCase ? "i" : "");
}

function markWords(pen: Pen, text: string, finder: RegExp): string {
  return text
    .split(finder)
    .map((part, at) => (at % 2 ? pen.bold("warning", part) : pen.paint("text", part)))
    .join("");
}

/** All but the warnings, which have a place of their own. With `finder`, its words stand out in rows, and not the syntax. */
export function drawBlocks({ pen, args, blocks: all }: Scene, finder?: RegExp): Drawing {
  const blocks = all.filter(({ kind }) => kind !== "warning");
  const lastLine = blocks.reduce(
    (most, { firstLine = 0, lines }) => Math.max(most, firstLine && firstLine + lines.length - 1),
    0,
  );
  const width = String(lastLine).length + (blocks.some(({ kind }) => kind === "marked" || kind === "file") ? 2 : 0);
  return {
    size: blocks.reduce((sum, { lines }) => sum + lines.length, 0),
    rows(limit) {
      const rows: ScreenRow[] = [];
      let path = stringOf(args.path);
      for (const { kind, firstLine, ...block } of blocks) {
        const lines = block.lines.slice(0, limit - rows.length);
        if (kind === "file") path = lines.at(-1) ?? path;
        const code = kind === "rows" && !finder ? pen.highlight(path, lines) : [];
        lines.forEach((line, at) => {
          const colour = COLOURS[kind] ?? (kind === "list" && line.endsWith("/") ? "accent" : "toolOutput");
          const text = code[at] ?? (kind === "rows" && finder ? markWords(pen, line, finder) : pen.paint(colour, line));
          if (firstLine === undefined) rows.push({ text });
          else if (kind === "marked")
            rows.push({ gutter: pen.gutter(`>${String(firstLine + at).padStart(width - 1)}`, 0, "warning"), text });
          else rows.push({ gutter: pen.gutter(firstLine + at, width), text });
        });
      }
      return rows;
    },
  };
}

export function warningRows({ pen, blocks }: Scene): ScreenRow[] {
  const lines = blocks.filter(({ kind }) => kind === "warning").flatMap((block) => block.lines);
  return lines.map((line) => ({
    gutter: pen.bold("warning", line.startsWith(WARNING_LABEL) ? "! " : "  "),
    text: pen.paint("warning", line.startsWith(WARNING_LABEL) ? line.slice(WARNING_LABEL.length) : line),
  }));
}
