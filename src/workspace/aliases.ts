// The argument names that other agents have taught models. Case, `_` and `-` never matter.

/** Each of our names, and what else it is called. An alias counts only where the tool has that name. */
const ALIASES: Record<string, string[]> = {
  path: [
    "file_path",
    "file",
    "filename",
    "target_file",
    "absolute_path",
    "relative_path",
    "dir_path",
    "directory",
    "dir",
    "folder",
    "target_directory",
  ],
  also: ["paths", "files"],
  offset: ["start_line", "line_start", "from_line", "line"],
  endLine: ["line_end", "to_line"],
  limit: ["head_limit", "max_results", "max_count", "max_lines", "num_lines"],
  symbol: ["symbols", "name"],
  content: ["contents", "file_text", "text", "file_content"],
  pattern: ["query", "regex", "search", "glob_pattern", "glob"],
  glob: ["include", "includes", "include_pattern", "file_pattern", "globs"],
  ignoreCase: ["-i", "case_insensitive"],
  literal: ["-F", "fixed_strings", "fixed"],
  context: ["-C", "context_lines"],
  before: ["-B", "before_context"],
  after: ["-A", "after_context"],
  word: ["-w", "word_regexp", "whole_word"],
  multiline: ["-U"],
  rev: ["revision", "ref", "commit", "git_ref"],
  summary: ["count"],
  lang: ["language"],
  maxDepth: ["depth"],
  edits: ["ops", "operations", "changes"],
  move_file: ["rename_file", "move_to", "rename_to"],
  old_text: ["old_string", "old_str", "old", "search", "find"],
  new_text: ["new_string", "new_str", "new", "text", "content", "replacement", "new_body"],
  new_body: ["new_text", "new_string", "body", "text", "content"],
  all: ["replace_all"],
  anchor: ["after_anchor", "after"],
  start_anchor: ["start"],
  end_anchor: ["end"],
  after_anchor: ["after", "anchor"],
};

/** Switches that mean the opposite of one of ours. */
const OPPOSITES: Record<string, string> = { casesensitive: "ignoreCase", isregexp: "literal", useregex: "literal" };

/** The arguments of pi-hashline-readmap that have no effect here, and stop no call. */
const OF_READMAP = [
  "literal",
  "fuzzy",
  "postEditVerify",
  "errorMode",
  "charLimit",
  "strictSymbol",
  "scopeContext",
  "map",
];

const plainName = (name: string) => name.replace(/[-_]/g, "").toLowerCase();

/** Which of `ours` a caller means by `given`. */
export function nameFor(given: string, ours: string[]): { name: string; negated: boolean } | undefined {
  const plain = plainName(given);
  const same =
    ours.find((name) => plainName(name) === plain) ??
    ours.find((name) => ALIASES[name]?.some((alias) => plainName(alias) === plain));
  const name = same ?? ours.find((one) => one === OPPOSITES[plain]);
  return name === undefined ? undefined : { name, negated: same === undefined };
}

export function isSameName(a: string, b: string): boolean {
  return plainName(a) === plainName(b);
}

export const isOfReadmap = (name: string) => OF_READMAP.some((one) => isSameName(one, name));
