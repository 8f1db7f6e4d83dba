import type { Parser } from "../findings.ts";
import { linesWithOffsets } from "../line-index.ts";
import { collectHeadings } from "./headings.ts";

const SIGN = /^[!-/:-@[-`{-~]/;
/** A target for links, which belongs to the section below it. */
const LABEL = /^\.\. _.*:$/;
/** docutils takes a line this long for an underline even if the title is longer. */
const SURE_LENGTH = 4;

function isAdornment(line: string): boolean {
  return SIGN.test(line) && !line.replaceAll(line.charAt(0), "");
}

/** reStructuredText has no fixed levels: each new style of underline is one deeper than the last. */
export const parse: Parser = ({ text }) => {
  const lines = Array.from(linesWithOffsets(text), ({ line, start }) => ({ line: line.trimEnd(), start }));
  const lineAt = (index: number) => lines[index]?.line ?? "";
  const headings = collectHeadings(text);
  const styles: string[] = [];
  let startsBlock = true;
  let labelsAt: number | undefined;

  for (let index = 0; index < lines.length; index++) {
    const [line, start] = [lineAt(index), lines[index]?.start ?? 0];
    const hasOverline = isAdornment(line) && lineAt(index + 2) === line;
    const title = hasOverline ? lineAt(index + 1).trim() : line;
    const underline = lineAt(index + (hasOverline ? 2 : 1));
    const fits = isAdornment(underline) && underline.length >= Math.min(SURE_LENGTH, [...title].length);
    if (startsBlock && fits && /^(?!\.\. )\S/.test(title) && !isAdornment(title)) {
      const style = underline.charAt(0).repeat(hasOverline ? 2 : 1);
      headings.add(styles.indexOf(style) + 1 || styles.push(style), title, labelsAt ?? start);
      index += hasOverline ? 2 : 1;
      labelsAt = undefined;
    } else {
      if (line) labelsAt = LABEL.test(line) ? (labelsAt ?? start) : undefined;
      startsBlock = /^(?:$|\s|\.\. )/.test(line);
    }
  }
  return { declarations: headings.declarations };
};
