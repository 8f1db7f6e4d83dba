import { nearestNames } from "../base/nearest.ts";
import { DATA_KINDS, VALUE_KINDS } from "../languages/kinds.ts";
import { joinPath, type Place, pathOf, placesOf } from "./places.ts";
import type { Outline, OutlineSymbol, SymbolMatch } from "./types.ts";
import { usedPlaces } from "./uses.ts";

export type Lookup =
  | { kind: "found"; match: SymbolMatch }
  | { kind: "ambiguous"; candidates: SymbolMatch[] }
  | { kind: "missing"; near: string[] };

const MAX_NEAR = 5;
/** `A.b`, `A::b`, `A#b`, `A:b` and `A > b` are all written by habit. */
const SEPARATOR = /(?:\.|::?|#| > )$/;
const WITH_LINE = /^(?<name>.*\S)\s*@\s*(?<start>\d+)(?:-(?<end>\d+))?$/s;

/** How many names at the end of `path` the selector spells; 0 if it is not such an ending. */
function namesSpelled(selector: string, path: string[]): number {
  let rest = selector;
  for (const [index, name] of path.toReversed().entries()) {
    if (!rest.endsWith(name)) return 0;
    rest = rest.slice(0, -name.length);
    if (!rest) return index + 1;
    const separator = SEPARATOR.exec(rest)?.[0] ?? "";
    if (!separator && !name.startsWith("[")) return 0;
    rest = rest.slice(0, rest.length - separator.length);
  }
  return 0;
}

// An outline is shared and never changes, and one call may look up thousands of names in it.
const placesByOutline = new WeakMap<Outline, Place[]>();
const positionsByName = new WeakMap<Place[], Map<string, number[]>>();

function placesIn(outline: Outline): Place[] {
  const places = placesByOutline.get(outline) ?? placesOf(outline.symbols);
  placesByOutline.set(outline, places);
  return places;
}

function named(places: Place[], selector: string): Place[] {
  const byName = positionsByName.get(places) ?? Map.groupBy(places.keys(), (at) => places[at]?.symbol.name ?? "");
  positionsByName.set(places, byName);
  const endings =
    selector.length < byName.size
      ? Array.from({ length: selector.length }, (_, at) => selector.slice(at))
      : [...byName.keys()].filter((name) => selector.endsWith(name));
  const positions = endings.flatMap((ending) => byName.get(ending) ?? []).sort((a, b) => a - b);
  return positions.flatMap((at) => places[at] ?? []).filter((place) => namesSpelled(selector, pathOf(place)) > 0);
}

/** Drops the namesakes that nobody would mean. */
function likeliest(matches: Place[], selector: string): Place[] {
  // In data, a selector is a path from the root before it is a name at any depth.
  const rooted = matches.filter((place) => {
    return DATA_KINDS.has(place.symbol.kind) && namesSpelled(selector, pathOf(place)) === pathOf(place).length;
  });
  if (rooted.length > 0 && rooted[0]?.symbol.kind !== "heading") return rooted;
  // `Foo` is the class, not its constructor; `typedef struct foo {…} foo` is one thing.
  const all = new Set(matches);
  return matches.filter(({ symbol, parent }) => {
    return !(parent && all.has(parent) && (symbol.kind === "constructor" || parent.symbol.kind === "type"));
  });
}

function resolve(places: Place[], selector: string): Place[] {
  const plain = named(places, selector);
  const { name, start, end } = WITH_LINE.exec(selector)?.groups ?? {};
  if (plain.length > 0 || !name) return likeliest(plain, selector);

  const line = Number(start);
  const holding = named(places, name).filter(({ symbol }) => symbol.startLine <= line && line <= symbol.endLine);
  const starting = holding.filter(
    ({ symbol }) => symbol.startLine === line && (!end || symbol.endLine === Number(end)),
  );
  const chosen = starting.length > 0 ? starting : holding.slice(-1);
  // Namesakes on the very same lines read and edit alike.
  return chosen.every(({ symbol }) => symbol.endLine === chosen[0]?.symbol.endLine) ? chosen.slice(0, 1) : chosen;
}

function selectorOf(places: Place[], place: Place): string {
  const { name, startLine, endLine } = place.symbol;
  const path = pathOf(place);
  const endings = path.map((_, index) => joinPath(path.slice(-index - 1)));
  const findsIt = (selector: string) => {
    const found = resolve(places, selector);
    return found.length === 1 && found[0] === place;
  };
  // A name survives edits and a line number does not, so the line comes last.
  return (
    endings.find(findsIt) ??
    endings.map((ending) => `${ending}@${startLine}`).find(findsIt) ??
    `${name}@${startLine}-${endLine}`
  );
}

function matchOf(places: Place[], place: Place): SymbolMatch {
  const parentName = place.symbol.owner ?? place.parent?.symbol.name;
  let selector: string | undefined;
  return {
    symbol: place.symbol,
    ...(parentName === undefined ? {} : { parentName }),
    // Worked out on demand: a key of a lock file has thousands of namesakes, and few are ever shown.
    get selector() {
      selector ??= selectorOf(places, place);
      return selector;
    },
  };
}

function nearSelectors(places: Place[], selector: string): string[] {
  const wanted = WITH_LINE.exec(selector)?.groups?.name ?? selector;
  const names = places.map(({ symbol }) => symbol.name);
  const lastPart =
    wanted
      .replace(/\(.*/s, "")
      .split(/[.:#\s]/)
      .at(-1) ?? "";
  const exact = [wanted, lastPart].filter((name) => names.includes(name));
  const close = new Set(
    exact.length > 0 ? exact : [lastPart, wanted].flatMap((name) => nearestNames(name, names, MAX_NEAR)),
  );
  const parentIsNamed = (place: Place) => Number(wanted.includes(pathOf(place).at(-2) ?? "\n"));
  return [...close]
    .flatMap((name) =>
      places.filter(({ symbol }) => symbol.name === name).sort((a, b) => parentIsNamed(b) - parentIsNamed(a)),
    )
    .slice(0, MAX_NEAR)
    .map((place) => selectorOf(places, place));
}

/** Finds a symbol by `name`, `Parent.name` or `name@line`. Nothing but an exact name counts as found. */
export function findSymbol(outline: Outline, selector: string): Lookup {
  const places = placesIn(outline);
  const wanted = selector.trim();
  let found = resolve(places, wanted);
  // A map shows a heading as `## Usage` and a TOML table as `[tool.ruff]`.
  if (found.length === 0) {
    found = places.filter(({ symbol }) => DATA_KINDS.has(symbol.kind) && symbol.signature === wanted);
  }
  const candidates = found.map((place) => matchOf(places, place));
  if (candidates.length > 1) return { kind: "ambiguous", candidates };
  return candidates[0]
    ? { kind: "found", match: candidates[0] }
    : { kind: "missing", near: nearSelectors(places, wanted) };
}

/** Whether `name` fits a pattern in which `*` stands for any text. It never backtracks. */
function fitsWildcard(name: string, pattern: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop() ?? "";
  let at = first.length;
  for (const part of parts) at = at < 0 || !name.includes(part, at) ? -1 : name.indexOf(part, at) + part.length;
  return at >= 0 && name.startsWith(first) && name.endsWith(last) && name.length - last.length >= at;
}

/** The outermost symbols whose name, or `Parent.name`, fits. */
function findByWildcard(outline: Outline, pattern: string): SymbolMatch[] {
  const places = placesIn(outline);
  const wanted = pattern.replaceAll("::", ".");
  const depth = wanted.split(".").length;
  const found = new Set<Place>();
  const isInside = (place: Place | undefined): boolean =>
    place !== undefined && (found.has(place) || isInside(place.parent));
  for (const place of places) {
    const names = [place.symbol.name, joinPath(pathOf(place).slice(-depth))];
    if (names.some((name) => fitsWildcard(name, wanted)) && !isInside(place.parent)) found.add(place);
  }
  return [...found].map((place) => matchOf(places, place));
}

/** Finds each name of a list such as `parse_*, main`. A symbol that really has that whole name wins. */
export function findSymbols(outline: Outline, list: string): { selector: string; lookup: Lookup }[] {
  const whole = findSymbol(outline, list);
  if (whole.kind !== "missing" || !/[,*]/.test(list)) return [{ selector: list, lookup: whole }];
  return splitSelectors(list).flatMap((selector) => {
    const lookup = findSymbol(outline, selector);
    const matches = lookup.kind === "missing" && selector.includes("*") ? findByWildcard(outline, selector) : [];
    if (matches.length === 0) return [{ selector, lookup }];
    return matches.map((match) => ({ selector, lookup: { kind: "found" as const, match } }));
  });
}

export function splitSelectors(list: string): string[] {
  const names = list
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  return names.length > 0 ? [...new Set(names)] : [list];
}

/** The innermost symbol around a line, passing over fields and one-line members, which show no context. */
export function enclosingSymbol(outline: Outline, line: number): SymbolMatch | undefined {
  const holds = ({ startLine, endLine }: OutlineSymbol) => startLine <= line && line <= endLine;
  const isDetail = ({ kind, startLine, endLine, sharesLines }: OutlineSymbol) =>
    startLine === endLine && (VALUE_KINDS.has(kind) || DATA_KINDS.has(kind) || sharesLines);
  let chosen = outline.symbols.find(holds);
  for (let inner = chosen?.children.find(holds); inner && !isDetail(inner); inner = inner.children.find(holds)) {
    chosen = inner;
  }
  if (!chosen) return undefined;
  const places = placesIn(outline);
  const place = places.find(({ symbol }) => symbol === chosen);
  return place && matchOf(places, place);
}

/** The declarations of the same file that `symbol` names directly, in file order. */
export function localDependencies(outline: Outline, symbol: OutlineSymbol, text: string): SymbolMatch[] {
  const places = placesIn(outline);
  const user = places.find((place) => place.symbol === symbol);
  return user ? usedPlaces(outline.language, places, user, text).map((place) => matchOf(places, place)) : [];
}
