import { createKeywordParser, type Declared, type Dialect, type Scope } from "./keyword-scanner.ts";
import { blank, type Token } from "./tokens.ts";

const TYPES = new Map<string, Omit<Declared, "names">>([
  ["class", { kind: "class", members: "type" }],
  ["actor", { kind: "class", members: "type" }],
  ["struct", { kind: "struct", members: "type" }],
  ["enum", { kind: "enum", members: "enum" }],
  ["protocol", { kind: "interface", members: "type" }],
  ["typealias", { kind: "type" }],
  ["associatedtype", { kind: "type" }],
  ["macro", { kind: "macro" }],
]);
const MODIFIERS =
  /^(?:public|private|fileprivate|internal|package|open|final|static|override|required|convenience|lazy|weak|unowned|mutating|nonmutating|dynamic|optional|indirect|nonisolated|isolated|distributed|prefix|postfix|infix|consuming|borrowing|__consuming)$/;

/** The tokens from `from` that touch one another, as one: an operator, or a path such as `Outer.Inner`. */
function joined(tokens: Token[], from: number): Token[] {
  const first = tokens[from];
  let at = from;
  if (first?.type === "word") {
    while (tokens[at + 1]?.text === "." && tokens[at + 2]) at += 2;
  } else {
    // In `==<T>`, the `<` opens the type parameters.
    const goesOn = (next?: Token) => next?.type === "sign" && !next.inner && tokens[at + 2]?.type !== "word";
    while (goesOn(tokens[at + 1]) && tokens[at + 1]?.start === tokens[at]?.end) at++;
  }
  return first ? [{ ...first, end: tokens[at]?.end ?? first.end }] : [];
}

/** The words after `case` and after each of its commas. */
function casesAt(tokens: Token[], from: number): Token[] {
  const names: Token[] = [];
  for (let at = from, name = tokens[at]; name?.type === "word" && name.text !== "case"; name = tokens[++at]) {
    names.push(name);
    do at++;
    while (tokens[at] && !tokens[at]?.opensLine && !/^[,;]$/.test(tokens[at]?.text ?? ""));
    if (tokens[at]?.text !== ",") break;
  }
  return names;
}

function declared(tokens: Token[], at: number, scope: Scope): Declared | undefined {
  const [keyword, next] = [tokens[at], tokens[at + 1]];
  if (!keyword) return undefined;
  const isMember = scope === "type" || scope === "enum";
  const word = next?.type === "word" ? [next] : [];
  switch (keyword.text) {
    case "func":
      return { kind: "function", names: joined(tokens, at + 1) };
    case "extension":
      return { kind: "extension", names: joined(tokens, at + 1), members: "type" };
    case "let":
    case "var":
      return /^(?:,|guard|if|while)$/.test(tokens[at - 1]?.text ?? "") ? undefined : { kind: "variable", names: word };
    case "case":
      return scope === "enum" ? { kind: "variant", names: casesAt(tokens, at + 1) } : undefined;
    case "init":
      return isMember ? { kind: "constructor", names: [keyword] } : undefined;
    case "deinit":
    case "subscript":
      return isMember ? { kind: "method", names: [keyword] } : undefined;
  }
  const type = TYPES.get(keyword.text);
  // `actor` and `macro` are also good names.
  const isName = next?.type === "word" && !next.opensLine && !/^(?:in|is|as)$/.test(next.text);
  return type && isName ? { ...type, names: word } : undefined;
}

export const dialect: Dialect = {
  lexicon: {
    quotes: `#{0,9}"(?:""(?!#))?|#{1,9}/`,
    quoteOf(opener) {
      const mark = opener.replace(/^#+/, "");
      const hashes = opener.slice(0, -mark.length);
      return { close: mark + hashes, raw: hashes !== "", multiline: mark !== '"', hole: `\\${hashes}(` };
    },
    // A regular expression, where no division can stand
    atoms: String.raw`/(?<=(?:[=(,:{\n]|return)[ \t]{0,40}/)(?![\s/*),])(?:[^/\\\n]|\\.){1,200}/`,
    directive: /#(?:if|elseif|else|endif|error|warning)\b.*/y,
    nestedComments: true,
  },
  doc: /^(?:\/\/\/|\/\*\*)/,
  isModifier: ({ text }, next) =>
    MODIFIERS.test(text) ||
    (text === "class" && (MODIFIERS.test(next.text) || /^(?:func|var|let|subscript)$/.test(next.text))),
  interruptsAngles: /^(?:[;{=]|&&|\|\||func|var)$/,
  endsOpen: /^(?:[=.,:+*/%&-]|->|&&|\|\||[=!<>]=|as|is|where|try|await)$/,
  joins: /^(?:[.?:=,{+*/&]|->|&&|\|\||[=!]=|as|else|where|async|throws|rethrows)$/,
  declared,
  grammar: {
    id: "swift",
    root: "source_file",
    comments: "comment multiline_comment",
    prepare: (text) =>
      text
        // Words of Swift 6
        .replace(/\bnonisolated\(\w+\)|\b(?:consume|sending)(?= \w)|(?<=\bcase \w{1,80}\()_:/g, blank)
        // The grammar takes the empty tuple for one that lacks its first item.
        .replace(/(?<=(?:^|[(,:={]|\breturn|\bin|\?\?)[ \t]{0,200})\(\)(?!\s*(?:->|async\b|throws\b|in\b))/gm, "__"),
  },
};

export const parse = createKeywordParser(dialect);
