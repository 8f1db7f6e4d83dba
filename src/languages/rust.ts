import { type Grammar, nameByKeyword } from "./grammar.ts";

export const grammar: Grammar = {
  id: "rust",
  root: "source_file",
  comments: "line_comment block_comment",
  doc: /^(?:\/\/\/(?!\/)|\/\*\*)/,
  attributes: { kind: "attribute_item" },
  mayBeEmpty: "doc_comment string_content",
  symbols: [
    { nodes: "function_item function_signature_item", kind: "function" },
    { nodes: "struct_item union_item", kind: "struct" },
    { nodes: "enum_item", kind: "enum" },
    { nodes: "enum_variant", kind: "variant" },
    { nodes: "trait_item", kind: "trait" },
    { nodes: "mod_item", kind: "module" },
    { nodes: "type_item associated_type", kind: "type" },
    { nodes: "const_item static_item", kind: "constant" },
    { nodes: "macro_definition", kind: "macro" },
    { nodes: "field_declaration", kind: "field" },
    { nodes: "impl_item", kind: "impl", name: "type", pick: /^(?:&(?:'\w+ )?|mut |dyn |\w+::)*(?<name>[^<]+|.+)/ },
  ],
  refine: nameByKeyword,
};
