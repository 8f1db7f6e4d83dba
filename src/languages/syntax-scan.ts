import { ToolError } from "../base/tool-error.ts";
import { type AstMatch, runAstGrep } from "../search/ast-grep.ts";
import { shorten } from "./signature.ts";

const TIMEOUT_MS = 30_000;

export interface SyntaxScan {
  text: string;
  /** ast-grep rules, as YAML documents. */
  rules: string;
  signal?: AbortSignal;
}

/** Reports each match of the rules in the text. Throws if ast-grep fails or passes a limit. */
export async function scanSyntax({ text, rules, signal }: SyntaxScan, onMatch: (match: AstMatch) => void) {
  // Several grammars demand a final line break.
  const input = text.endsWith("\n") ? text : `${text}\n`;
  const run = await runAstGrep(
    ["scan", "--stdin", "--inline-rules", rules],
    { input, signal, timeoutMs: TIMEOUT_MS },
    onMatch,
  );
  if (run.stopped) throw new ToolError("io-error", "ast-grep passed its limits");
  if (run.exitCode !== 0)
    throw new ToolError("io-error", `ast-grep failed: ${shorten(run.stderr, 400) || "it crashed"}`);
}
