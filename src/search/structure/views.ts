import { embeddedBlocks, HOST_LANGUAGES } from "./embedded.ts";
import { openMacros } from "./rust-macros.ts";

/** A text that ast-grep searches on behalf of a file. */
export interface CodeView {
  language: string;
  text: string;
  /** Where it stands in the file. */
  start: number;
  /** Whether a match counts, by its offsets in the view. Default: it does. */
  holds?(start: number, end: number): boolean;
  /** Where code that starts at this offset of the view starts in the original. Default: there too. */
  trueStart?(start: number): number;
}

export interface FileViews {
  views: CodeView[];
  /** The parts of the file that no view covers. */
  rest: string;
}

/** A file as one text for each grammar that it needs. `markup` has the tags of a page or component searched too. */
export function viewsOf(text: string, language: string, pattern: string, markup = pattern.startsWith("<")): FileViews {
  if (!HOST_LANGUAGES.has(language)) {
    const macros = language === "rust" ? openMacros(text, pattern) : undefined;
    return { views: [{ language, text, start: 0 }, ...(macros ? [{ language, start: 0, ...macros }] : [])], rest: "" };
  }
  const views: CodeView[] = markup ? [{ language: "html", text, start: 0 }] : [];
  const rest: string[] = [];
  let from = 0;
  for (const { language: grammar, inner } of embeddedBlocks(text, language)) {
    if (!grammar) continue;
    views.push({ language: grammar, text: text.slice(inner.start, inner.end), start: inner.start });
    rest.push(text.slice(from, inner.start));
    from = inner.end;
  }
  return { views, rest: pattern.startsWith("<") ? "" : rest.join("") + text.slice(from) };
}
