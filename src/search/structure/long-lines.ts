// ast-grep prints the whole line of every match and counts columns from its start, so on a minified file its time and
// memory grow with the square of the size. Such lines are broken up first, where a line break means nothing.

/** A shorter line is left alone. */
const LONG = 2000;
const PIECE = 200;

// A string that is never closed is a token too, lest the search for its end start again at each quote within it.
const DOUBLE = String.raw`"[^"\\]*(?:\\[\s\S][^"\\]*)*"?`;
const DOUBLE_LINE = String.raw`"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?`;
const SINGLE_LINE = String.raw`'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'`;
const TRIPLE = String.raw`"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)`;
const BLOCK_COMMENT = String.raw`/\*[\s\S]*?(?:\*/|$)`;
const SLASHES = String.raw`//[^\n]*|${BLOCK_COMMENT}`;
const HASH = String.raw`#[^\n]*`;
/** A slash starts a regular expression where no value stands before it. */
const REGEX = String.raw`/(?<=(?:[-+*%&|^!~?:=>,;([{}]|\b(?:return|typeof|case|in|of|void|else))\s{0,40}/)(?:[^/\\[\n]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)+/?`;

const SCRIPT = String.raw`${SLASHES}|${DOUBLE_LINE}|${SINGLE_LINE}|${REGEX}|[\x60{};,]`;
const BRACED = String.raw`${SLASHES}|${TRIPLE}|${DOUBLE_LINE}|${CHARACTER}|\x60[^\x60]*\x60|[{;,]`;
const PREPROCESSED = String.raw`#(?:\\\r?\n|[^\n])*|${BRACED}`;

/** Signs after which a line may break, and the strings and comments that hide them. */
const TOKENS: Record<string, string> = {
  c: PREPROCESSED,
  cpp: PREPROCESSED,
  csharp: PREPROCESSED,
  css: String.raw`${BLOCK_COMMENT}|${DOUBLE_LINE}|${SINGLE_LINE}|url\([^"'()]*\)|\\.|[{};]`,
  dart: `${BRACED}|${SINGLE_LINE}`,
  go: BRACED,
  html: ">(?=<)",
  java: BRACED,
  javascript: SCRIPT,
  json: `${SLASHES}|${DOUBLE_LINE}|,`,
  kotlin: BRACED,
  lua: String.raw`(?:--)?\[(=*)\[[\s\S]*?(?:\]\1\]|$)|--[^\n]*|${DOUBLE_LINE}|${SINGLE_LINE}|[;,]`,
  php: `${SLASHES}|${DOUBLE}|${SINGLE_LINE}|[{;,]`,
  python: String.raw`${HASH}|${TRIPLE}|${DOUBLE_LINE}|${SINGLE_LINE}|[()[\]{},]`,
  rust: `${SLASHES}|${DOUBLE}|${CHARACTER}|[{;,]`,
  scala: BRACED,
  solidity: `${BRACED}|${SINGLE_LINE}`,
  swift: BRACED,
  tsx: SCRIPT,
  typescript: SCRIPT,
  zig: BRACED,
};

/** The text of a template, up to its end or its next `${`. */
const TEMPLATE_TEXT = /[^`\\$]*(?:(?:\\[\s\S]|\$(?!\{))[^`\\$]*)*(`|\$\{)?/y;

/** The offsets at which the code may go on in a new line. */
function* breakPoints(text: string, language: string, source: string): Generator<number> {
  const tokens = new RegExp(source, "g");
  /** For each open brace of a script, whether a template goes on after it. */
  const braces: boolean[] = [];
  let depth = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token.length > 1 || `#"'`.includes(token)) continue;
    if (language === "python") {
      if (token !== ",") depth += "([{".includes(token) ? 1 : -1;
      else if (depth > 0) yield tokens.lastIndex;
    } else if (source === SCRIPT && (token === "`" || (token === "}" && braces.pop()))) {
      TEMPLATE_TEXT.lastIndex = tokens.lastIndex;
      if (TEMPLATE_TEXT.exec(text)?.[1] === "${") braces.push(true);
      tokens.lastIndex = TEMPLATE_TEXT.lastIndex;
    } else if (source !== SCRIPT || token !== "}") {
      if (source === SCRIPT && token === "{") braces.push(false);
      yield tokens.lastIndex;
    }
  }
}

/** Where the first long line at or after `from` starts and ends. `from` is the start of a line. */
function nextLongLine(text: string, from: number): { start: number; end: number } | undefined {
  for (let start = from; start + LONG < text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    if (end - start > LONG) return { start, end };
    start = end + 1;
  }
  return undefined;
}

export function hasLongLine(text: string): boolean {
  return nextLongLine(text, 0) !== undefined;
}

/** The offsets before which to put a line break, rising. */
export function* foldsOf(text: string, language: string): Generator<number> {
  const source = TOKENS[language];
  let line = nextLongLine(text, 0);
  if (!source || !line) return;
  let last = 0;
  for (const at of breakPoints(text, language, source)) {
    while (line && at >= line.end) line = nextLongLine(text, line.end + 1);
    if (!line) return;
    if (at - Math.max(last, line.start) < PIECE) continue;
    last = at;
    yield at;
  }
}
