// Which file-level names a piece of code needs. It reads the forms that most languages share, and knows no types.
import { codeOnly } from "./uses.ts";

/** A statement that starts a line, up to its end or that of its brackets. */
const STATEMENT =
  /(?<=^[ \t]{0,16})(?:(?:pub |global )?(?:import|use|using)\b(?![(.])|from \S+ import\b|(?:const|let|var|local) [^=;\n]+= *require\b)(?:[^\n({]*[({][^(){}]{0,4000}[)}])?[^\n]*/gm;
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

function boundBy(statement: string, language: string): string[] {
  const list = statement
    .replace(/#.*|(?<!:)\/\/.*/g, "")
    .replace(/^from \S+ import|^(?:pub |global )?(?:import|use|using|const|let|var|local)\b/, "")
    .replace(/\bfrom\s*["'].*|=.*/s, "");
  return list.split(/[,\n]/).flatMap((part) => {
    // Go names a package by an alias before its path, or else by the path's end less its version.
    const names: string[] = (/^\s*\(?\s*(\w+) +"/.exec(part)?.[1] ?? part.replace(/[./]v\d+"/, '"')).match(NAME) ?? [];
    const bindsFirst = language === "Python" && statement.startsWith("import") && !names.includes("as");
    return (bindsFirst ? names[0] : names.at(-1)) ?? [];
  });
}

/** Each imported name, and the statement that brings it in. */
export function importsOf(language: string, text: string): Map<string, string> {
  const imports = new Map<string, string>();
  for (const [statement] of text.replaceAll("\r\n", "\n").matchAll(STATEMENT))
    for (const name of boundBy(statement, language)) imports.set(name, statement.replace(/\s+/g, " "));
  return imports;
}

/** The names that a file binds several at a time, which an outline does not list. */
export function unpackedIn(text: string): string[] {
  const patterns = text.matchAll(
    /^(?:(?:export )?(?:const|let|var) ([[{][^=;]{0,1000})|(\w+(?:, *\w+)+) *)=(?! *require\b)/gm,
  );
  return [...patterns].flatMap(
    ([, brackets, tuple]) => (brackets ?? tuple ?? "").replace(/\w+ *:/g, "").match(NAME) ?? [],
  );
}

/** The names that code uses by themselves, not as members of something else. */
export function namesUsedIn(language: string, text: string): Set<string> {
  const code = codeOnly(language, text.replace(STATEMENT, "")).replace(/(?<!\.)\.[\p{L}_$][\p{L}\p{N}_$]*/gu, "");
  return new Set(code.match(NAME));
}
