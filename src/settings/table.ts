export interface Settings {
  grep: { maxLines: number; maxBytes: number };
  /** `dir` is absolute. */
  mapCache: { dir: string; enabled: boolean };
  bashContextGuard: { enabled: boolean; maxLines: number; maxBytes: number; headLines: number; tailLines: number };
  recap: { enabled: boolean; keepReplies: number };
  jobs: { afterSeconds: number };
  checkpoints: { enabled: boolean };
  remote: { share: boolean };
  builtinTools: string[];
  edit: { strict: boolean };
  rows: "hashed" | "numbered";
  /** By glob. */
  encodings: Record<string, string>;
}

type Single = "builtinTools" | "rows" | "encodings";
type Group = Exclude<keyof Settings, Single>;
type Key = Single | { [G in Group]: `${G}.${keyof Settings[G] & string}` }[Group];

export type Setting = {
  key: Key;
  variable: string;
  description: string;
} /** With no `most`, it can only be set below its default. */ & (
  | { kind: "budget"; default: number; most?: number }
  /** The variable set to `flippedBy` gives the opposite of the default. */
  | { kind: "switch"; default: boolean; flippedBy: "0" | "1" }
  | { kind: "folder"; default: string }
  | { kind: "choice"; default: string; choices: readonly string[] }
  | { kind: "encodings"; default: Record<string, string> }
  | { kind: "tools"; default: readonly string[] }
);

export const TOOL_NAMES = ["read", "edit", "write", "grep", "ast_search", "ls", "find", "bash", "nu"];

/** Drives parsing, validation, settings.schema.json and the table in docs/settings.md. */
export const SETTINGS: readonly Setting[] = [
  {
    key: "grep.maxLines",
    variable: "PI_HASHLINE_GREP_MAX_LINES",
    kind: "budget",
    default: 2000,
    description: "Most lines that one grep result shows.",
  },
  {
    key: "grep.maxBytes",
    variable: "PI_HASHLINE_GREP_MAX_BYTES",
    kind: "budget",
    default: 51_200,
    description: "Most bytes that one grep result shows.",
  },
  {
    key: "mapCache.dir",
    variable: "PI_HASHLINE_MAP_CACHE_DIR",
    kind: "folder",
    default: "~/.cache/pi-hashline/maps",
    description: "Folder for cached file maps. The default follows XDG_CACHE_HOME.",
  },
  {
    key: "mapCache.enabled",
    variable: "PI_HASHLINE_NO_PERSIST_MAPS",
    kind: "switch",
    default: true,
    flippedBy: "1",
    description: "Keep file maps on disk between sessions.",
  },
  {
    key: "bashContextGuard.enabled",
    variable: "PI_HASHLINE_BASH_CONTEXT_GUARD",
    kind: "switch",
    default: true,
    flippedBy: "0",
    description: "Restore command output that Pi truncated, and fit it to the limits of the guard.",
  },
  {
    key: "bashContextGuard.maxLines",
    variable: "PI_HASHLINE_BASH_CONTEXT_GUARD_MAX_LINES",
    kind: "budget",
    default: 2000,
    description: "Command output with more lines is cut to a preview.",
  },
  {
    key: "bashContextGuard.maxBytes",
    variable: "PI_HASHLINE_BASH_CONTEXT_GUARD_MAX_BYTES",
    kind: "budget",
    default: 51_200,
    description: "Command output with more bytes is cut to a preview.",
  },
  {
    key: "bashContextGuard.headLines",
    variable: "PI_HASHLINE_BASH_CONTEXT_GUARD_HEAD_LINES",
    kind: "budget",
    default: 80,
    description: "Lines from the start that a preview shows.",
  },
  {
    key: "bashContextGuard.tailLines",
    variable: "PI_HASHLINE_BASH_CONTEXT_GUARD_TAIL_LINES",
    kind: "budget",
    default: 120,
    description: "Lines from the end that a preview shows.",
  },
  {
    key: "recap.enabled",
    variable: "PI_HASHLINE_RECAP",
    kind: "switch",
    default: true,
    flippedBy: "0",
    description: "In Pi, put a recap in the place of old replies when that lowers the bill.",
  },
  {
    key: "recap.keepReplies",
    variable: "PI_HASHLINE_RECAP_KEEP_REPLIES",
    kind: "budget",
    default: 10,
    most: 10_000,
    description: "How many of the latest replies a recap leaves whole.",
  },
  {
    key: "jobs.afterSeconds",
    variable: "PI_HASHLINE_JOBS_AFTER_SECONDS",
    kind: "budget",
    default: 120,
    most: 86_400,
    description: "In Pi, a command with no timeout goes on as a job after so many seconds.",
  },
  {
    key: "checkpoints.enabled",
    variable: "PI_HASHLINE_CHECKPOINTS",
    kind: "switch",
    default: true,
    flippedBy: "0",
    description: "In Pi, record the project's files at each prompt, for diff and undo.",
  },
  {
    key: "remote.share",
    variable: "PI_HASHLINE_REMOTE_SHARE",
    kind: "switch",
    default: true,
    flippedBy: "0",
    description: "Let your running pi-server join a Pi in a terminal, if its folder is under the server's roots.",
  },
  {
    key: "builtinTools",
    variable: "PI_HASHLINE_BUILTIN",
    kind: "tools",
    default: [],
    description: "Tools left to Pi or to another extension.",
  },
  {
    key: "edit.strict",
    variable: "PI_HASHLINE_STRICT",
    kind: "switch",
    default: false,
    flippedBy: "1",
    description: "Accept only edits by exact anchor, with no relocation or repair.",
  },
  {
    key: "rows",
    variable: "PI_HASHLINE_ROWS",
    kind: "choice",
    default: "hashed",
    choices: ["hashed", "numbered"],
    description: "How rows are labelled. Numbered rows cost less, and hashed rows are safer.",
  },
  {
    key: "encodings",
    variable: "PI_HASHLINE_ENCODINGS",
    kind: "encodings",
    default: {},
    description: "The encoding of the files that fit a glob, in place of a guess.",
  },
];
