// markdown-it takes time that grows with the square of some quotes: over a minute for 160 KB. This is one pass.
import type { Parser } from "../findings.ts";
import { linesWithOffsets } from "../line-index.ts";
import { collectHeadings } from "./headings.ts";

const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\r?\n(?=\S)[\s\S]*?\n(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)/;
const FENCE = /^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})/;
const RAW_HTML = /^ {0,3}<(!--|(?:pre|script|style|textarea)\b)/i;
const OTHER_BLOCK = /^ {0,3}(?:[-*+][ \t]|\d+[.)][ \t]|[>|<])/;

/** A test for the line that ends the fence or HTML block that `line` opens. */
function closerOf(line: string): ((line: string) => boolean) | undefined {
  const fence = FENCE.exec(line);
  if (fence?.[1]) {
    const marks = fence[1];
    const maxIndent = fence[0].length - marks.length + 3;
    return (next) => {
      const [, indent = "", run = ""] = /^([ \t]*)(`+|~+)[ \t]*$/.exec(next) ?? [];
      return indent.length <= maxIndent && run.startsWith(marks);
    };
  }
  const tag = RAW_HTML.exec(line)?.[1]?.toLowerCase();
  if (!tag) return undefined;
  const closes = (next: string) => next.toLowerCase().includes(tag === "!--" ? "-->" : `</${tag}>`);
  return closes(line) ? undefined : closes;
}

export const parse: Parser = ({ text }) => {
  const { declarations, add } = collectHeadings(text);
  const bodyStart = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  let closes: ReturnType<typeof closerOf>;
  /** The paragraph that an underline would turn into a heading; "other" within a list, quote or table. */
  let paragraph: number | "other" | undefined;

  const addHeading = (level: number, title: string, start: number) => add(level, title, start, `${"#".repeat(level)} `);

  for (const { line, start } of linesWithOffsets(text)) {
    if (start < bodyStart) continue;
    if (closes) {
      if (closes(line)) closes = undefined;
      continue;
    }
    closes = closerOf(line);
    const hashes = /^ {0,3}(#{1,6})(?:[ \t]|$)/.exec(line);
    const isRule = /^ {0,3}(?:=+|-+|\*{3,}|_{3,})[ \t]*$/.test(line);
    if (hashes?.[1]) {
      addHeading(
        hashes[1].length,
        line
          .slice(hashes[0].length)
          .trim()
          .replace(/(?:^|[ \t])#+$/, ""),
        start,
      );
    } else if (isRule && typeof paragraph === "number" && /[=-]/.test(line)) {
      addHeading(line.includes("=") ? 1 : 2, text.slice(paragraph, start), paragraph);
    }
    if (closes || hashes || isRule || !line.trim()) paragraph = undefined;
    else if (OTHER_BLOCK.test(line)) paragraph = "other";
    else paragraph ??= /^[ \t]/.test(line) ? "other" : start;
  }
  return { declarations };
};
