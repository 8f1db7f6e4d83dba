import { createKeywordParser, type Declared, type Dialect, type Scope } from "./keyword-scanner.ts";
import { CHARACTER, type Token } from "./tokens.ts";

const MODIFIERS =
  /^(?:public|private|protected|internal|open|final|abstract|sealed|override|data|enum|annotation|inner|value|inline|suspend|operator|infix|tailrec|external|const|lateinit|expect|actual|companion|context)$/;

/** The last word of `<T> List<T>?.name`, which starts at `from`. */
function nameAfterReceiver(tokens: Token[], from: number): Token | undefined {
  let at = tokens[from]?.text === "<" ? from + 1 : from;
  for (;;) {
    const part = tokens[at++];
    while (tokens[at]?.text === "<" || tokens[at]?.text === "?") at++;
    if (tokens[at]?.text !== ".") return part?.type === "word" ? part : undefined;
    at++;
  }
}

function declared(tokens: Token[], at: number, scope: Scope): Declared | undefined {
  const [keyword, next] = [tokens[at], tokens[at + 1]];
  const follows = (modifier: string) => tokens.slice(Math.max(0, at - 2), at).some(({ text }) => text === modifier);
  const named = (kind: string, name: Token | undefined, members?: Declared["members"]) =>
    name?.type === "word" ? { kind, names: [name], members } : undefined;
  switch (keyword?.text) {
    case "class":
      return named("class", next, follows("enum") ? "enum" : "type");
    case "interface":
      return named("interface", next, "type");
    case "object":
      if (follows("companion") && (next?.type !== "word" || next.opensLine))
        return { kind: "object", names: [], members: "type" };
      return named("object", next, "type");
    case "typealias":
      return named("type", next);
    case "fun":
      if (next?.text === "interface") return named("interface", tokens[at + 2], "type");
      return named("function", nameAfterReceiver(tokens, at + 1));
    case "val":
    case "var":
      return named("variable", nameAfterReceiver(tokens, at + 1)) ?? { kind: "variable", names: [] };
    case "constructor":
      return next?.text === "(" && scope !== "file" ? named("constructor", keyword) : undefined;
    case "init":
      return next?.text === "{" && scope !== "file" && scope !== "local" ? named("constructor", keyword) : undefined;
  }
  return undefined;
}

export const dialect: Dialect = {
  lexicon: {
    quotes: '[$]{0,9}"(?:"")?',
    quoteOf(opener) {
      const close = opener.replace(/^\$+/, "");
      const isRaw = close.length === 3;
      return { close, raw: isRaw, multiline: isRaw, hole: `${opener.slice(0, -close.length) || "$"}{` };
    },
    atoms: CHARACTER,
    nestedComments: true,
  },
  doc: /^\/\*\*/,
  isModifier: ({ text }) => MODIFIERS.test(text),
  interruptsAngles: /^(?:[;{=]|&&|\|\||fun|val|var)$/,
  endsOpen: /^(?:[=.,:+/%-]|->|&&|\|\||[=!<>]=|as|is|in|by|else|where|throw|to|or|and)$/,
  joins: /^(?:[.?:=,{]|->|&&|\|\||as|by|else|where|catch|finally)$/,
  declared,
  resumes(kind, word, soFar, next) {
    if (kind === "variable") return /^[gs]et$/.test(word.text) && (!next || next.opensLine || /^[(;]$/.test(next.text));
    return word.text === "constructor" && soFar[0]?.text === "class" && !soFar.some(({ text }) => /^[({:]$/.test(text));
  },
  opensObject: (tokens, at) => tokens[at]?.text === "object" && /^[:{]$/.test(tokens[at + 1]?.text ?? ""),
  entriesEnd(tokens) {
    const end = tokens.findIndex(({ text }) => text === ";");
    return end < 0 ? tokens.length : end;
  },
  grammar: {
    id: "kotlin",
    root: "source_file",
    comments: "line_comment multiline_comment",
    // The grammar wants a primary constructor on its class's own line.
    prepare: (text) =>
      text.replace(
        /\bclass \w+(?:<[^(){}\n]*>)?\s+(?:(?:@[\w.]+(?:\([^()]*\))?|[a-z]+)\s+){0,9}constructor\b/g,
        (head) => head.replace(/\s/g, " "),
      ),
  },
};

export const parse = createKeywordParser(dialect);
