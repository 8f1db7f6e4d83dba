import { blank, findBracketProblem, withoutConditionals } from "./c-family.ts";
import type { Grammar, SymbolRule } from "./grammar.ts";

/** The name in a declarator such as `*make(int)`, `(*callback)(void)`, `Stack<T>::push(T)` or `operator==(…)`. */
const DECLARATOR =
  /^(?:[\s*&(]|(?:const|volatile|restrict|__restrict)\b)*(?:::)?(?:(?<owner>\w+)(?:<[^()]*?>)?\s*::\s*)*(?<name>operator\b\s*(?:\(\)|[^(]+)|~?[\p{L}\p{N}_$]+)/u;
const IS_FUNCTION = {
  has: {
    kind: "function_declarator",
    stopBy: { not: { regex: "^[*&]", has: { regex: "^[*&]" } } },
    not: { has: { kind: "parenthesized_declarator" } },
  },
};
/** `Name` in `outer::Name<T>`. */
export const TYPE_NAME = /^(?:(?<owner>\w+)::)*(?<name>[^<\s]+)/;
export const HAS_BODY = { has: { field: "body", regex: "^" } };
const OUTSIDE_FUNCTIONS = { not: { inside: { kind: "compound_statement", stopBy: "end" } } };

const declared = { name: "declarator", pick: DECLARATOR };

const symbols: SymbolRule[] = [
  { nodes: "function_definition", kind: "function", ...declared },
  { nodes: "declaration", kind: "function", ...declared, where: { all: [IS_FUNCTION, OUTSIDE_FUNCTIONS] } },
  { nodes: "declaration", kind: "variable", ...declared, where: { all: [{ not: IS_FUNCTION }, OUTSIDE_FUNCTIONS] } },
  { nodes: "field_declaration", kind: "function", ...declared, where: IS_FUNCTION },
  { nodes: "field_declaration", kind: "field", ...declared, where: { not: IS_FUNCTION } },
  { nodes: "type_definition", kind: "type", ...declared },
  { nodes: "struct_specifier union_specifier", kind: "struct", pick: TYPE_NAME, where: HAS_BODY },
  { nodes: "enum_specifier", kind: "enum", where: HAS_BODY },
  { nodes: "enumerator", kind: "variant" },
  { nodes: "preproc_function_def", kind: "macro" },
  { nodes: "preproc_def", kind: "constant", where: { has: { field: "value", regex: "^" } } },
];

const MACRO = "_*[A-Z][A-Za-z0-9]*_[A-Z0-9_]+";
/** Macros that stand where the grammar expects none. Without them a class is not mistaken for a function. */
const DECORATIONS = new RegExp(
  [
    // class API Name
    String.raw`(?<=\b(?:class|struct) )[A-Z_][A-Z0-9_]+(?:\([^()\n]*\))?(?= +(?!final\b)\w+\s*(?:final\s*)?(?:\{|:(?!:)))`,
    // Q_OBJECT, or BEGIN_NAMESPACE, alone on a line between statements
    String.raw`^(?=[ \t]*${MACRO}[ \t]*\r?$)(?<=(?:[;{}:]|\*/|^)\s{0,200}\n).+(?!\s*[},])`,
    // API int name(…)
    String.raw`(?<=^(?:[ \t]{0,40}|extern |static ))(?:${MACRO}|__(?:device|host|global|forceinline)__)(?= +\w+[ *&]+\w)`,
    // namespace std VISIBILITY(default)
    String.raw`(?<=^namespace \w{1,40} )${MACRO}\(\w*\)`,
    // ) const NOEXCEPT;
    String.raw`(?<=\)(?: const)? )(?:${MACRO}|__THROW\w*)(?=\s*[;{])`,
  ].join("|"),
  "gm",
);
/** `API(int) name(…)` */
const WRAPPED_TYPE = new RegExp(String.raw`^(${MACRO}\()([\w *]+)\)(?= *[\w*])`, "gm");
/** A statement that no macro could end for it. */
const PLAIN_STATEMENT = /^\s*(?:return\b|[^()]*[^=!<>]=[^=]|[a-z]\w*\(.*\)$)/;

export const grammar: Grammar = {
  id: "c",
  root: "translation_unit",
  comments: "comment",
  doc: /^/,
  symbols,
  prepare: (text) =>
    withoutConditionals(text)
      .replace(DECORATIONS, blank)
      .replace(WRAPPED_TYPE, (_, macro, type) => `${blank(macro)}${type} `),
  // Macros make much valid code unparsable. Only unpaired brackets and a plainly missing semicolon are sure.
  refine({ problems }, text) {
    for (const problem of problems) {
      const line = text.slice(text.lastIndexOf("\n", problem.at - 1) + 1, problem.at).slice(-200);
      const endsLine = /^[ \t\r]*(?:\/\/.*\r?)?\n\s*[\w}]/.test(text.slice(problem.at, problem.at + 200));
      const isInBody = /^\s/.test(line) || line.includes("=");
      if (!(endsLine && isInBody && PLAIN_STATEMENT.test(line) && !/[A-Z_]{4}(?:\(.*\))?$/.test(line)))
        problem.doubtful = true;
    }
    const unpaired = findBracketProblem(text);
    if (unpaired) problems.push(unpaired);
  },
};
