import type { Grammar } from "../grammar.ts";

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
  refine({ declarations }) {
    for (const declaration of declarations) declaration.signature = declaration.name;
  },
};
