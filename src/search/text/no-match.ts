// Why a search found nothing. Each cause is tried before it is named.

import { MAX_FILE_BYTES } from "../../text/disk.ts";
import { escapeLine } from "../../text/escape.ts";
import { isNotebook } from "../../text/paths.ts";
import { collectPaths, IGNORED_LOOK_MS } from "../files/list.ts";
import { runRipgrep } from "../processes/ripgrep.ts";
import { compilePattern, type TextPattern } from "./pattern.ts";
import { scopeOf, type TextQuery } from "./search.ts";

/** For a second look at what has just been searched. */
const LOOK_MS = 3000;

/** In POSIX grep these are special with a backslash, and plain without. */
const BASIC_REGEX = /\\[\\|(){}+?]|[|(){}+?]/g;

/** A file that matches, other than the `known` ones. */
async function look(query: TextQuery, known: string[], flags: string[] = [], timeoutMs = LOOK_MS) {
  const { args: pattern, spansLines } = compilePattern(query);
  const args = [
    "--files-with-matches",
    ...flags,
    ...pattern,
    ...(spansLines ? [`--max-filesize=${MAX_FILE_BYTES}`] : []),
  ];
  if (query.isFolder) {
    const { paths, timedOut } = await collectPaths(scopeOf(query), args, { limit: known.length + 1, timeoutMs });
    const skipped = new Set(known);
    return { path: paths.find((path) => !skipped.has(path)), timedOut };
  }
  const run = await runRipgrep([...args, "--", query.path], { signal: query.signal, timeoutMs, onRecord() {} });
  return { path: run.exitCode === 0 ? query.path : undefined, timedOut: run.timedOut };
}

/** What the caller may have meant, the likeliest first, and how to ask for it. */
function rereadings(query: TextPattern): [Partial<TextPattern>, string][] {
  const { pattern, literal, ignoreCase, word } = query;
  const given = [pattern].flat();
  const whole = given.join("");
  const rewritten = (change: (regex: string) => string): [Partial<TextPattern>, string] => {
    const pattern = given.map(change);
    const shown = escapeLine(pattern.join("|").slice(0, 200));
    return [{ pattern }, `A backslash makes | ( ) { } + ? plain characters here. The pattern ${shown}`];
  };
  const swap = (token: string) => (token === "\\\\" ? token : token.length === 2 ? token.slice(1) : `\\${token}`);
  const looksLikeRegex = /[\\.+*?()|[\]{}^$]/.test(whole);
  const offers: [boolean, [Partial<TextPattern>, string]][] = [
    [
      !literal && whole.includes("\\|"),
      rewritten((regex) => regex.replace(/\\./g, (one) => (one === "\\|" ? "|" : one))),
    ],
    [!literal && /\\[|({+?]/.test(whole), rewritten((regex) => regex.replace(BASIC_REGEX, swap))],
    [!literal && looksLikeRegex, [{ literal: true }, "The pattern was read as a regex. With literal:true it"]],
    [literal && looksLikeRegex, [{ literal: false }, "The pattern was read as plain text. Without literal it"]],
    [!ignoreCase && /\p{L}/u.test(whole), [{ ignoreCase: true }, "With ignoreCase:true the pattern"]],
    [word === true, [{ word: false }, "Within a longer word the pattern"]],
    [
      // Not for a dot, which would match somewhere further down in most files.
      !literal && /\\[sW]|\[\^/.test(whole) && !/(?<!\\)\.[*+]/.test(whole) && !compilePattern(query).spansLines,
      [{ multiline: true }, "Across lines, with multiline:true, the pattern"],
    ],
  ];
  return offers.filter(([applies]) => applies).map(([, offer]) => offer);
}

/** The text, if any, for a search with no match. `onDisk` are the files whose bytes match, though their rows do not. */
export async function explainNoMatch(
  query: TextQuery,
  onDisk: string[],
  isComplete: boolean,
  show: (path: string) => string,
): Promise<string> {
  const { isFolder, glob } = query;
  if (!isComplete) return isFolder ? "No matches in the files that could be searched." : "";
  const isNotebookFile = !isFolder && isNotebook(query.path);
  const notebook = isNotebookFile ? (await look(query, [])).path : onDisk.find(isNotebook);
  if (notebook)
    return `No matches, except in the outputs or metadata of ${show(notebook)}. Search those with notebook:"json".`;
  const readings = rereadings(query);
  const [ignored, listed, ...others] = await Promise.all([
    isFolder ? look(query, onDisk, ["--no-ignore"], IGNORED_LOOK_MS) : undefined,
    isFolder ? collectPaths(scopeOf(query), ["--files"], { limit: 1, timeoutMs: LOOK_MS }) : undefined,
    // A reading that is no valid pattern is not what was meant.
    ...readings.map(([change]) => look({ ...query, ...change }, onDisk).catch(() => undefined)),
  ]);
  const likeliest = others.findIndex((other) => other?.path);
  const hint = likeliest < 0 ? "" : ` ${readings[likeliest]?.[1]} matches in ${show(others[likeliest]?.path ?? "")}.`;
  if (ignored?.path)
    return `No matches, except in ignored files such as ${show(ignored.path)}. Give such a file or its folder as path.${hint}`;
  if (listed?.paths.length === 0 && !listed.timedOut) {
    return glob
      ? "No matches: no file fits the glob. For several kinds, write *.{a,b}."
      : "No matches: the folder has no files but ignored ones and links.";
  }
  const unsearched = ignored?.timedOut ? " Ignored files were not searched: give one, or its folder, as path." : "";
  return `No matches.${hint || unsearched}`;
}
