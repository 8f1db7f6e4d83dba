import type { Declaration, Lead, Parser, ParserProblem } from "../findings.ts";
import { shorten } from "../signature.ts";

/** Comments, what hides a sign (an address, a string, an escape, an interpolation), the signs, and words. */
const TOKEN =
  /(?<comment>\/\*[\s\S]*?(?:\*\/|$)|(?<![^\s;{}])\/\/.*)|url\([^"'()]*\)|"(?:[^"\\\n]|\\\r?[\s\S])*"?|'(?:[^'\\\n]|\\\r?[\s\S])*'?|\\.|[#@]\{[^{}]*\}|[\w-]+|\S/g;
const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const MAX_HEAD = 1000;

/** Rules and at-rules with a block. Only brackets are checked, so that SCSS, Less and new syntax all pass. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: ParserProblem[] = [];
  const open: { at: number; rule?: Declaration }[] = [];
  /** What has been read of the present statement. */
  let head: { start: number; end: number } | undefined;

  function openBlock(at: number): void {
    const name = head && shorten(text.slice(head.start, Math.min(head.end, head.start + MAX_HEAD)), 200);
    // Neither the steps of an animation nor a value in braces is a rule.
    const isRule = head && name && !name.endsWith(":") && !/^@[\w-]*keyframes/.test(open.at(-1)?.rule?.name ?? "");
    const rule =
      isRule && head ? { kind: "rule", name, signature: name, start: head.start, end: text.length } : undefined;
    if (rule) declarations.push(rule);
    open.push({ at, rule });
  }

  function close(sign: string, at: number): void {
    const innermost = () => text[open.at(-1)?.at ?? -1];
    while (sign === "}" && open.length > 0 && innermost() !== "{") {
      problems.push({ message: `"${innermost()}" is never closed`, at: open.pop()?.at ?? at });
    }
    if (innermost() !== OPENERS[sign]) return void problems.push({ at, message: `"${sign}" closes nothing` });
    const rule = open.pop()?.rule;
    if (rule) rule.end = at + 1;
  }

  for (const { 0: token, index: start, groups } of text.matchAll(TOKEN)) {
    const end = start + token.length;
    if (groups?.comment) {
      leads.push({ start, end, role: token.startsWith("/**") ? "doc" : "comment" });
      if (token.startsWith("/*") && !token.endsWith("*/"))
        problems.push({ at: start, message: "this comment is never closed" });
      continue;
    }
    if (token === "{") openBlock(start);
    else if (token === "(" || token === "[") open.push({ at: start });
    else if (token === ")" || token === "]" || token === "}") close(token, start);
    const endsStatement = token === "{" || token === "}" || (token === ";" && text[open.at(-1)?.at ?? -1] !== "(");
    head = endsStatement ? undefined : { start: head?.start ?? start, end };
  }
  const at = open.at(-1)?.at;
  if (at !== undefined) problems.push({ at, message: `"${text[at]}" is never closed` });
  return { declarations, leads, problems };
};
