import type { OutlineSymbol } from "./types.ts";

/** A symbol and the way up from it. */
export interface Place {
  symbol: OutlineSymbol;
  parent: Place | undefined;
  depth: number;
}

/** Every symbol, in file order, each before its children. */
export function placesOf(symbols: OutlineSymbol[], parent?: Place, places: Place[] = []): Place[] {
  for (const symbol of symbols) {
    const place = { symbol, parent, depth: parent ? parent.depth + 1 : 0 };
    places.push(place);
    placesOf(symbol.children, place, places);
  }
  return places;
}

/** The names that lead to a symbol, outermost first. */
export function pathOf({ symbol, parent }: Place): string[] {
  // A member of `impl Foo` is reached through `Foo`.
  const outer = symbol.owner && /^(impl|extension)$/.test(parent?.symbol.kind ?? "") ? parent?.parent : parent;
  return [...(outer ? pathOf(outer) : []), ...(symbol.owner ? [symbol.owner] : []), symbol.name];
}

/** `a.b[0].c` from its names. */
export function joinPath(names: string[]): string {
  return names.reduce((path, name) => (/^\[\d+\]$/.test(name) ? path + name : `${path}.${name}`));
}

/** The symbols that belong to no class or function. A namespace or a module around them does not count. */
export function fileLevelOf(symbols: OutlineSymbol[]): OutlineSymbol[] {
  return symbols.flatMap((symbol) =>
    /^(?:namespace|module|package)$/.test(symbol.kind) && symbol.children.length > 0
      ? fileLevelOf(symbol.children)
      : [symbol],
  );
}
