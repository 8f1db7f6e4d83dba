import type { GrammarFindings } from "./grammar.ts";

const LITERALS = String.raw`//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\.){1,8}'`;
const DIRECTIVE = String.raw`^[ \t]*#(?:\\\r?\n|.)*`;
const C_TOKENS = new RegExp(`${LITERALS}|${DIRECTIVE}|[()[\\]{}]`, "gm");
const CONDITIONAL = /^[ \t]*#[ \t]*(if|el|endif)/;
const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

/** Spaces in place of `text`, so that every later offset stays as it is. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}

/**
 * Removes `#if`, `#else` and `#endif`, which a grammar accepts only between whole statements. Every branch stays,
 * unless it leaves a bracket open or closes one: such branches are alternatives, and only the first is kept.
 */
export function withoutConditionals(text: string): string {
  const cuts: [number, number][] = [];
  const open: { depth: number; laterBranchAt?: number }[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(C_TOKENS)) {
    if (token.length === 1 && token !== "#") depth += token in OPENERS ? -1 : 1;
    const directive = CONDITIONAL.exec(token)?.[1];
    if (!directive) continue;
    // A comment that starts here may go on over the next lines.
    cuts.push([index, index + token.replace(/\/\*.*/s, "").length]);
    const ended = directive === "if" ? undefined : open.pop();
    if (ended?.laterBranchAt !== undefined && depth !== ended.depth) {
      cuts.push([ended.laterBranchAt, index]);
      depth = ended.depth;
    }
    if (directive !== "endif") open.push({ depth, laterBranchAt: directive === "el" ? index : undefined });
  }
  let result = "";
  for (const [start, end] of cuts.sort((a, b) => a[0] - b[0])) {
    if (end > result.length)
      result += text.slice(result.length, start) + blank(text.slice(Math.max(start, result.length), end));
  }
  return result + text.slice(result.length);
}

/** The first bracket without a partner. `tokens` matches brackets, and whatever hides them. */
export function findBracketProblem(text: string, tokens = C_TOKENS): GrammarFindings["problems"][number] | undefined {
  const open: number[] = [];
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token.length > 1) continue;
    const last = open.at(-1);
    if ("([{".includes(token)) open.push(index);
    else if (!OPENERS[token]) continue;
    else if (last === undefined) return { at: index, message: `"${token}" closes nothing` };
    else if (text[last] === OPENERS[token]) open.pop();
    else if (token === "}") break;
    else return { at: index, message: `"${token}" closes nothing` };
  }
  const at = open.at(-1);
  return at === undefined ? undefined : { at, message: `"${text[at]}" is never closed` };
}
