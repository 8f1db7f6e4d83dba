import type { Grammar } from "../grammar.ts";
import { findIndentationProblem } from "./python-indentation.ts";

export const grammar: Grammar = {
  id: "python",
  root: "module",
  comments: "comment",
  attributes: { kind: "decorator" },
  // The indentation check words this error better.
  mayBeEmpty: "block",
  symbols: [
    { nodes: "function_definition", kind: "function" },
    { nodes: "class_definition", kind: "class" },
    { nodes: "type_alias_statement", kind: "type", name: "left", pick: /^(?<name>[^\s[.(]+)/ },
    {
      nodes: "assignment",
      kind: "variable",
      name: { field: "left", kind: "identifier" },
      where: {
        inside: {
          kind: "expression_statement",
          inside: { any: [{ kind: "module" }, { kind: "block", inside: { kind: "class_definition" } }] },
        },
      },
    },
  ],
  refine({ problems }, text) {
    const problem = findIndentationProblem(text);
    if (problem) problems.push(problem);
  },
};
