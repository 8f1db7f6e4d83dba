import type { Parser } from "../findings.ts";
import { createGrammarParser, type Grammar } from "../grammar.ts";
import { coverConditionals, resolveConditionals } from "../scanner/conditionals.ts";
import { CHARACTER, type Lexicon, overwrite, tokenize } from "../scanner/tokens.ts";

export const lexicon: Lexicon = {
  quotes: '[$]{0,9}"{3,20}|[$@]{0,2}"',
  quoteOf(opener) {
    const close = opener.replace(/^[$@]+/, "");
    if (close.length > 1) return { close, raw: true, multiline: true };
    const [isVerbatim, hasHoles] = [opener.includes("@"), opener.includes("$")];
    const doubled = `${isVerbatim ? '"' : ""}${hasHoles ? "{" : ""}`;
    return { close, raw: isVerbatim, multiline: isVerbatim, doubled, ...(hasHoles && { hole: "{" }) };
  },
  atoms: CHARACTER,
  directive: /#.*/y,
};

const grammar: Grammar = {
  id: "csharp",
  root: "compilation_unit",
  comments: "comment",
  doc: /^(?:\/\/\/|\/\*\*)/,
  // The grammar takes `[type]` for the start of an attribute such as `[type: Name]`.
  prepare: (text) =>
    text.replace(/\[(?:assembly|field|method|module|param|property|type)\s*[\],.]/g, (item) => item.toUpperCase()),
  symbols: [
    { nodes: "namespace_declaration", kind: "namespace" },
    { nodes: "class_declaration record_declaration", kind: "class" },
    { nodes: "struct_declaration", kind: "struct" },
    { nodes: "interface_declaration", kind: "interface" },
    { nodes: "enum_declaration", kind: "enum" },
    { nodes: "enum_member_declaration", kind: "variant" },
    { nodes: "delegate_declaration", kind: "type" },
    { nodes: "method_declaration local_function_statement", kind: "function" },
    { nodes: "constructor_declaration", kind: "constructor" },
    { nodes: "property_declaration event_declaration", kind: "property" },
    {
      nodes: "destructor_declaration indexer_declaration operator_declaration conversion_operator_declaration",
      kind: "method",
      name: false,
      pick: /(?<name>~\w+(?=\s*\()|\bthis(?=\s*\[)|\boperator\b[^(]+)/,
    },
    {
      nodes: "field_declaration event_field_declaration",
      kind: "field",
      name: { kind: "variable_declaration" },
      pick: /^(?:[^=,<([]|<[^=]*>|\([^=]*\)|\[[^=\]]*\])*?(?<name>[\p{L}\p{N}_]+)\s*(?:[=,]|$)/u,
    },
  ],
};

const parseCode = createGrammarParser(grammar);

/** The grammar accepts directives only between whole statements, so it is shown none. */
export const parse: Parser = async (source) => {
  if (!/^[ \t]*#/m.test(source.text)) return parseCode(source);
  const { tokens } = tokenize(source.text, lexicon);
  const { skipped, conditionals } = resolveConditionals(tokens);
  const text = overwrite(source.text, [...skipped, ...tokens.filter(({ type }) => type === "directive")]);
  const findings = await parseCode({ ...source, text });
  const hidden = coverConditionals(findings?.declarations ?? [], conditionals);
  return findings && { ...findings, problems: [...(findings.problems ?? []), ...hidden] };
};
