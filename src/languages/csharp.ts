import { withoutConditionals } from "./c-family.ts";
import type { Grammar } from "./grammar.ts";

export const grammar: Grammar = {
  id: "csharp",
  root: "compilation_unit",
  comments: "comment",
  doc: /^(?:\/\/\/|\/\*\*)/,
  prepare: withoutConditionals,
  symbols: [
    { nodes: "namespace_declaration", kind: "namespace" },
    { nodes: "class_declaration record_declaration", kind: "class" },
    { nodes: "struct_declaration", kind: "struct" },
    { nodes: "interface_declaration", kind: "interface" },
    { nodes: "enum_declaration", kind: "enum" },
    { nodes: "enum_member_declaration", kind: "variant" },
    { nodes: "delegate_declaration", kind: "type" },
    { nodes: "method_declaration local_function_statement", kind: "function" },
    { nodes: "constructor_declaration", kind: "constructor" },
    { nodes: "property_declaration event_declaration", kind: "property" },
    {
      nodes: "destructor_declaration indexer_declaration operator_declaration conversion_operator_declaration",
      kind: "method",
      name: false,
      pick: /(?<name>~\w+(?=\s*\()|\bthis(?=\s*\[)|\boperator\b[^(]+)/,
    },
    {
      nodes: "field_declaration event_field_declaration",
      kind: "field",
      name: { kind: "variable_declaration" },
      pick: /^(?:[^=,<([]|<[^=]*>|\([^=]*\)|\[[^=\]]*\])*?(?<name>[\p{L}\p{N}_]+)\s*(?:[=,]|$)/u,
    },
  ],
};
