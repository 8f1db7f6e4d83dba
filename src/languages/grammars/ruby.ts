import type { Grammar } from "../grammar.ts";

const PATH = /^(?:::)?(?:(?<owner>\w+)::)*(?<name>.+)/;

export const grammar: Grammar = {
  id: "ruby",
  root: "program",
  comments: "comment",
  doc: /^/,
  // Sorbet's signature of the next method.
  attributes: { kind: "call", regex: "^sig\\s*(\\{|do\\b)" },
  mayBeEmpty: "heredoc_content heredoc_end uninterpreted",
  symbols: [
    { nodes: "class", kind: "class", pick: PATH },
    { nodes: "module", kind: "module", pick: PATH },
    { nodes: "method singleton_method", kind: "method" },
    { nodes: "assignment", kind: "constant", name: { field: "left", kind: "constant" } },
    {
      nodes: "call",
      kind: "test",
      name: "arguments",
      pick: /^\(?["':]?(?<name>[^"'\n,)]+)/,
      where: { regex: "^(RSpec\\.)?(describe|context|it|test)\\b", has: { field: "block", regex: "^" } },
    },
  ],
};
