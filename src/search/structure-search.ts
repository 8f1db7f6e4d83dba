import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { basename, relative } from "node:path";
import { ToolError } from "../base/tool-error.ts";
import { type AstMatch, runAstGrep } from "./ast-grep.ts";
import { hasKnownEnding, languageOfFile } from "./languages.ts";
import { listSources, requireLanguage, type SourceFile } from "./structure-files.ts";
import { explainNoMatch, judgePattern, patternArguments, type Verdict } from "./structure-pattern.ts";
import { createPacer, warnAbout } from "./walk.ts";

const TIMEOUT_MS = 60_000;
const MAX_PATTERN_LENGTH = 8000;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** ast-grep may skip a larger file without a word, unless it comes through standard input. */
const MAX_DIRECT_BYTES = 3_000_000;
/** Windows allows a command line of 32,767 characters. */
const MAX_BATCH_CHARACTERS = process.platform === "win32" ? 20_000 : 100_000;

export interface StructureQuery {
  pattern: string;
  lang?: string;
  /** An absolute path to a file or folder. */
  path: string;
  limit: number;
  signal?: AbortSignal;
  /** Decodes a file that is not UTF-8, or gives `undefined` for one that is not text. */
  decode?(bytes: Buffer): string | undefined;
}

interface LineRange {
  startLine: number;
  endLine: number;
}

export interface StructureResult {
  /** The first `limit` matches, by path and then by line. Nested matches overlap. */
  files: { path: string; ranges: LineRange[] }[];
  totalMatches: number;
  /** The search ran to its end, so `totalMatches` is exact. */
  complete: boolean;
  warnings: string[];
}

/** How a file reaches ast-grep: by its path, or as text where ast-grep would pass over it. */
function deliveryOf(
  { path, language }: SourceFile,
  decode: StructureQuery["decode"],
): "path" | { text: string } | undefined {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) return undefined;
    const bytes = readFileSync(path);
    const isPlain = isUtf8(bytes) && !bytes.includes(0);
    if (isPlain && bytes.length <= MAX_DIRECT_BYTES && hasKnownEnding(path) && languageOfFile(path) === language)
      return "path";
    const text = isPlain ? bytes.toString() : (decode?.(bytes) ?? (isUtf8(bytes) ? bytes.toString() : undefined));
    return text === undefined ? undefined : { text };
  } catch {
    return undefined;
  }
}

function linesOf({ range: { start, end } }: AstMatch): LineRange {
  // A node that takes in its line break ends at the start of the next line.
  return { startLine: start.line + 1, endLine: Math.max(start.line + 1, end.column === 0 ? end.line : end.line + 1) };
}

/** Finds the code that matches an ast-grep pattern. */
export async function searchStructure(query: StructureQuery): Promise<StructureResult> {
  const { path: root, limit, signal, decode } = query;
  const pattern = query.pattern.trim();
  if (!pattern || pattern.length > MAX_PATTERN_LENGTH || pattern.includes("\0")) {
    throw new ToolError("invalid-pattern", `A pattern needs 1 to ${MAX_PATTERN_LENGTH} characters, and no NUL.`);
  }
  const wanted = query.lang ? requireLanguage(query.lang) : undefined;
  const deadline = performance.now() + TIMEOUT_MS;
  const sources = await listSources(root, wanted, signal);
  const { files, warnings } = sources;
  const found = new Map<string, LineRange[]>();
  const skipped: string[] = [];
  const verdicts: Verdict[] = [];
  const pace = createPacer(signal);
  let { complete } = sources;
  let totalMatches = 0;

  async function run(language: string, paths: string[], input?: string): Promise<void> {
    // Left to tell the language itself, ast-grep also searches the scripts and styles inside HTML.
    const lang = language === "html" && input === undefined && !wanted ? [] : ["--lang", language];
    const args = [
      ...lang,
      ...patternArguments(pattern, language),
      ...(input === undefined ? ["--", ...paths] : ["--stdin"]),
    ];
    const timeoutMs = Math.max(1, deadline - performance.now());
    const { exitCode } = await runAstGrep(["run", ...args], { input, signal, timeoutMs }, (match) => {
      const path = input === undefined ? match.file : (paths[0] ?? "");
      const ranges = found.get(path) ?? [];
      if (ranges.length < limit) ranges.push(linesOf(match));
      found.set(path, ranges);
      totalMatches++;
    });
    if (exitCode === 0 || exitCode === 1) return;
    complete = false;
    warnings.push(
      `Some ${language} files were not searched to the end. Narrow the pattern, or leave out minified files.`,
    );
  }

  async function searchLanguage(language: string): Promise<void> {
    const verdict = await judgePattern(pattern, language, signal);
    verdicts.push(verdict);
    if (verdict.state === "refused") return;
    const batch: string[] = [];
    let characters = 0;
    for (const file of files.filter((candidate) => candidate.language === language)) {
      await pace();
      const delivery = deliveryOf(file, decode);
      if (delivery === "path") {
        batch.push(file.path);
        characters += file.path.length + 3;
      } else if (delivery) await run(language, [file.path], delivery.text);
      else skipped.push(relative(root, file.path) || basename(root));
      if (characters > MAX_BATCH_CHARACTERS) {
        await run(language, batch.splice(0));
        characters = 0;
      }
    }
    if (batch.length > 0) await run(language, batch);
  }

  try {
    const languages = files.length === 0 && wanted ? [wanted] : new Set(files.map(({ language }) => language));
    for (const language of languages) await searchLanguage(language);
  } catch (error) {
    if (!(error instanceof ToolError && error.code === "timeout")) throw error;
    complete = false;
    warnings.push(`Stopped after ${TIMEOUT_MS / 1000} s. Give a narrower path or a language.`);
  }
  if (totalMatches === 0 && complete) warnings.push(...explainNoMatch(verdicts));
  if (files.length === 0) warnings.push(`There are no ${wanted ?? "source"} files here that are not ignored.`);
  warnings.push(...warnAbout("Skipped files that are unreadable, not text or over 16 MiB", skipped));

  const shown: StructureResult["files"] = [];
  let room = limit;
  for (const { path } of files) {
    const ranges = (found.get(path) ?? []).sort((a, b) => a.startLine - b.startLine).slice(0, room);
    if (ranges.length > 0) shown.push({ path, ranges });
    room -= ranges.length;
  }
  return { files: shown, totalMatches, complete, warnings: [...new Set(warnings)] };
}
