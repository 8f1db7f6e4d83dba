import { parse } from "unbash";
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
  // The grammar rejects some valid scripts, so an error is sure only when a second parser sees one too.
  refine({ problems }, text) {
    if (problems.length === 0) return;
    for (const problem of problems) problem.doubtful = true;
    const [error] = /^#.*\b(?:zsh|compdef)\b/.test(text) ? [] : (parse(text).errors ?? []);
    if (error) problems.push({ at: error.pos, message: error.message });
  },
};
