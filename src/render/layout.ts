import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

/** One line of styled text. Where it wraps, it stays to the right of its gutter. */
export interface ScreenRow {
  gutter?: string;
  text: string;
}

/** Ends bold, italic, underline, inverse and colour. A full reset would also end the background of Pi's box. */
const END_STYLES = "\x1b[22;23;24;27;39m";
/** A gutter that leaves less than this is wrapped with its text. */
const MIN_TEXT_WIDTH = 8;

/** Pi stops with an error at a line wider than the terminal. */
export function cut(line: string, width: number): string {
  return visibleWidth(line) <= width ? line : truncateToWidth(line, width, "…").replaceAll("\x1b[0m", END_STYLES);
}

export function wrap({ gutter = "", text }: ScreenRow, width: number): string[] {
  const indent = visibleWidth(gutter);
  if (indent + visibleWidth(text) <= width) return [gutter + text];
  if (indent > 0 && width - indent < MIN_TEXT_WIDTH) return wrap({ text: gutter + text }, width);
  return wrapTextWithAnsi(text, Math.max(1, width - indent)).map((part, at) =>
    cut((at === 0 ? gutter : " ".repeat(indent)) + part + END_STYLES, width),
  );
}

/** Wraps rows into at most `maxLines` lines. `whole` counts the rows of which nothing is left out. */
export function fitWidth(rows: ScreenRow[], width: number, maxLines: number): { lines: string[]; whole: number } {
  const lines: string[] = [];
  let whole = 0;
  for (const row of rows) {
    if (lines.length >= maxLines) break;
    lines.push(...wrap(row, width));
    if (lines.length <= maxLines) whole++;
  }
  return { lines: lines.slice(0, maxLines), whole };
}

/** A component that draws once for each width, and not before it is on screen. */
export function createView(draw: (width: number) => string[]): Component {
  let drawn: { width: number; lines: string[] } | undefined;
  return {
    render(width) {
      if (drawn?.width !== width) drawn = { width, lines: draw(width) };
      return drawn.lines;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}
