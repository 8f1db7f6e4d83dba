import type { ParserProblem } from "../findings.ts";
import type { Token } from "../scanner/tokens.ts";
import {
  declaredIn,
  isName,
  isTypedName,
  looksLikeMacro,
  opensScope,
  startsType,
  TRAILERS,
  typeIn,
} from "./c-heads.ts";

/** A head is no longer than this, so that looking at it again and again stays cheap. */
export const MAX_HEAD = 200;
export const NO_SEMICOLON = 'a ";" is missing at the end of the line';
const LABEL = /^(?:public|private|protected|signals|slots|Q_SIGNALS|Q_SLOTS)$/;
/** Words that no macro can decorate. */
const FRESH_START = /^(?:namespace|using|typedef|template|public|private|protected|static_assert)$/;
const AWAITS_MORE =
  /^(?:typename|template|return|co_return|co_await|new|delete|throw|const|requires|and|or|not|sizeof)$/;
const STATEMENT_MACRO =
  /BEGIN|END(?:_|$)|PUSH|POP|PRAGMA|DECLARE|DEFINE|IMPLEMENT|DISALLOW|WARNING|^Q_(?!INV|DECL_|NOR)/;
const DECORATING_MACRO =
  /API|EXPORT|EXTERN|INLINE|ATTR|DEPRECATED|NODISCARD|CONST|NORETURN|UNUSED|USE_RESULT|STATIC|PUBLIC|DLL|SANITIZE|^Q_|^_/;

export interface Statement {
  tokens: Token[];
  /** Its tokens before any `=`, `:` or body. */
  head: Token[];
  /** The braces of a function, type or namespace. */
  body?: Token;
  /** It stopped where a `;` should have been. */
  isCut?: boolean;
}

function endsOperand(token: Token): boolean {
  if (token.type === "word") return !AWAITS_MORE.test(token.text);
  return token.type !== "sign" || (token.inner !== undefined && token.text !== "<");
}

function hasBlankLine(text: string, before: Token, after: Token): boolean {
  return /\n[ \t\r]*\n/.test(text.slice(before.end, after.start));
}

/** The index after a label such as `public:`, or after a macro that is a statement of its own, without a `;`. */
function skipLoner(tokens: Token[], at: number, text: string, className: string | undefined): number {
  const [first, second] = [tokens[at], tokens[at + 1]];
  if (first?.type !== "word" || first.text === className) return at;
  if (LABEL.test(first.text) && second?.text === ":") return at + 2;
  if (LABEL.test(first.text) && tokens[at + 2]?.text === ":") return at + 3;
  const isCall = second?.text === "(" && (isName(first) || /pragma/i.test(first.text));
  if (!isCall && !looksLikeMacro(first.text)) return at;

  const end = at + (isCall ? 2 : 1);
  const [last = first, next, afterNext] = tokens.slice(end - 1, end + 2);
  if (!next) return end;
  if (!next.opensLine || !(next.type === "word" || /^[~[]$/.test(next.text))) return at;
  if (hasBlankLine(text, last, next) || next.indent < first.indent || STATEMENT_MACRO.test(first.text)) return end;
  if (FRESH_START.test(next.text) || next.text === first.text || /pragma/i.test(first.text)) return end;
  if (isCall && (next.indent > first.indent || TRAILERS.has(next.text))) return at;
  // `BOOL` above `ready(void)` is its type. Any other macro is left out unless it is named like a decoration, since
  // an edit that leaves it in place destroys nothing.
  const isItsType =
    isName(next) && next.text !== className && !looksLikeMacro(next.text) && /^[(=;[]$/.test(afterNext?.text ?? "");
  return isItsType || DECORATING_MACRO.test(first.text) ? at : end;
}

/** The index of the body in `int sum(a, b) int a, b; {`, given that of the parameters. */
function oldStyleBody(tokens: Token[], at: number): number | undefined {
  const names = tokens[at]?.inner ?? [];
  if (names.length === 0 || tokens[at + 1]?.type !== "word") return undefined;
  if (!names.every((token, index) => (index % 2 === 0 ? isName(token) : token.text === ","))) return undefined;
  const following = tokens.slice(at + 1, at + MAX_HEAD);
  const brace = following.findIndex(({ text }) => text === "{");
  return following[brace - 1]?.text === ";" ? at + 1 + brace : undefined;
}

function readStatement(tokens: Token[], from: number, text: string): Statement {
  const head: Token[] = [];
  let part: "head" | "value" | "list" | "tail" = "head";
  let body: Token | undefined;
  let inOperator = false;
  let hasParameters = false;
  const upTo = (end: number, isCut = false) => ({ tokens: tokens.slice(from, end), head, body, isCut });

  /** Whether a token on a new line begins the next statement, although this one has had no `;`. */
  function startsAnother(at: number, token: Token, before: Token): boolean {
    if (!token.opensLine || token.type !== "word" || token.indent > (tokens[from]?.indent ?? 0)) return false;
    if (!endsOperand(before) || TRAILERS.has(token.text)) return false;
    if (part === "value") return !looksLikeMacro(token.text) && !looksLikeMacro(before?.text);
    if (part === "tail") return startsType(token) || !/^[;,=[(]$/.test(tokens[at + 1]?.text ?? "");
    if (part === "list" || before.text === "{" || looksLikeMacro(token.text)) return false;
    if (hasParameters) return !head.some(({ text }) => text === "requires" || text === "->");
    if (FRESH_START.test(token.text)) return !before.inner && before.text !== "export" && !looksLikeMacro(before.text);
    return startsType(token) && isTypedName(head, head.length - 1);
  }

  for (let at = from; ; at++) {
    const [token, before] = [tokens[at], at > from ? tokens[at - 1] : undefined];
    // Only a list of names makes a head so long.
    if (part === "head" && head.length > MAX_HEAD) part = "value";
    if (!token || (before && startsAnother(at, token, before))) return upTo(at, true);
    if (token.text === ";") return upTo(at + 1);
    if (part === "value" || part === "tail") {
      if (token.text === "=") part = "value";
    } else if (token.text === "{") {
      const next = tokens[at + 1]?.text ?? "";
      const isConstraint =
        before?.text === "requires" ||
        (before?.text === "(" &&
          tokens[at - 2]?.text === "requires" &&
          /^(?:requires|&&|\|\|)$/.test(tokens[at - 3]?.text ?? ""));
      const startsMember = part === "list" && hasParameters && before?.text !== "(" && /^[,{.]$/.test(next);
      if (isConstraint || startsMember) continue;
      const isType = typeIn(head, token) !== undefined;
      const isValue = !isType && /^[;,]$/.test(next) && !opensScope(head) && !declaredIn(head, text)?.parameters;
      body = isValue ? undefined : token;
      part = isType ? "tail" : "value";
      if (isType || isValue) continue;
      while (tokens[at + 1]?.text === "catch" && tokens[at + 3]?.text === "{") at += 3;
      return upTo(at + 1);
    } else if (part === "head") {
      inOperator = token.text === "operator" || (inOperator && token.text !== "(");
      if (token.text === "=" && !inOperator) part = "value";
      else if (token.text === ":") part = "list";
      else head.push(token);
      if (token.text === ":") hasParameters ||= !typeIn(head) && declaredIn(head, text, true) !== undefined;
      if (token.text !== "(" || hasParameters || !isName(before)) continue;
      const oldBody = oldStyleBody(tokens, at);
      if (oldBody !== undefined) {
        body = tokens[oldBody];
        return upTo(oldBody + 1);
      }
      hasParameters = !looksLikeMacro(before?.text) && head.length > 2 && token.inner?.[0]?.type !== "literal";
    }
  }
}

/** Splits a file, namespace or class body into statements. */
export function* statementsOf(tokens: Token[], text: string, className?: string): Generator<Statement> {
  for (let at = 0; at < tokens.length; ) {
    const after = tokens[at]?.text === ";" ? at + 1 : skipLoner(tokens, at, text, className);
    const statement = after > at ? undefined : readStatement(tokens, at, text);
    if (statement) yield statement;
    at = statement ? at + statement.tokens.length : after;
  }
}

/** Statements of a function that plainly lack their `;`: a return, assignment or call that no macro could end. */
export function missingSemicolons(block: Token, problems: ParserProblem[] = []): ParserProblem[] {
  const tokens = block.inner ?? [];
  let from = 0;
  let assigns = false;
  for (const [at, token] of tokens.entries()) {
    const [first = token, before, next] = [tokens[from], tokens[at - 1], tokens[at + 1]];
    const isBlock = token.text === "{" && !assigns && first.text !== "return";
    const isControl = before ? /^(?:else|do|try)$/.test(before.text) || before.text === "(" : false;
    if (isBlock && isControl) missingSemicolons(token, problems);
    assigns ||= token.text === "=";
    if (token.text === ";" || token.text === ":" || isBlock) [from, assigns] = [at + 1, false];
    else if (endsOperand(token) && (!next || (next.opensLine && next.type === "word" && next.indent <= first.indent))) {
      const isCall =
        at === from + 1 &&
        token.text === "(" &&
        /^[a-z]/.test(first.text) &&
        isName(first) &&
        !/^(?:if|for|while|switch)$|each/.test(first.text);
      const isMacro = looksLikeMacro((token.inner ? before : token)?.text) || looksLikeMacro(next?.text);
      if ((assigns || isCall || first.text === "return") && !isMacro) {
        problems.push({ at: token.end - 1, message: NO_SEMICOLON, harmless: true });
      }
      [from, assigns] = [at + 1, false];
    }
  }
  return problems;
}
