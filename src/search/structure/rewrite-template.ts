import { ToolError } from "../../base/tool-error.ts";
import { METAVARIABLE } from "./pattern-reading.ts";

/** Offsets into a text; `end` is exclusive. */
export interface Stretch {
  start: number;
  end: number;
}

export interface Filling {
  /** The whole file. */
  text: string;
  /** Where the match starts. */
  start: number;
  captures: ReadonlyMap<string, Stretch>;
  codeOf(capture: Stretch): string;
}

/** A line's start is looked for this far back. A minified line has no indentation to speak of. */
const REACH = 2000;
/** A line break with the indentation after it, or a string, within which neither may change. */
const BREAK_OR_STRING =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|`(?:[^`\\]|\\[\s\S])*`|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\\n]|\\.)*'|\n[ \t]*(?=\S)/g;

function indentAt(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - REACH), offset);
  const lineStart = before.lastIndexOf("\n") + 1;
  return lineStart === 0 && offset > REACH ? "" : (/^[ \t]*/.exec(before.slice(lineStart))?.[0] ?? "");
}

/** Moves the lines after the first from one indentation to another. */
function reindent(code: string, from: string, to: string): string {
  if (from === to) return code;
  return code.replace(BREAK_OR_STRING, (token) =>
    token.startsWith(`\n${from}`) ? `\n${to}${token.slice(from.length + 1)}` : token,
  );
}

/** The template with its metavariables filled in, indented to stand at the match, in the line endings found there. */
export function fillTemplate(template: string, { text, start, captures, codeOf }: Filling): string {
  const indent = indentAt(text, start);
  const ending = template.includes("\n") && text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const placed = reindent(template.replace(/\r?\n/g, ending), "", indent);
  let result = "";
  let from = 0;
  for (const { 0: variable, index } of placed.matchAll(METAVARIABLE)) {
    const capture = captures.get(variable.replace(/^\$+/, ""));
    if (!capture && variable.startsWith("$_")) continue;
    if (!capture) {
      throw new ToolError("invalid-pattern", `${variable} captures nothing where it stands in the pattern.`, {
        hint: "Let it stand for whole nodes, such as an argument or a body.",
      });
    }
    result += placed.slice(from, index);
    from = index + variable.length;
    const destination = placed.lastIndexOf("\n", index) < 0 ? indent : indentAt(placed, index);
    const code = reindent(codeOf(capture), indentAt(text, capture.start), destination);
    if (code) result += code;
    // An empty list takes its comma with it: `f(a, $$$REST)` must not become `f(a, )`.
    else if (/^\s*,/.test(placed.slice(from))) from += /^\s*,[ \t]*/.exec(placed.slice(from))?.[0].length ?? 0;
    else if (/^\s*[)\]}>]/.test(placed.slice(from))) result = result.replace(/,[ \t]*$/, "");
  }
  return result + placed.slice(from);
}
