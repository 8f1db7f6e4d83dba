// Replacements by word, regex or syntax. They are found in decoded text, and applied to the file's bytes.
import { runInNewContext } from "node:vm";
import { lazy } from "../../../base/lazy.ts";
import { errnoOf, messageOf, ToolError } from "../../../base/tool-error.ts";
import { encodeText, tryEncodeText } from "../../../text/encoding.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { TextFile } from "../../../text/text-file.ts";
import type { Draft } from "../draft.ts";
import { type TextMatch, type TextSearch, WORD, wordEdgesOf } from "./replace-text.ts";

/** Offsets into the decoded text, whose lines all end in LF. */
interface Rewrite {
  start: number;
  end: number;
  replacement: string;
}

const REGEX_MS = 1000;

const loadRewriter = lazy(() => import("../../../search/structure/rewrite.ts"));

function compile(pattern: string): RegExp {
  const [, flags = "", source = pattern] = /^\(\?([ims]+)\)(.*)$/s.exec(pattern) ?? [];
  const all = [...new Set(`gm${flags}`)].join("");
  let fault: unknown;
  // The u flag matches whole characters, but forbids habits such as \- and \".
  for (const unicode of ["u", ""]) {
    try {
      return new RegExp(source.replaceAll("(?P<", "(?<"), all + unicode);
    } catch (error) {
      fault = error;
    }
  }
  throw new ToolError("invalid-pattern", `${escapeLine(messageOf(fault).slice(-200))}.`, {
    hint: "Mend the regex, or leave out match.",
  });
}

const REFERENCE = /\$\$|\$&|(?:\$<|\\g<)(\w+)>|\$\{(\w+)\}|\$(\d\d?)|\\([1-9])/g;

/** `${name}` and `\1` are also common in code, so they stay as they are if they name no group. */
function expand(template: string, match: RegExpMatchArray): string {
  return template.replace(REFERENCE, (written, angled?: string, braced?: string, digits?: string, escaped?: string) => {
    if (written === "$$" || written === "$&") return written === "$$" ? "$" : match[0];
    const key = angled ?? braced ?? digits ?? escaped ?? "";
    if (match.groups && key in match.groups) return match.groups[key] ?? "";
    if (Number(key) < match.length) return match[Number(key)] ?? "";
    if (digits && Number(key[0]) < match.length) return (match[Number(key[0])] ?? "") + key.slice(1);
    if (braced ?? escaped) return written;
    throw new ToolError("invalid-pattern", `new_text has ${written}, but the regex has no such group.`, {
      hint: "For a dollar sign, write $$.",
    });
  });
}

function rewriteByRegex(
  text: string,
  regex: RegExp,
  replace: (match: RegExpMatchArray) => string,
  limit: number,
): Rewrite[] {
  const rewrites: Rewrite[] = [];
  const search = () => {
    for (const match of text.matchAll(regex)) {
      // Past the last line break there is no line.
      if (rewrites.length >= limit || (match.index === text.length && (text === "" || text.endsWith("\n")))) return;
      rewrites.push({ start: match.index, end: match.index + match[0].length, replacement: replace(match) });
    }
  };
  try {
    // The only way to stop a regex that backtracks without end.
    runInNewContext("search()", { search }, { timeout: REGEX_MS + Math.ceil(text.length / 20_000) });
  } catch (error) {
    if (errnoOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && !(error instanceof RangeError)) throw error;
    throw new ToolError("timeout", "The regex ran too long, and was stopped.", {
      hint: "Take out nested repetition such as (a+)+.",
    });
  }
  return rewrites;
}

/** Turns rising offsets of the text that starts at the line `first` into those of the bytes. */
function createOffsetMapper(file: TextFile, first: number, shown: string): (offset: number) => number {
  let [line, lineStart, text, column, byte] = [first, 0, file.text(first), 0, file.start(first)];
  let checked = -1;
  return (offset) => {
    while (offset > lineStart + text.length) {
      lineStart += text.length + 1;
      line++;
      [text, column, byte] = [file.text(line), 0, file.start(line)];
    }
    if (checked !== line && !tryEncodeText(text, file.encoding)?.equals(file.content(line))) {
      throw new ToolError("unencodable-text", `Line ${line + 1} of ${shown} is not valid ${file.encoding.name}.`, {
        hint: "Change that line by its anchor, or by plain text.",
      });
    }
    checked = line;
    byte += encodeText(text.slice(column, offset - lineStart), file.encoding).length;
    column = offset - lineStart;
    return byte;
  };
}

export async function findPattern(
  draft: Draft,
  match: "word" | "regex" | "syntax",
  pattern: string,
  template: string,
  { limit, within }: Pick<TextSearch, "limit" | "within">,
): Promise<(TextMatch & { text: string })[]> {
  const { file, path, context } = draft;
  const { start: first, end: last } = within ?? { start: 0, end: file.lineCount };
  const decode = (start: number, end: number) => file.decode({ start, end }).replaceAll("\r\n", "\n");
  const text = decode(first, last);
  let rewrites: Rewrite[];
  if (match === "syntax") {
    const { rewriteStructure } = await loadRewriter();
    // Only the whole file can be parsed.
    const above = decode(0, first);
    const whole = above + text + decode(last, file.lineCount);
    const request = { path: path.absolute, text: whole, pattern, rewrite: template, signal: context.signal };
    const lines = { start: above.length, end: above.length + text.length };
    rewrites = (await rewriteStructure({ ...request, within: lines })).map((one) => ({
      ...one,
      start: one.start - above.length,
      end: one.end - above.length,
    }));
  } else if (match === "regex")
    rewrites = rewriteByRegex(text, compile(pattern), (found) => expand(template, found), limit);
  else {
    const { starts, ends } = wordEdgesOf(pattern);
    const literal = pattern.replaceAll("\r\n", "\n").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const source = `${starts ? `(?<!${WORD})` : ""}${literal}${ends ? `(?!${WORD})` : ""}`;
    rewrites = rewriteByRegex(text, new RegExp(source, "gu"), () => template, limit);
  }
  const toByte = createOffsetMapper(file, first, path.shown);
  return rewrites.map(({ start, end, replacement }) => ({ from: toByte(start), to: toByte(end), text: replacement }));
}
