/** oxc overflows an 8 MiB stack at five times this weight or more. */
const MAX_WEIGHT = 4000;
const BRACKET_WEIGHT = 5;

// Every character of a file passes here before it is parsed, so their roles come from a table.
const [WORD, SPACE, OPERATOR, COMMA, BREAK, OPEN, CLOSE, QUOTE] = [0, 1, 2, 3, 4, 5, 6, 7];
const ROLES = ["", " \t\r", "+-*/%.?:|&^!~<>=", ",", ";\n", "([{", ")]}", `"'`];
const ROLE_OF = new Uint8Array(0x10000);
for (const [role, chars] of ROLES.entries()) for (const char of chars) ROLE_OF[char.charCodeAt(0)] = role;
const SLASH = 0x2f;

function skipTo(text: string, from: number, needle: string): number {
  const at = text.indexOf(needle, from);
  return at < 0 ? text.length : at + needle.length - 1;
}

function skipString(text: string, from: number): number {
  let at = from + 1;
  while (at < text.length && text[at] !== text[from] && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
  return at;
}

/**
 * Whether the syntax tree may be thousands of levels deep. oxc recurses on the native stack, where an overflow kills
 * the whole process. Open brackets count, and so do the links of a chain such as `a + b + …` or `else if`.
 */
export function mayOverflow(text: string): boolean {
  const bases: number[] = [];
  let base = 0;
  let weight = 0;
  /** The `else` branches that are open within the bracket. A comma ends an expression, but none of these. */
  let branches = 0;
  let chainOpen = false;
  let mayEnd = false;
  for (let at = 0; at < text.length && weight <= MAX_WEIGHT; at++) {
    const code = text.charCodeAt(at);
    const role = ROLE_OF[code];
    if (role === SPACE || (role === WORD && !mayEnd && !chainOpen)) continue;
    if (code === SLASH && text[at + 1] === "/") at = skipTo(text, at, "\n") - 1;
    else if (code === SLASH && text[at + 1] === "*") at = skipTo(text, at + 2, "*/");
    else if (role === COMMA) weight = base + branches;
    else if (role === BREAK) mayEnd ||= !chainOpen;
    else if (role === OPEN) {
      bases.push(branches, base, weight + 1);
      branches = 0;
      weight += BRACKET_WEIGHT;
      base = weight;
    } else if (role === CLOSE) {
      weight = bases.pop() ?? 0;
      base = bases.pop() ?? 0;
      branches = bases.pop() ?? 0;
      chainOpen = false;
      mayEnd = text[at] === "}";
    } else {
      chainOpen = role === OPERATOR;
      if (chainOpen) weight++;
      else if (mayEnd && text.startsWith("else", at)) weight = base + ++branches;
      else if (mayEnd) [weight, branches] = [base, 0];
      mayEnd = false;
      if (role === QUOTE) at = skipString(text, at);
    }
  }
  return weight > MAX_WEIGHT;
}
