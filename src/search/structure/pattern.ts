import { ToolError } from "../../base/tool-error.ts";
import { runAstGrep } from "../processes/ast-grep.ts";
import { isReadable, METAVARIABLE, readPattern } from "./pattern-reading.ts";
import { bodyRule, pairRule } from "./pattern-rules.ts";

const MAX_PATTERN_LENGTH = 8000;
/** Nearly any text parses in these, so they say little about whether a pattern is sound. */
const LENIENT = new Set(["markdown", "yaml", "html", "bash"]);
/** Hardly a pattern for code parses in these, and no one expects it to. */
const DATA = new Set(["css", "json"]);

/** One way to match a pattern: an ast-grep command, less its input. */
export interface Form {
  command: [string, ...string[]];
  /** The name of a `$$$` that ast-grep does not capture, and that stands for what the `OPENER` opens. */
  bodyName?: string;
}

export interface StructurePattern {
  language: string;
  /** None if ast-grep refuses the pattern. */
  forms: Form[];
  /** If not, it has a syntax error. ast-grep may still run it, and some fragments do match. */
  sound: boolean;
  /** It is not known to parse anywhere. ast-grep is silent about an error deep within a pattern. */
  doubtful: boolean;
  reason?: string;
}

export function requirePattern(given: string): string {
  const pattern = given.trim().replaceAll("\r\n", "\n");
  if (pattern && pattern.length <= MAX_PATTERN_LENGTH && !pattern.includes("\0")) return pattern;
  throw new ToolError("invalid-pattern", `A pattern needs 1 to ${MAX_PATTERN_LENGTH} characters, and no NUL.`);
}

/** A parser supplies a missing bracket silently, and the pattern then matches nothing. */
function hasOpenBracket(pattern: string): boolean {
  const code = pattern.replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "");
  return code.replace(/[^([{]/g, "").length > code.replace(/[^)\]}]/g, "").length;
}

/** Runs a form on no code at all, to hear what ast-grep thinks of it. */
async function judge({ command }: Form, signal: AbortSignal | undefined) {
  const options = { input: "", signal, timeoutMs: 10_000 };
  const { exitCode, stderr } = await runAstGrep([...command, "--stdin"], options, () => {});
  if (exitCode === 0 || exitCode === 1) return { runs: true, flawed: stderr.includes("ERROR node") };
  return { runs: false, reason: /╰▻ (.*?\.)(?:\s|$)/.exec(stderr)?.[1] ?? stderr.trim().split("\n", 1)[0] };
}

/** The forms for the places where the pattern can stand, and whether they leave any use for the bare pattern. */
async function placedForms(pattern: string, language: string, signal: AbortSignal | undefined) {
  const body = language === "json" ? pairRule(pattern) : await bodyRule(pattern, language, signal);
  if (body) {
    const rules = JSON.stringify({ id: "pattern", language, rule: body.rule });
    return {
      forms: [{ command: ["scan", "--inline-rules", rules], bodyName: body.bodyName }] as Form[],
      whole: true,
      unread: false,
    };
  }
  const readings = await readPattern(pattern, language, signal);
  // An expression, or a statement with its own end, reads no differently at the top of a file.
  const isWhole =
    /call|invocation|expression$/.test(readings[0]?.node.kind ?? "") ||
    (readings.length > 0 && /^[^{]*;$/.test(pattern));
  const forms = readings
    .filter(({ context }) => context !== pattern)
    .map(({ context, node }): Form => {
      return { command: ["run", "--lang", language, `--pattern=${context}`, `--selector=${node.kind}`] };
    });
  return {
    forms,
    whole: isWhole && forms.length === readings.length,
    unread: readings.length === 0 && isReadable(language),
  };
}

export async function compileStructure(
  pattern: string,
  language: string,
  signal?: AbortSignal,
): Promise<StructurePattern> {
  const bare: Form = { command: ["run", "--lang", language, `--pattern=${pattern}`] };
  const isOpen = hasOpenBracket(pattern);
  const isPlaceable = !isOpen && pattern.replace(METAVARIABLE, "").trim() !== "";
  const [verdict, placed] = await Promise.all([
    judge(bare, signal),
    isPlaceable ? placedForms(pattern, language, signal) : { forms: [], whole: false, unread: false },
  ]);
  const verdicts = await Promise.all(placed.forms.map((form) => judge(form, signal)));
  const forms = placed.forms.filter((_, index) => verdicts[index]?.runs && !verdicts[index].flawed);
  const isPlaced = forms.length > 0;
  if (verdict.runs && !(isPlaced && (placed.whole || verdict.flawed))) forms.unshift(bare);
  const sound = isPlaced || (verdict.runs && !verdict.flawed && !isOpen);
  return { language, forms, sound, doubtful: (!sound || placed.unread) && !DATA.has(language), reason: verdict.reason };
}

/** For a pattern that matched nothing: throws if it parses in none of the languages that could tell. */
export function assertSomeSound(compiled: StructurePattern[]): void {
  const strict = compiled.filter(({ language }) => !LENIENT.has(language));
  const judges = strict.length > 0 ? strict : compiled;
  if (judges.length === 0 || judges.some(({ sound }) => sound)) return;
  const message = `The pattern does not parse as ${judges.map(({ language }) => language).join(", ")}.`;
  throw new ToolError("invalid-pattern", [message, judges.find(({ reason }) => reason)?.reason].join(" ").trim(), {
    hint: "Give one complete expression, statement or declaration, with $X for a node and $$$ for any number: foo($X, $$$).",
  });
}

/** Cheap tests of a text, by the pattern's literal parts. */
export interface Sieve {
  /** `false` proves that the pattern cannot match. */
  mayMatch(text: string, language: string): boolean;
  /** The text holds all that the pattern spells out, so its reader would want to know that it was not searched. */
  resembles(text: string): boolean;
}

export function createSieve(pattern: string): Sieve {
  const parts = pattern.split(METAVARIABLE);
  // What follows a sign of a comment need not be in the code.
  const code = pattern.replace(/(?:\/[/*]|#|--)[\s\S]*/, "").replace(METAVARIABLE, " ");
  const [word = ""] = (code.match(/\w+/g) ?? []).sort((a, b) => b.length - a.length);
  const anyCase = new RegExp(word, "i");
  const pieces = parts.map((part) => {
    const tokens = part.replace(/^[\s,;]+|[\s,;]+$/g, "").match(/\w+|\S/g) ?? [];
    return new RegExp(tokens.map((token) => (/\w/.test(token) ? `\\b${token}\\b` : `\\${token}`)).join("\\s*"));
  });
  return {
    mayMatch: (text, language) =>
      language === "php" || language === "html" ? anyCase.test(text) : text.includes(word),
    resembles: (text) => text.includes(word) && pieces.every((piece) => piece.test(text)),
  };
}
