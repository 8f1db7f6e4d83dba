import { CALLABLE_KINDS, DATA_KINDS, VALUE_KINDS } from "../languages/kinds.ts";
import type { Place } from "./places.ts";

/** Languages in which a bare name never means a member of the class around it. */
const NEEDS_RECEIVER = new Set([
  "JavaScript",
  "TypeScript",
  "TSX",
  "Python",
  "Go",
  "Rust",
  "PHP",
  "Lua",
  "Vue",
  "Svelte",
  "Astro",
  "HTML",
]);
const MEMBER_KINDS = new Set(["method", "field", "constructor", "variant"]);
const SELF = ["this", "self", "Self", "cls", "static"];

const STRINGS = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|\x60[^\x60]*\x60`;
const QUOTES = String.raw`'(?:[^'\\\n]|\\.)*'`;
const SLASHES = String.raw`//.*|/\*[\s\S]*?\*/`;
const HASH = String.raw`(?<![$\{])#.*`;
/** Comments and strings, by language. An apostrophe in Rust may start a lifetime; quotes in shell hold code. */
const PROSE: Record<string, string> = {
  Python: `${HASH}|${STRINGS}|${QUOTES}`,
  Ruby: `${HASH}|${STRINGS}|${QUOTES}`,
  Elixir: `${HASH}|${STRINGS}`,
  Shell: HASH,
  Lua: `--.*|${STRINGS}|${QUOTES}`,
  SQL: `--.*|${QUOTES}`,
  Rust: `${SLASHES}|${STRINGS}|'"'`,
};
const NAME = String.raw`#?[\p{L}_][\p{L}\p{N}_$]*|\$[\w$]*`;
const REFERENCE = new RegExp(String.raw`(\s*(?:(?<!\.)\??\.(?!\.)|->(?! )|::)\s*)?(${NAME})`, "gu");

/** The code without its comments, and with only the interpolations of its strings. */
export function codeOnly(language: string, source: string): string {
  const prose = new RegExp(PROSE[language] ?? `${SLASHES}|${STRINGS}|${QUOTES}`, "g");
  return source.replace(prose, (text) => {
    return /^["'`]/.test(text) ? ` (${text.match(/\{[^{}]*\}|\\\([^()]*\)|\$\w+/g)?.join(" ") ?? ""})` : " ";
  });
}

/** The type that a member belongs to. */
function ownerOf({ symbol, parent }: Place): string | undefined {
  return symbol.owner ?? (parent && !CALLABLE_KINDS.has(parent.symbol.kind) ? parent.symbol.name : undefined);
}

/** Matches names by the scoping rules that most languages share. It knows no types, so `other.run()` is not followed. */
export function usedPlaces(language: string, places: Place[], user: Place, text: string): Place[] {
  const { symbol } = user;
  if (DATA_KINDS.has(symbol.kind)) return [];
  const scopes: Place[] = [];
  for (let scope: Place | undefined = user; scope; scope = scope.parent) scopes.push(scope);
  const owners = scopes.map(ownerOf);
  const byName = new Map<string, Place[]>();
  for (const place of places) {
    const namesakes = byName.get(place.symbol.name) ?? [];
    namesakes.push(place);
    byName.set(place.symbol.name, namesakes);
  }
  const goReceiver = /^func \((\w+) /.exec(symbol.signature)?.[1];
  const membersOf = (owner: string | undefined, namesakes: Place[]) =>
    owner === undefined ? [] : namesakes.filter((place) => ownerOf(place) === owner);

  function resolve(receiver: string | undefined, namesakes: Place[]): Place[] {
    if (receiver !== undefined) {
      const isSelf = SELF.includes(receiver) || receiver === goReceiver;
      return membersOf(isSelf ? owners.find(Boolean) : receiver, namesakes);
    }
    const needsReceiver = NEEDS_RECEIVER.has(language);
    const visible = namesakes.filter(
      ({ symbol: { kind } }) => kind !== "constructor" && !(needsReceiver && MEMBER_KINDS.has(kind)),
    );
    for (const scope of scopes) {
      const found = visible.filter((place) => place.parent === scope);
      if (found.length > 0) return found;
    }
    const members = needsReceiver ? [] : membersOf(symbol.owner, visible);
    // C's enumerators are global.
    const isGlobal = (place: Place) =>
      (!place.parent && !place.symbol.owner) || (place.symbol.kind === "variant" && /^C(\+\+)?$/.test(language));
    return members.length > 0 ? members : visible.filter(isGlobal);
  }

  const source = text
    .split("\n", symbol.endLine)
    .slice(symbol.startLine - 1)
    .join("\n");
  const code = codeOnly(language, source)
    .replace(/\s+/g, " ")
    .replace(/\bself:/g, language === "Lua" ? "self." : "$&");
  const used = new Set<Place>();
  const seen = new Set<string>();
  let previous = { name: "", end: 0 };
  for (const match of code.matchAll(REFERENCE)) {
    const [whole, access, word = ""] = match;
    const name = byName.has(word) ? word : word.replace(/^\$/, "");
    const end = match.index + whole.length;
    const receiver = access ? (previous.end === match.index ? previous.name : "") : undefined;
    previous = { name, end };
    const suffixed = /[?!]/.test(code[end] ?? "") ? byName.get(name + code[end]) : undefined;
    const reference = `${receiver} ${name}${suffixed ? code[end] : ""}`;
    // A symbol's own name stands in its header, and would bring in every overload.
    if (seen.has(reference) || (name === symbol.name && !receiver)) continue;
    seen.add(reference);
    for (const place of resolve(receiver, suffixed ?? byName.get(name) ?? [])) used.add(place);
  }

  const isWithin = (place: Place | undefined, test: (outer: Place) => boolean): boolean =>
    place !== undefined && (test(place) || isWithin(place.parent, test));
  const outside = places.filter(
    (place) => used.has(place) && !scopes.includes(place) && !isWithin(place, (outer) => outer === user),
  );
  // `Parser.create()` needs that one method and not its whole class, but `Color.Red` needs the enum.
  const narrowed = new Set(outside.filter((place) => !VALUE_KINDS.has(place.symbol.kind)).map((place) => place.parent));
  const kept = new Set(outside.filter((place) => !narrowed.has(place)));
  return [...kept].filter((place) => !isWithin(place.parent, (outer) => kept.has(outer)));
}
