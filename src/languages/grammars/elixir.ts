import type { Grammar } from "../grammar.ts";

const calls = (names: string) => ({ nodes: "call", where: { has: { field: "target", regex: `^(${names})$` } } });
const ARGUMENTS = { kind: "arguments" };
/** `name(args)`, or the operator in `left <> right`. */
const HEAD = /^\(?(?:\w+ (?=[^\w\s]+ ))?(?<name>[\p{L}\p{N}_]+[?!]?|[^\w\s]+)/u;

export const grammar: Grammar = {
  id: "elixir",
  root: "source",
  comments: "comment",
  attributes: { kind: "unary_operator", regex: "^@(doc|typedoc|spec|impl|deprecated|tag)\\b" },
  mayBeEmpty: "quoted_content",
  symbols: [
    { ...calls("defmodule|defprotocol"), kind: "module", name: ARGUMENTS, pick: /^\(?(?<name>[\w.]+)/ },
    { ...calls("defimpl"), kind: "module", name: ARGUMENTS, pick: /^\(?(?<name>[\w.]+(?:, for: [\w.]+)?)/ },
    { ...calls("defp?|defdelegate|defguardp?"), kind: "function", name: ARGUMENTS, pick: HEAD },
    { ...calls("defmacrop?"), kind: "macro", name: ARGUMENTS, pick: HEAD },
    { ...calls("defstruct|defexception"), kind: "struct", name: "target" },
    { ...calls("describe|test"), kind: "test", name: ARGUMENTS, pick: /^\(?"(?<name>[^"\n]+)/ },
    {
      nodes: "unary_operator",
      kind: "type",
      name: false,
      pick: /^@\w+\s+(?<name>\w+[?!]?)/,
      where: { regex: "^@(typep?|opaque|callback)\\s" },
    },
  ],
};
