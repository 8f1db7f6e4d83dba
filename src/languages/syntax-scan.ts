import { ToolError } from "../base/tool-error.ts";
import { type AstNode, runAstGrep } from "../search/processes/ast-grep.ts";
import { prepareInput } from "../search/structure/parser-input.ts";
import type { Extent } from "./findings.ts";
import { shorten } from "./signature.ts";

export interface SyntaxScan {
  text: string;
  /** ast-grep's name for the grammar. */
  language: string;
  /** ast-grep rules, as YAML documents. */
  rules: string;
  signal?: AbortSignal;
}

export interface SyntaxNode extends Extent {
  text: string;
}

export interface SyntaxMatch extends SyntaxNode {
  ruleId: string;
  /** By the name of the metavariable, without its `$`. */
  captures: Record<string, SyntaxNode | undefined>;
}

/** Reports each match of the rules in the text. Throws if ast-grep fails or passes a limit. */
export async function scanSyntax({ text, language, rules, signal }: SyntaxScan, onMatch: (match: SyntaxMatch) => void) {
  const { bytes, offsetOf } = await prepareInput(text, language);
  function nodeOf({ range: { byteOffset } }: AstNode): SyntaxNode {
    const [start, end] = [offsetOf(byteOffset.start), offsetOf(byteOffset.end)];
    return { start, end, text: text.slice(start, end) };
  }
  const run = await runAstGrep(["scan", "--stdin", "--inline-rules", rules], { input: bytes, signal }, (match) => {
    const captures: SyntaxMatch["captures"] = {};
    for (const [name, node] of Object.entries(match.metaVariables?.single ?? {})) captures[name] = nodeOf(node);
    onMatch({ ...nodeOf(match), ruleId: match.ruleId, captures });
  });
  if (run.exitCode !== 0) {
    throw new ToolError("io-error", `its parser crashed (${shorten(run.stderr, 400) || "ast-grep was ended"})`);
  }
}
