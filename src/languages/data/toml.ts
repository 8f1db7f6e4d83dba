import type { Declaration, Findings, Lead, Parser } from "../findings.ts";
import { keyDeclaration } from "./data.ts";

const PART = String.raw`(?:[\p{L}\p{N}_-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;
const KEY = String.raw`[ \t]*(${PART}(?:[ \t]*\.[ \t]*${PART})*)[ \t]*`;
const HEADER = new RegExp(String.raw`\[\[${KEY}\]\]|\[${KEY}\]`, "uy");
const ASSIGNMENT = new RegExp(`${KEY}=`, "uy");
const VALUE_TOKEN =
  /"""(?:[^\\]|\\[\s\S])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?!"")(?:[^"\\\n]|\\.)*"|'(?!'')[^'\n]*'|#.*|[\n[\]{}"']/g;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where the value that starts at `from` ends, or `undefined` if a string or bracket in it stays open. */
function valueEnd(text: string, from: number): number | undefined {
  let depth = 0;
  for (let match = matchAt(VALUE_TOKEN, text, from); match; match = VALUE_TOKEN.exec(text)) {
    const [token] = match;
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (depth === 0 && (token === "\n" || token[0] === "#")) return match.index;
    if (depth < 0 || token === '"' || token === "'") return undefined;
  }
  return depth === 0 ? text.length : undefined;
}

function plainKey(key: string): string {
  return key.replace(/"([^"]*)"|'([^']*)'|\s+/g, "$1$2");
}

/** A table's range runs from its header to its last value. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: NonNullable<Findings["problems"]> = [];
  const nextToken = /\S/g;
  let table: Declaration | undefined;
  // An open bracket is searched for to the end of the file, so the number of errors bounds the time.
  for (let at = 0; problems.length < 100; ) {
    const start = matchAt(nextToken, text, at)?.index;
    if (start === undefined) break;
    const lineEnd = text.indexOf("\n", start);
    at = lineEnd < 0 ? text.length : lineEnd;
    const header = matchAt(HEADER, text, start);
    const assignment = matchAt(ASSIGNMENT, text, start);
    if (text[start] === "#") {
      leads.push({ start, end: at, role: "comment" });
    } else if (header) {
      const name = plainKey(header[1] ?? header[2] ?? "");
      table = { ...keyDeclaration(name, { start, end: at }), kind: "section", signature: header[0] };
      declarations.push(table);
    } else if (assignment) {
      const valueStart = start + assignment[0].length;
      const end = valueEnd(text, valueStart);
      if (end === undefined) problems.push({ at: start, message: "a string or bracket in this value is not closed" });
      else if (!text.slice(valueStart, end).trim()) problems.push({ at: start, message: "expected a value" });
      at = end ?? at;
      declarations.push(keyDeclaration(plainKey(assignment[1] ?? ""), { start, end: at }));
      if (table) table.end = at;
    } else {
      problems.push({ at: start, message: "expected `key = value` or a [table] header" });
    }
  }
  return { declarations, leads, problems };
};
