import type { Declaration, Lead, Parser, ParserProblem } from "../findings.ts";
import { linesWithOffsets } from "../line-index.ts";
import { shorten } from "../signature.ts";
import { type Continuation, type LogicalLine, nextLogicalLine } from "./continued-lines.ts";

const MODIFIERS = /^(?:(?:export|override|private)\s+(?![:+?!]*=)){0,3}/;
/** GNU's, Automake's, BSD's and NMAKE's. */
const CONDITIONAL =
  /^(?:[.!]\s*)?(?:(?<opens>if(?:n?(?:eq|def|make))?)|(?<closes>endif)|else|elif\w*)(?![\w./-]|\s*[:+?]?=|\s*:)/i;
const DIRECTIVE = /^(?:(?:-?include|sinclude|-?load|export|unexport|undefine|vpath)\b|[.!@])/;
/** `.PHONY` and the like set options of other targets. */
const SPECIAL = /^\.[A-Z_]+$/;
const MAX_TARGETS = 50;

const CONTINUATION: Continuation = {
  unfinished(line) {
    let backslashes = 0;
    while (line[line.length - 1 - backslashes] === "\\") backslashes++;
    return backslashes % 2 === 1 ? line.slice(0, -1) : undefined;
  },
};

/** The code up to its comment, with `$` in place of each character of an expansion, which may hold any sign. */
function maskExpansions(code: string): string {
  let depth = 0;
  let ended = false;
  return code.replace(/\\.|\$[({]|\$.|[(){}#]|[^\\$(){}#]+/gs, (token) => {
    const wasInside = depth > 0;
    if (/^\$[({]/.test(token) || (wasInside && (token === "(" || token === "{"))) depth++;
    else if (wasInside && (token === ")" || token === "}")) depth--;
    ended ||= token === "#" && !wasInside;
    if (ended) return "";
    return wasInside || /^[$\\]/.test(token) ? "$".repeat(token.length) : token;
  });
}

/** A target runs to the end of its recipe. Each target of a rule is a symbol of its own. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: ParserProblem[] = [];
  const lines = linesWithOffsets(text);
  const next = () => nextLogicalLine(lines, CONTINUATION);
  /** Where each open conditional starts. */
  const conditionals: number[] = [];
  let rule: { targets: Declaration[]; start: number; end: number; depth: number } | undefined;
  let recipePrefix = "\t";

  function extendRule(end: number): void {
    if (!rule) return;
    rule.end = end;
    for (const target of rule.targets) {
      target.end = end;
      // Its lines then hold only a part of a conditional.
      if (conditionals.length !== rule.depth || (conditionals.at(-1) ?? -1) > rule.start) target.unsure = true;
      else delete target.unsure;
    }
  }

  function readConditional({ start, end }: LogicalLine, { opens, closes }: Record<string, string | undefined>): void {
    if (opens) return void conditionals.push(start);
    const opened = conditionals.pop();
    if (opened === undefined) problems.push({ at: start, message: "this belongs to no conditional" });
    else if (!closes) conditionals.push(opened < (rule?.start ?? 0) ? start : opened);
    else if (rule && opened > rule.start && opened < rule.end) extendRule(end);
  }

  function readDefinition({ start, end, code }: LogicalLine, name: string): void {
    const definition = { kind: "macro", name: shorten(name, 200), signature: shorten(code), start, end };
    declarations.push(definition);
    for (let depth = 1; depth > 0; ) {
      const line = next();
      if (!line) return void problems.push({ at: start, message: "this define has no endef" });
      definition.end = line.end;
      if (/^ *define\s/.test(line.code)) depth++;
      else if (/^ *endef(?!\S)/.test(line.code)) depth--;
    }
  }

  function readStatement(line: LogicalLine): void {
    const { start, end } = line;
    const code = line.code.trim().replace(MODIFIERS, "");
    const masked = maskExpansions(code);
    const separator = /(?::{1,3}|[+?!])?=|&?:/.exec(masked);
    const head = code.slice(0, separator?.index).trim();
    const followsRule = rule !== undefined;
    rule = undefined;
    if (/^define\s+[^\s=:]/.test(code)) {
      readDefinition(line, head.slice("define".length));
    } else if (separator?.[0].endsWith("=") && !/\s/.test(masked.slice(0, head.length))) {
      if (head === ".RECIPEPREFIX") recipePrefix = code.slice(code.indexOf("=") + 1).trim()[0] ?? "\t";
      if (head)
        declarations.push({ kind: "variable", name: shorten(head, 200), signature: shorten(code, 60), start, end });
    } else if (separator?.[0].endsWith(":") && !/^(?:-?include|vpath)\s/.test(code)) {
      // `target: NAME = value` sets a variable for a rule that stands elsewhere.
      if (/^[^;]*=/.test(masked.slice(separator.index))) return;
      const names = [...masked.slice(0, head.length).matchAll(/\S+/g)].map(({ 0: word, index }) => {
        return shorten(code.slice(index, index + word.length), 200);
      });
      const targets = [...new Set(names)]
        .filter((name) => name && !SPECIAL.test(name))
        .slice(0, MAX_TARGETS)
        .map((name) => ({
          kind: "target",
          name,
          signature: shorten(name + code.slice(separator.index, masked.length)),
          start,
          end,
        }));
      declarations.push(...targets);
      rule = { targets, start, end, depth: conditionals.length };
    } else if (
      code === line.code.trim() &&
      /[^$\s;]/.test(masked) &&
      !DIRECTIVE.test(line.code.trimStart().replace(/^@(?!\w+@)/, "a"))
    ) {
      const isRecipe = followsRule && line.code.startsWith(" ");
      const message = isRecipe ? "a recipe line must start with a tab" : "expected a rule or an assignment";
      problems.push({ at: start, message });
    }
  }

  for (let line = next(); line; line = next()) {
    const code = line.code.trim();
    const conditional = CONDITIONAL.exec(code)?.groups;
    if (!code) continue;
    // Automake puts `@CONDITION_TRUE@` before the tab.
    if (rule && line.code.replace(/^(?:@\w+@)+/, "").startsWith(recipePrefix)) extendRule(line.end);
    else if (code.startsWith("#"))
      leads.push({ start: line.start, end: line.end, role: code[1] === "!" ? "comment" : "doc" });
    else if (conditional) readConditional(line, conditional);
    else readStatement(line);
  }
  for (const at of conditionals) problems.push({ at, message: "this conditional has no endif" });
  return { declarations, leads, problems };
};
