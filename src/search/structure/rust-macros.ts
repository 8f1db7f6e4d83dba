// To Rust's grammar the arguments of a macro are mere tokens, in which no pattern for an expression matches.

const TOKEN =
  /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|\b[bc]?r(#*)"[\s\S]*?(?:"\1|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'(?:[^'\\\n]|\\.[^'\n]{0,8})'|\b(?<head>(?:\w+::){0,8}\w+![ \t]*)[([{]|[()[\]{}]/gu;
/** In `if !(a)` and the like, the sign is an operator. */
const KEYWORD = /^(?:if|while|return|match|in|else|break)!/;

export interface OpenedMacros {
  /** The text with `name!(…)` turned into a call, `name![…]` into an array and `name!{…}` into a block. */
  text: string;
  /** Whether code from `start` to `end` lies within a macro, and is not itself one of those stand-ins. */
  holds(start: number, end: number): boolean;
  /** Code that starts with the bracket of an array or block that stands in for a macro starts with its name. */
  trueStart(start: number): number;
}

/** Opens each macro but those that the pattern names. Offsets stay as they are. */
export function openMacros(text: string, pattern: string): OpenedMacros | undefined {
  const pieces: string[] = [];
  const inside = new Uint8Array(text.length);
  /** For each open bracket, where its macro starts, if it has one. */
  const open: (number | undefined)[] = [];
  const startByEnd = new Map<number, number>();
  const startByBracket = new Map<number, number>();
  let depth = 0;
  let from = 0;
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    const head = groups?.head;
    if (head && !KEYWORD.test(head) && !pattern.includes(head.slice(head.lastIndexOf(":") + 1).trimEnd())) {
      const callee = token.endsWith("(") ? head.replace("!", "_") : " ".repeat(head.length);
      pieces.push(text.slice(from, index), callee);
      from = index + head.length;
      open.push(index);
      if (!token.endsWith("(")) startByBracket.set(from, index);
      depth++;
    } else if (head || "([{".includes(token)) {
      open.push(undefined);
    } else if (")]}".includes(token)) {
      const start = open.pop();
      if (start === undefined) continue;
      startByEnd.set(index + 1, start);
      if (--depth === 0) inside.fill(1, text.indexOf("!", start) + 2, index);
    }
  }
  if (pieces.length === 0) return undefined;
  return {
    text: pieces.join("") + text.slice(from),
    trueStart: (start) => startByBracket.get(start) ?? start,
    holds(start, end) {
      const macro = startByEnd.get(end);
      const isStandIn = macro !== undefined && start >= macro;
      return inside[start] === 1 && inside[end - 1] === 1 && !isStandIn;
    },
  };
}
