import type { Declaration, Lead, Parser, ParserProblem } from "../findings.ts";

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[\w.]+|\S/g;
const BLOCKS = new Set(["message", "enum", "service", "oneof", "extend"]);
const NO_SYMBOL = new Set(["syntax", "edition", "package", "import", "option", "reserved", "extensions"]);
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

interface Token {
  word: string;
  start: number;
  end: number;
}

/** What a statement declares, by its words outside brackets. `parent` is the kind of the block around it. */
function declarationOf(words: Token[], end: number, parent: string | undefined): Declaration | undefined {
  const own =
    /^(?:export|local)$/.test(words[0]?.word ?? "") && BLOCKS.has(words[1]?.word ?? "") ? words.slice(1) : words;
  const [first, second] = own;
  const equals = own.findIndex(({ word }) => word === "=");
  const keyword = first?.word ?? "";
  const named = (kind: string, name: Token | undefined) =>
    name && { kind, name: name.word.slice(0, 200), nameAt: name.start, start: words[0]?.start ?? end, end };
  if (equals < 0)
    return BLOCKS.has(keyword) ? named(keyword, second) : keyword === "rpc" ? named("method", second) : undefined;
  if (NO_SYMBOL.has(keyword) && (keyword === "option" || !parent)) return undefined;
  return named(parent === "enum" ? "variant" : "field", own[equals - 1]);
}

/** Messages, enums, services and their members. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: ParserProblem[] = [];
  const blocks: { at: number; declaration: Declaration | undefined }[] = [];
  /** The brackets of arguments, options and their values, whose content declares nothing. */
  const brackets: Token[] = [];
  let words: Token[] = [];

  function endStatement(end: number): Declaration | undefined {
    const declaration = declarationOf(words, end, blocks.at(-1)?.declaration?.kind);
    if (declaration) declarations.push(declaration);
    words = [];
    return declaration;
  }

  function endWithoutSemicolon(): void {
    const last = words.at(-1);
    if (!last) return;
    problems.push({ at: last.start, message: `expected ";" after "${last.word.slice(0, 40)}"` });
    endStatement(last.end);
  }

  for (const { 0: word, index: start } of text.matchAll(TOKEN)) {
    const token = { word, start, end: start + word.length };
    if (/^\/[/*]/.test(word)) {
      leads.push({ start, end: token.end, role: "doc" });
    } else if (word === "(" || word === "[" || (word === "{" && (brackets.length > 0 || words.at(-1)?.word === "="))) {
      brackets.push(token);
    } else if (brackets.length > 0) {
      if (word === CLOSERS[brackets.at(-1)?.word ?? ""] && brackets.pop() && brackets.length === 0) words.push(token);
    } else if (word === "{") {
      blocks.push({ at: start, declaration: endStatement(text.length) });
    } else if (word === "}") {
      endWithoutSemicolon();
      const block = blocks.pop();
      if (!block) problems.push({ at: start, message: '"}" closes nothing' });
      else if (block.declaration) block.declaration.end = token.end;
    } else if (word === ";") {
      endStatement(token.end);
    } else {
      // After `= 1` or `= "a"` and any options in brackets, a statement is over.
      const valueAt = words.at(-1)?.word === "]" ? -2 : -1;
      const isOver = words.at(valueAt - 1)?.word === "=" && /^[\w"']/.test(words.at(valueAt)?.word ?? "");
      if (isOver && /^[A-Za-z_]/.test(word)) endWithoutSemicolon();
      words.push(token);
    }
  }
  const unclosed = brackets[0]?.start ?? blocks.at(-1)?.at;
  if (unclosed === undefined) endWithoutSemicolon();
  else problems.push({ at: unclosed, message: `"${text[unclosed]}" is never closed` });
  // With a brace too few or too many, any block may have met the wrong one.
  if (problems.some(({ message }) => /^"[{}([]"/.test(message))) {
    for (const declaration of declarations) declaration.unsure = true;
  }
  return { declarations, leads, problems };
};
