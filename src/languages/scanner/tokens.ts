import type { Extent, ParserProblem } from "../findings.ts";

/** Strings within the code within strings are followed this deep. */
const MAX_HOLE_DEPTH = 50;
const WORD = String.raw`[\p{L}_$][\p{L}\p{N}\p{M}_$]*|\x60[^\x60\n]{1,300}\x60`;
const SIGN = String.raw`::|->|=>|[=!<>]=|<<|&&|\|\||[^]`;
const COMMENT_MARK = /\/\*|\*\//g;

export interface Token extends Extent {
  type: "word" | "literal" | "sign" | "directive";
  /** Of a group, its opening bracket. Of a string, its opening quote. */
  text: string;
  /** No other token stands before it on its line. */
  opensLine: boolean;
  /** How far its line is indented. */
  indent: number;
  /** What a group holds, once brackets are paired. */
  inner?: Token[];
}

/** How a string goes on after its opening quote. */
export interface Quote {
  close: string;
  /** A backslash is text like any other. */
  raw?: boolean;
  multiline?: boolean;
  /** Opens code within the string, and ends with that code's opening bracket. */
  hole?: string;
  /** Signs that stand for themselves when written twice. */
  doubled?: string;
}

/** What hides brackets in a language with C's comments. Patterns are regular expressions without groups. */
export interface Lexicon {
  quotes: string;
  quoteOf(opener: string): Quote;
  /** Literals that one pattern matches whole, such as characters. */
  atoms: string;
  /** A preprocessor's line, from its `#`. */
  directive?: RegExp;
  nestedComments?: boolean;
}

export interface Lexed {
  tokens: Token[];
  comments: Extent[];
  problems: ParserProblem[];
}

export const CHARACTER = String.raw`'(?:[^'\\\n]|\\[^\n]){1,10}'`;

/** The column of a line's first sign, with a tab stop at every eighth. */
export function indentWidth(line: string): number {
  let column = 0;
  for (let at = 0; line[at] === " " || line[at] === "\t"; at++) column += line[at] === " " ? 1 : 8 - (column % 8);
  return column;
}

/** Spaces in place of `text`, so that every later offset stays as it is. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]+/g, (run) => " ".repeat(run.length));
}

/** `text` with each extent overwritten by `put`, or by nothing, and padded to its old length. */
export function overwrite(text: string, extents: (Extent & { put?: string })[]): string {
  let result = "";
  for (const { start, end, put = "" } of extents.toSorted((a, b) => a.start - b.start)) {
    const from = Math.max(start, result.length);
    if (end > from) result += text.slice(result.length, from) + put + blank(text.slice(from + put.length, end));
  }
  return result + text.slice(result.length);
}

function commentEnd(text: string, start: number, nested: boolean | undefined): number | undefined {
  if (!nested) {
    const close = text.indexOf("*/", start + 2);
    return close < 0 ? undefined : close + 2;
  }
  COMMENT_MARK.lastIndex = start + 2;
  for (let depth = 1; depth > 0; ) {
    const mark = COMMENT_MARK.exec(text);
    if (!mark) return undefined;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return COMMENT_MARK.lastIndex;
}

/** Splits code into tokens, in one pass. A string is one token, whatever code it holds. */
export function tokenize(text: string, lexicon: Lexicon): Lexed {
  const next = new RegExp(
    String.raw`(//[^\n]*|/\*)|(${lexicon.quotes})|(${lexicon.atoms}|\d\w*(?:['.]\d\w*){0,20})|(${WORD})|${SIGN}`,
    "uy",
  );
  function matchAt(at: number, pattern = next): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(text);
  }

  function holeEnd(from: number, opener: string, depth: number): number | undefined {
    const closer = opener === "(" ? ")" : "}";
    let at = from;
    for (let open = 1; open > 0; ) {
      const [found, comment, quote] = matchAt(at) ?? [];
      if (!found || depth > MAX_HOLE_DEPTH) return undefined;
      // A format such as `{when:d//M}` is likelier here than a comment.
      at += comment ? 1 : found.length;
      if (quote) at = stringEnd(at, lexicon.quoteOf(quote), depth + 1) ?? text.length;
      else if (found === opener) open++;
      else if (found === closer) open--;
    }
    return at;
  }

  function stringEnd(from: number, quote: Quote, depth: number): number | undefined {
    const { close, raw, multiline, hole, doubled } = quote;
    for (let at = from; at < text.length; ) {
      const char = text.charAt(at);
      if (doubled?.includes(char) && text[at + 1] === char) at += 2;
      else if (hole && text.startsWith(hole, at)) at = holeEnd(at + hole.length, hole.slice(-1), depth) ?? text.length;
      else if (char === "\\" && !raw) at += text[at + 1] === "\r" ? 3 : 2;
      // In `"""a""""`, the first of the four quotes is text.
      else if (text.startsWith(close, at) && !(close === '"""' && text[at + 3] === '"')) return at + close.length;
      else if (char === "\n" && !multiline) return at;
      else at++;
    }
    return undefined;
  }

  const lexed: Lexed = { tokens: [], comments: [], problems: [] };
  let [lineStart, indent, opensLine] = [0, 0, true];
  for (let start = 0; start < text.length; ) {
    const code = text.charCodeAt(start);
    if (code <= 32 || code === 0xa0 || code === 0xfeff) {
      start++;
      if (code === 10) [lineStart, opensLine] = [start, true];
      continue;
    }
    const directive = opensLine && code === 35 && lexicon.directive && matchAt(start, lexicon.directive);
    const [found = " ", comment, quote, atom, word] = directive || matchAt(start) || [];
    let end: number | undefined = start + found.length;
    if (comment === "/*") end = commentEnd(text, start, lexicon.nestedComments);
    else if (quote) end = stringEnd(end, lexicon.quoteOf(quote), 0);
    if (end === undefined) {
      end = text.length;
      lexed.problems.push({ at: start, end, message: `this ${comment ? "comment" : "string"} is never closed` });
    }
    if (comment) {
      lexed.comments.push({ start, end });
      const lastBreak = comment === "/*" ? text.slice(start, end).lastIndexOf("\n") : -1;
      if (lastBreak >= 0) [lineStart, opensLine] = [start + lastBreak + 1, true];
    } else {
      if (opensLine) indent = indentWidth(text.slice(lineStart, start));
      const type = directive ? "directive" : word ? "word" : quote || atom ? "literal" : "sign";
      lexed.tokens.push({ type, text: found, start, end, opensLine, indent, inner: undefined });
      opensLine = false;
    }
    start = end;
  }
  return lexed;
}
