import { CALLABLE_KINDS, DATA_KINDS, VALUE_KINDS } from "../languages/kinds.ts";
import { indentWidth } from "../languages/scanner/tokens.ts";
import { joinPath, type Place, pathOf, placesOf } from "./places.ts";
import type { LineRange, Outline, OutlineSymbol } from "./types.ts";

const NO_CODE = /^\s*(?:$|\/[/*]|\*|#(?![[\w])|--|<!--)/;
const STATEMENT = /^\s*(?:\{|(?:return|yield|raise|throw)\b)/;
const NUMBERED = /^(?:item|record|document)$/;

/** New lines for a symbol of the outline. */
export interface Replacement {
  symbol: OutlineSymbol;
  lines: string[];
}

/** What replacing a symbol would do that its author is unlikely to mean. */
export interface Mishap {
  /** `bare-body`: the new text lacks the declaration's head. `gone`: it declares nothing in the symbol's place. */
  kind: "bare-body" | "gone" | "lost-siblings";
  symbol: OutlineSymbol;
  /** Full names of the symbols outside the replaced lines that would no longer be where they were. */
  lost: string[];
  /** No one could want this. Otherwise it is worth a warning. */
  isCertain: boolean;
}

interface Landed extends Replacement, LineRange {
  /** How far it, and those before it, move the lines after it. */
  shift: number;
}

function land(replacements: Replacement[]): Landed[] {
  let shift = 0;
  return replacements
    .toSorted((a, b) => a.symbol.startLine - b.symbol.startLine)
    .map(({ symbol, lines }) => {
      const startLine = symbol.startLine + shift;
      shift += lines.length - (symbol.endLine - symbol.startLine + 1);
      return { symbol, lines, startLine, endLine: symbol.endLine + shift, shift };
    });
}

function familyOf({ kind }: OutlineSymbol): string {
  return CALLABLE_KINDS.has(kind) ? "callable" : VALUE_KINDS.has(kind) ? "value" : "other";
}

/** `declared` are the outermost symbols that start in the new lines. */
function fateOf({ symbol, lines, startLine }: Landed, declared: OutlineSymbol[], old: string[]): Mishap | undefined {
  const firstAt = lines.findIndex((line) => !NO_CODE.test(line));
  const first = lines[firstAt];
  if (first === undefined || DATA_KINDS.has(symbol.kind) || declared.some(({ name }) => name === symbol.name)) return;

  const members = new Set(symbol.children.map(({ name }) => name));
  const opener = declared.find((one) => one.startLine <= startLine + firstAt);
  const isRenamed =
    opener && !members.has(opener.name) && (familyOf(opener) !== "value" || familyOf(symbol) === "value");
  if (isRenamed) return;

  const oldCode = old.filter((line) => !NO_CODE.test(line));
  const oldBody = new Set(oldCode.slice(1).map((line) => line.trim()));
  const indent = indentWidth(first);
  const looksLikeBody =
    indent > indentWidth(oldCode[0] ?? "") ||
    lines.some((line) => indentWidth(line) === indent && STATEMENT.test(line)) ||
    (opener !== undefined && members.has(opener.name)) ||
    oldBody.has(first.trim());
  // A head that a syntax error hides from the parser is still there.
  const isNamed = first.split(/[^\p{L}\p{N}_$]+/u).includes(symbol.name) && !STATEMENT.test(first);
  const hasHead = isNamed || first.trim() === oldCode[0]?.trim();
  if (hasHead) return;
  const isBare = looksLikeBody && familyOf(symbol) !== "value";
  return { kind: isBare ? "bare-body" : "gone", symbol, lost: [], isCertain: isBare };
}

/** The outermost of the untouched symbols that are not found again, by the replacement that comes before them. */
function lostSiblings(before: Place[], after: Place[], landed: Landed[]): Map<Landed, string[]> {
  // A heading's parent and an item's number follow from their neighbours, and may change with them.
  const keyOf = ({ symbol: { kind, name }, parent, depth }: Place, line: number) =>
    [
      line,
      NUMBERED.test(kind) || name,
      kind === "heading" || (DATA_KINDS.has(kind) ? depth : parent?.symbol.name),
    ].join();
  const found = new Set(
    after.flatMap((place) => [keyOf(place, place.symbol.startLine), keyOf(place, -place.symbol.endLine)]),
  );
  const lost = new Map<Landed, string[]>();
  const missing = new Set<Place | undefined>();
  let passed = 0;
  for (const place of before) {
    const { startLine, endLine, unsure } = place.symbol;
    while ((landed[passed]?.symbol.endLine ?? startLine) < startLine) passed++;
    const [last, next] = [landed[passed - 1], landed[passed]];
    const culprit = last ?? next;
    if (!culprit || unsure || (next && next.symbol.startLine <= endLine)) continue;
    const shift = last?.shift ?? 0;
    if (found.has(keyOf(place, startLine + shift)) || found.has(keyOf(place, -(endLine + shift)))) continue;
    missing.add(place);
    if (missing.has(place.parent)) continue;
    if (!lost.has(culprit)) lost.set(culprit, []);
    lost.get(culprit)?.push(joinPath(pathOf(place)));
  }
  return lost;
}

/**
 * Compares the outline of `lines` with their outline `after` the replacements and nothing else, so that no symbol
 * which another edit removes on purpose counts as lost.
 */
export function findMishaps(before: Outline, after: Outline, lines: string[], replacements: Replacement[]): Mishap[] {
  const landed = land(replacements);
  const places = placesOf(after.symbols);
  const lost = lostSiblings(placesOf(before.symbols), places, landed);
  const starting = Map.groupBy(places, ({ symbol }) => symbol.startLine);
  // After a syntax error, which gets a warning of its own, a parser also loses symbols that are still there.
  const errorsIn = ({ problems = [] }: Outline) => problems.filter(({ doubtful }) => !doubtful).length;
  const parsesAsWell = errorsIn(after) <= errorsIn(before) && !after.partial;

  return landed.flatMap((one): Mishap[] => {
    const { symbol, startLine } = one;
    const declared = one.lines
      .flatMap((_, at) => starting.get(startLine + at) ?? [])
      .filter(({ parent }) => !parent || parent.symbol.startLine < startLine)
      .map((place) => place.symbol);
    const fate = fateOf(one, declared, lines.slice(symbol.startLine - 1, symbol.endLine));
    const names = lost.get(one);
    if (!names || fate?.isCertain) return fate ? [fate] : [];
    return [{ kind: "lost-siblings", symbol, lost: names, isCertain: parsesAsWell && !DATA_KINDS.has(symbol.kind) }];
  });
}
