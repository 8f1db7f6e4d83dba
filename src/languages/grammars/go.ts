import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  id: "go",
  root: "source_file",
  comments: "comment",
  doc: /^/,
  mayBeEmpty: "raw_string_literal_content",
  symbols: [
    { nodes: "function_declaration method_elem", kind: "function" },
    {
      nodes: "method_declaration",
      kind: "method",
      name: false,
      pick: /^func\s*\([^)[]*?(?<owner>[\p{L}\p{N}_]+)(?:\[[^\]]*\])?[\s,)]*\)\s*(?<name>[\p{L}\p{N}_]+)/u,
    },
    {
      nodes: "type_spec type_alias",
      kind: "type",
      name: false,
      pick: /^(?<name>[\p{L}\p{N}_]+)(?=(?:\[.*?\])?\s+(?<kind>struct|interface)\b|)/u,
    },
    { nodes: "const_spec", kind: "constant" },
    { nodes: "var_spec", kind: "variable" },
    {
      nodes: "field_declaration",
      kind: "field",
      where: {
        inside: { kind: "field_declaration_list", inside: { kind: "struct_type", inside: { kind: "type_spec" } } },
      },
    },
  ],
};
