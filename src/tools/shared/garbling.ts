// Signs that new text is not what its writer meant the file to hold.
import type { Hunk } from "../../change/change-set.ts";
import { type Objection, objection } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import type { FilePath } from "../../text/paths.ts";
import { indexesOf } from "../../text/rows.ts";
import type { TextFile } from "../../text/text-file.ts";

const COMMENT = /^\s*(?:\/\/|#|\/\*|\*|--|<!--|;|%|\{\/\*|\(?\.\.\.|…)/;
const ELLIPSIS = /\.\.\.|…/;
const SAME_AS_BEFORE =
  /\b(?:rest|remain\w*|existing|unchanged|same|previous|original|omitted|other|more|snip\w*|as before)\b/i;
const PLAINLY_A_STAND_IN =
  /\b(?:rest|remainder) of\b.*\b(?:unchanged|same|here|omitted|as before)\b|\b(?:existing|unchanged) code\b|\b(?:remains?|stays?) (?:unchanged|the same)\b/i;

/** The lines that our looks, and Pi's, put among a file's rows. */
const NOTICE =
  /^\[(?:(?:Showing l|L)ines \d+-\d+ of \d+\b.*|\d+ more lines in file\. .*|(?:\d+ lines?\. )?Go on with .*offset and limit\.|As at .* not anchors: .*|Cut here to fit .*|Not all rows fit .*|Encoding: [\w-]+.*|(?:uses )?\S+ \([a-z ]+\) \d+-\d+.*|lines \d+-\d+ of this match .*|\d+ of \d+ \w+ shown\. .*)\]$/;
const PATCH_MARKER =
  /^(?:[<>]{7}(?: .*)?|(?:[-+]{7}) (?:SEARCH|REPLACE)|\*\*\* (?:(?:Begin|End) Patch|End of File|(?:Add|Update) File: .+))$/;
const QUOTED_OR_ESCAPE = /\\.|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`/g;
const FENCE = /^\s*(?:```|~~~)/gm;

const MAX_QUOTED_CHARS = 80;

/** One place where new lines stand in for old ones. */
interface Replacement {
  /** The new lines that are not blank. */
  lines: { index: number; text: string }[];
  hunk: Hunk;
}

/** "usual" means that the file had such lines before, so that they are no sign. */
type Finding = Objection | "usual" | undefined;

const cite = ({ index, text }: Replacement["lines"][number]) =>
  `New line ${index + 1}, ${escapeLine(JSON.stringify(text.trim().slice(0, MAX_QUOTED_CHARS).toWellFormed()))},`;

function isPlaceholder(line: string): boolean {
  if (line.length > 200 || !COMMENT.test(line)) return false;
  return (
    PLAINLY_A_STAND_IN.test(line) ||
    (ELLIPSIS.test(line) && (SAME_AS_BEFORE.test(line) || !/\w/.test(line)) && line.trim() !== "...")
  );
}

function placeholderIn({ lines, hunk: { old, fresh } }: Replacement, before: TextFile): Finding {
  if (old.end - old.start <= fresh.end - fresh.start) return undefined;
  const line = lines.find(({ text }) => isPlaceholder(text));
  if (!line || before.decode(old).includes(line.text.trim())) return undefined;
  const message = `${cite(line)} looks like a placeholder, and takes the place of old lines ${old.start + 1}-${old.end}.`;
  return objection("placeholder", message, "New text is written as given: replace only the lines that change.");
}

function noticeIn({ lines }: Replacement, before: TextFile, after: TextFile): Finding {
  const line = lines.find(({ text }) => NOTICE.test(text));
  if (!line) return undefined;
  const isQuoted = (after.decode({ start: 0, end: line.index }).match(FENCE)?.length ?? 0) % 2 === 1;
  const message = `${cite(line)} is a notice of these tools, and no part of a file.`;
  return isQuoted || before.decode().includes(line.text)
    ? "usual"
    : objection("notice-in-content", message, "Leave it out.");
}

function patchMarkerIn({ lines }: Replacement, before: TextFile): Finding {
  const line = [lines[0], lines.at(-1)].find((one) => one && PATCH_MARKER.test(one.text.trimEnd()));
  if (!line) return undefined;
  if (before.decode().includes(line.text.slice(0, 7))) return "usual";
  return objection("patch-marker", `${cite(line)} is the marker of a patch.`, "Send the new text alone.");
}

function spelledBreaksIn({ lines: [line, second] }: Replacement, before: TextFile): Finding {
  const count = (text: string) => text.match(QUOTED_OR_ESCAPE)?.filter((token) => token === "\\n").length ?? 0;
  if (!line || second || !line.text.includes("\\n") || count(line.text) < 2) return undefined;
  if (indexesOf({ start: 0, end: before.lineCount }).some((index) => count(before.text(index)) > 0)) return "usual";
  const message = `${cite(line)} has its line breaks spelled out as \\n, which makes it one line.`;
  return objection("spelled-breaks", message, "Send real line breaks.");
}

/** The first sign of each kind. */
export function garblingIn(path: FilePath, before: TextFile, after: TextFile, hunks: Hunk[]): Objection[] {
  if (/\.(?:diff|patch|rej)$/i.test(path.absolute)) return [];
  const checks = new Set([placeholderIn, noticeIn, patchMarkerIn, spelledBreaksIn]);
  const found: Objection[] = [];
  for (const hunk of hunks) {
    const lines = indexesOf(hunk.fresh)
      .map((index) => ({ index, text: after.text(index) }))
      .filter(({ text }) => text.trim() !== "");
    for (const check of checks) {
      const sign = check({ lines, hunk }, before, after);
      if (sign) checks.delete(check);
      if (typeof sign === "object") found.push(sign);
    }
  }
  return found;
}
