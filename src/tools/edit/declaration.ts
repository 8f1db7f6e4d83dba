import {
  boolean,
  integer,
  listOf,
  object,
  oneOf,
  orNull,
  type Schema,
  type Static,
  string,
  text,
  undeclared,
} from "../../base/schema.ts";
import type { Policy } from "../../ledger/policy.ts";
import { declare, lines, notebookForm } from "../define.ts";
import { repairEditArguments } from "./slips.ts";

// No field of an operation is required here: `retry` may leave out a text, and `symbol` stands for two anchors.
const range = { start_anchor: string, end_anchor: string };
const transfer = object(
  {},
  {
    ...range,
    symbol: string,
    after_anchor: string,
    from_path: string,
    copy: boolean,
    reindent: undeclared(boolean),
    levels: undeclared(integer),
  },
);
const forRanges = { end_anchor: "For a range of lines use replace_lines, with start_anchor and end_anchor." };

const TO_PRECEDE = "To insert before a line, give the anchor of the line above it.";
const FROM_A_LINE_ON = 'To look from a line on, give it as start_anchor, with end_anchor "end".';
const ONE_PATH = "A call changes the one file that its path names. Send a call for each file.";

const LINE_OPERATIONS = {
  set_line: { ...object({}, { anchor: string, new_text: text }), refuses: forRanges },
  replace_lines: object({}, { ...range, new_text: text }),
  insert_after: {
    ...object({}, { anchor: string, new_text: text }),
    refuses: { ...forRanges, before: TO_PRECEDE, "position=before": TO_PRECEDE },
  },
};

const OPERATIONS = {
  ...LINE_OPERATIONS,
  replace: {
    ...object(
      {},
      {
        old_text: string,
        new_text: text,
        all: boolean,
        match: { ...oneOf("text", "word", "regex", "syntax"), fallback: "text" },
        symbol: string,
        start_anchor: undeclared(string),
        end_anchor: undeclared(string),
        anchor: undeclared(string),
      },
    ),
    refuses: { after: FROM_A_LINE_ON, after_anchor: FROM_A_LINE_ON },
  },
  replace_symbol: object({}, { symbol: string, new_body: text }),
  // One switch costs the prompt a sixth of what a second operation does.
  move_lines: transfer,
  copy_lines: undeclared(transfer),
  indent_lines: object({}, { ...range, levels: integer, symbol: undeclared(string) }),
  move_file: { ...string, expects: "Give the new path as a string." },
  delete_file: boolean,
  undo: boolean,
};

const item = object({}, OPERATIONS);
export type EditItem = Static<typeof item>;

const forPaths = { path: ONE_PATH, file_path: ONE_PATH, file: ONE_PATH };
const refusingPaths = (operations: Record<string, Schema>) =>
  Object.fromEntries(
    Object.entries(operations).map(([name, one]) => [name, { ...one, refuses: { ...one.refuses, ...forPaths } }]),
  );

function editsOf(operations: Record<string, Schema>): Schema<EditItem[]> {
  const expects = `Write [{"set_line":{"anchor":…,"new_text":…}}]. The operations are ${Object.keys(operations).join(", ")}.`;
  const one: Schema<EditItem> = {
    kind: "object",
    fields: refusingPaths(operations),
    refuses: { ...forRanges, ...forPaths },
    expects,
  };
  return { ...listOf(one), code: "invalid-edit-variant", expects };
}

const refuses = { ...forRanges, dry_run: "Leave it out: every call writes. undo takes a change back." };
const input = {
  ...object({ path: string, edits: editsOf(OPERATIONS) }, { retry: boolean, notebook: notebookForm }),
  refuses,
};
const strictInput: typeof input = {
  ...object({ path: string, edits: editsOf(LINE_OPERATIONS) }, { retry: undeclared(boolean), notebook: notebookForm }),
  refuses,
};

const names = listOf(string);
const fileFields = {
  path: string,
  /** The file's first line in the text. */
  summary: string,
  diff: string,
  firstChangedLine: orNull(integer),
  semanticSummary: object({
    classification: oneOf("no-op", "whitespace-only", "semantic"),
    symbols: object({ added: names, removed: names, changed: names }),
  }),
  lines,
};
/** Each file of a call that changed several. */
const files = listOf(object({ path: string, summary: string }, { replacements: integer }));
/** The distinct rewrites of a replacement over many files, each with where it is first made. */
const rewrites = listOf(object({ old: string, new: string, count: integer, path: string, line: integer }));
/** The file or folder that was moved, deleted (with no `to`) or brought back (with no `from`). */
const entry = object({ files: integer }, { from: string, to: string });

function describe({ lenient, rows }: Policy, readTool: string): string {
  const rules = 'One operation per item, all on the file as before the call. new_text "" deletes.';
  if (!lenient)
    return `Edit a file by the LINE:HASH anchors from ${readTool}. ${rules} Anchor "0" is the top. Put all changes to a file in one call, and call ${readTool} again before the next.`;
  const anchor =
    rows === "hashed"
      ? "any shown row's LINE:HASH"
      : 'any shown row\'s number and first word ("12|return"; if seen only in a shell, its whole text)';
  return `Edit a file. An anchor is ${anchor}, "0" or "end", and outlasts your edits. ${rules} With all, path may be a glob. move_file is the new path of a file or folder.`;
}

export const edit = declare({
  name: "edit",
  snippet: "Change files",
  effect: "changes",
  exacting: true,
  bulk: "edits",
  describe: (policy, readTool) => ({
    description: describe(policy, readTool),
    guidelines: policy.lenient
      ? [
          "Retype no unchanged line. Send edits and their check in one reply: calls run in order. Do not re-read after an edit. Stop once checks pass",
        ]
      : [],
  }),
  input: ({ lenient }) => (lenient ? input : strictInput),
  output: object(fileFields, { noop: boolean, files, rewrites, entry }),
  repair: repairEditArguments,
});
