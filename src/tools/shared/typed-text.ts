// Checks on text that the model typed, for traces of how we showed the file.
import { ToolError, type ToolErrorCode } from "../../base/tool-error.ts";
import type { Locator } from "../../ledger/locator.ts";
import { objection } from "../../report/blocks.ts";
import { findClipMarker, indexesOf } from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";

const HASHED_LABEL = /(?<=^|\n)(?:>>> )?([1-9]\d{0,9}):([0-9a-f]{3})\|/g;
/** Small models take the row `2:467|bbb` for the content `467|bbb`. */
const HALF_LABEL = /(?<=^|\n)([0-9a-f]{3})\|(?=([^\r\n]*))/g;
const NUMBERED_LABEL = /^(?:>>> )?([1-9]\d{0,9})\t/;
/** Past this many, half labels are known only by the lines that the text replaces. */
const MAX_HALF_LABELS = 200;

/** Numbered labels, if every line has one, they count up from a line that the text replaces or touches, and the file has none. */
function stripNumbers(text: string, file: TextFile, near: Span | undefined): string {
  const lines = text.replace(/\r?\n$/, "").split("\n");
  const numbers = lines.map((line) => Number(NUMBERED_LABEL.exec(line)?.[1]));
  const [first = Number.NaN] = numbers;
  const isRun = numbers.every((number, at) => (at === 0 ? number > 0 : number >= (numbers[at - 1] ?? 0)));
  const isNear = near ? first >= near.start && first <= near.end + 1 : first <= file.lineCount;
  if (!isRun || !isNear || NUMBERED_LABEL.test(file.text(Math.min(first, file.lineCount) - 1))) return text;
  return text.replace(new RegExp(NUMBERED_LABEL.source.replace("^", "(?<=^|\\n)"), "g"), "");
}

/** Takes off the row labels that are this file's. Text that only looks like one stays. `near` is what the text replaces. */
export function stripLabels(text: string, locator: Locator, numbered: boolean, near?: Span): string {
  const { file } = locator;
  const whole = text.replace(HASHED_LABEL, (label, line: string, hash: string) =>
    locator.knows({ line: Number(line), hash }) ? "" : label,
  );
  if (whole !== text) return whole;
  if (numbered) return stripNumbers(text, file, near);

  let touched: Set<string> | undefined;
  let lookups = 0;
  return text.replace(HALF_LABEL, (label, hash: string, rest: string) => {
    const around = near && { start: Math.max(0, near.start - 1), end: Math.min(file.lineCount, near.end + 1) };
    // A file whose own lines start like that is a table.
    touched ??= new Set(
      (around ? indexesOf(around) : []).flatMap((index) =>
        /^[0-9a-f]{3}\|/.test(file.text(index)) ? [] : [file.hash(index)],
      ),
    );
    const isQuoted = () =>
      rest.trim() !== "" && lookups++ < MAX_HALF_LABELS && locator.withHash(hash, rest.trim()).length > 0;
    return touched.has(hash) || isQuoted() ? "" : label;
  });
}

export const objectToLabels = () =>
  objection("anchors-in-content", "New lines start with the label of a row.", "Send the content alone.");

/** Whether `text` has lines that start like a row, in a file that has no such lines. */
export function looksLabelled(text: string, file: TextFile, numbered: boolean): boolean {
  const label = numbered ? /^(?:>>> )?\d+(?::[0-9a-f]{3}\||\t)|^~\d+\|/m : /^(?:>>> )?(?:\d+:)?[0-9a-f]{3}\||^~\d+\|/m;
  // A new file may be a table, or a page that quotes rows.
  if (file.lineCount === 0) return /^(?:\d+:[0-9a-f]{3}|~\d+)\|/.test(text);
  return label.test(text) && !label.test(file.decode());
}

export function assertNoClipMarker(text: string, file: TextFile, hint: string): void {
  const marker = findClipMarker(text);
  if (!marker || file.decode().includes(marker)) return;
  throw new ToolError(
    "invalid-edit-variant",
    `The new text holds ${marker}, which stands for text that was not shown.`,
    { hint },
  );
}

export function assertNoNul(text: string, file: TextFile, code: ToolErrorCode): void {
  if (!text.includes("\0") || (file.unit === 1 && file.bytes.includes(0))) return;
  throw new ToolError(code, "The new text holds a raw NUL character, which would make the file binary.", {
    hint: "Write your language's escape for it, such as \\0 or \\u0000, with the backslash doubled in JSON.",
  });
}
