import { ToolError } from "../base/tool-error.ts";
import { escapeLine } from "../text/escape.ts";
import type { RipgrepRun } from "./ripgrep.ts";

export interface TextPattern {
  /** A line matches if any of these does. */
  pattern: string | string[];
  literal: boolean;
  ignoreCase: boolean;
  /** A match must be whole words. */
  word?: boolean;
}

export interface CompiledPattern {
  args: string[];
  /** The one run of bytes that it matches, if it is that simple. */
  needle: Buffer | undefined;
  /** Whether it can miss a line because ripgrep takes the bytes above ASCII for UTF-8. */
  dependsOnEncoding: boolean;
}

const MAX_PATTERN_CHARS = 16_384;
const SPECIAL = /[\\.+*?()|[\]{}^$]/g;
/** An escape, a class, a group's name, or a letter with its accents. */
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[xu]\{\w+\}|\\x\w\w|\\u\w{4}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]?|\(\?P?<\p{L}[^>]*>|[\u1100-\u11ff]+|\p{L}\p{M}*|./gsu;
const LINE_FEED = /^\[?\\(?:n|x0a|u000a|[xu]\{0*[aA]\}|x0A|u000A)\]?$/;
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

export function compilePattern({ pattern, literal, ignoreCase, word }: TextPattern): CompiledPattern {
  const given = [pattern].flat();
  const whole = given.join("");
  const isSound = whole.length <= MAX_PATTERN_CHARS && !/[\0\n]/.test(whole);
  const regexes = isSound ? given.map((one) => (literal ? one.replace(SPECIAL, "\\$&") : one)) : [];
  const tokens = regexes.flatMap(tokensOf);
  // ripgrep would hand a line feed to PCRE2, which silently matches nothing.
  if (!isSound || tokens.some((token) => LINE_FEED.test(token))) {
    throw new ToolError(
      "invalid-pattern",
      `A match cannot span lines, and a pattern has at most ${MAX_PATTERN_CHARS} characters and no NUL.`,
      { hint: "Search for one line, with context. \\r$ finds lines that end in CRLF." },
    );
  }
  const isAscii = !/[^\x00-\x7f]/.test(whole);
  const isPlain = given.length === 1 && whole !== "" && (literal || whole.search(SPECIAL) === -1);
  return {
    args: [
      // With --crlf, $ matches before a CR, but nothing matches the CR itself.
      ...(tokens.some((token) => CARRIAGE_RETURN.test(token)) ? [] : ["--crlf"]),
      "--engine=auto",
      ...(ignoreCase ? ["--ignore-case"] : []),
      ...(word ? ["--word-regexp"] : []),
      ...regexes.map((regex) => `--regexp=${isAscii ? regex : withBothSpellings(regex)}`),
    ],
    needle: isPlain && isAscii && !ignoreCase && !word ? Buffer.from(whole) : undefined,
    dependsOnEncoding:
      !isAscii || word === true || tokens.some((token) => /^(?:\.|\[\^|(?:\[.*)?\\[bBdDsSwWpPxuU<>])/.test(token)),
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
