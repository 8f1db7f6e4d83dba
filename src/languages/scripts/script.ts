import { type ParserOptions, parseSync, rawTransferSupported } from "oxc-parser";
import { ToolError } from "../../base/tool-error.ts";
import { languageOfFile } from "../../search/structure/languages.ts";
import type { Findings, Lead, Parser } from "../findings.ts";
import { createGrammarParser } from "../grammar.ts";
import { declarationsOf } from "./script-declarations.ts";
import { mayOverflow } from "./script-depth.ts";
import { recoveryGrammar } from "./script-recovery.ts";

/** CommonJS allows it, and a file's name seldom says that it is CommonJS. */
const TOP_LEVEL_RETURN = /'return' statement can only be used/;
/** From this length on, reading oxc's tree from its memory saves more than loading the reader costs. */
const RAW_TRANSFER_FROM = 50_000;

function dialectOf(path: string, text: string): ParserOptions["lang"] {
  if (/\.d\.(?:[^./\\]+\.)?[cm]?ts$/i.test(path)) return "dts";
  const language = languageOfFile(path, text);
  return language === "javascript" ? "jsx" : language === "tsx" ? "tsx" : "ts";
}

function parseExactly(path: string, text: string): Findings & { recovered: boolean } {
  const options = { lang: dialectOf(path, text), sourceType: "unambiguous", preserveParens: false } as const;
  const rawTransfer = text.length > RAW_TRANSFER_FROM && rawTransferSupported();
  const { program, comments, errors } = parseSync(path, text, { ...options, rawTransfer });
  const problems = errors
    .filter(({ severity, message }) => String(severity) === "Error" && !TOP_LEVEL_RETURN.test(message))
    .map(({ labels, message }) => ({ at: labels[0]?.start ?? 0, message }));
  const leads = comments.map(({ start, end }): Lead => {
    return { start, end, role: text.startsWith("/**", start) ? "doc" : "comment" };
  });
  const recovered = problems.length === 0 || program.body.length > 0;
  return { declarations: declarationsOf(program, text), leads, problems, recovered };
}

function withoutLineAt(text: string, at: number): string {
  const start = text.lastIndexOf("\n", at - 1) + 1;
  return text.slice(0, start) + text.slice(start).replace(/^[^\r\n]*/, (line) => " ".repeat(line.length));
}

export const parse: Parser = async (source) => {
  const { path, text } = source;
  const exact = mayOverflow(text) ? undefined : parseExactly(path, text);
  if (exact?.recovered) return exact;
  // Most errors are confined to one line, and without it the rest parses exactly.
  const rest = withoutLineAt(text, exact?.problems?.[0]?.at ?? 0);
  const mended = exact && !mayOverflow(rest) ? parseExactly(path, rest) : undefined;
  if (mended?.problems?.length === 0) return { ...mended, problems: exact?.problems };

  const grammar = recoveryGrammar(dialectOf(path, text)?.endsWith("sx") ? "tsx" : "typescript");
  try {
    const findings = await createGrammarParser(grammar)(source);
    // That grammar also rejects some valid code.
    const problems = exact?.problems ?? findings?.problems?.map((problem) => ({ ...problem, doubtful: true as const }));
    return findings ? { ...findings, problems } : exact;
  } catch (error) {
    if (exact && error instanceof ToolError && error.code === "binary-missing") return exact;
    throw error;
  }
};
