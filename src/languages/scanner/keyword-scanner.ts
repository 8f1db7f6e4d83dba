import type { Declaration, Findings, Lead, Parser, ParserProblem } from "../findings.ts";
import { createGrammarParser, type Grammar, nameByKeyword } from "../grammar.ts";
import { shorten } from "../signature.ts";
import { coverConditionals, resolveConditionals } from "./conditionals.ts";
import { extentOf, groupAngles, groupBrackets, unread } from "./groups.ts";
import { type Lexed, type Lexicon, overwrite, type Token, tokenize } from "./tokens.ts";

/** Where a declaration stands. An enum's body is a type's that also has entries. */
export type Scope = "file" | "type" | "enum" | "local";

/** What a keyword declares. */
export interface Declared {
  kind: string;
  /** Several in Swift's `case a, b`; none for a block that only lends its members, as `companion object`. */
  names: Token[];
  /** Set if its body holds members. */
  members?: "type" | "enum";
}

/** A language whose declarations open with a keyword, and end with a body or with their line. */
export interface Dialect {
  lexicon: Lexicon;
  doc: RegExp;
  isModifier(word: Token, next: Token): boolean;
  /** What no list of type arguments holds. */
  interruptsAngles: RegExp;
  /** What a line ends with, or opens with, when the statement goes on. */
  endsOpen: RegExp;
  joins: RegExp;
  /** Reads the keyword at `tokens[at]`. */
  declared(tokens: Token[], at: number, scope: Scope): Declared | undefined;
  /** Whether `word`, which opens a line after its modifiers, still belongs to the declaration of `kind` so far. */
  resumes?(kind: string, word: Token, soFar: Token[], next: Token | undefined): boolean;
  /** Whether `tokens[at]` opens an expression whose next braces hold members. */
  opensObject?(tokens: Token[], at: number): boolean;
  /** The index after the entries that open an enum's body, if they have no keyword. */
  entriesEnd?(tokens: Token[]): number;
  /** Checks the syntax. It stumbles over too much valid code to be asked for ranges. */
  grammar: Omit<Grammar, "symbols">;
}

const touches = (a: Token | undefined, b: Token | undefined) => a !== undefined && a.end === b?.start;

/** The index after the annotations and modifiers that start at `from`. */
function skipModifiers(tokens: Token[], from: number, { isModifier }: Dialect): number {
  for (let at = from; ; ) {
    const token = tokens[at];
    if (token?.text === "@" && tokens[at + 1]?.text !== "file") {
      at += 2;
      while (touches(tokens[at - 1], tokens[at]) && /^[.:(<[]$/.test(tokens[at]?.text ?? ""))
        at += tokens[at]?.inner ? 1 : 2;
    } else if (token?.type === "word" && isModifier(token, tokens[at + 1] ?? token)) {
      const after = at + (tokens[at + 1]?.text === "(" && touches(token, tokens[at + 1]) ? 2 : 1);
      // Most modifiers are also good names.
      if (tokens[after]?.type !== "word" && tokens[after]?.text !== "@") return at;
      at = after;
    } else {
      return Math.min(at, tokens.length);
    }
  }
}

export function scanDeclarations(lexed: Lexed, text: string, dialect: Dialect): Required<Omit<Findings, "note">> {
  const { tokens: code, conditionals } = resolveConditionals(lexed.tokens, { keepAll: true });
  const grouped = groupBrackets(code);
  const declarations: Declaration[] = [];
  const problems: ParserProblem[] = [...lexed.problems, ...grouped.problems];
  const bracketsPair = problems.length === 0;

  /** The index after the statement that starts at `from` and has its keyword at `keywordAt`. */
  function endOf(tokens: Token[], from: number, keywordAt: number, kind: string, scope: Scope): number {
    let hasValue = kind === "variable" || kind === "";
    for (let at = keywordAt + 1; ; at++) {
      const [before, token] = [tokens[at - 1], tokens[at]];
      if (!token || !before || token.text === ";") return at;
      hasValue ||= token.text === "=";
      const endsBody = before.text === "{" && !hasValue;
      if (!token.opensLine && !(before.text === "{" && token.type === "word")) continue;
      const wordAt = skipModifiers(tokens, at, dialect);
      const word = tokens[wordAt] ?? token;
      if (dialect.resumes?.(kind, word, tokens.slice(keywordAt, Math.min(at, keywordAt + 20)), tokens[wordAt + 1])) {
        at = wordAt;
        continue;
      }
      if (dialect.declared(tokens, wordAt, scope) || (endsBody && token.opensLine)) return at;
      const isOpen = dialect.endsOpen.test(before.text) || (before.text === "(" && tokens[at - 2]?.text === "if");
      const isIndented = token.indent > (tokens[from]?.indent ?? 0);
      if (token.opensLine && !isOpen && !isIndented && !dialect.joins.test(token.text)) return at;
      at = Math.max(at, wordAt - 1);
    }
  }

  function add(kind: string, name: Token, tokens: Token[]): void {
    const quoted = Number(name.text.startsWith("`"));
    const written = shorten(text.slice(name.start + quoted, name.end - quoted), 200);
    if (!written || name.end > extentOf(tokens).end) return;
    const enclosed = bracketsPair && tokens.at(-1)?.text === "{";
    declarations.push({ kind, name: written, nameAt: name.start + quoted, ...extentOf(tokens), enclosed });
  }

  function readGroups(tokens: Token[], isObject = false): void {
    let awaitsMembers = isObject;
    for (const [at, { inner, text }] of tokens.entries()) {
      awaitsMembers ||= dialect.opensObject?.(tokens, at) ?? false;
      if (inner && text !== "<") readScope(inner, awaitsMembers && text === "{" ? "type" : "local");
      awaitsMembers &&= text !== "{";
    }
  }

  function readEntries(tokens: Token[]): void {
    for (let from = 0; from < tokens.length; ) {
      let end = from;
      while (end < tokens.length && tokens[end]?.text !== ",") end++;
      const entry = tokens.slice(from, end);
      const name = entry[skipModifiers(entry, 0, dialect)];
      if (name?.type === "word") add("variant", name, entry);
      readGroups(entry, true);
      from = end + 1;
    }
  }

  function readScope(level: Token[], scope: Scope): void {
    const tokens = groupAngles(level, dialect.interruptsAngles);
    let at = (scope === "enum" && dialect.entriesEnd?.(tokens)) || 0;
    readEntries(tokens.slice(0, at));
    while (at < tokens.length) {
      if (tokens[at]?.text === ";") {
        at++;
        continue;
      }
      const keywordAt = skipModifiers(tokens, at, dialect);
      const declared = dialect.declared(tokens, keywordAt, scope);
      const statement = tokens.slice(at, endOf(tokens, at, keywordAt, declared?.kind ?? "", scope));
      at += statement.length;
      const { kind = "", names = [], members } = declared ?? {};
      if (scope !== "local" || kind !== "variable") for (const name of names) add(kind, name, statement);
      const isInType = scope === "type" || scope === "enum";
      if (!declared && isInType && statement[0]?.text !== "#") problems.push(unread(statement));
      const body = members && statement.at(-1)?.text === "{" ? statement.pop() : undefined;
      readGroups(statement);
      if (members) readScope(body?.inner ?? [], members);
    }
  }

  readScope(grouped.tokens, "file");
  coverConditionals(declarations, conditionals);
  const leads = lexed.comments.map(
    (comment): Lead => ({
      ...comment,
      role: dialect.doc.test(text.slice(comment.start, comment.start + 4)) ? "doc" : "comment",
    }),
  );
  return { declarations, leads, problems };
}

export function createKeywordParser(dialect: Dialect): Parser {
  const checkSyntax = createGrammarParser({ ...dialect.grammar, symbols: [] });
  return async (source) => {
    const lexed = tokenize(source.text, dialect.lexicon);
    const findings = scanDeclarations(lexed, source.text, dialect);
    nameByKeyword(findings);
    const unknown = lexed.tokens.filter(
      ({ type, text }) => type === "directive" || (type === "literal" && /^#*\//.test(text)),
    );
    // Grammars stumble over comments between members, directives and regular expressions.
    const code = overwrite(source.text, [
      ...lexed.comments,
      ...unknown.map((token) => ({ ...token, put: token.type === "literal" ? "x" : "" })),
    ]);
    const checked = await checkSyntax({ ...source, text: code });
    for (const problem of checked?.problems ?? []) findings.problems.push({ ...problem, harmless: true });
    return findings;
  };
}
