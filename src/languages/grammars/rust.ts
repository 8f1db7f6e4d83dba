import type { Parser } from "../findings.ts";
import { createGrammarParser, type Grammar, nameByKeyword } from "../grammar.ts";
import { MACRO_MODULE, openItemMacros } from "./rust-item-macros.ts";

const grammar: Grammar = {
  id: "rust",
  root: "source_file",
  comments: "line_comment block_comment",
  doc: /^(?:\/\/\/(?!\/)|\/\*\*)/,
  // To the compiler, `///` is an attribute: no blank line parts it from its item.
  attributes: { any: [{ kind: "attribute_item" }, { kind: "line_comment", regex: "^///([^/]|$)" }] },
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

const parseCode = createGrammarParser(grammar);

export const parse: Parser = async (source) => {
  const { text, bodies } = openItemMacros(source.text);
  const findings = await parseCode({ ...source, text });
  if (!findings) return undefined;
  // A macro may give its body any syntax.
  for (const problem of findings.problems?.slice(0, 1000) ?? []) {
    if (bodies.some(({ start, end }) => start <= problem.at && problem.at <= end)) problem.doubtful = true;
  }
  return {
    ...findings,
    declarations: findings.declarations.filter(({ kind, name }) => kind !== "module" || name !== MACRO_MODULE),
  };
};
