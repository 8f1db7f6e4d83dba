import { basename, extname } from "node:path";
import { lazy } from "../base/lazy.ts";
import { byWord, languageOfFile } from "../search/structure/languages.ts";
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
  astro: language("Astro", () => import("./scripts/component.ts")),
  bash: language("Shell", () => import("./grammars/bash.ts")),
  c: language("C", () => import("./c-family/c.ts")),
  cpp: language("C++", () => import("./c-family/c.ts")),
  csharp: language("C#", () => import("./grammars/csharp.ts")),
  css: language("CSS", () => import("./scripts/css.ts")),
  csv: language("CSV", () => import("./data/csv.ts"), { maxMib: 64, checksSyntax: false }),
  dockerfile: language("Dockerfile", () => import("./build-files/dockerfile.ts")),
  elixir: language("Elixir", () => import("./grammars/elixir.ts")),
  go: language("Go", () => import("./grammars/go.ts")),
  hcl: language("HCL", () => import("./grammars/hcl.ts")),
  html: language("HTML", () => import("./scripts/component.ts")),
  java: language("Java", () => import("./grammars/java.ts")),
  javascript: language("JavaScript", () => import("./scripts/script.ts")),
  json: language("JSON", () => import("./data/json.ts")),
  jsonl: language("JSONL", () => import("./data/jsonl.ts"), { maxMib: 64 }),
  kotlin: language("Kotlin", () => import("./scanner/kotlin.ts")),
  lua: language("Lua", () => import("./grammars/lua.ts")),
  makefile: language("Makefile", () => import("./build-files/makefile.ts")),
  markdown: language("Markdown", () => import("./prose/markdown.ts"), { checksSyntax: false }),
  php: language("PHP", () => import("./grammars/php.ts")),
  protobuf: language("Protocol Buffers", () => import("./data/protobuf.ts")),
  python: language("Python", () => import("./grammars/python.ts")),
  rst: language("reStructuredText", () => import("./prose/rst.ts"), { checksSyntax: false }),
  ruby: language("Ruby", () => import("./grammars/ruby.ts")),
  rust: language("Rust", () => import("./grammars/rust.ts")),
  scala: language("Scala", () => import("./grammars/scala.ts")),
  sql: language("SQL", () => import("./data/sql.ts"), { checksSyntax: false }),
  svelte: language("Svelte", () => import("./scripts/component.ts")),
  swift: language("Swift", () => import("./scanner/swift.ts")),
  toml: language("TOML", () => import("./data/toml.ts")),
  tsv: language("TSV", () => import("./data/csv.ts"), { maxMib: 64, checksSyntax: false }),
  tsx: language("TSX", () => import("./scripts/script.ts")),
  typescript: language("TypeScript", () => import("./scripts/script.ts")),
  vue: language("Vue", () => import("./scripts/component.ts")),
  yaml: language("YAML", () => import("./data/yaml.ts"), { maxMib: 4 }),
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
