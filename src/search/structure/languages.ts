import { basename, extname } from "node:path";

/** File endings by language. Each name is also ast-grep's name for its grammar, but for Astro, Svelte and Vue. */
const EXTENSIONS: Record<string, string> = {
  astro: "astro",
  bash: "sh bash bats ksh zsh",
  c: "c",
  // The C++ grammar reads nearly every C header; the reverse is far from true.
  cpp: "cc cpp cxx c++ h hh hpp hxx h++ cu cuh ino ipp tcc inl",
  csharp: "cs csx",
  css: "css scss",
  dart: "dart",
  elixir: "ex exs",
  go: "go",
  haskell: "hs",
  hcl: "hcl tf tfvars tofu nomad",
  html: "html htm xhtml",
  java: "java",
  javascript: "js mjs cjs jsx",
  json: "json jsonc webmanifest geojson ipynb",
  kotlin: "kt kts",
  lua: "lua rockspec",
  markdown: "md markdown mdx",
  nix: "nix",
  php: "php phtml",
  python: "py pyi pyw bzl",
  ruby: "rb rbw rake gemspec podspec ru",
  rust: "rs",
  scala: "scala sc sbt",
  solidity: "sol",
  svelte: "svelte",
  swift: "swift",
  tsx: "tsx",
  typescript: "ts mts cts",
  vue: "vue",
  yaml: "yml yaml",
  zig: "zig",
};

const FILE_NAMES: Record<string, string> = {
  bash: ".bashrc .bash_profile .profile .zshrc pkgbuild",
  json: "composer.lock flake.lock pipfile.lock",
  ruby: "gemfile rakefile podfile vagrantfile",
};

const INTERPRETERS: Record<string, string> = {
  bash: "sh bash dash ash ksh zsh",
  elixir: "elixir",
  javascript: "node nodejs",
  lua: "lua luajit",
  php: "php",
  python: "python pypy uv",
  ruby: "ruby",
  swift: "swift",
  typescript: "deno bun tsx ts-node",
};

const NICKNAMES: Record<string, string> = { bash: "shell", csharp: "c#", go: "golang", hcl: "terraform" };

/** Turns `{ language: "word word" }` into a lookup by word. */
export function byWord(table: Record<string, string>): ReadonlyMap<string, string> {
  return new Map(Object.entries(table).flatMap(([id, words]) => words.split(" ").map((word) => [word, id] as const)));
}

const BY_EXTENSION = byWord(EXTENSIONS);
const BY_FILE_NAME = byWord(FILE_NAMES);
const BY_INTERPRETER = byWord(INTERPRETERS);
const BY_NICKNAME = byWord(NICKNAMES);

export const SEARCHABLE_LANGUAGES: readonly string[] = Object.keys(EXTENSIONS);

function languageOfShebang(text: string): string | undefined {
  const words = /^#!(.*)/.exec(text.slice(0, 200))?.[1]?.trim().split(/\s+/) ?? [];
  const program = words.map((word) => basename(word)).find((word) => !/^env$|^-|=/.test(word));
  return BY_INTERPRETER.get(program?.replace(/[\d.]+$/, "") ?? "");
}

/** A file's language by its name, or else by the `#!` line at the start of `text`. */
export function languageOfFile(path: string, text = ""): string | undefined {
  const name = basename(path).toLowerCase();
  return BY_FILE_NAME.get(name) ?? BY_EXTENSION.get(extname(name).slice(1)) ?? languageOfShebang(text);
}

/** The language that a user means by `TypeScript`, `ts`, `c++` and the like. */
export function languageNamed(name: string): string | undefined {
  const word = name.trim().toLowerCase().replace(/^\./, "");
  return Object.hasOwn(EXTENSIONS, word) ? word : (BY_EXTENSION.get(word) ?? BY_NICKNAME.get(word));
}

/** Whether ast-grep can tell the file's language from its path. */
export function hasKnownEnding(path: string): boolean {
  return BY_EXTENSION.has(extname(path).slice(1));
}

/** An ending by which ast-grep knows the language. */
export function endingOf(language: string): string {
  return EXTENSIONS[language]?.split(" ", 1)[0] ?? language;
}
