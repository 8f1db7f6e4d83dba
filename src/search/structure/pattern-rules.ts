// In C++ and HCL, `$$$` cannot stand for the body of a declaration: the pattern then parses as something else, or not
// at all. Such a pattern becomes a rule that matches the head part by part.
import { METAVARIABLE, type PatternNode, type Reading, readPattern } from "./pattern-reading.ts";

type Rule = Record<string, unknown>;

/** Captures the node that opens the body. */
export const OPENER = "HASHLINE_BODY";
const OPEN_BODY = /^(?<head>[^{]+)\{\s*(?<body>\$\$\$[^$]*|\$\$\$[\s\S]*\$\$\$[A-Z\d_]*\s*)\};?$/;
const JSON_PAIR = /^(?<key>"(?:[^"\\]|\\.)*")\s*:\s*(?<value>\$[A-Z_][A-Z\d_]*)$/;
const NOT_A_COMMENT = { not: { kind: "comment" } };

export interface PatternRule {
  rule: Rule;
  /** The name of the `$$$` that stands for the whole body. */
  bodyName?: string;
}

function ruleFor(node: PatternNode, context: string): Rule {
  const text = context.slice(node.start, node.end);
  const [first] = text.match(METAVARIABLE) ?? [];
  if (first === text) return { pattern: text };
  if (!first) {
    const tokens = (text.match(/\w+|\S/g) ?? []).map((token) => token.replace(/[\\.+*?()|[\]{}^$]/, "\\$&"));
    return { regex: `^${tokens.join("\\s*")}$` };
  }
  if (node.selectable) return { pattern: { context, selector: node.kind } };
  return { kind: node.kind, all: partsOf(node, context) };
}

/** One rule for each child, up to the one at `opener`, and for each keyword between them. */
function partsOf({ start, children }: PatternNode, context: string, opener = Number.POSITIVE_INFINITY): Rule[] {
  const parts: Rule[] = [];
  let from = start;
  let counted = true;
  for (const [index, child] of children.filter((node) => node.start <= opener).entries()) {
    const gap = context.slice(from, child.start);
    from = child.end;
    counted &&= !gap.includes("$$$");
    const keywords = gap.replace(METAVARIABLE, "").match(/\w+/g) ?? [];
    parts.push(...keywords.map((word) => ({ regex: `^[^{]*\\b${word}\\b` })));
    const own = child.start === opener ? { kind: child.kind, pattern: `$${OPENER}` } : ruleFor(child, context);
    parts.push({ has: { ...own, ...(counted && { nthChild: { position: index + 1, ofRule: NOT_A_COMMENT } }) } });
  }
  return parts;
}

function withBody({ context, node }: Reading, members: Rule[]): Rule[] {
  const opener = context.lastIndexOf("{", node.end - 1);
  if (!node.children.some(({ start }) => start === opener)) return [];
  return [{ kind: node.kind, all: [...partsOf(node, context, opener), ...members] }];
}

/** In JSON, `$V` cannot stand for the value in `"key": $V`. */
export function pairRule(pattern: string): PatternRule | undefined {
  const { key, value } = JSON_PAIR.exec(pattern)?.groups ?? {};
  const parts = [{ has: { field: "key", pattern: key } }, { has: { field: "value", pattern: value } }];
  return key ? { rule: { kind: "pair", all: parts } } : undefined;
}

/** For `HEAD { $$$ }` and `HEAD { $$$ MEMBER $$$ }`. The members may stand anywhere in the body, in any order. */
export async function bodyRule(
  pattern: string,
  language: string,
  signal?: AbortSignal,
): Promise<PatternRule | undefined> {
  const { head, body } = OPEN_BODY.exec(pattern)?.groups ?? {};
  if (!head || !body || (language !== "cpp" && language !== "hcl")) return undefined;
  // A `$$$` within parentheses or brackets belongs to a member.
  const items = body.split(/(?<![([,]\s{0,80})\$\$\$[A-Z\d_]*/).map((item) => item.trim());
  if (items.at(-1)) return undefined;
  const members: Rule[] = [];
  for (const item of items.filter(Boolean)) {
    const readings = await readPattern(item, language, signal);
    if (readings.length === 0) return undefined;
    const member = { any: readings.map(({ context, node }) => ({ pattern: { context, selector: node.kind } })) };
    members.push({
      has: { has: { any: [member, { kind: language === "hcl" ? "body" : "expression_statement", has: member }] } },
    });
  }
  const any = (await readPattern(`${head}{}`, language, signal)).flatMap((reading) => withBody(reading, members));
  if (any.length === 0) return undefined;
  return { rule: { any }, bodyName: /^\$\$\$(\w+)\s*$/.exec(body)?.[1] };
}
