import { blank } from "./c-family.ts";
import { type Grammar, nameByKeyword } from "./grammar.ts";

const declaredAs = (keyword: string) => ({ has: { field: "declaration_kind", regex: `^(${keyword})$` } });

export const grammar: Grammar = {
  id: "swift",
  root: "source_file",
  comments: "comment multiline_comment",
  doc: /^(?:\/\/\/|\/\*\*)/,
  // Swift 6 words that the grammar does not know.
  prepare: (text) => text.replace(/\bnonisolated\(\w+\)|\b(?:consume|sending)(?= \w)/g, blank),
  symbols: [
    { nodes: "class_declaration", kind: "class", where: declaredAs("class|actor") },
    { nodes: "class_declaration", kind: "struct", where: declaredAs("struct") },
    { nodes: "class_declaration", kind: "enum", where: declaredAs("enum") },
    { nodes: "class_declaration", kind: "extension", where: declaredAs("extension") },
    { nodes: "protocol_declaration", kind: "interface" },
    { nodes: "typealias_declaration associatedtype_declaration", kind: "type" },
    {
      nodes: "function_declaration protocol_function_declaration",
      kind: "function",
      name: false,
      pick: /\bfunc\s+`?(?<name>[\p{L}\p{N}_]+|[^\s(]+)/u,
    },
    { nodes: "init_declaration", kind: "constructor", name: false, pick: /\b(?<name>init)\b/ },
    {
      nodes: "deinit_declaration subscript_declaration",
      kind: "method",
      name: false,
      pick: /\b(?<name>deinit|subscript)\b/,
    },
    { nodes: "enum_entry", kind: "variant" },
    {
      nodes: "property_declaration protocol_property_declaration",
      kind: "variable",
      pick: /(?<name>[\p{L}\p{N}_]+)`?$/u,
      parents: "source_file class_body enum_class_body protocol_body",
    },
  ],
  refine: nameByKeyword,
};
