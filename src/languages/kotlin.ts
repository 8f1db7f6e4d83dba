import type { Grammar } from "./grammar.ts";

const TYPE_NAME = { kind: "type_identifier" };
const IS_INTERFACE = { has: { regex: "^interface$" } };

export const grammar: Grammar = {
  id: "kotlin",
  root: "source_file",
  comments: "line_comment multiline_comment",
  doc: /^\/\*\*/,
  symbols: [
    { nodes: "class_declaration", kind: "class", name: TYPE_NAME, where: { not: IS_INTERFACE } },
    { nodes: "class_declaration", kind: "interface", name: TYPE_NAME, where: IS_INTERFACE },
    { nodes: "object_declaration", kind: "object", name: TYPE_NAME },
    { nodes: "type_alias", kind: "type", name: TYPE_NAME },
    { nodes: "function_declaration", kind: "function", name: { kind: "simple_identifier" }, pick: /(?<name>[^`]+)/ },
    { nodes: "enum_entry", kind: "variant", name: { kind: "simple_identifier" } },
    {
      nodes: "secondary_constructor anonymous_initializer",
      kind: "constructor",
      name: false,
      pick: /\b(?<name>constructor|init)\b/,
    },
    {
      nodes: "property_declaration",
      kind: "variable",
      name: { kind: "variable_declaration" },
      pick: /^(?<name>[^\s:]+)/,
      parents: "source_file class_body enum_class_body",
    },
  ],
};
