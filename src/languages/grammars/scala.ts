import type { Grammar } from "../grammar.ts";

const MEMBER_OF = "compilation_unit template_body enum_body";

export const grammar: Grammar = {
  id: "scala",
  root: "compilation_unit",
  comments: "comment block_comment",
  doc: /^\/\*\*/,
  symbols: [
    { nodes: "class_definition", kind: "class" },
    { nodes: "object_definition package_object", kind: "object" },
    { nodes: "trait_definition", kind: "trait" },
    { nodes: "enum_definition", kind: "enum" },
    { nodes: "simple_enum_case full_enum_case", kind: "variant" },
    { nodes: "given_definition", kind: "object" },
    { nodes: "type_definition", kind: "type" },
    { nodes: "function_definition function_declaration", kind: "function" },
    {
      nodes: "val_definition var_definition",
      kind: "variable",
      name: { field: "pattern", kind: "identifier" },
      parents: MEMBER_OF,
    },
    { nodes: "val_declaration var_declaration", kind: "variable", parents: MEMBER_OF },
  ],
};
