import type { Declaration } from "./findings.ts";
import { VALUE_KINDS } from "./kinds.ts";

const MAX_LENGTH = 110;
const MAX_VALUE_LENGTH = 60;
/** How far from the name a signature is looked for. */
const REACH = 400;
const ANNOTATION = /^(?:@(?!interface\b)[\w.]+(?:\([^()]*\))?\s+)+/;

/** `text` on one line of at most `limit` characters. */
export function shorten(text: string, limit = MAX_LENGTH): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The header ends at the first `{` or line break outside parentheses. */
function headerLength(rest: string): number {
  let depth = 0;
  for (let at = 0; at < rest.length; at++) {
    const char = rest[at];
    if (char === "(" || char === "[" || (char === "<" && /\w/.test(rest[at - 1] ?? ""))) depth++;
    else if (char === ")" || char === "]" || (char === ">" && !/[=-]/.test(rest[at - 1] ?? ""))) depth--;
    else if (depth <= 0 && (char === "{" || char === "\n")) return at;
  }
  return rest.length;
}

/** Closes up parameters that were written one a line. */
function unwrap(header: string): string {
  return header.replace(/([([])\r?\n\s*|,?\r?\n\s*([)\]])/g, "$1$2");
}

/** A declaration's own words, from the start of its name's line to its body. */
export function signatureOf(text: string, { kind, name, start, end, nameAt = start }: Declaration): string {
  // A grammar may leave words such as `type` or `local` outside the declaration's node.
  const keywords = /\n([\w ]*)$/.exec(text.slice(Math.max(0, start - 30), start))?.[1] ?? "";
  const before = text.slice(Math.max(start - keywords.length, nameAt - REACH), nameAt);
  const nameEnd = text.startsWith(name, nameAt) ? nameAt + name.length : nameAt;
  const rest = text.slice(nameEnd, Math.min(end, nameEnd + REACH)).replace(/\s(?:\/\/|#) .*|\/\*.*?\*\//g, "");
  const lead = before
    .slice(before.lastIndexOf("\n") + 1)
    .trimStart()
    .replace(ANNOTATION, "")
    .replace(/^\} ?/, `${kind} `);
  const head = lead + text.slice(nameAt, nameEnd);
  const isValue = VALUE_KINDS.has(kind);
  const tail = isValue ? (rest.split("\n", 1)[0] ?? "") : unwrap(rest.slice(0, headerLength(rest)));
  const header = `${head}${tail}`.replace(/\s+/g, " ").replace(/(?: ?(?:=>|[=:;,{[(]|\bdo\b))* ?$/, "");
  return shorten(header, isValue ? Math.min(MAX_LENGTH, Math.max(MAX_VALUE_LENGTH, head.length + 20)) : MAX_LENGTH);
}
