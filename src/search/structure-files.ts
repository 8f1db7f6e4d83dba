import { closeSync, openSync, readSync } from "node:fs";
import { extname } from "node:path";
import { nearestNames } from "../base/nearest.ts";
import { ToolError } from "../base/tool-error.ts";
import { listFiles, statRoot } from "./files.ts";
import { languageNamed, languageOfFile, SEARCHABLE_LANGUAGES } from "./languages.ts";

export interface SourceFile {
  path: string;
  language: string;
}

const SUPPORTED = `Languages: ${SEARCHABLE_LANGUAGES.join(", ")}.`;

export function requireLanguage(name: string): string {
  const language = languageNamed(name);
  if (language) return language;
  const [near] = nearestNames(name, SEARCHABLE_LANGUAGES, 1);
  throw new ToolError("unknown-language", `There is no parser for "${name}".`, {
    hint: near ? `Did you mean ${near}? ${SUPPORTED}` : SUPPORTED,
  });
}

function firstBytes(path: string): string {
  try {
    const head = Buffer.alloc(200);
    const descriptor = openSync(path, "r");
    try {
      return head.toString("utf8", 0, readSync(descriptor, head));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return "";
  }
}

function detect(path: string): string | undefined {
  return languageOfFile(path) ?? (extname(path) ? undefined : languageOfFile(path, firstBytes(path)));
}

/** Asking for TypeScript includes `.tsx` files, and asking for C includes headers. */
function belongsTo(wanted: string, { path, language }: SourceFile): boolean {
  return (
    language === wanted || (wanted === "typescript" && language === "tsx") || (wanted === "c" && path.endsWith(".h"))
  );
}

/** The files to search, in order of path. A file that is named outright is searched in whatever language is asked. */
export async function listSources(root: string, wanted: string | undefined, signal?: AbortSignal) {
  const files: SourceFile[] = [];
  const stats = statRoot(root);
  if (stats.isDirectory()) {
    const listed = await listFiles({ root, signal });
    for (const path of listed.files) {
      const language = detect(path);
      if (language && (!wanted || belongsTo(wanted, { path, language }))) files.push({ path, language });
    }
    return { files, warnings: listed.problems, complete: listed.problems.length === 0 };
  }
  if (!stats.isFile()) throw new ToolError("not-a-regular-file", `${root} is neither a file nor a folder.`);
  const own = detect(root);
  const language = own && (!wanted || belongsTo(wanted, { path: root, language: own })) ? own : wanted;
  if (!language) {
    throw new ToolError("unknown-language", `Cannot tell the language of ${root}.`, {
      hint: `Give lang. ${SUPPORTED}`,
    });
  }
  return { files: [{ path: root, language }], warnings: [], complete: true };
}
