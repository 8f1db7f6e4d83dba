import type { Extent } from "../findings.ts";
import { extentOf, groupBrackets } from "../scanner/groups.ts";
import { type Lexicon, overwrite, type Token, tokenize } from "../scanner/tokens.ts";

const LEXICON: Lexicon = {
  quotes: '[bc]?r#{0,255}"|"',
  quoteOf: (opener) => ({ close: `"${opener.replace(/[^#]/g, "")}`, raw: opener !== '"', multiline: true }),
  atoms: String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,9})'`,
  nestedComments: true,
};
const ITEM = /^(?:fn|struct|enum|union|trait|impl|mod|type|const|static|use|extern|macro_rules)$/;
const QUALIFIER = /^(?:[#![(]|pub|async|unsafe|default)$/;

/** What an opened macro is called in the text that the grammar sees. */
export const MACRO_MODULE = "M";
const OPENING = `mod ${MACRO_MODULE}{`;

/** Whether tokens hold a template's `$name` or `#name`, and so only describe code. */
function isTemplate(tokens: Token[]): boolean {
  return tokens.some(({ text, inner }, at) => {
    if (text === "#") return !/^[[!]$/.test(tokens[at + 1]?.text ?? "") && tokens[at - 1]?.text !== "r";
    return text.startsWith("$") || (inner !== undefined && tokens[at - 1]?.text !== "!" && isTemplate(inner));
  });
}

function holdsItems(tokens: Token[]): boolean {
  const at = tokens.findIndex(
    ({ text }, at) => !QUALIFIER.test(text) && text !== "::" && tokens[at + 1]?.text !== "::",
  );
  const [first, second, third] = at < 0 ? [] : tokens.slice(at, at + 3);
  if (!first || !/^[;{]$/.test(tokens.at(-1)?.text ?? "")) return false;
  if (second?.text === "!" && third?.inner) return holdsItems(third.inner);
  // `thread_local!` lets the last value go without its `;`.
  if (first.text === "static" && tokens.at(-1)?.text !== ";") return false;
  return ITEM.test(first.text) && !second?.inner;
}

/** What well-known macros add to an item's syntax: `static ref A`, `fn f(a in 0..9)`, `struct A: u8 {…}`, `impl<>`. */
function unlikeRust(tokens: Token[]): Extent[] {
  return tokens.flatMap(({ text }, at) => {
    const [first, second, third, fourth] = tokens.slice(at + 1, at + 5);
    if (!first || !second) return [];
    if (text === "static" && first.text === "ref") return [first];
    if (text === "impl" && first.text === "<" && second.text === ">") return [first, second];
    if (text === "fn" && second.inner?.some(({ text }) => text === "in")) return [extentOf(second.inner)];
    if (text === "struct" && second.text === ":" && third && fourth?.inner)
      return [second, third, extentOf(fourth.inner)];
    return [];
  });
}

/**
 * A grammar sees only tokens in `cfg_net! { pub fn dial() {} }`. This makes a module of each call whose body is items,
 * keeping every offset, and says where those bodies are.
 */
export function openItemMacros(text: string): { text: string; bodies: Extent[] } {
  const changes: (Extent & { put?: string })[] = [];
  const bodies: Extent[] = [];

  function open(tokens: Token[], at: number, body: Token): void {
    let from = at - 2;
    while (tokens[from - 1]?.text === "::" && tokens[from - 2]?.type === "word") from -= 2;
    const start = tokens[from]?.start ?? 0;
    if (body.start + 1 - start < OPENING.length || !/^[;{[]?$/.test(tokens[from - 1]?.text ?? "")) return;
    const isCall = body.text !== "{" && tokens[at + 1]?.text === ";";
    changes.push({ start, end: body.start + 1, put: OPENING });
    changes.push({ start: body.end - 1, end: isCall ? (tokens[at + 1]?.end ?? 0) : body.end, put: "}" });
    bodies.push({ start, end: body.end });
    for (const extent of unlikeRust(body.inner ?? [])) changes.push(extent);
    visit(body.inner ?? []);
  }

  function visit(tokens: Token[]): void {
    for (const [at, token] of tokens.entries()) {
      if (!token.inner || tokens[at - 3]?.text === "macro_rules") continue;
      const name = tokens[at - 1]?.text === "!" ? tokens[at - 2] : undefined;
      if (name?.type !== "word" || /^(?:if|while|return|match)$/.test(name.text)) visit(token.inner);
      else if (!/quote/.test(name.text) && holdsItems(token.inner) && !isTemplate(token.inner)) open(tokens, at, token);
    }
  }

  if (
    /!\s*[{(]\s*(?:[#/]|(?:pub|async|unsafe|fn|struct|enum|union|trait|impl|mod|type|const|static|use|extern)\b|\w+!)/.test(
      text,
    )
  ) {
    visit(groupBrackets(tokenize(text, LEXICON).tokens).tokens);
  }
  return { text: overwrite(text, changes), bodies };
}
