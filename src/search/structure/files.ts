import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { extname } from "node:path";
import { nearestNames } from "../../base/nearest.ts";
import { createPacer } from "../../base/pacer.ts";
import { ToolError } from "../../base/tool-error.ts";
import { readHead } from "../files/byte-kind.ts";
import { type FileScope, listFiles, statRoot } from "../files/list.ts";
import { HOST_LANGUAGES } from "./embedded.ts";
import { languageNamed, languageOfFile, SEARCHABLE_LANGUAGES } from "./languages.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const SUPPORTED = `Languages: ${SEARCHABLE_LANGUAGES.join(", ")}.`;
const EMBEDDED = new Set(["javascript", "typescript", "tsx", "css"]);
/** Text that is no program, in which no one expects code to be found. */
const NOT_CODE = /\.(?:txt|text|rst|adoc|org|log|csv|tsv|jsonl|ndjson|map|lock|snap|patch|diff|po|svg)$/i;

export interface SourceFile {
  path: string;
  /** `undefined` where there is no parser. */
  language: string | undefined;
  /** What is searched in place of the file's content. */
  text?: string | undefined;
}

/** The program within a file such as a notebook, and a name that tells its language. Any other file is its own. */
export type ProgramFinder = (path: string) => { name: string; text: string } | "skipped" | undefined;

export interface SourceText {
  text: string;
  /** The file holds exactly this text, in UTF-8. */
  isPlain: boolean;
}

export function requireLanguage(name: string): string {
  const language = languageNamed(name);
  if (language) return language;
  const [near] = nearestNames(name, SEARCHABLE_LANGUAGES, 1);
  throw new ToolError("unknown-language", `There is no parser for "${name}".`, {
    hint: near ? `Did you mean ${near}? ${SUPPORTED}` : SUPPORTED,
  });
}

export function unknownLanguage(path: string, nextStep: string): ToolError {
  return new ToolError("unknown-language", `Cannot tell the language of ${path}.`, {
    hint: `${nextStep} ${SUPPORTED}`,
  });
}

function firstBytes(path: string): string {
  try {
    return readHead(path, 200).toString();
  } catch {
    return "";
  }
}

function detect(path: string): string | undefined {
  return languageOfFile(path) ?? (extname(path) ? undefined : languageOfFile(path, firstBytes(path)));
}

/** Asking for TypeScript includes `.tsx` files, and asking for C includes headers. */
export function belongsTo(wanted: string, { path, language }: SourceFile): boolean {
  return (
    language === wanted || (wanted === "typescript" && language === "tsx") || (wanted === "c" && path.endsWith(".h"))
  );
}

function mayHold(wanted: string, file: SourceFile): boolean {
  return belongsTo(wanted, file) || (EMBEDDED.has(wanted) && HOST_LANGUAGES.has(file.language ?? ""));
}

/** Gives `undefined` for a file that is unreadable, too large or not text. */
export function readSource(
  { path, language, text: program }: SourceFile,
  decode?: (bytes: Buffer, path: string) => string | undefined,
): SourceText | undefined {
  if (program !== undefined) return { text: program, isPlain: false };
  try {
    if (statSync(path).size > MAX_FILE_BYTES || (!language && firstBytes(path).includes("\0"))) return undefined;
    const bytes = readFileSync(path);
    const asUtf8 = isUtf8(bytes) ? bytes.toString() : undefined;
    const isUtf8Text = asUtf8 !== undefined && !bytes.includes(0);
    // A named encoding holds even for bytes that are valid UTF-8.
    const text = language ? (decode?.(bytes, path) ?? asUtf8) : undefined;
    if (isUtf8Text && (text === undefined || asUtf8.endsWith(text))) return { text: asUtf8, isPlain: true };
    return text === undefined ? undefined : { text, isPlain: false };
  } catch {
    return undefined;
  }
}

/** The files that may hold code, in order of path. One that is named outright is read in whatever language is asked. */
export async function listSources(scope: FileScope, wanted: string | undefined, programIn?: ProgramFinder) {
  const { root, signal } = scope;
  const files: SourceFile[] = [];
  const stats = statRoot(root);
  function identify(path: string): SourceFile | undefined {
    const program = programIn?.(path);
    if (program === "skipped") return undefined;
    return program
      ? { path, language: languageOfFile(program.name), text: program.text }
      : { path, language: detect(path) };
  }
  if (stats.isDirectory()) {
    const listed = await listFiles(scope);
    const pace = createPacer(signal);
    for (const path of listed.files) {
      await pace();
      const file = identify(path);
      if (file && (wanted ? mayHold(wanted, file) : file.language || !NOT_CODE.test(path))) files.push(file);
    }
    return { files, warnings: listed.problems, complete: listed.problems.length === 0 };
  }
  if (!stats.isFile()) throw new ToolError("not-a-regular-file", `${root} is neither a file nor a folder.`);
  const file = identify(root);
  if (!file) return { files, warnings: [], complete: false };
  const { language: own, text } = file;
  const language = own && (!wanted || mayHold(wanted, { path: root, language: own })) ? own : wanted;
  if (!language) throw unknownLanguage(root, "Give lang.");
  return { files: [{ path: root, language, text }], warnings: [], complete: true };
}
