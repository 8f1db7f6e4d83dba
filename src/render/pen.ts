import { getLanguageFromPath, highlightCode, type Theme, type ThemeColor } from "@earendil-works/pi-coding-agent";
import { escapeLine } from "../text/escape.ts";

const MAX_LINE_CHARS = 4000;
/** Highlighting blocks the screen, and Pi redraws every row when one key expands them all. */
const MAX_HIGHLIGHT_CHARS = 60_000;

/** Any value as one line that is safe to print and of bounded length. */
export function clean(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const clipped = text.length > MAX_LINE_CHARS ? `${text.slice(0, MAX_LINE_CHARS)}…` : text;
  return escapeLine(clipped.toWellFormed()).replaceAll("\t", "   ");
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

export interface Pen {
  paint(color: ThemeColor, value: unknown): string;
  bold(color: ThemeColor, value: unknown): string;
  inverse(color: ThemeColor, value: unknown): string;
  gutter(line: unknown, width: number, color?: ThemeColor): string;
  path(path: string): string;
  /** Lines in the colours of the language of `path`. */
  highlight(path: string, lines: string[]): string[];
}

/** Text from a call or a result reaches the screen through here, which is what keeps terminal codes out. */
export function createPen(theme: Theme, cwd: string): Pen {
  const paint = (color: ThemeColor, value: unknown) => theme.fg(color, clean(value));
  const gutter = (line: unknown, width: number, color: ThemeColor = "dim") =>
    paint(color, `${clean(line).padStart(width)} `);

  return {
    paint,
    gutter,
    bold: (color: ThemeColor, value: unknown) => theme.bold(paint(color, value)),
    inverse: (color: ThemeColor, value: unknown) => theme.inverse(paint(color, value)),

    path(path: string): string {
      const isInside = path.startsWith(cwd) && /^[\\/]./.test(path.slice(cwd.length));
      return paint("accent", isInside ? path.slice(cwd.length + 1) : path);
    },

    highlight(path, lines) {
      const texts = lines.map(clean);
      const language = getLanguageFromPath(path);
      let room = MAX_HIGHLIGHT_CHARS;
      const affordable = texts.filter((text) => {
        room -= text.length + 1;
        return room >= 0;
      });
      const highlighted = language && affordable.length > 0 ? highlightCode(affordable.join("\n"), language) : [];
      return texts.map((text, at) => highlighted[at] ?? theme.fg("toolOutput", text));
    },
  };
}
