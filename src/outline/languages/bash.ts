import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  id: "bash",
  root: "program",
  comments: "comment",
  doc: /^/,
  mayBeEmpty: "heredoc_body heredoc_content",
  symbols: [
    { nodes: "function_definition", kind: "function" },
    {
      nodes: "variable_assignment",
      kind: "variable",
      where: { inside: { any: [{ kind: "program" }, { kind: "declaration_command", inside: { kind: "program" } }] } },
    },
  ],
};
