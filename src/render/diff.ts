import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { type Change, diffWordsWithSpace } from "diff";
import { plural } from "../base/plural.ts";
import type { ValueOf } from "../tools/index.ts";
import { type Drawing, type Scene, stringOf } from "./drawing.ts";
import type { Row } from "./layout.ts";
import { linesOf, type Pen } from "./pen.ts";

interface DiffLine {
  sign: string;
  number: string;
  text: string;
  /** How it differs from the line that it replaces, or that replaces it. */
  words?: Change[];
}

const PREVIEW_LINES = 16;
const DIFF_LINE = /^([-+ ])( *\d+) /;
/** Bounds on comparing words: pairs tried for one diff, lines tried for one line, and the size of one comparison. */
const WORDS = { maxPairs: 400, lookAhead: 4, maxChars: 2000, maxEditLength: 60 };
/** Lines that share less than this are different lines, and marks on them would be noise. */
const MIN_LIKENESS = 0.4;

const colorOf = (sign: string | undefined): ThemeColor =>
  sign === "+" ? "toolDiffAdded" : sign === "-" ? "toolDiffRemoved" : "toolDiffContext";

function parseLine(line: string): DiffLine {
  const [prefix = "", sign = " ", number = ""] = DIFF_LINE.exec(line) ?? [];
  return { sign, number, text: line.slice(prefix.length) };
}

function compare(old: string, fresh: string): { words: Change[]; likeness: number } {
  const fits = old.length + fresh.length <= WORDS.maxChars;
  const words = (fits && diffWordsWithSpace(old, fresh, { maxEditLength: WORDS.maxEditLength })) || [];
  const weigh = (text: string) => text.replace(/\s/g, "").length;
  const kept = words.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : weigh(value)), 0);
  return { words, likeness: (2 * kept) / (weigh(old) + weigh(fresh) || 1) };
}

/** Pairs each removed line with the most alike of the next added lines of its block. */
function markWords(lines: DiffLine[]): void {
  let [pairs, next] = [0, 0];
  for (const [at, old] of lines.entries()) {
    if (old.sign !== "-" || pairs >= WORDS.maxPairs) continue;
    if (next <= at) for (next = at; lines[next]?.sign === "-"; ) next++;
    let best: { words: Change[]; likeness: number; fresh?: DiffLine } = { words: [], likeness: MIN_LIKENESS };
    for (const fresh of lines.slice(next, next + WORDS.lookAhead)) {
      if (fresh.sign !== "+") break;
      pairs++;
      const compared = compare(old.text, fresh.text);
      if (compared.likeness > best.likeness) best = { ...compared, fresh };
    }
    if (!best.fresh) continue;
    old.words = best.fresh.words = best.words;
    next = lines.indexOf(best.fresh, next) + 1;
  }
}

function diffRows(pen: Pen, lines: DiffLine[]): Row[] {
  markWords(lines);
  return lines.map(({ sign, number, text, words }) => {
    const color = colorOf(sign);
    const own = words?.filter(({ added, removed }) => (sign === "+" ? !removed : !added));
    const parts = own?.map(({ added, removed, value }) => (added || removed ? pen.inverse : pen.paint)(color, value));
    return { gutter: number && pen.paint(color, `${sign}${number} `), text: parts?.join("") ?? pen.paint(color, text) };
  });
}

/** The changed lines, each with one line of context. The line numbers show the gaps. */
function tighten(lines: string[]): string[] {
  const isChange = (line = "") => line.startsWith("+") || line.startsWith("-");
  const near = lines.filter((line, at) => isChange(line) || isChange(lines[at - 1]) || isChange(lines[at + 1]));
  return near.length > 0 ? near : lines;
}

function summarize(pen: Pen, lines: string[], { semanticSummary, files }: Partial<ValueOf<"edit">>): string {
  const count = (sign: string) => lines.reduce((sum, line) => sum + Number(line.startsWith(sign)), 0);
  const symbols = Object.entries(semanticSummary?.symbols ?? {}).filter(([, names]) => names.length > 0);
  const facts = [
    ...(semanticSummary?.classification === "whitespace-only" ? ["whitespace only"] : []),
    ...symbols.map(([fate, names]) => `${fate} ${names.length > 3 ? `${names.length} symbols` : names.join(", ")}`),
  ];
  const counts = ["+", "-"].map((sign) => pen.paint(colorOf(sign), `${sign}${count(sign)}`)).join(" ");
  if (files) facts.unshift(plural(files.length, "file"));
  return facts.length > 0 ? `${counts}  ${pen.paint("muted", facts.join("; "))}` : counts;
}

/** Stock Pi's edits have a diff of the same form, and no value. */
export function drawEdit(value: Partial<ValueOf<"edit">>, { pen, details, text, expanded }: Scene): Drawing {
  const all = linesOf(stringOf(details.diff ?? value.diff));
  // An edit that changed nothing, or too much for a diff, says so in its text.
  const hasChanges = all.some((line) => /^[-+]/.test(line));
  const summary = hasChanges ? summarize(pen, all, value) : pen.paint("muted", text.split("\n", 1)[0]);
  const patch = details.strict ? linesOf(stringOf(details.patch)) : [];
  const lines = patch.length > 0 ? patch : expanded ? all : tighten(all);
  return {
    summary,
    size: lines.length,
    rows: (limit) =>
      lines === patch
        ? patch.slice(0, limit).map((line) => ({ text: pen.paint(colorOf(line[0]), line) }))
        : diffRows(pen, lines.slice(0, limit).map(parseLine)),
    preview: PREVIEW_LINES,
  };
}
