import { ToolError } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";
import type { RipgrepRun } from "../processes/ripgrep.ts";

export interface TextPattern {
  /** A line matches if any of these does. */
  pattern: string | string[];
  literal: boolean;
  ignoreCase: boolean;
  /** A match must be whole words. */
  word?: boolean;
  /** A match may span lines, and `.` takes a line break too. A pattern that spells a line break spans lines anyway. */
  multiline?: boolean | undefined;
}

export interface CompiledPattern {
  args: string[];
  /** The one run of bytes that it matches, if it is that simple. */
  needle: Buffer | undefined;
  /** Whether it can miss a line because ripgrep takes the bytes above ASCII for UTF-8. */
  dependsOnEncoding: boolean;
  /** A match may span lines, so matches are counted, and not lines. */
  spansLines: boolean;
}

const MAX_PATTERN_CHARS = 16_384;
const SPECIAL = /[\\.+*?()|[\]{}^$]/g;
/** An escape, a class, a group's name, or a letter with its accents. */
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[xu]\{\w+\}|\\x\w\w|\\u\w{4}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]?|\(\?P?<\p{L}[^>]*>|[\u1100-\u11ff]+|\p{L}\p{M}*|./gsu;
const LINE_FEED = /^(?:\[(?!\^)(?:\\.|[^\\])*?)?(?:\n|\\(?:n|x0[aA]|u000[aA]|[xu]\{0*[aA]\}))/;
/** These are written only to take in line breaks. */
const ANY_CHARACTER = /^\[(?:\\s\\S|\\S\\s|\\d\\D|\\D\\d|\\w\\W|\\W\\w)\]$/;
const DOT_ALL = /(?<!\\)\(\?[imxU]*s[-imxU]*[:)]/;
const MAY_BE_LINE_FEED = /^(?:\.|\\[sWD]|\[.*\])$/s;
const CARRIAGE_RETURN = /^(?:\[(?!\^)(?:\\.|[^\\])*?)?(?:\r|\\(?:r|x0[dD]|u000[dD]|[xu]\{0*[dD]\}))/;

const tokensOf = (regex: string): string[] => regex.match(TOKEN) ?? [];

/** An accent may be stored in its letter or after it, and nobody can see which. */
function withBothSpellings(regex: string): string {
  const either = tokensOf(regex).map((token) => {
    const spellings = new Set(/^\p{L}/u.test(token) ? [token, token.normalize("NFC"), token.normalize("NFD")] : []);
    return spellings.size > 1 ? `(?:${[...spellings].join("|")})` : token;
  });
  const grown = either.join("");
  return grown.length <= MAX_PATTERN_CHARS ? grown : regex;
}

/** Where a pattern takes one line break, it takes a CRLF too. A repeated wildcard does that as it stands. */
function withEitherEnding(regex: string): string {
  const either = tokensOf(regex).map((token, at, tokens) => {
    const takesOne = LINE_FEED.test(token) || (MAY_BE_LINE_FEED.test(token) && !/^[*+]/.test(tokens[at + 1] ?? ""));
    return takesOne ? `(?:\\r?${token})` : token;
  });
  return either.join("");
}

export function compilePattern({ pattern, literal, ignoreCase, word, multiline }: TextPattern): CompiledPattern {
  const given = [pattern].flat();
  const whole = given.join("");
  if (whole.length > MAX_PATTERN_CHARS || whole.includes("\0")) {
    throw new ToolError("invalid-pattern", `A pattern has at most ${MAX_PATTERN_CHARS} characters, and no NUL.`, {
      hint: "Search for a part of it.",
    });
  }
  const regexes = given.map((one) => (literal ? one.replace(SPECIAL, "\\$&") : one).replace(/\r?\n/g, "\n"));
  const tokens = regexes.flatMap(tokensOf);
  const spansLines =
    multiline === true ||
    regexes.some((regex) => DOT_ALL.test(regex)) ||
    tokens.some((token) => LINE_FEED.test(token) || ANY_CHARACTER.test(token));
  const asksForReturn = tokens.some((token) => CARRIAGE_RETURN.test(token));
  const isAscii = !/[^\x00-\x7f]/.test(whole);
  const isPlain = given.length === 1 && whole !== "" && !spansLines && (literal || whole.search(SPECIAL) === -1);
  return {
    args: [
      // With --crlf, $ matches before a CR, but within one line nothing matches the CR itself.
      ...(asksForReturn ? [] : ["--crlf"]),
      "--engine=auto",
      ...(spansLines ? ["--multiline"] : []),
      ...(multiline ? ["--multiline-dotall"] : []),
      ...(ignoreCase ? ["--ignore-case"] : []),
      ...(word ? ["--word-regexp"] : []),
      ...regexes
        .map((regex) => (isAscii ? regex : withBothSpellings(regex)))
        .map((regex) => `--regexp=${spansLines && !asksForReturn ? withEitherEnding(regex) : regex}`),
    ],
    needle: isPlain && isAscii && !ignoreCase && !word ? Buffer.from(whole) : undefined,
    dependsOnEncoding:
      !isAscii || word === true || tokens.some((token) => /^(?:\.|\[\^|(?:\[.*)?\\[bBdDsSwWpPxuU<>])/.test(token)),
    spansLines,
  };
}

export function assertValidPattern({ exitCode, stderr }: RipgrepRun): void {
  if (
    exitCode !== 2 ||
    !/^rg: (?:regex |the literal |compiled regex|PCRE2: error compil|pattern contains)/.test(stderr)
  )
    return;
  const cause = /^error: (.*)/m.exec(stderr)?.[1] ?? stderr.trim().slice(0, 200);
  throw new ToolError("invalid-pattern", `The pattern is not a valid regex: ${escapeLine(cause)}.`, {
    hint: "Escape the special characters, or set literal:true.",
  });
}
