// Programs that quote files, but in a form by which their lines can be picked out of a chained command's output.
import type { CommandPart } from "./command.ts";
import { runs } from "./filter.ts";
import { GIT } from "./filters/git.ts";

/** Says of each line whether the program may have printed it. It errs towards yes. */
export type Shape = (lines: string[]) => boolean[];

const rowsLike =
  (pattern: RegExp): Shape =>
  (lines) =>
    lines.map((line) => pattern.test(line));

const HIT = String.raw`^(?:(?:[A-Za-z]:)?\S[^:]*:)?\d+:`;
const hits = rowsLike(new RegExp(HIT));
const hitsInContext = rowsLike(new RegExp(String.raw`${HIT}|^(?:\S.*?-)?\d+-|^--$`));
const numberedLines = rowsLike(/^ *\d+\t/);
const shortStatus = rowsLike(/^(?! {2})[ MADRCUT?!]{2} \S|^## /);

const HUNK = /^(@{2,}) (?:-[\d,]+ )+\+\d+(?:,(\d+))? @@/;
const HISTORY_ROW =
  /^(?:diff --|index |--- |\+\+\+ |(?:old|new|deleted|similarity|dissimilarity|rename|copy) |Binary files |[0-9a-f]{7,64} | \S.* \| +(?:\d|Bin)| \d+ files? changed)/;
const COMMIT_ROW = /^(?:$| {4}|[A-Z]\w+(?: \(.*\))?:(?: |$))/;

/** A hunk is followed by its count, not by its look, so that a message which cuts into it does not end it. */
const history: Shape = (lines) => {
  let [columns, left, inCommit] = [0, 0, false];
  return lines.map((line) => {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [columns, left, inCommit] = [(hunk[1]?.length ?? 0) - 1, Number(hunk[2] ?? 1), false];
      return true;
    }
    const signs = line.slice(0, columns);
    if (columns > 0 && /^(?:[ +]*-|\\)/.test(signs)) return true;
    if (left > 0) {
      if (/^[ +]+$/.test(signs)) left--;
      return true;
    }
    columns = 0;
    inCommit = /^commit [0-9a-f]{7,64}\b/.test(line) || (inCommit && COMMIT_ROW.test(line));
    return inCommit || HISTORY_ROW.test(line);
  });
};

const runsGrep = runs(
  `[ef]?grep|rg|${GIT}grep`,
  /^-[a-zA-Z]*[lLcNpzZ]|^--(?:files|count|heading|pretty|json|null|no-line)/,
);
const runsHistory = runs(
  `${GIT}(?:log|diff|show(?! (?:\\S+ )*\\S*:))`,
  /^-z|^--(?:name-|word-diff|color-words|format|pretty|graph|check|ext-diff|line-prefix|output-indicator|binary)/,
);
const runsStatus = runs(`${GIT}status`, /^-[a-z]*[vz]|^--porcelain=v?2/);

export function shapeOf(part: CommandPart): Shape | undefined {
  const has = (flag: RegExp) => part.args.some((arg) => flag.test(arg));
  if (runsGrep(part) && has(/^-[a-zA-Z]*n|^--line-number$/))
    return has(/^-[a-zA-Z]*[ABC\d]|^--(?:after-|before-)?context|^--passthr/) ? hitsInContext : hits;
  if (part.program === "cat" && has(/^-[a-zA-Z]*n/)) return numberedLines;
  if (runsStatus(part) && has(/^-[a-z]*s|^--(?:short|porcelain)/)) return shortStatus;
  return runsHistory(part) && part.startIntact ? history : undefined;
}

/** No shape looks further into a line. */
const MAX_EXAMINED = 1000;

/** Marks the lines that one of `speakers` may have printed, going by its shape or by the text that it echoes. */
export function markLines(lines: string[], speakers: { part: CommandPart; shape?: Shape }[]): boolean[] {
  const echoed = speakers.flatMap(({ part }) => part.echoed ?? []);
  const marks = [...new Set(speakers.flatMap(({ shape }) => shape ?? []))].map((shape) =>
    shape(lines.map((line) => line.slice(0, MAX_EXAMINED))),
  );
  return lines.map((line, index) => marks.some((one) => one[index]) || echoed.some((start) => line.startsWith(start)));
}
