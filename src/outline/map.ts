import { CALLABLE_KINDS, DATA_KINDS, VALUE_KINDS } from "../languages/kinds.ts";
import { escapeLine } from "../text/escape.ts";
import { type Place, placesOf } from "./places.ts";
import type { LineRange, Outline, OutlineSymbol } from "./types.ts";

const BUDGET_TOKENS = 3000;
const HEADING_TOKENS = 30;
const MAX_DOUBTS = 4;
/** About one piece a token for the usual tokenizers: a word, three digits, a little punctuation, or a space that joins no word. */
const PIECE = /[ .(_]?(?:[A-Z]?[a-z]{1,9}|[A-Z]{1,3})|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|\n| +(?= )|./gs;

export interface FormattedMap {
  text: string;
  /** The symbols that the text shows. */
  symbols: OutlineSymbol[];
  omitted?: string;
}

type Style = "signatures" | "names" | "packed";

function estimateTokens(text: string): number {
  return text.match(PIECE)?.length ?? 0;
}

function label(symbol: OutlineSymbol, style: Style, depth: number): string {
  const { kind, name, owner, signature } = symbol;
  const speaksForItself = DATA_KINDS.has(kind) || kind === "impl" || kind === "extension" || name === "default";
  if (style === "signatures" && (speaksForItself || signature.includes(name))) return signature;
  if (style === "names" && speaksForItself) return signature;
  const qualified = owner && depth === 0 ? `${owner}.${name}` : name;
  const isPlain = speaksForItself || CALLABLE_KINDS.has(kind) || VALUE_KINDS.has(kind) || kind === "rule";
  return isPlain ? qualified : `${kind} ${qualified}`;
}

function rangeOf({ startLine, endLine }: LineRange): string {
  return endLine > startLine ? `${startLine}-${endLine}` : `${startLine}`;
}

/** A packed entry shares its row with its neighbours. */
function entryOf(symbol: OutlineSymbol, style: Style, depth: number): { text: string; packed: boolean } {
  const { startLine, children, unsure } = symbol;
  const words = label(symbol, style, depth);
  const packed = style === "packed" && children.length === 0 && !words.includes(" ");
  const row = `${rangeOf(symbol)} ${words}${unsure ? " (range unsure)" : ""}`;
  return { text: escapeLine(packed ? `${words}@${startLine}` : row), packed };
}

function rowsOf(symbols: OutlineSymbol[], style: Style, depth = 0, rows: string[] = []): string[] {
  let packing = false;
  for (const symbol of symbols) {
    const { text, packed } = entryOf(symbol, style, depth);
    if (packed && packing) rows[rows.length - 1] += ` ${text}`;
    else rows.push(" ".repeat(depth) + text);
    packing = packed;
    rowsOf(symbol.children, style, depth + 1, rows);
  }
  return rows;
}

function keepOnly(symbols: OutlineSymbol[], kept: Set<OutlineSymbol>): OutlineSymbol[] {
  return symbols
    .filter((symbol) => kept.has(symbol))
    .map((symbol) => ({ ...symbol, children: keepOnly(symbol.children, kept) }));
}

/** Fields, one-line values and whatever is local to a function: what a reader finds by reading the parent. */
function isDetail({ symbol, parent }: Place): boolean {
  const { kind, startLine, endLine, children } = symbol;
  if (!parent) return false;
  if (isDetail(parent) || (CALLABLE_KINDS.has(parent.symbol.kind) && kind !== "test")) return true;
  return VALUE_KINDS.has(kind) ? children.length === 0 : kind === "key" && startLine === endLine;
}

/** Best first, and each after its parent: details last, then the shallow before the deep and the long before the short. */
function ranked(places: Place[]): { symbol: OutlineSymbol; depth: number; detail: boolean }[] {
  const tierOf = ({ symbol, depth }: Place) =>
    // Hundreds of one-line constants must not crowd out the methods of a class.
    depth === 0 && VALUE_KINDS.has(symbol.kind) && symbol.children.length === 0 ? 1.5 : depth;
  return places
    .map((place) => ({
      symbol: place.symbol,
      depth: place.depth,
      detail: isDetail(place),
      tier: tierOf(place),
      size: place.symbol.endLine - place.symbol.startLine,
    }))
    .sort((a, b) => Number(a.detail) - Number(b.detail) || a.tier - b.tier || b.size - a.size);
}

/** Where symbols may be missing, and the syntax error that the parser of the symbols met. */
function doubtsOf({ problems = [], doubtfulLines = [] }: Outline): string {
  const error = problems.find(({ doubtful, harmless }) => !doubtful && !harmless);
  const ranges = doubtfulLines.slice(0, MAX_DOUBTS).map(rangeOf);
  const more = doubtfulLines.length > MAX_DOUBTS ? ` and ${doubtfulLines.length - MAX_DOUBTS} more places` : "";
  const where = `${ranges.join(", ")}${more}`;
  const partial = where && `may be partial in ${/^\d+$/.test(where) ? "line" : "lines"} ${where}`;
  return [partial, error && `syntax error near line ${error.line}`].filter(Boolean).join(": ");
}

/** Formats an outline within the budget, shedding signatures, then details, then end lines, then depth. */
export function formatMap(outline: Outline): FormattedMap {
  const order = ranked(placesOf(outline.symbols));
  const essential = order.filter(({ detail }) => !detail).length;

  function render(style: Style, shown: number): FormattedMap {
    const symbols = keepOnly(outline.symbols, new Set(order.slice(0, shown).map(({ symbol }) => symbol)));
    const hidden = order.length - shown;
    const what = shown >= essential ? "fields and local symbols" : "of the deepest and shortest symbols";
    const omitted = [
      style !== "signatures" && "signatures",
      style === "packed" && "end lines",
      hidden > 0 && `${hidden} ${what}`,
    ]
      .filter(Boolean)
      .join(", ");
    const facts = [
      outline.language,
      outline.note ?? (order.length === 0 && "no symbols"),
      doubtsOf(outline),
      omitted && `left out: ${omitted}`,
    ];
    const rows = [escapeLine(`Map (${facts.filter(Boolean).join("; ")})`), ...rowsOf(symbols, style)];
    return { text: rows.join("\n"), symbols, ...(omitted ? { omitted } : {}) };
  }

  /** How many symbols, taken best first, fit the budget. */
  function capacity(style: Style): number {
    let room = BUDGET_TOKENS - HEADING_TOKENS;
    const over = order.findIndex(({ symbol, depth }) => {
      const { text, packed } = entryOf(symbol, style, depth);
      room -= estimateTokens(packed ? ` ${text}` : `\n${" ".repeat(depth)}${text}`);
      return room < 0;
    });
    return over < 0 ? order.length : over;
  }

  if (capacity("signatures") === order.length) return render("signatures", order.length);
  const named = capacity("names");
  return named >= essential ? render("names", named) : render("packed", capacity("packed"));
}
