import { basename } from "node:path";

/** Files in which indentation carries meaning. */
const INDENTED =
  /\.(?:py[iw]?|bzl|ya?ml|mk|mak|hs|elm|fsx?|nim|coffee|sass|styl|pug|haml|slim|gd|scala|mdx?|markdown|rst)$|^(?:gnu)?makefile(?:\.|$)/i;
/** Files in which a space between a word and a sign carries meaning, as in `a=1` or `key: value`. */
const SPACED = /\.(?:sh|bash|zsh|ksh|ya?ml|mk|mak|mdx?|markdown|rst|txt|html?|xml|env|ini)$|^[^.]*$|^\.[^.]*$/i;
/** Files in which every space is data. */
const VERBATIM = /\.(?:csv|tsv|diff|patch)$/i;
/** Files in which a line break is a space like any other, except after a comment or directive. */
const FREE_FORM = /\.(?:c|h|cc|cpp|cxx|hpp|cs|java|rs|php|jsonc?|s?css|less|sql|lua|[cm]?[jt]sx?)$/i;
const STYLES = /\.(?:s?css|less)$/i;

const STRING = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60]*\x60`;
/** Signs that become another operator when they touch. */
const OPERATOR = String.raw`[=!<>]==?|\+\+|--|&&|\|\||\?[?.]|\*\*|<<|>>|[-=]>|::|\.\.\.?|/[/*]|\*/|[-+*/%&|^:]=`;
const TOKEN = new RegExp(String.raw`${STRING}|[\p{L}\p{N}\p{M}_$]+|${OPERATOR}|[ \t\r\n]+|.`, "gsu");
/** After these, the end of the line ends something. */
const LINE_BOUND = /^(?:\/\/|#|--|\\)$/;
const ENDS_AT_BREAK = /^(?:return|throw|yield|break|continue)$/;

/** The tokens of a block, and those of its spaces that mean something. */
function meaningOf(name: string, text: string): string {
  const indented = INDENTED.test(name);
  const isStyle = STYLES.test(name);
  const [spaced, freeForm] = [SPACED.test(name), FREE_FORM.test(name)];
  const tokens = `\n${text}`.match(TOKEN) ?? [];
  const kept: string[] = [];
  let depth = 0;
  let lineBound = false;
  for (const [index, token] of tokens.entries()) {
    const [before = "", after] = [tokens[index - 1], tokens[index + 1]];
    if (!/^[ \t\r\n]/.test(token)) {
      kept.push(token);
      lineBound ||= LINE_BOUND.test(token);
      if (!spaced && !lineBound && /^[([]$/.test(token)) depth++;
      if (!spaced && !lineBound && /^[)\]]$/.test(token)) depth--;
    } else if (after === undefined) {
      break;
    } else if (token.includes("\n") && (lineBound || ENDS_AT_BREAK.test(before) || (!freeForm && depth <= 0))) {
      kept.push(indented && depth <= 0 ? token.slice(token.lastIndexOf("\n")) : "\n");
      lineBound = false;
    } else if (spaced || (isStyle && /[\w)\]&]$/.test(before) && /^[.#:[]/.test(after))) {
      kept.push(" ");
    }
  }
  return JSON.stringify(kept);
}

/** Whether a changed block differs only in spaces that mean nothing in its file. It sees no more than the block. */
export function classifyChange(path: string, removedText: string, addedText: string): "whitespace-only" | "semantic" {
  const name = basename(path);
  if (removedText.replace(/\s+/g, "") !== addedText.replace(/\s+/g, "")) return "semantic";
  const meaning = (text: string) => (VERBATIM.test(name) ? text.replaceAll("\r\n", "\n") : meaningOf(name, text));
  return meaning(removedText) === meaning(addedText) ? "whitespace-only" : "semantic";
}
