import { ToolError } from "../../base/tool-error.ts";
import { type AstMatch, type AstNode, runAstGrep } from "../processes/ast-grep.ts";
import { unknownLanguage } from "./files.ts";
import { languageOfFile } from "./languages.ts";
import { prepareInput } from "./parser-input.ts";
import { assertSomeSound, compileStructure, type Form, requirePattern, type StructurePattern } from "./pattern.ts";
import { METAVARIABLE } from "./pattern-reading.ts";
import { OPENER } from "./pattern-rules.ts";
import { type Match, nameOfVariable, spelledPart } from "./rewrite-extent.ts";
import { fillTemplate, type Stretch } from "./rewrite-template.ts";
import { type CodeView, viewsOf } from "./views.ts";

const TIMEOUT_MS = 30_000;

export interface RewriteRequest {
  /** Tells the language. The file is not read. */
  path: string;
  text: string;
  pattern: string;
  /** The new code, in which the pattern's `$A` and `$$$B` stand for what they matched. */
  rewrite: string;
  /** Only matches that lie whole between these offsets count. */
  within?: Stretch;
  signal?: AbortSignal;
}

/** UTF-16 offsets into the text; `end` is exclusive. */
export interface SyntaxRewrite {
  start: number;
  end: number;
  replacement: string;
}

/** ast-grep would put nothing in place of a name that the pattern does not capture. */
function assertCaptured(pattern: string, rewrite: string): void {
  const captured = new Set(
    pattern
      .match(METAVARIABLE)
      ?.map(nameOfVariable)
      .filter((name) => /^[A-Z]/.test(name)),
  );
  // PHP's `$_GET` is plain code, unless the pattern uses it as a wildcard.
  const isCode = (variable: string) => /^\$_\w/.test(variable) && !pattern.includes(variable);
  const unknown = rewrite.match(METAVARIABLE)?.find((name) => !captured.has(nameOfVariable(name)) && !isCode(name));
  if (!unknown) return;
  throw new ToolError("invalid-pattern", `The new text uses ${unknown}, which the pattern does not capture.`, {
    hint: "Give it the same name in both, such as $A or $$$ARGS.",
  });
}

function matchOf(
  found: AstMatch,
  { bodyName }: Form,
  text: string,
  stretchOf: (first: AstNode, last?: AstNode) => Stretch,
): Match {
  const whole = stretchOf(found);
  const { single = {}, multi = {} } = found.metaVariables ?? {};
  const captures = new Map(Object.entries(single).map(([name, node]) => [name, stretchOf(node)]));
  for (const [name, nodes] of Object.entries(multi)) {
    captures.set(name, nodes[0] ? stretchOf(nodes[0], nodes.at(-1)) : { start: whole.start, end: whole.start });
  }
  const opener = captures.get(OPENER);
  if (!opener) return { ...whole, captures };
  const end = opener.end - opener.start > 1 ? opener.end : whole.end;
  const body = text.slice(opener.start + 1, end - 1);
  const start = end - 1 - body.trimStart().length;
  if (bodyName) captures.set(bodyName, { start, end: start + body.trim().length });
  return { start: whole.start, end, captures };
}

async function matchesIn(
  view: CodeView,
  { forms }: StructurePattern,
  { text, signal }: RewriteRequest,
): Promise<Match[]> {
  const input = await prepareInput(view.text, view.language);
  const stretchOf = (first: AstNode, last = first): Stretch => {
    const start = input.offsetOf(first.range.byteOffset.start);
    return {
      start: view.start + (view.trueStart?.(start) ?? start),
      end: view.start + input.offsetOf(last.range.byteOffset.end),
    };
  };
  const matches: Match[] = [];
  for (const form of forms) {
    const options = { input: input.bytes, signal, timeoutMs: TIMEOUT_MS };
    const { exitCode } = await runAstGrep([...form.command, "--stdin"], options, (found) => {
      const match = matchOf(found, form, text, stretchOf);
      if (view.holds?.(match.start - view.start, match.end - view.start) ?? true) matches.push(match);
    });
    if (exitCode !== 0 && exitCode !== 1) throw new ToolError("io-error", "The parser crashed on this file.");
  }
  return matches;
}

/** New text that ends in a semicolon takes the place of the old one. */
function withItsSemicolon(match: Match, { text, rewrite }: RewriteRequest): Match {
  const takesIt = rewrite.trimEnd().endsWith(";") && text[match.end] === ";" && text[match.end - 1] !== ";";
  return takesIt ? { ...match, end: match.end + 1 } : match;
}

/** Gives each wildcard a name, so that ast-grep tells where it matched. */
function withNamedWildcards(pattern: string): string {
  let count = 0;
  return pattern.replace(METAVARIABLE, (variable) =>
    /^[A-Z]/.test(nameOfVariable(variable)) ? variable : `${/^\$+/.exec(variable)?.[0]}WILDCARD_${count++}`,
  );
}

/** Nests the matches: one that lies within what another captured is rewritten as part of it. */
function rewriteAll(sorted: Match[], { text, rewrite }: RewriteRequest): SyntaxRewrite[] {
  // From the last to the first, so that inner matches are done before those around them.
  const done: SyntaxRewrite[] = [];
  for (const match of sorted.toReversed()) {
    const inner: SyntaxRewrite[] = [];
    for (let next = done.at(-1); next && next.start < match.end; next = done.at(-1)) {
      inner.push(next);
      done.pop();
    }
    function codeOf({ start, end }: Stretch): string {
      let [code, from] = ["", start];
      for (const part of inner.filter((other) => other.start >= start && other.end <= end)) {
        code += text.slice(from, part.start) + part.replacement;
        from = part.end;
      }
      return code + text.slice(from, end);
    }
    const replacement = fillTemplate(rewrite, { text, start: match.start, captures: match.captures, codeOf });
    done.push({ start: match.start, end: match.end, replacement });
  }
  return done.reverse();
}

/** Where an ast-grep pattern matches and what to put there: in order, and not overlapping. */
export async function rewriteStructure(given: RewriteRequest): Promise<SyntaxRewrite[]> {
  const request = { ...given, pattern: withNamedWildcards(requirePattern(given.pattern)) };
  const { path, text, pattern, signal, within = { start: 0, end: text.length } } = request;
  const language = languageOfFile(path, text);
  if (!language) throw unknownLanguage(path, "Replace it as plain text.");
  assertCaptured(given.pattern, given.rewrite);

  const compiled = new Map<string, StructurePattern>();
  const matches = new Map<string, Match>();
  for (const view of viewsOf(text, language, pattern).views) {
    const ready = compiled.get(view.language) ?? (await compileStructure(pattern, view.language, signal));
    compiled.set(view.language, ready);
    // What a broken pattern happens to match is no ground for an edit.
    for (const found of ready.sound ? await matchesIn(view, ready, request) : []) {
      const match = withItsSemicolon(spelledPart(found, pattern, text), request);
      if (match.start < within.start || match.end > within.end) continue;
      if (!matches.has(`${match.start}-${match.end}`)) matches.set(`${match.start}-${match.end}`, match);
    }
  }
  if (matches.size === 0) assertSomeSound([...compiled.values()]);
  return rewriteAll(
    [...matches.values()].sort((a, b) => a.start - b.start || b.end - a.end),
    request,
  );
}
