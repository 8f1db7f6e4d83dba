import type { Grammar, SymbolRule } from "../grammar.ts";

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
  { nodes: "struct_specifier union_specifier", kind: "struct", where: HAS_BODY },
  { nodes: "enum_specifier", kind: "enum", where: HAS_BODY },
  { nodes: "enumerator", kind: "variant" },
  { nodes: "preproc_function_def", kind: "macro" },
  { nodes: "preproc_def", kind: "constant", where: { has: { field: "value", regex: "^" } } },
];

export const grammar: Grammar = { id: "c", root: "translation_unit", comments: "comment", doc: /^/, symbols };
