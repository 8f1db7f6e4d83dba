import { findBracketProblem } from "./css-brackets.ts";
import type { Grammar } from "./grammar.ts";

const TOKENS =
  /\/\*[\s\S]*?\*\/|url\([^"')]*\)|(?<=^|\s)\/\/.*|"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'|\\.|[()[\]{}]/g;

export const grammar: Grammar = {
  id: "css",
  root: "stylesheet",
  comments: "comment js_comment",
  doc: /^\/\*\*/,
  symbols: [
    { nodes: "rule_set", kind: "rule", name: { kind: "selectors" } },
    {
      nodes: "media_statement supports_statement keyframes_statement scope_statement at_rule",
      kind: "rule",
      name: false,
      pick: /^(?<name>[^{;]+)\{/,
    },
  ],
  refine({ declarations, problems }, text) {
    // The grammar rejects some valid CSS and most SCSS.
    for (const problem of problems) problem.doubtful = true;
    const unpaired = findBracketProblem(text, TOKENS);
    if (unpaired) problems.push(unpaired);
    for (const declaration of declarations) declaration.signature = declaration.name;
  },
};
