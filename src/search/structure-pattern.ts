import { ToolError } from "../base/tool-error.ts";
import { runAstGrep } from "./ast-grep.ts";

/** Nearly any text parses in these, so they say little about whether a pattern is sound. */
const LENIENT = new Set(["markdown", "yaml", "html", "bash"]);
const CALL = /^(?!func\b|if\b|for\b|while\b|switch\b|sizeof\b)[\w$.:>-]+\(.*\)$/s;
/** Outside a function, these grammars read `f(x)` as a declaration or a conversion, which matches no call. */
const FUNCTION_HEADS: Record<string, string> = { c: "void f()", cpp: "void f()", go: "func f()" };

/** A `flawed` pattern has a syntax error, yet ast-grep runs it, and fragments such as `"key": $V` do match. */
export interface Verdict {
  language: string;
  state: "sound" | "flawed" | "refused";
  reason?: string;
}

export function patternArguments(pattern: string, language: string): string[] {
  const head = FUNCTION_HEADS[language];
  if (head && CALL.test(pattern)) return [`--pattern=${head} { ${pattern}; }`, "--selector=call_expression"];
  return [`--pattern=${pattern}`];
}

/** A parser supplies a missing bracket silently, and the pattern then matches nothing. */
function hasOpenBracket(pattern: string): boolean {
  const code = pattern.replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "");
  return code.replace(/[^([{]/g, "").length > code.replace(/[^)\]}]/g, "").length;
}

export async function judgePattern(pattern: string, language: string, signal?: AbortSignal): Promise<Verdict> {
  const args = ["--stdin", "--lang", language, ...patternArguments(pattern, language)];
  const { exitCode, stderr } = await runAstGrep(["run", ...args], { input: "", signal, timeoutMs: 10_000 }, () => {});
  if (exitCode !== 0 && exitCode !== 1) {
    const reason = /╰▻ (.*?\.)(?:\s|$)/.exec(stderr)?.[1] ?? stderr.trim().split("\n", 1)[0];
    return { language, state: "refused", reason };
  }
  return { language, state: stderr.includes("ERROR node") || hasOpenBracket(pattern) ? "flawed" : "sound" };
}

/** For a search that matched nothing: throws if the pattern is to blame, and warns if it may be. */
export function explainNoMatch(verdicts: Verdict[]): string[] {
  const strict = verdicts.filter(({ language }) => !LENIENT.has(language));
  const judges = strict.length > 0 ? strict : verdicts;
  const failed = judges.filter(({ state }) => state !== "sound");
  if (failed.length === 0) return [];
  const message = `The pattern does not parse as ${failed.map(({ language }) => language).join(", ")}.`;
  if (failed.length < judges.length)
    return failed.some(({ language }) => !/^(json|css)$/.test(language)) ? [message] : [];
  throw new ToolError(
    "invalid-pattern",
    [message, failed.find(({ reason }) => reason)?.reason].filter(Boolean).join(" "),
    {
      hint: "Give one complete expression, statement or declaration, with $X for a node and $$$ for any number: foo($X, $$$).",
    },
  );
}
