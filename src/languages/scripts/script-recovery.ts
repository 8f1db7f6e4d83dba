import type { Grammar, SymbolRule } from "../grammar.ts";

const HOLDS_FUNCTION = { has: { field: "value", any: [{ kind: "arrow_function" }, { kind: "function_expression" }] } };

const symbols: SymbolRule[] = [
  { nodes: "function_declaration generator_function_declaration function_signature", kind: "function" },
  { nodes: "class_declaration abstract_class_declaration", kind: "class" },
  { nodes: "interface_declaration", kind: "interface" },
  { nodes: "type_alias_declaration", kind: "type" },
  { nodes: "enum_declaration", kind: "enum" },
  { nodes: "internal_module", kind: "namespace" },
  { nodes: "method_definition abstract_method_signature method_signature", kind: "method" },
  { nodes: "public_field_definition", kind: "field" },
  { nodes: "variable_declarator", kind: "function", where: HOLDS_FUNCTION },
  {
    nodes: "variable_declarator",
    kind: "variable",
    name: { field: "name", kind: "identifier" },
    where: { not: { any: [HOLDS_FUNCTION, { inside: { kind: "statement_block", stopBy: "end" } }] } },
  },
];

/** oxc gives no tree at all after most syntax errors. Tree-sitter then recovers what it can. */
export function recoveryGrammar(id: "typescript" | "tsx"): Grammar {
  return { id, root: "program", comments: "comment", doc: /^\/\*\*/, attributes: { kind: "decorator" }, symbols };
}
