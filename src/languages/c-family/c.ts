import type { Declaration, Extent, Findings, Lead, ParserProblem } from "../findings.ts";
import { coverConditionals, resolveConditionals } from "../scanner/conditionals.ts";
import { extentOf, groupAngles, groupBrackets, splitAt, unread } from "../scanner/groups.ts";
import { CHARACTER, type Lexicon, type Token, tokenize } from "../scanner/tokens.ts";
import { shorten } from "../signature.ts";
import { declaredIn, isName, looksLikeMacro, type Named, namesNoValue, opensScope, typeIn } from "./c-heads.ts";
import { MAX_HEAD, missingSemicolons, NO_SEMICOLON, type Statement, statementsOf } from "./c-statements.ts";

const LEXICON: Lexicon = {
  quotes: String.raw`(?:u8|[uUL])?R"[^\s()\\"]{0,16}\(|"`,
  quoteOf: (opener) =>
    opener === '"'
      ? { close: '"' }
      : { close: `)${opener.slice(opener.indexOf('"') + 1, -1)}"`, raw: true, multiline: true },
  atoms: CHARACTER,
  directive: /#(?:[^\n\\"/]+|\\\r?\n|"(?:[^"\\\n]|\\.){0,500}"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[^\n])*/y,
};
const DEFINE = /^(?<lead>#\s*define\s+)(?<name>[\p{L}\p{N}_$]+)(?:(?<call>\()|\s+(?!\/[/*])\S)/u;
const DECLARES_NOTHING = /^(?:using|namespace|static_assert|_Static_assert|asm|__asm__|import|module)$/;
const OUT_OF_PLACE = /^(?:[@#+.?|%!/\\-]|return|if|else|for|while|switch|case|goto)$/;

function macroOf({ text, start, end }: Token): Declaration[] {
  const { lead = "", name, call } = DEFINE.exec(text)?.groups ?? {};
  return name
    ? [{ kind: call ? "macro" : "constant", name, nameAt: start + lead.length, start, end, enclosed: true }]
    : [];
}

/**
 * Reads C and C++ by their brackets and semicolons. A grammar would have to know what each macro stands for, and
 * loses its way in most real files.
 */
export function parse({ text }: { text: string }): Findings {
  const lexed = tokenize(text, LEXICON);
  const { tokens: code, conditionals } = resolveConditionals(lexed.tokens);
  const grouped = groupBrackets(code);
  const declarations: Declaration[] = [];
  const problems: ParserProblem[] = [...lexed.problems, ...grouped.problems];
  const bracketsPair = problems.length === 0;

  function add(kind: string, { name, nameAt, owner }: Named, extent: Extent, isBlock = false): void {
    declarations.push({ kind, name: shorten(name, 200), nameAt, owner, ...extent, enclosed: isBlock && bracketsPair });
  }

  function readVariants(body: Token): void {
    for (const run of splitAt(groupAngles(body.inner ?? [], /^=$/), ",")) {
      const [first, second] = run;
      if (first?.type !== "word" || second?.text === "(") continue;
      add("variant", { name: first.text, nameAt: first.start }, extentOf(run));
    }
  }

  /** Adds the name of each declarator, as in `int a, *b = 0`, and says whether there was any. */
  function readDeclarators(runs: Token[][], valueKind: string, extent: Extent): boolean {
    const names = runs.flatMap((run) => {
      const stop = run.some(({ text }) => text === "operator")
        ? -1
        : run.findIndex(({ text }) => /^[=:{;]$/.test(text));
      return declaredIn(run.slice(0, stop < 0 ? MAX_HEAD : Math.min(stop, MAX_HEAD)), text) ?? [];
    });
    for (const named of names) add(named.parameters && valueKind !== "type" ? "function" : valueKind, named, extent);
    return names.length > 0;
  }

  function readLocalTypes(group: Token): void {
    const tokens = groupAngles(group.inner ?? [], /^[;{]$/);
    let from = 0;
    for (const [at, token] of tokens.entries()) {
      const head = token.text === "{" && at - from < MAX_HEAD ? tokens.slice(from, at) : [];
      if (typeIn(head, token)) readStatement({ tokens: [...head, token], head, body: token });
      else if (token.inner && token.text !== "<") readLocalTypes(token);
      if (token.text === ";" || token.text === "{") from = at + 1;
    }
  }

  function readNamespace({ tokens, head }: Statement, body: Token): void {
    const after = head.slice(head.findIndex(({ text }) => text === "namespace") + 1).filter(({ text }) => text !== "[");
    const path = after.filter((token, at) => token.type === "word" && (at === 0 || after[at - 1]?.text === "::"));
    const name = path.map(({ text }) => text).join("::");
    if (path[0] && head.at(-1)?.type !== "literal")
      add("namespace", { name, nameAt: path[0].start }, extentOf(tokens), true);
    readScope(body.inner ?? []);
  }

  function readFunction({ tokens, head }: Statement, body: Token, className: string | undefined): void {
    const named = declaredIn(head, text, true);
    // A macro stands for the whole head in `TEST_IMPL(ping) {` and `SETUP {`.
    const [word, more] = named
      ? (named.isBare && looksLikeMacro(named.name) && named.name !== className && named.parameters?.inner) || []
      : head;
    const chosen = isName(word) && !more ? { name: word.text, nameAt: word.start } : named;
    if (chosen) add("function", chosen, extentOf(tokens), true);
    else problems.push(unread(tokens));
    if (bracketsPair) missingSemicolons(body, problems);
    readLocalTypes(body);
  }

  function readBodiless({ tokens, head }: Statement, valueKind: string, className: string | undefined): void {
    const keywordAt = head.findIndex(({ text }) => text === "using" || text === "concept");
    const alias = keywordAt >= 0 && tokens[head.length]?.text === "=" ? head[keywordAt + 1] : undefined;
    if (alias) add("type", { name: alias.text, nameAt: alias.start }, extentOf(tokens));
    if (alias || DECLARES_NOTHING.test(head[head[0]?.text === "export" ? 1 : 0]?.text ?? "")) return;

    const isOperator = head.some(({ text }) => text === "operator");
    const [first = []] = isOperator ? [head] : splitAt(head, ",");
    const named = declaredIn(first, text);
    if (!named || (named.isBare && named.name !== className) || (!named.parameters && namesNoValue(first))) return;
    add(named.parameters && valueKind !== "type" ? "function" : valueKind, named, extentOf(tokens));
    if (!isOperator) readDeclarators(splitAt(tokens, ",").slice(1), valueKind, extentOf(tokens));
  }

  function readStatement(statement: Statement, className?: string): void {
    const { tokens, head, body, isCut } = statement;
    const extent = extentOf(tokens);
    const has = (word: string) => head.some(({ text }) => text === word);
    const valueKind = has("typedef") ? "type" : className === undefined ? "variable" : "field";
    const type = body && typeIn(head, body);
    const hasStrayAngle = !has("operator") && head.some(({ text, inner }) => text === ">" || (text === "<" && !inner));
    const isForeign = OUT_OF_PLACE.test(tokens[0]?.text ?? "");
    if (isCut && bracketsPair && !isForeign && !hasStrayAngle && (type || tokens[head.length]?.text === "=")) {
      problems.push({ at: extent.end - 1, message: NO_SEMICOLON, confined: true });
    } else if (isCut || isForeign || (hasStrayAngle && !body)) {
      problems.push(unread(tokens));
    }
    if (isForeign) return;

    if (!body) {
      readBodiless(statement, valueKind, className);
    } else if (type) {
      // After `}`, a word such as `PACKED` is a name only if nothing else is.
      const tail = tokens.slice(tokens.indexOf(body) + 1);
      const plain = tail.filter(({ text }) => !looksLikeMacro(text));
      const needsName = (!type.named || has("typedef")) && !plain.some(isName);
      const hasNames = readDeclarators(splitAt(needsName ? tail : plain, ","), valueKind, extent);
      const kind = type.key.text === "union" ? "struct" : type.key.text;
      if (type.named) add(kind, type.named, hasNames ? { start: type.key.start, end: body.end } : extent, !isCut);
      if (kind === "enum") readVariants(body);
      else readScope(body.inner ?? [], type.named?.name ?? "");
    } else if (opensScope(head)) {
      readNamespace(statement, body);
    } else {
      readFunction(statement, body, className);
    }
  }

  function readScope(tokens: Token[], className?: string): void {
    for (const statement of statementsOf(groupAngles(tokens, /^;$/), text, className))
      readStatement(statement, className);
  }

  readScope(grouped.tokens);
  const hidden = coverConditionals(declarations, conditionals);
  const macros = lexed.tokens.filter(({ type }) => type === "directive").flatMap(macroOf);
  const leads = lexed.comments.map((comment): Lead => ({ ...comment, role: "doc" }));
  return { declarations: [...declarations, ...macros], leads, problems: [...problems, ...hidden] };
}
