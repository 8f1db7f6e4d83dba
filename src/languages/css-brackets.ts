import type { Problem } from "./findings.ts";

const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

/** The first bracket without a partner. `tokens` matches brackets, and whatever hides them. */
export function findBracketProblem(text: string, tokens: RegExp): Problem | undefined {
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
