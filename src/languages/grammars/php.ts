import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  id: "php",
  root: "program",
  comments: "comment",
  doc: /^\/\*\*/,
  symbols: [
    { nodes: "namespace_definition", kind: "namespace", where: { has: { field: "body", regex: "^" } } },
    { nodes: "class_declaration", kind: "class" },
    { nodes: "interface_declaration", kind: "interface" },
    { nodes: "trait_declaration", kind: "trait" },
    { nodes: "enum_declaration", kind: "enum" },
    { nodes: "enum_case", kind: "variant" },
    { nodes: "function_definition", kind: "function" },
    { nodes: "method_declaration", kind: "method" },
    { nodes: "const_declaration", kind: "constant", name: { kind: "const_element" }, pick: /^(?<name>[^\s=]+)/ },
    { nodes: "property_declaration", kind: "field", name: { kind: "property_element" }, pick: /^\$(?<name>[^\s=]+)/ },
  ],
};
