/** oxc overflows an 8 MiB stack at five times this weight or more. */
const MAX_WEIGHT = 4000;
const BRACKET_WEIGHT = 5;
const OPERATORS = "+-*/%.?:|&^!~<>=";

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
  let chainOpen = false;
  let mayEnd = false;
  for (let at = 0; at < text.length && weight <= MAX_WEIGHT; at++) {
    const char = text[at] ?? "";
    if (char === " " || char === "\t" || char === "\r") continue;
    if (char === "/" && text[at + 1] === "/") at = skipTo(text, at, "\n") - 1;
    else if (char === "/" && text[at + 1] === "*") at = skipTo(text, at + 2, "*/");
    else if (char === ",") weight = base;
    else if (char === ";" || char === "\n") mayEnd ||= !chainOpen;
    else if (char === "(" || char === "[" || char === "{") {
      bases.push(base, weight + 1);
      weight += BRACKET_WEIGHT;
      base = weight;
    } else if (char === ")" || char === "]" || char === "}") {
      weight = bases.pop() ?? 0;
      base = bases.pop() ?? 0;
      chainOpen = false;
      mayEnd = char === "}";
    } else {
      chainOpen = OPERATORS.includes(char);
      if (chainOpen) weight++;
      else if (mayEnd && !text.startsWith("else", at)) weight = base;
      mayEnd = false;
      if (char === '"' || char === "'") at = skipString(text, at);
    }
  }
  return weight > MAX_WEIGHT;
}
