import { basename, extname, relative } from "node:path";
import { countBelow } from "../../base/bisect.ts";
import { createPacer } from "../../base/pacer.ts";
import { ToolError } from "../../base/tool-error.ts";
import { warnAbout } from "../files/walk.ts";
import type { AstMatch } from "../processes/ast-grep.ts";
import { type Batch, type BatchItem, createBatch, MAX_DIRECT_BYTES } from "./batch.ts";
import { HOST_LANGUAGES } from "./embedded.ts";
import { belongsTo, listSources, type ProgramFinder, readSource, requireLanguage, type SourceFile } from "./files.ts";
import { hasKnownEnding, languageOfFile } from "./languages.ts";
import { hasLongLine } from "./long-lines.ts";
import { prepareInput } from "./parser-input.ts";
import { assertSomeSound, compileStructure, createSieve, requirePattern, type StructurePattern } from "./pattern.ts";
import { type CodeView, viewsOf } from "./views.ts";

const TIMEOUT_MS = 60_000;
const PROSE = "markdown";

export interface StructureQuery {
  pattern: string;
  lang?: string;
  /** An absolute path to a file or folder. */
  path: string;
  /** Narrows a folder's files as it does for grep, which also reads it from `cwd`. */
  glob?: string;
  cwd?: string;
  limit: number;
  signal?: AbortSignal;
  /** Decodes a file, or gives `undefined` for one that is not text. */
  decode?(bytes: Buffer, path: string): string | undefined;
  programIn?: ProgramFinder | undefined;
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

/** A file's matches by their byte offsets, since several forms of a pattern or views of a file may find the same. */
type Matches = Map<string, LineRange>;

function directItem(path: string, matches: Matches): Omit<BatchItem, "onFailure"> {
  function onMatch({ range: { start, end, byteOffset } }: AstMatch): void {
    // A node that takes in its line break ends at the start of the next line.
    const endLine = Math.max(start.line + 1, end.column === 0 ? end.line : end.line + 1);
    matches.set(`${byteOffset.start}-${byteOffset.end}`, { startLine: start.line + 1, endLine });
  }
  return { source: path, onMatch };
}

async function viewItem(view: CodeView, lineOf: (offset: number) => number, matches: Matches) {
  const { bytes, offsetOf } = await prepareInput(view.text, view.language);
  function onMatch({ range: { byteOffset } }: AstMatch): void {
    const [from, to] = [offsetOf(byteOffset.start), offsetOf(byteOffset.end)];
    if (view.holds && !view.holds(from, to)) return;
    const [start, end] = [view.start + from, view.start + to];
    matches.set(`${start}-${end}`, { startLine: lineOf(start), endLine: lineOf(Math.max(start, end - 1)) });
  }
  return { source: bytes, onMatch };
}

function createLineCounter(text: string): (offset: number) => number {
  let breaks: number[] | undefined;
  return (offset) => {
    breaks ??= Array.from(text.matchAll(/\n/g), ({ index }) => index);
    return countBelow(breaks, offset) + 1;
  };
}

function firstMatches(files: SourceFile[], found: Map<string, Matches>, limit: number): StructureResult["files"] {
  const shown: StructureResult["files"] = [];
  let room = limit;
  for (const { path } of files) {
    const all = room > 0 ? [...(found.get(path)?.values() ?? [])] : [];
    const ranges = all.sort((a, b) => a.startLine - b.startLine).slice(0, room);
    if (ranges.length > 0) shown.push({ path, ranges });
    room -= ranges.length;
  }
  return shown;
}

/** Finds the code that matches an ast-grep pattern, and names the files that it could not search. */
export async function searchStructure(query: StructureQuery): Promise<StructureResult> {
  const { path: root, glob, cwd, limit, signal, decode } = query;
  const pattern = requirePattern(query.pattern);
  const wanted = query.lang ? requireLanguage(query.lang) : undefined;
  const deadline = performance.now() + TIMEOUT_MS;
  const {
    files,
    warnings,
    complete: listedAll,
  } = await listSources({ root, glob, cwd, signal }, wanted, query.programIn);
  const sieve = createSieve(pattern);
  const pace = createPacer(signal);
  const found = new Map<string, Matches>();
  const searches = new Map<string, { compiled: StructurePattern; batch: Batch }>();
  const languagesMet = new Set<string>();
  /** Paths, by why they were not searched. */
  const passedOver = new Map<string, Set<string>>();
  const prose: string[] = [];
  const doubts: SourceFile[] = [];
  let complete = listedAll;

  const nameOf = (path: string) => relative(root, path) || basename(root);
  const passOver = (why: string, path: string) =>
    passedOver.set(why, (passedOver.get(why) ?? new Set<string>()).add(nameOf(path)));

  async function searchOf(language: string) {
    const known = searches.get(language);
    if (known) return known;
    const compiled = await compileStructure(pattern, language, signal);
    const search = { compiled, batch: createBatch(compiled, deadline, signal) };
    searches.set(language, search);
    return search;
  }

  async function searchText(path: string, language: string, text: string, isPlain: boolean): Promise<void> {
    const takesAll = !wanted || belongsTo(wanted, { path, language });
    const isHost = HOST_LANGUAGES.has(language);
    if (!isHost && !sieve.mayMatch(text, language)) return void languagesMet.add(language);
    const { views, rest } = viewsOf(text, language, pattern, wanted === "html" || pattern.startsWith("<"));
    if (rest && takesAll && sieve.resembles(rest)) {
      passOver("Only scripts and styles were searched, but the pattern's text is also in the markup of", path);
    }
    const isDirect =
      isPlain && views.length === 1 && !isHost && hasKnownEnding(path) && languageOfFile(path) === language;
    const matches: Matches = new Map();
    found.set(path, matches);
    const lineOf = createLineCounter(text);
    function onFailure(): void {
      complete = false;
      passOver("Not searched to the end, as the parser crashed or passed its memory limit", path);
    }
    for (const view of views) {
      if (!takesAll && !belongsTo(wanted, { path, language: view.language })) continue;
      languagesMet.add(view.language);
      if (isHost && !sieve.mayMatch(view.text, view.language)) continue;
      const { compiled, batch } = await searchOf(view.language);
      if (compiled.doubtful && sieve.resembles(view.text)) doubts.push({ path, language: view.language });
      if (compiled.forms.length === 0) continue;
      const item =
        isDirect && Buffer.byteLength(text) <= MAX_DIRECT_BYTES && !hasLongLine(text)
          ? directItem(path, matches)
          : await viewItem(view, lineOf, matches);
      await batch.add({ ...item, onFailure });
    }
  }

  try {
    for (const file of files) {
      await pace();
      if (performance.now() > deadline) throw new ToolError("timeout", "The search ran out of time.");
      const { path, language } = file;
      const source = readSource(file, decode);
      if (!source) {
        if (language) passOver("Skipped files that are unreadable, not text or over 16 MiB", path);
      } else if (language && (language !== PROSE || wanted)) {
        await searchText(path, language, source.text, source.isPlain);
      } else if (language && (path === root || sieve.resembles(source.text))) {
        prose.push(nameOf(path));
      } else if (!language && sieve.resembles(source.text)) {
        passOver(`No parser for ${extname(path) || "these"} files, so use grep for the pattern's text in`, path);
      }
    }
    for (const { batch } of searches.values()) await batch.flush();
  } catch (error) {
    if (!(error instanceof ToolError && error.code === "timeout")) throw error;
    complete = false;
    warnings.push(`Stopped after ${TIMEOUT_MS / 1000} s. Give a narrower path or a language.`);
  }

  const totalMatches = [...found.values()].reduce((sum, { size }) => sum + size, 0);
  if (totalMatches === 0 && complete) {
    if (wanted && !HOST_LANGUAGES.has(wanted)) languagesMet.add(wanted);
    assertSomeSound((await Promise.all([...languagesMet].map(searchOf))).map(({ compiled }) => compiled));
    warnings.push(...warnAbout(`Prose is searched only with lang "${PROSE}"`, prose));
  }
  if (!files.some(({ language }) => language)) {
    warnings.push(
      `There are no ${wanted ?? "source"} files here that are not ignored${glob ? " and match the glob" : ""}.`,
    );
  }
  for (const { path, language } of doubts.filter(({ path }) => !found.get(path)?.size)) {
    passOver(`The pattern does not parse as ${language}, so matches may be missing from`, path);
  }
  for (const [why, paths] of passedOver) warnings.push(...warnAbout(why, [...paths]));
  return { files: firstMatches(files, found, limit), totalMatches, complete, warnings };
}
