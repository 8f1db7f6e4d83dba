// Vue, Svelte, Astro and HTML: each script and style goes to its own parser.
import { type EmbeddedBlock, embeddedBlocks } from "../../search/structure/embedded.ts";
import { endingOf, languageOfFile } from "../../search/structure/languages.ts";
import type { Declaration, Extent, Findings, Lead, Parser, ParserProblem } from "../findings.ts";
import { createLineFinder, lineStarts } from "../line-index.ts";
import { shorten } from "../signature.ts";
import { parse as parseStyle } from "./css.ts";
import { parse as parseScript } from "./script.ts";

const MAX_NOTED_BLOCKS = 8;
/** A page may be a server's template, whose scripts are code only once it is rendered. */
const TEMPLATE = /\{[{%#]|<[%?]|\[\[|^\s*@\w|[=(,:]\s*[@$#][{(A-Z]/m;

function moved<T extends Extent>(item: T, by: number): T {
  return { ...item, start: item.start + by, end: item.end + by };
}

function noteOn(text: string, blocks: EmbeddedBlock[]): string {
  const lineOf = createLineFinder(lineStarts(text));
  const noted = blocks.slice(0, MAX_NOTED_BLOCKS).map(({ tag, outer, language, dialect }) => {
    const [first, last] = [lineOf(outer.start), lineOf(outer.end - 1)];
    const unparsed = !language && dialect ? ` (${shorten(dialect, 30)}, not parsed)` : "";
    return `${tag} ${first}${last > first ? `-${last}` : ""}${unparsed}`;
  });
  return [...noted, ...(blocks.length > noted.length ? [`${blocks.length - noted.length} more`] : [])].join(", ");
}

export const parse: Parser = async ({ path, text, signal }) => {
  const host = languageOfFile(path) ?? "html";
  const blocks = embeddedBlocks(text, host).filter(({ inner }) => text.slice(inner.start, inner.end).trim());
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: ParserProblem[] = [];

  function add(findings: Findings | undefined, code: string, by: number): void {
    const doubt = host === "html" && TEMPLATE.test(code) && { doubtful: true as const };
    for (const found of findings?.declarations ?? []) {
      declarations.push({ ...moved(found, by), nameAt: (found.nameAt ?? found.start) + by });
    }
    for (const lead of findings?.leads ?? []) leads.push(moved(lead, by));
    for (const { at, end, ...problem } of findings?.problems ?? []) {
      problems.push({ ...problem, at: at + by, ...(end !== undefined && { end: end + by }), ...doubt });
    }
  }

  for (const { tag, outer, inner, language, unclosed } of blocks) {
    const code = text.slice(inner.start, inner.end);
    if (unclosed) problems.push({ at: outer.start, message: `<${tag}> is never closed` });
    if (tag === "template") {
      declarations.push({ kind: "section", name: tag, signature: tag, ...outer });
    } else if (language) {
      const parser = language === "css" ? parseStyle : parseScript;
      add(await parser({ path: `${tag}.${endingOf(language)}`, text: code, signal }), code, inner.start);
    }
  }
  return { declarations, leads, problems, note: noteOn(text, blocks) || undefined };
};
