import { basename, extname } from "node:path";
import { lazy } from "../base/lazy.ts";
import { byWord, languageOfFile } from "../search/languages.ts";
import type { Parser } from "./findings.ts";
import type { Grammar } from "./grammar.ts";

const MIB = 1024 * 1024;

export interface Language {
  title: string;
  load(): Promise<{ parse: Parser } | { grammar: Grammar }>;
  /** The longest text that is outlined, in characters. */
  maxLength: number;
  /** Its parser reports syntax errors. */
  checksSyntax: boolean;
}

function language(title: string, load: Language["load"], { maxMib = 8, checksSyntax = true } = {}): Language {
  return { title, load: lazy(load), maxLength: maxMib * MIB, checksSyntax };
}

const LANGUAGES: Record<string, Language> = {
  astro: language("Astro", () => import("./component.ts")),
  bash: language("Shell", () => import("./bash.ts")),
  c: language("C", () => import("./c.ts")),
  cpp: language("C++", () => import("./c.ts")),
  csharp: language("C#", () => import("./csharp.ts")),
  css: language("CSS", () => import("./css.ts")),
  csv: language("CSV", () => import("./csv.ts"), { maxMib: 64, checksSyntax: false }),
  dockerfile: language("Dockerfile", () => import("./dockerfile.ts")),
  elixir: language("Elixir", () => import("./elixir.ts")),
  go: language("Go", () => import("./go.ts")),
  hcl: language("HCL", () => import("./hcl.ts")),
  html: language("HTML", () => import("./component.ts")),
  java: language("Java", () => import("./java.ts")),
  javascript: language("JavaScript", () => import("./script.ts")),
  json: language("JSON", () => import("./json.ts")),
  jsonl: language("JSONL", () => import("./jsonl.ts"), { maxMib: 64 }),
  kotlin: language("Kotlin", () => import("./kotlin.ts")),
  lua: language("Lua", () => import("./lua.ts")),
  makefile: language("Makefile", () => import("./makefile.ts")),
  markdown: language("Markdown", () => import("./markdown.ts"), { checksSyntax: false }),
  php: language("PHP", () => import("./php.ts")),
  protobuf: language("Protocol Buffers", () => import("./protobuf.ts")),
  python: language("Python", () => import("./python.ts")),
  rst: language("reStructuredText", () => import("./rst.ts"), { checksSyntax: false }),
  ruby: language("Ruby", () => import("./ruby.ts")),
  rust: language("Rust", () => import("./rust.ts")),
  scala: language("Scala", () => import("./scala.ts")),
  sql: language("SQL", () => import("./sql.ts"), { checksSyntax: false }),
  svelte: language("Svelte", () => import("./component.ts")),
  swift: language("Swift", () => import("./swift.ts")),
  toml: language("TOML", () => import("./toml.ts")),
  tsv: language("TSV", () => import("./csv.ts"), { maxMib: 64, checksSyntax: false }),
  tsx: language("TSX", () => import("./script.ts")),
  typescript: language("TypeScript", () => import("./script.ts")),
  vue: language("Vue", () => import("./component.ts")),
  yaml: language("YAML", () => import("./yaml.ts"), { maxMib: 4 }),
};

/** File endings and names of the languages that ast-grep lacks. */
const SCANNED = byWord({
  css: ".less .pcss",
  csv: ".csv",
  dockerfile: ".dockerfile .containerfile",
  jsonl: ".jsonl .ndjson",
  makefile: ".mk .mak .make .makefile",
  protobuf: ".proto",
  rst: ".rst",
  sql: ".sql .ddl .psql",
  toml: ".toml cargo.lock poetry.lock uv.lock pipfile",
  tsv: ".tsv",
});

/** `Dockerfile.dev` and `Makefile.am` are of the kind that they start with. `Makefile.PL` is Perl. */
function kindByStem(name: string): string | undefined {
  if (/^(?:docker|container)file(?:$|[._-](?!.*dockerignore$))/.test(name)) return "dockerfile";
  return /^(?:gnu|bsd)?makefile(?:$|[._-](?!pl$))/.test(name) ? "makefile" : undefined;
}

export function languageFor(path: string, text?: string): Language | undefined {
  const name = basename(path).toLowerCase();
  return LANGUAGES[
    SCANNED.get(extname(name)) ?? SCANNED.get(name) ?? languageOfFile(path, text) ?? kindByStem(name) ?? ""
  ];
}
