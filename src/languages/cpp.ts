import { grammar as c, HAS_BODY, TYPE_NAME } from "./c.ts";
import type { Grammar } from "./grammar.ts";

export const grammar: Grammar = {
  ...c,
  id: "cpp",
  attributes: {
    any: [{ kind: "template_parameter_list" }, { kind: "requires_clause" }],
    not: { not: { inside: { kind: "template_declaration" } } },
  },
  mayBeEmpty: "raw_string_content",
  symbols: [
    ...c.symbols,
    { nodes: "class_specifier", kind: "class", pick: TYPE_NAME, where: HAS_BODY },
    { nodes: "namespace_definition", kind: "namespace" },
    { nodes: "alias_declaration concept_definition", kind: "type" },
  ],
};
