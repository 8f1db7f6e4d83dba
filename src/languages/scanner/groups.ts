import type { ParserProblem } from "../findings.ts";
import type { Token } from "./tokens.ts";

/** Brackets that nest deeper are left as plain signs, which lets scanners recurse freely. */
const MAX_DEPTH = 200;
/** Mending a group moves all that follows it, so only the first few are. */
const MAX_MENDED = 10;
const OPENERS = new Map([
  [")", "("],
  ["]", "["],
  ["}", "{"],
]);

type Group = Token & { inner: Token[] };

export interface Grouped {
  tokens: Token[];
  problems: ParserProblem[];
}

export function opens({ type, text }: Token): boolean {
  return type === "sign" && (text === "(" || text === "[" || text === "{");
}

export function closes({ type, text }: Token): boolean {
  return type === "sign" && OPENERS.has(text);
}

function pair(flat: Token[], byLayout: boolean): Grouped {
  const tokens: Token[] = [];
  const problems: ParserProblem[] = [];
  const open: { group: Group; indent: number }[] = [];
  const siblings = () => open.at(-1)?.group.inner ?? tokens;
  let tooDeep = 0;

  /** Ends the innermost group where its lines stop being indented. */
  function abandon(): void {
    const { group, indent = 0 } = open.pop() ?? {};
    if (!group) return;
    const outside = group.inner.findIndex((token) => token.opensLine && token.indent <= indent);
    // In a block that does not indent its members, the last of them may have taken the block's own closer.
    const taker = outside === 0 ? group.inner.findLast(({ text }) => text === "{") : undefined;
    if (taker) problems.push({ ...unread([taker]), message: "this may end too late" });
    if (outside >= 0 && problems.length < MAX_MENDED)
      for (const token of group.inner.splice(outside)) siblings().push(token);
    group.end = group.inner.at(-1)?.end ?? group.end;
    problems.push({ at: group.start, end: group.end, message: `"${group.text}" is never closed` });
  }

  function partnerOf({ text, opensLine, indent }: Token): number {
    const wanted = OPENERS.get(text);
    const nearest = open.findLastIndex(({ group }) => group.text === wanted || group.text === "{");
    if (open[nearest]?.group.text !== wanted) return -1;
    if (!byLayout || text !== "}" || !opensLine) return nearest;
    const aligned = open.findLastIndex((one) => one.group.text === "{" && one.indent <= indent);
    return open[aligned]?.indent === indent ? aligned : -1;
  }

  for (const token of flat) {
    if (opens(token) && open.length < MAX_DEPTH) {
      const group = { ...token, inner: [] };
      // After parameters that span lines, a body belongs with the line on which they began.
      const before = siblings().at(-1);
      open.push({ group, indent: Math.min(token.indent, before?.inner ? before.indent : token.indent) });
      (open.at(-2)?.group.inner ?? tokens).push(group);
    } else if (closes(token) && tooDeep === 0) {
      const partner = partnerOf(token);
      if (partner < 0) problems.push({ at: token.start, message: `"${token.text}" closes nothing` });
      while (partner >= 0 && open.length > partner + 1) abandon();
      const closed = partner < 0 ? undefined : open.pop();
      if (closed) closed.group.end = token.end;
    } else {
      tooDeep += Number(opens(token)) - Number(closes(token));
      siblings().push(token);
    }
  }
  while (open.length > 0) abandon();
  return { tokens, problems };
}

/** Makes each pair of brackets one token. Where they do not pair, indentation says which one lacks its partner. */
export function groupBrackets(flat: Token[]): Grouped {
  const plain = pair(flat, false);
  if (plain.problems.length === 0) return plain;
  const laidOut = pair(flat, true);
  return laidOut.problems.length <= plain.problems.length ? laidOut : plain;
}

/** Makes each `<…>` of type arguments one token. No such list holds a token that `interrupts`. */
export function groupAngles(tokens: Token[], interrupts: RegExp): Token[] {
  const result: Token[] = [];
  const open: number[] = [];
  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const comparand = after?.type === "literal" || after?.text === "sizeof";
    if (token.text === "<" && before?.type === "word" && before.text !== "operator") {
      const isSpaced = before.end < token.start && token.end < (after?.start ?? 0);
      if (!isSpaced || before.text === "template" || before.text === "fun") open.push(result.length);
    } else if (token.text === ">" && before?.text !== "operator" && open.length > 0 && !comparand) {
      const [opener = token, ...inner] = result.splice(open.pop() ?? 0);
      result.push({ ...opener, end: token.end, inner });
      continue;
    } else if (open.length > 0 && interrupts.test(token.text)) {
      open.length = 0;
    }
    result.push(token);
  }
  return result;
}

/** The runs of tokens between separators, without the empty ones. */
export function splitAt(tokens: Token[], separator: string): Token[][] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === separator) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  return runs.filter((run) => run.length > 0);
}

export function extentOf(tokens: Token[]): { start: number; end: number } {
  return { start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 };
}

/** A doubt about tokens that a scanner could make nothing of. */
export function unread(tokens: Token[]): ParserProblem {
  const { start, end } = extentOf(tokens);
  return { at: start, end, message: "this is no declaration of a known form", doubtful: true, confined: true };
}
