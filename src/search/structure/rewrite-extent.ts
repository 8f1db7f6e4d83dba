// ast-grep lets a pattern match a node that holds more than the pattern spells: an `if` with an `else`, a function that
// is `async`. Replacing the whole node would drop that code without a word.
import { ToolError } from "../../base/tool-error.ts";
import { METAVARIABLE } from "./pattern-reading.ts";
import type { Stretch } from "./rewrite-template.ts";

export interface Match extends Stretch {
  captures: Map<string, Stretch>;
}

const PART = new RegExp(`${METAVARIABLE.source}|\\w+|\\S`, "g");
const NEXT = /\s*/y;

export const nameOfVariable = (variable: string) => variable.replace(/^\$+/, "");

/** The pattern as tokens to find and as captures, whose place is known. */
function stepsOf(pattern: string, { captures }: Match, text: string): (string | Stretch)[] {
  const parts: string[] = pattern.match(PART) ?? [];
  return parts.flatMap((part): (string | Stretch)[] => {
    const capture = part.startsWith("$") ? captures.get(nameOfVariable(part)) : undefined;
    if (!capture) return part.startsWith("$$$") ? [] : [part];
    const isRepeated = parts.indexOf(part) !== parts.lastIndexOf(part);
    return isRepeated || capture.start === capture.end
      ? (text.slice(capture.start, capture.end).match(/\w+|\S/g) ?? [])
      : [capture];
  });
}

/** Narrows a match to what the pattern spells. Throws if other code stands in the midst of that. */
export function spelledPart(match: Match, pattern: string, text: string): Match {
  let start: number | undefined;
  let end = match.start;
  for (const step of stepsOf(pattern, match, text)) {
    NEXT.lastIndex = end;
    const next = end + (NEXT.exec(text)?.[0].length ?? 0);
    let found = step;
    if (typeof found === "string") {
      const isNext = text.slice(next, next + found.length).toLowerCase() === found.toLowerCase() && next < match.end;
      if (!isNext && (found === "," || found === ";")) continue;
      const at = isNext ? 0 : text.slice(next, match.end).indexOf(found);
      if (at < 0) return match;
      found = { start: next + at, end: next + at + found.length };
    }
    const lost = text
      .slice(next, found.start)
      .replace(/^[\s,;]+/, "")
      .trim();
    if (lost && start !== undefined) {
      const line = text.slice(0, next).split("\n").length;
      const message = `The match at line ${line} also holds ${JSON.stringify(lost.slice(0, 60))}, which would be lost.`;
      throw new ToolError("invalid-pattern", message, {
        hint: "Capture it, as with $$$REST, or edit that place first.",
      });
    }
    start ??= found.start;
    end = Math.max(end, found.end);
  }
  return start === undefined ? match : { ...match, start, end };
}
