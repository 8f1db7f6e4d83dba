import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  id: "java",
  root: "program",
  comments: "line_comment block_comment",
  doc: /^\/\*\*/,
  symbols: [
    { nodes: "class_declaration record_declaration", kind: "class" },
    { nodes: "interface_declaration annotation_type_declaration", kind: "interface" },
    { nodes: "enum_declaration", kind: "enum" },
    { nodes: "enum_constant", kind: "variant" },
    { nodes: "method_declaration annotation_type_element_declaration", kind: "method" },
    { nodes: "constructor_declaration compact_constructor_declaration", kind: "constructor" },
    { nodes: "field_declaration constant_declaration", kind: "field", name: "declarator", pick: /^(?<name>[^\s=[]+)/ },
  ],
};
