import type { Grammar } from "../grammar.ts";
import { shorten } from "../signature.ts";

const WORD = /"((?:[^"\\\n]|\\.)*)"|[\p{L}\p{N}_-]+|\{/gu;

/** The type and the labels of the block that starts `code`. */
function headOf(code: string): { words: string[]; length: number } {
  const words: string[] = [];
  for (const { 0: token, 1: quoted, index } of code.matchAll(WORD)) {
    if (token === "{") return { words, length: index };
    words.push(quoted ?? token);
  }
  return { words, length: code.length };
}

/** Blocks go by their address in Terraform: `aws_vpc.this`, `data.aws_ami.linux`, `module.net`, `var.region`. */
export const grammar: Grammar = {
  id: "hcl",
  root: "config_file",
  comments: "comment",
  doc: /^/,
  mayBeEmpty: "template_literal",
  symbols: [
    { nodes: "block", kind: "block", name: { kind: "identifier", nthChild: 1 } },
    {
      nodes: "attribute",
      kind: "variable",
      name: { kind: "identifier", nthChild: 1 },
      where: {
        inside: {
          kind: "body",
          inside: { any: [{ kind: "config_file" }, { kind: "block", has: { kind: "identifier", regex: "^locals$" } }] },
        },
      },
    },
  ],
  refine({ declarations }, text) {
    let localsEnd = 0;
    for (const declaration of declarations.sort((a, b) => a.start - b.start)) {
      const { kind, name, start, end } = declaration;
      if (kind === "variable") {
        if (start < localsEnd) declaration.owner = "local";
        continue;
      }
      if (name === "locals") localsEnd = end;
      const { words, length } = headOf(text.slice(start, Math.min(end, start + 500)));
      const address = words.slice(name === "resource" && words.length > 1 ? 1 : 0);
      declaration.name = address.pop() || name;
      declaration.owner = name === "variable" && address.length === 1 ? "var" : address.join(".") || undefined;
      declaration.signature = shorten(text.slice(start, start + length));
    }
  },
};
