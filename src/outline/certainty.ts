import { firstWhere } from "../base/bisect.ts";
import type { Declaration, ParserProblem } from "../languages/findings.ts";
import { CALLABLE_KINDS } from "../languages/kinds.ts";
import { indentWidth } from "../languages/scanner/tokens.ts";
import type { LineRange, OutlineSymbol } from "./types.ts";

const CLOSER = /^(?:[)\]}]|(?:end|fi|done|esac)\b)/;
/** What may open a line of a body without being indented. */
const OUTDENTED = /^(?:[{)\]>#]|\}.*[{(]\s*$|\/[/*]|--|(?:where|else|rescue|ensure|catch|after)\b|\w+:\s*$)/;
const ASIDE = /^(?:$|#|\/[/*]|\*(?:[\s/]|$)|--)/;
const DECLARES = /\b(?:function|def\w*|fn|func|fun|class|struct|enum|interface|trait|impl|describe|it|test)\b|=>/;

/** A symbol, with what its parser said of it. */
export interface Claim {
  symbol: OutlineSymbol;
  declaration: Declaration;
  /** The line of its name. */
  headLine: number;
}

/** What a symbol's indentation says of its range. */
type Layout = "confirms" | "contradicts" | "silent";

function createLayoutReader(lines: string[]): (claim: Claim) => Layout {
  const rows = lines.map((line) => ({ code: line.trimStart().slice(0, 200), indent: indentWidth(line) }));
  const nextCode = new Int32Array(rows.length + 1).fill(rows.length);
  for (let at = rows.length - 1; at >= 0; at--)
    nextCode[at] = ASIDE.test(rows[at]?.code ?? "") ? (nextCode[at + 1] ?? 0) : at;

  return ({ symbol: { startLine, endLine, sharesLines }, headLine }) => {
    const [first, head, last] = [rows[startLine - 1], rows[headLine - 1], rows[endLine - 1]];
    if (!first || !head || !last || sharesLines) return "silent";
    const indent = Math.min(head.indent, ASIDE.test(first.code) ? head.indent : first.indent);
    const after = rows[nextCode[endLine] ?? rows.length];
    if (after && after.indent > indent) return "contradicts";
    if (endLine === headLine) return "silent";
    if (CLOSER.test(last.code) && last.indent !== indent)
      return /^\)|;\s*$/.test(last.code) && last.indent > indent ? "silent" : "contradicts";
    const isInside = ({ code, indent: own }: typeof head) => own > indent || !code || OUTDENTED.test(code);
    const isClosed =
      CLOSER.test(last.code) || (last.indent > indent && !(after?.indent === indent && CLOSER.test(after.code)));
    return isClosed && rows.slice(headLine, endLine - 1).every(isInside) ? "confirms" : "silent";
  };
}

/** Returns whether any of `ranges` holds a line from `start` to `end`. */
function createOverlapTest(ranges: LineRange[]): (start: number, end: number) => boolean {
  const merged = merge(ranges);
  return (start, end) => {
    const first = firstWhere(merged, ({ endLine }) => endLine >= start);
    return (merged[first]?.startLine ?? Number.POSITIVE_INFINITY) <= end;
  };
}

function merge(ranges: LineRange[]): LineRange[] {
  const merged: LineRange[] = [];
  for (const { startLine, endLine } of ranges.toSorted((a, b) => a.startLine - b.startLine)) {
    const last = merged.at(-1);
    if (last && startLine <= last.endLine + 1) last.endLine = Math.max(last.endLine, endLine);
    else merged.push({ startLine, endLine });
  }
  return merged;
}

/**
 * After an error a parser guesses, so indentation is heard as a second witness. A range that an error touches is sure
 * only if its layout confirms it; any other, unless its layout contradicts it. Marks the rest, and returns the lines in
 * which symbols may be missing.
 */
export function weighProblems(
  text: string,
  claims: Claim[],
  problems: (LineRange & Pick<ParserProblem, "confined">)[],
): LineRange[] {
  if (problems.length === 0) return [];
  const lines = text.split("\n");
  const layoutOf = createLayoutReader(lines);
  const isTouched = createOverlapTest(problems);
  const maySpread = problems.some(({ confined }) => !confined);
  const doubts: LineRange[] = [];
  const soundBodies: LineRange[] = [];
  for (const claim of claims) {
    const { symbol, declaration, headLine } = claim;
    if (declaration.enclosed) continue;
    const layout = layoutOf(claim);
    // A scanner has used the layout already, to mend brackets.
    const isSound =
      declaration.enclosed === undefined && layout === "confirms" && !isTouched(symbol.startLine, headLine - 1);
    if (isSound && CALLABLE_KINDS.has(symbol.kind))
      soundBodies.push({ startLine: headLine + 1, endLine: symbol.endLine });
    // A bracket that lacks its partner may have been paired with any other.
    const needsWitness = declaration.enclosed === false && symbol.endLine > headLine;
    const isDisputed = needsWitness ? layout !== "confirms" : layout === "contradicts";
    const isSuspect = (maySpread && isDisputed) || isTouched(symbol.startLine, symbol.endLine);
    if (isSound || !isSuspect) continue;
    symbol.unsure = true;
    // It may have swallowed its neighbours.
    if (symbol.children.length === 0 || CALLABLE_KINDS.has(symbol.kind)) doubts.push(symbol);
  }

  const declaring = createOverlapTest(
    merge(problems).flatMap(({ startLine, endLine }) =>
      lines
        .slice(startLine - 1, endLine)
        .flatMap((line, at) => (DECLARES.test(line) ? [{ startLine: startLine + at, endLine: startLine + at }] : [])),
    ),
  );
  const isInBody = new Uint8Array(lines.length + 1);
  for (const { startLine, endLine } of merge(soundBodies)) isInBody.fill(1, startLine, endLine + 1);
  const isWalledIn = ({ startLine, endLine }: LineRange) =>
    !declaring(startLine, endLine) && !isInBody.subarray(startLine, endLine + 1).includes(0);
  return merge([...doubts, ...problems.filter((problem) => !isWalledIn(problem))]);
}
