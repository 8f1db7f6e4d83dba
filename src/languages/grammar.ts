import type { Declaration, Extent, Findings, Lead, Parser, ParserProblem } from "./findings.ts";
import { shorten } from "./signature.ts";
import { type SyntaxMatch, scanSyntax } from "./syntax-scan.ts";

/** A name is looked for this far into a node. */
const MAX_HEAD = 1000;

export type GrammarFindings = Required<Omit<Findings, "note">>;

/** An ast-grep rule object. */
export type Rule = Record<string, unknown>;

export interface SymbolRule {
  /** Node kinds of the grammar, separated by spaces. */
  nodes: string;
  kind: string;
  /** The child that holds the name: a field (default `name`), a rule for it, or `false` for the node itself. */
  name?: string | Rule | false;
  /** Takes the groups `name`, `owner` and `kind` from that child's text. Without a match there is no symbol. */
  pick?: RegExp;
  /** Node kinds, one of which must be the direct parent. */
  parents?: string;
  where?: Rule;
}

/** How to outline a language with its tree-sitter grammar in ast-grep. */
export interface Grammar {
  id: string;
  /** The kind of a file's root node. */
  root: string;
  symbols: SymbolRule[];
  comments: string;
  /** Which comments are docs. Default: none. */
  doc?: RegExp;
  /** What belongs to the next declaration although the grammar leaves it outside. */
  attributes?: Rule;
  /** Node kinds that may be empty in valid code. */
  mayBeEmpty?: string;
  /** Blanks what the grammar is known to stumble over. Offsets must stay. */
  prepare?(text: string): string;
  /** Corrects or adds to what the grammar found in the prepared text. */
  refine?(findings: GrammarFindings, text: string): void;
}

/** Calls a block that extends `Foo` "impl Foo" or "extension Foo", which leaves `Foo` to the type itself. */
export function nameByKeyword({ declarations }: GrammarFindings): void {
  for (const block of declarations) {
    if (block.kind !== "impl" && block.kind !== "extension") continue;
    block.owner = block.name;
    block.name = `${block.kind} ${block.name}`;
  }
}

function anyKind(kinds: string): Rule {
  return { any: kinds.split(" ").map((kind) => ({ kind })) };
}

/** Tests a rule without reporting the nodes that it touches, which ast-grep would print in full for each match. */
function quietly(rule: Rule): Rule {
  return { not: { not: rule } };
}

function toRule({ nodes, name = "name", parents, where }: SymbolRule): Rule {
  const all = [anyKind(nodes)];
  if (where) all.push(quietly(where));
  if (parents) all.push(quietly({ inside: anyKind(parents) }));
  if (name) all.push({ has: { ...(typeof name === "string" ? { field: name } : name), pattern: "$NAME" } });
  return { all };
}

function rulesOf(grammar: Grammar): string {
  // A token that the parser had to invent is an empty node. No rule can name it, so the root looks for the first.
  const invented = { regex: "^$", pattern: "$$GAP", ...(grammar.mayBeEmpty && { not: anyKind(grammar.mayBeEmpty) }) };
  const rules = {
    ...grammar.symbols.map(toRule),
    comment: anyKind(grammar.comments),
    error: { kind: "ERROR" },
    gap: { kind: grammar.root, has: { ...invented, stopBy: "end" } },
    ...(grammar.attributes && { attribute: grammar.attributes }),
  };
  return Object.entries(rules)
    .map(([id, rule]) => JSON.stringify({ id, language: grammar.id, rule }))
    .join("\n---\n");
}

function declarationOf(rule: SymbolRule, extent: Extent, holder: string, holderAt: number): Declaration | undefined {
  const picked = rule.pick?.exec(holder.slice(0, MAX_HEAD));
  const { name, owner, kind = rule.kind } = rule.pick ? (picked?.groups ?? {}) : { name: holder };
  if (!name?.trim()) return undefined;
  const nameAt = holderAt + (picked ? picked.index + picked[0].lastIndexOf(name) : 0);
  return { ...extent, kind, name: shorten(name, 200), owner, nameAt };
}

function problemOf({ text }: SyntaxMatch, { start, end }: Extent): ParserProblem {
  const lines = text.trimEnd().split("\n");
  const near = `cannot parse "${shorten(lines[0] ?? "", 40)}"`;
  return { at: start, end, message: lines.length > 1 ? `${near} and the ${lines.length - 1} lines after` : near };
}

export function createGrammarParser(grammar: Grammar): Parser {
  return async ({ text: original, signal }) => {
    const text = grammar.prepare?.(original) ?? original;
    const findings: GrammarFindings = { declarations: [], leads: [], problems: [] };

    function collect(match: SyntaxMatch): void {
      const extent = { start: match.start, end: match.end };
      const { NAME: holder = match, GAP: gap } = match.captures;
      const rule = grammar.symbols[Number(match.ruleId)];
      if (rule) {
        const declaration = declarationOf(rule, extent, holder.text, holder.start);
        if (declaration) findings.declarations.push(declaration);
      } else if (match.ruleId === "error") {
        findings.problems.push(problemOf(match, extent));
      } else if (gap) {
        const at = gap.start;
        const before =
          text
            .slice(Math.max(0, at - 30), at)
            .trimEnd()
            .split("\n")
            .at(-1) ?? "";
        findings.problems.push({ at, message: `something is missing after "${shorten(before)}"` });
      } else {
        const isDoc = grammar.doc?.test(match.text) && !match.text.startsWith("#!");
        const role: Lead["role"] = match.ruleId === "attribute" ? "attribute" : isDoc ? "doc" : "comment";
        findings.leads.push({ ...extent, role });
      }
    }

    await scanSyntax({ text, language: grammar.id, rules: rulesOf(grammar), signal }, collect);
    grammar.refine?.(findings, text);
    return findings;
  };
}
