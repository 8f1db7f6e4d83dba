// Code means different things in different places: `f(x) {}` is a method only in a class, and at the top of a C file
// `f(x)` declares something. A pattern is therefore tried in each place where it could stand.
import { runAstGrep } from "../processes/ast-grep.ts";

/** `$A`, `$_` and `$$$`, but not PHP's `$name`. */
export const METAVARIABLE = /\$\$\$(?:[A-Z_][A-Z\d_]*)?|\$\$?[A-Z_][A-Z\d_]*(?![a-z])/g;
const HOLE = /,\s{0,80}\$\$\$[A-Z\d_]*(?=\s*[)\]}>])|\$\$\$[A-Z\d_]*(?:\s*,)?/g;

/** A node of a pattern's tree, with offsets into the pattern's context. */
export interface PatternNode {
  kind: string;
  start: number;
  end: number;
  children: PatternNode[];
  /** No node of its kind comes before it, so ast-grep's `selector` picks it. */
  selectable: boolean;
}

export interface Reading {
  /** The pattern, with the code around it that makes it parse. */
  context: string;
  node: PatternNode;
}

const TOP = "…";
const MEMBER = "class Z { … }";
const C_PLACES = ["int z() { return …; }", "void z() { …; }", TOP];
const SCRIPT_PLACES = [TOP, "try {} …", MEMBER, "z = { … }", "switch (z) { … }"];
const CLASS_PLACES = ["class Z { void z() { …; } }", MEMBER, "class Z { …; }"];

/** Likeliest first. */
const PLACES: Record<string, string[]> = {
  c: C_PLACES,
  cpp: [...C_PLACES, "…;", "struct Z { … };", "struct Z { …; };"],
  csharp: [...CLASS_PLACES, TOP],
  css: ["z { … }", TOP],
  dart: ["void z() { …; }", TOP, MEMBER],
  go: ["func z() { … }", TOP],
  hcl: [TOP, "z = …"],
  java: [...CLASS_PLACES, TOP],
  javascript: SCRIPT_PLACES,
  json: [TOP, "{ … }"],
  php: ["<?php …;", "<?php class Z { … }"],
  python: [TOP, "z = { … }", "try: z\n…"],
  rust: ["fn z() { … }", TOP, "match z { … }", "struct Z { … }"],
  tsx: SCRIPT_PLACES,
  typescript: SCRIPT_PLACES,
};

/** What parses as one of these may well be meant as something else too, such as a member. */
const AMBIGUOUS =
  /^(?!lexical_|function_declaration|class_declaration).*(?:declaration|definition)$|^(?:local_function|local_declaration|labeled)_statement$/;
/** In C, `a * b` and `a * b = c` may declare a pointer. */
const MAY_DECLARE = /^(?:binary|assignment)_expression$/;
const DEBUG_ROW = /^( *)(?:\w+: )?(.+) \((\d+),(\d+)\)-\((\d+),(\d+)\)$/gm;

/** Every named node of the code's tree, each before its children. */
async function nodesOf(code: string, language: string, signal: AbortSignal | undefined): Promise<PatternNode[]> {
  const args = ["--stdin", "--lang", language, "--debug-query=ast", "--color=never", `--pattern=${code}`];
  const { stderr } = await runAstGrep(["run", ...args], { input: "", signal, timeoutMs: 10_000 }, () => {});
  const lineStarts = [0, ...[...code.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const offsetOf = (line?: string, column?: string) => (lineStarts[Number(line)] ?? code.length) + Number(column);
  const path: PatternNode[] = [];
  const seen = new Set<string>();
  return [...stderr.matchAll(DEBUG_ROW)].map(([, indent = "", kind = "", ...at]) => {
    const [start, end] = [offsetOf(at[0], at[1]), offsetOf(at[2], at[3])];
    const node = { kind, start, end, children: [], selectable: !seen.has(kind) };
    seen.add(kind);
    path[indent.length / 2 - 1]?.children.push(node);
    path[indent.length / 2] = node;
    return node;
  });
}

export const isReadable = (language: string) => Object.hasOwn(PLACES, language);

/** The ways in which the whole pattern parses as one node. */
export async function readPattern(pattern: string, language: string, signal?: AbortSignal): Promise<Reading[]> {
  // Plain ASCII code of the same length, so that offsets agree.
  const code = pattern
    .replace(HOLE, (hole) => hole.replace(/[^\n]/g, " "))
    .replace(METAVARIABLE, (name) => (language === "json" ? "1" : "z").repeat(name.length))
    .replace(/[^\0-~]/g, "z");
  const readings: Reading[] = [];
  for (const place of PLACES[language] ?? []) {
    const [before = "", after = ""] = place.split("…");
    const nodes = await nodesOf(before + code + after, language, signal);
    if (nodes.some(({ kind }) => /^(?:ERROR|MISSING)/.test(kind))) continue;
    const start = before.length + code.length - code.trimStart().length;
    const end = before.length + code.trimEnd().length;
    const spanning = (last: number) => nodes.slice(1).findLast((node) => node.start === start && node.end === last);
    const node = spanning(end) ?? (after.startsWith(";") ? spanning(end + 1) : undefined);
    if (!node?.selectable) continue;
    if (readings.length > 0 && !AMBIGUOUS.test(node.kind) && node.kind !== "pair") continue;
    readings.push({ context: before + pattern + after, node });
    const mayDeclare = MAY_DECLARE.test(node.kind) && /^c(?:pp)?$/.test(language);
    if (!AMBIGUOUS.test(node.kind) && !mayDeclare) break;
  }
  return readings;
}
