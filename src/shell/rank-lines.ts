// Which lines from the middle of a long output the guard shows.
import { looksLikeError, reportsError } from "./error-lines.ts";
import { MAKE_DIRECTORY } from "./filters/builds.ts";

const MAX_ERROR_KINDS = 200;
/** What follows an error line usually explains it. */
const LINES_AFTER_ERROR = 3;
/** With more lines of a form of their own, the output is not a repetitive log, and none of them stands out. */
const MAX_ODD_LINES = 20;
const MAX_EXAMINED = 500;
const PYTHON_FRAME = /^ {2}File ".*", line \d+/;
/** A diagnostic that gives only its position, under a line that gives the file. */
const POSITIONED = /^ *\d+(?:[:,]\d+)? +(?:error|warning|note|[A-Z]+\d+)\b|^\d+:\d+ /;
const FILE_HEADING = /^[^\s\d].*\.\w+$|^\S+\.\w+$/;

export interface Ranking {
  /** The most useful first. Each is a line with the labels that it needs, to be shown together or not at all. */
  groups: Iterable<number[]>;
  errors: Set<number>;
  /** Lines that are shown only because no other has their form. */
  odd: Set<number>;
}

/** For a line, the earlier ones that say in which directory and in which file it arose. */
function findLabels(lines: string[], to: number): (index: number) => number[] {
  const directories: number[] = [];
  const [directoryAt, fileAt] = [new Int32Array(to + 1).fill(-1), new Int32Array(to + 1).fill(-1)];
  let heading = -1;
  for (const [index, whole] of lines.slice(0, to + 1).entries()) {
    const line = whole.slice(0, MAX_EXAMINED).trimEnd();
    directoryAt[index] = directories.at(-1) ?? -1;
    if (POSITIONED.test(line)) fileAt[index] = heading;
    else if (MAKE_DIRECTORY.opens.test(line)) directories.push(index);
    else if (MAKE_DIRECTORY.closes.test(line)) directories.pop();
    else if (/^\S/.test(line)) heading = FILE_HEADING.test(line) ? index : -1;
    // The tail may start on a line that continues a diagnostic.
    else if (index === to && fileAt[heading + 1] === heading) fileAt[index] = heading;
  }
  return (index) => [directoryAt[index] ?? -1, fileAt[index] ?? -1];
}

/** A failure in words that we do not know still differs from the steps around it, which start alike. */
function findOddLines(lines: string[], from: number, to: number): number[] {
  const formOf = (line: string) =>
    /^[^\p{L}]*(\p{L}*)/u.exec(
      line.slice(0, MAX_EXAMINED).replace(/\S+/g, (word) => (/\d/.test(word) ? "" : word)),
    )?.[1];
  const onlyAt = new Map<string | undefined, number>();
  for (const [index, line] of lines.entries()) {
    const form = formOf(line);
    onlyAt.set(form, onlyAt.has(form) ? -1 : index);
  }
  const odd = [...onlyAt.values()].filter((index) => index >= from && index < to && lines[index]?.trim());
  return odd.length <= MAX_ODD_LINES ? odd : [];
}

/**
 * Ranks the lines from `from` up to `to`: one error of each kind, the lines around those, odd lines, then repeats.
 * Unless `lines` are the whole output, neither an odd line nor a label can be known.
 */
export function rankLines(lines: string[], from: number, to: number, isWhole: boolean): Ranking {
  const reports: number[] = [];
  const mentions: number[] = [];
  for (let index = from; index < to; index++) {
    const line = lines[index] ?? "";
    if (looksLikeError(line)) (reportsError(line) ? reports : mentions).push(index);
  }
  const errors = new Set([...reports, ...mentions]);
  const kinds = new Map<string, number>();
  for (const index of errors) {
    const kind = (lines[index] ?? "").slice(0, MAX_EXAMINED).replace(/\d+/g, "0");
    if (kinds.size < MAX_ERROR_KINDS && !kinds.has(kind)) kinds.set(kind, index);
  }
  const firsts = [...kinds.values()];
  const following = firsts
    .flatMap((index) => Array.from({ length: LINES_AFTER_ERROR }, (_, step) => index + step + 1))
    .filter((index) => index < to && lines[index]?.trim());
  // Python names the error last, right below the frame that raised it.
  const raisedAt = firsts.flatMap((index) => {
    const frame = [2, 3, 1].map((step) => index - step).find((at) => at >= from && PYTHON_FRAME.test(lines[at] ?? ""));
    return frame === undefined ? [] : [frame, frame + 1];
  });
  const explained = new Set([...firsts, ...raisedAt, ...following]);
  const odd = new Set(
    (isWhole ? findOddLines(lines, from, to) : []).filter((index) => !explained.has(index) && !errors.has(index)),
  );

  const labelsOf = isWhole ? findLabels(lines, to) : () => [];
  function* groups() {
    // First come the labels of the tail, which is shown anyway.
    for (const index of [to, ...explained, ...odd, ...errors])
      yield [...labelsOf(index), index].filter((at) => at >= from && at < to);
  }
  return { groups: groups(), errors, odd };
}
