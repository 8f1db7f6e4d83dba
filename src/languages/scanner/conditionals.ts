import { countBelow } from "../../base/bisect.ts";
import type { Declaration, Extent, ParserProblem } from "../findings.ts";
import { closes, opens } from "./groups.ts";
import type { Token } from "./tokens.ts";

const KEYWORD = /^#\s*(if|el|endif)/;
const NEVER = /^#\s*if\s+(?:0|false)\s*(?:$|\/)/;
/** A condition on one macro. */
const TEST = /^#\s*if(?<not>ndef|\s*!)?(?:def)?\s*(?:defined\b)?[\s(]*(?<macro>\w+)[\s)]*(?:$|\/[/*])/;
const ENDS_STATEMENT = /^[;{},]$/;
/** Signs after which a declaration may begin: besides the above, the end of a label, a macro or an attribute. */
const MAY_PRECEDE = /^[;{},:)\]>]$/;
const MAY_BEGIN = /^(?:[[~@,]|::)$/;

/** From an `#if` to the end of its `#endif`. */
export interface Conditional extends Extent {
  /** Where each of its directives starts. */
  marks: number[];
  /** A branch that was left out holds several statements. */
  hidesStatements: boolean;
}

export interface Branched {
  /** The code to read, without directives. */
  tokens: Token[];
  /** The conditionals' own lines, and the branches that were left out. */
  skipped: Extent[];
  conditionals: Conditional[];
}

interface Open extends Conditional {
  /** The token before the `#if`. */
  before: Token | undefined;
  /** The last token of the branches kept so far. */
  kept: Token | undefined;
  /** The `#if` line. */
  condition: string;
  branch: { directive: Token; from: number; depth: number; lowest: number };
}

/** The macro that a branch depends on, and whether it must be set. */
function premiseOf({ condition, branch: { directive } }: Open): { macro: string; isSet: boolean } | undefined {
  const { macro, not } = TEST.exec(condition.slice(0, 200))?.groups ?? {};
  if (!macro || /^#\s*eli/.test(directive.text)) return undefined;
  return { macro, isSet: !not === (directive.text === condition) };
}

/** Whether a branch says again, in other words, part of a statement that an earlier branch has said. */
function isAlternative({ before, kept, branch }: Open, first: Token, last: Token): boolean {
  const endsMidway = !ENDS_STATEMENT.test(last.text);
  if (NEVER.test(branch.directive.text)) return endsMidway;
  if (!kept) return false;
  return (
    (endsMidway && !ENDS_STATEMENT.test(kept.text)) ||
    (first.type === "sign" && !MAY_BEGIN.test(first.text)) ||
    (before?.type === "sign" && !MAY_PRECEDE.test(before.text))
  );
}

/**
 * Takes out `#if`, `#else` and `#endif`. Branches of whole statements all stay. Of branches that each hold part of one
 * statement, only the first does, unless `keepAll` says that the language allows none such.
 */
export function resolveConditionals(flat: Token[], { keepAll = false } = {}): Branched {
  const result: Branched = { tokens: [], skipped: [], conditionals: [] };
  const { tokens } = result;
  const open: Open[] = [];
  const assumed = new Map([["0", false]]);
  let depth = 0;

  /** A bracket that opens under one condition closes under the same, so such branches are chosen alike. */
  function choosesUnbalanced(conditional: Open): boolean {
    const premise = premiseOf(conditional);
    const known = premise && assumed.get(premise.macro);
    const isChosen = known === undefined ? !conditional.kept : known === premise?.isSet;
    if (premise && known === undefined) assumed.set(premise.macro, premise.isSet === isChosen);
    return isChosen;
  }

  function endBranch(conditional: Open, end: number): void {
    const { branch } = conditional;
    const [first, last] = [tokens[branch.from], tokens.at(-1)];
    if (!first || !last) return;
    const isBalanced = depth === branch.depth && branch.lowest >= depth;
    if (keepAll || (isBalanced ? !isAlternative(conditional, first, last) : choosesUnbalanced(conditional))) {
      conditional.kept = last;
      return;
    }
    let level = 0;
    for (const token of tokens.splice(branch.from).slice(0, -1)) {
      level += Number(opens(token)) - Number(closes(token));
      if (level === 0 && /^[;}]$/.test(token.text) && conditional.kept) conditional.hidesStatements = true;
    }
    result.skipped.push({ start: branch.directive.start, end });
    depth = branch.depth;
  }

  for (const token of flat) {
    if (token.type !== "directive") {
      tokens.push(token);
      depth += Number(opens(token)) - Number(closes(token));
      const branch = open.at(-1)?.branch;
      if (branch) branch.lowest = Math.min(branch.lowest, depth);
      continue;
    }
    const keyword = KEYWORD.exec(token.text)?.[1];
    if (!keyword) continue;
    const { start, end } = token;
    result.skipped.push({ start, end });
    const current = keyword === "if" ? undefined : open.at(-1);
    if (current) endBranch(current, start);
    const branch = { directive: token, from: tokens.length, depth, lowest: depth };
    if (current) {
      Object.assign(current, { branch, end }).marks.push(start);
      if (keyword === "endif") result.conditionals.push(...open.splice(-1));
    } else if (keyword === "if") {
      open.push({
        start,
        end,
        marks: [start],
        hidesStatements: false,
        condition: token.text,
        before: tokens.at(-1),
        kept: undefined,
        branch,
      });
    }
  }
  return result;
}

/**
 * Widens each declaration that holds part of a conditional over all of it, so that no edit leaves half of one behind.
 * If that would take in a neighbour, the range is unsure instead. Returns where a left-out branch may hide a symbol.
 */
export function coverConditionals(declarations: Declaration[], conditionals: Conditional[]): ParserProblem[] {
  const marked = conditionals.flatMap((one) => one.marks.map((at) => ({ at, one }))).sort((a, b) => a.at - b.at);
  const marks = marked.map(({ at }) => at);
  const edges = declarations.flatMap(({ start, end }) => [start, end - 1]).sort((a, b) => a - b);
  const holdsEdge = (start: number, end: number) => countBelow(edges, end) > countBelow(edges, start);
  const hiding = new Set(conditionals.filter(({ hidesStatements }) => hidesStatements));

  let previous: (Extent & { wide: Extent; unsure: boolean }) | undefined;
  for (const declaration of declarations) {
    // The names of one statement share its extent, and may be thousands.
    if (previous?.start !== declaration.start || previous.end !== declaration.end) {
      const { start, end, kind } = declaration;
      const wide = { start, end };
      let unsure = false;
      for (const { one } of marked.slice(countBelow(marks, start), countBelow(marks, end))) {
        wide.start = Math.min(wide.start, one.start);
        wide.end = Math.max(wide.end, one.end);
        if (one.start < start || one.end > end) unsure ||= one.hidesStatements;
        else if (!/^(?:class|struct|interface|namespace)$/.test(kind)) hiding.delete(one);
      }
      unsure ||= holdsEdge(wide.start, start) || holdsEdge(end, wide.end);
      previous = { start, end, wide, unsure };
    }
    Object.assign(declaration, previous.unsure ? { unsure: true } : previous.wide);
  }
  return [...hiding].map(({ start, end }) => ({
    at: start,
    end,
    message: "only one branch is read",
    doubtful: true,
    confined: true,
  }));
}
