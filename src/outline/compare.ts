import { shorten } from "../languages/signature.ts";
import { escapeLine } from "../text/escape.ts";
import { joinPath, type Place, pathOf, placesOf } from "./places.ts";
import type { Outline, OutlineSymbol, SyntaxProblem } from "./types.ts";

export interface Comparison {
  syntaxError?: { line: number; message: string };
  /** Full names such as `Class.method`: the outermost of those added or removed, the innermost of those changed. */
  symbols: { added: string[]; removed: string[]; changed: string[] };
}

/** A file before or after an edit. An empty one has no outline. */
export interface Side {
  lines: string[];
  outline: Outline | undefined;
}

function newProblem(before: Side, after: Side): SyntaxProblem | undefined {
  const sureOf = ({ outline }: Side) => outline?.problems?.filter(({ doubtful }) => !doubtful) ?? [];
  const [old, problems] = [sureOf(before), sureOf(after)];
  const shorter = Math.min(before.lines.length, after.lines.length);
  let head = 0;
  while (head < shorter && before.lines[head] === after.lines[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.lines.at(-1 - tail) === after.lines.at(-1 - tail)) tail++;
  const changedIn = (side: Side) => (problem: SyntaxProblem) =>
    problem.line > head && problem.line <= side.lines.length - tail;
  if (old.length === 0) return problems.find(changedIn(after)) ?? problems[0];

  // After an error a parser stops or guesses, so old errors come and go with any edit. Only one more error,
  // on a line that the edit wrote, is the edit's own.
  if (problems.filter(changedIn(after)).length <= old.filter(changedIn(before)).length) return undefined;
  const oldLines = new Set(before.lines.map((line) => line.trim()));
  return problems.filter(changedIn(after)).find(({ line }) => !oldLines.has(after.lines[line - 1]?.trim() ?? ""));
}

/** The lines of a symbol that belong to none of its children. */
function ownText({ startLine, endLine, children }: OutlineSymbol, lines: string[]): string {
  const parts: string[][] = [];
  let next = startLine;
  for (const child of children) {
    if (child.startLine === startLine) continue;
    parts.push(lines.slice(next - 1, child.startLine - 1));
    next = Math.max(next, child.endLine + 1);
  }
  parts.push(lines.slice(next - 1, endLine));
  const own = parts.flat().join("\n");
  // Adding a member also adds a blank line or a comma, neither of which changes its neighbours.
  return (children.length > 0 ? own.replace(/\n[ \t]*(?=\n|$)/g, "") : own).replace(/,$/, "");
}

/** Symbols by full name; overloads share one. */
function byFullName({ outline }: Side): Map<string, Place[]> {
  const groups = new Map<string, Place[]>();
  for (const place of placesOf(outline?.symbols ?? [])) {
    // Members of a one-line value would each compare that same line, which may be the whole of a minified file.
    if (place.parent && place.parent.symbol.startLine === place.parent.symbol.endLine) continue;
    const name = joinPath(pathOf(place));
    const group = groups.get(name) ?? [];
    group.push(place);
    groups.set(name, group);
  }
  return groups;
}

function compareSymbols(before: Side, after: Side): Comparison["symbols"] {
  const [old, now] = [byFullName(before), byFullName(after)];
  function onlyIn(groups: typeof old, others: typeof old, other: Side): string[] {
    const isOutermost = ({ parent }: Place) => !parent || others.has(joinPath(pathOf(parent)));
    // A parser that met an error loses symbols that are still there.
    const words = new Set(other.outline?.partial ? other.lines.join("\n").match(/[\p{L}\p{N}_$#]+/gu) : []);
    return [...groups]
      .filter(([name, group]) => group.length > (others.get(name)?.length ?? 0))
      .filter(([, group]) => group.some((place) => isOutermost(place) && !words.has(place.symbol.name)))
      .map(([name]) => name);
  }
  const changed = [...now].filter(([name, group]) => {
    const earlier = old.get(name) ?? [];
    const texts = new Set(earlier.map(({ symbol }) => ownText(symbol, before.lines)));
    const kept = group.filter(({ symbol }) => texts.has(ownText(symbol, after.lines)));
    return kept.length < Math.min(group.length, earlier.length);
  });
  return { added: onlyIn(now, old, before), removed: onlyIn(old, now, after), changed: changed.map(([name]) => name) };
}

/** What an edit did to a file's symbols, and the syntax error that it brought in. */
export function compareSides(before: Side, after: Side): Comparison {
  const problem = newProblem(before, after);
  const syntaxError = problem && { line: problem.line, message: escapeLine(shorten(problem.message, 200)) };
  return { ...(syntaxError && { syntaxError }), symbols: compareSymbols(before, after) };
}
