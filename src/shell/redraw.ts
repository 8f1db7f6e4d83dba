// A carriage return redraws a progress bar, and also ends each line of an old Mac file.
import { looksLikeError } from "./error-lines.ts";
import { runs } from "./filter.ts";
import { GIT } from "./filters/git.ts";

/** No progress bar is wider: a longer stretch is data that a progress bar interrupted. */
const MAX_PROGRESS_WIDTH = 240;
/** A share, a count, a size, a clock, a bar, a spinner or trailing dots; or no words at all. */
const PROGRESS = /\d ?(?:%|[kKMG]i?B|\/ ?\d|:\d\d)|\.\.\.|[=#-]{3}|[…\u2500-\u259f\u2800-\u28ff]|^[^\p{L},]*$/u;
/** What parts the fields of a table. A comma in prose has a space after it, and one in a number three digits. */
const FIELDS = /[;\t]\S|,(?!\d{3}\b)\S/;

/** What these print is a file's content, so none of it is progress. */
export const printsFiles = runs(
  `z?cat|bat|tac|nl|head|tail|less|more|sed|[gm]?awk|cut|paste|sort|uniq|tr|iconv|column|jq|[efz]?grep|rg|diff|unzip -p|${GIT}(?:show|cat-file|diff|log|blame|grep)`,
);

/** What the states of one progress line share: their first word, or that they start with a figure or a spinner. */
const leadOf = (state: string) => /^[^\p{L}\d]*(\p{L}[^\s:.]*)?/u.exec(state)?.[1] ?? "";

/** The states of one line that are worth showing: all but the progress that a later state of its kind overwrote. */
export function resolveRedraws(line: string): string[] {
  if (!line.slice(0, -1).includes("\r")) return [line];
  const states = line.split("\r").filter((state) => state.trim() !== "");
  const leads = states.map(leadOf);
  const latest = new Map(leads.map((lead, index) => [lead, index]));
  const kept = states.filter((state, index) => {
    const shown = state.trimEnd();
    if (latest.get(leads[index] ?? "") === index || shown.length > MAX_PROGRESS_WIDTH) return true;
    return !PROGRESS.test(shown) || FIELDS.test(shown) || (looksLikeError(shown) && !/\d%|\d\/\d/.test(shown));
  });
  return kept.length > 0 ? kept : [""];
}

/** Makes a line break of each lone carriage return. CRLF endings stay. */
export const breakAtReturns = (text: string) =>
  text.replace(/\r+\n?/g, (run) => (run.endsWith("\n") ? "\r\n" : "\n".repeat(run.length)));
