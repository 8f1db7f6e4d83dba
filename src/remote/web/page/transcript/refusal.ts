// Why a call of our tools failed, as a person would say it. The result's text is written for the model.
import type { ToolErrorCode } from "../../../../base/tool-error.ts";
import { type Fields, fieldsOf, stringOf } from "../../../../render/fields.ts";

const MALFORMED = "The model's request was malformed.";

/** The others' texts name a cause that only they know, such as a full disk. */
const CAUSES: Partial<Record<ToolErrorCode, string>> = {
  "hash-mismatch": "The lines that the model pointed to are no longer as it saw them.",
  "file-not-read": "The model had not read what it was about to change.",
  "file-changed": "The file has changed since the model last saw it.",
  "overlapping-edit": "Two of the model's changes touch the same lines.",
  "text-not-found": "The text that the model wanted to replace is not there.",
  "ambiguous-match": "What the model named fits more than one place.",
  "symbol-not-found": "The file has nothing of the name that the model gave.",
  "invalid-anchor": MALFORMED,
  "invalid-argument": MALFORMED,
  "invalid-edit-variant": MALFORMED,
  "invalid-pattern": "The model's search pattern is not valid.",
  "unknown-language": "The search does not know that language.",
  "unencodable-text": "The file's encoding cannot hold the new text.",
  "nothing-to-undo": "There is no change left to take back.",
  "target-exists": "Something else already has that name.",
  "file-not-found": "There is no such file.",
  "path-is-directory": "That is a folder, not a file.",
  "not-a-directory": "The model took a file for a folder.",
  "not-a-regular-file": "That is a device, a pipe or a socket, not a file.",
  "binary-file": "That file is not text.",
  "permission-denied": "The file's permissions do not allow it.",
  "offset-past-end": "The model asked for a part past the end of the file.",
  "file-too-large": "The file is too large.",
  blocked: "Another extension stopped it.",
  unconfirmed: "It might have lost or garbled text.",
};

/** By the code of each objection: what the call would have done. */
const HARMS = new Map([
  ["unseen-lines", "removed lines that the model had not read"],
  ["file-changed", "overwritten a change that someone else made"],
  ["clipped-line", "removed a long line that the model saw only in part"],
  ["placeholder", "replaced code with a comment such as “rest unchanged”"],
  ["anchors-in-content", "written line numbers into the file"],
  ["notice-in-content", "written one of the tool's own notices into the file"],
  ["patch-marker", "left a patch marker in the file"],
  ["spelled-breaks", "written \\n in place of line breaks"],
  ["escaped-text", "written the name of a control character in its place"],
  ["unrecoverable", "deleted something that undo cannot bring back"],
  ["broken-link", "broken a git worktree or a submodule"],
  ["string-content", "changed the text inside a string"],
  ["guessed-encoding", "risked garbling a file whose encoding is a guess"],
  ["unknown-argument", "ignored a part of the model's request"],
]);

export interface FailureWords {
  /** The tool did its job, and the file is as it was. */
  isRefusal: boolean;
  words?: string;
}

export function failureOf({ tool, error }: Fields): FailureWords {
  const { code, details } = fieldsOf(error);
  const objections = [fieldsOf(details).objections].flat().map((one) => stringOf(fieldsOf(one).code));
  const harms = [...new Set(objections.flatMap((one) => HARMS.get(one) ?? []))];
  const cause = harms.length > 0 ? `It would have ${harms.join(", and ")}.` : CAUSES[code as ToolErrorCode];
  if (typeof cause !== "string") return { isRefusal: false };
  const writes = tool === "edit" || tool === "write";
  return { isRefusal: writes || code === "blocked", words: writes ? `Nothing was changed. ${cause}` : cause };
}
