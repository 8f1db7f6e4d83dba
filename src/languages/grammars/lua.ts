import type { Grammar } from "../grammar.ts";

const PATH = /^(?:(?<owner>[\w.]+)[.:])?(?<name>\w+)$/;
const HOLDS_FUNCTION = { has: { kind: "expression_list", has: { kind: "function_definition" } } };
const ASSIGNED = { nodes: "assignment_statement", name: { kind: "variable_list" }, pick: PATH };

export const grammar: Grammar = {
  id: "lua",
  root: "chunk",
  comments: "comment",
  doc: /^/,
  mayBeEmpty: "comment_content string_content",
  symbols: [
    { nodes: "function_declaration", kind: "function", pick: PATH },
    { nodes: "field", kind: "function", where: { has: { field: "value", kind: "function_definition" } } },
    { ...ASSIGNED, kind: "function", where: HOLDS_FUNCTION },
    {
      ...ASSIGNED,
      kind: "variable",
      where: {
        not: HOLDS_FUNCTION,
        inside: { any: [{ kind: "chunk" }, { kind: "variable_declaration", inside: { kind: "chunk" } }] },
      },
    },
  ],
};
