import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { countDiff } from "../base/pi-text.ts";
import { plural } from "../base/plural.ts";
import type { ValueOf } from "../tools/index.ts";
import { isEssential, readDiff } from "./diff-lines.ts";
import type { Drawing, Scene } from "./drawing.ts";
import { stringOf } from "./fields.ts";
import type { ScreenRow } from "./layout.ts";
import { linesOf, type Pen } from "./pen.ts";

const PREVIEW_LINES = 16;
const colorOf = (sign: string | undefined): ThemeColor =>
  sign === "+" ? "toolDiffAdded" : sign === "-" ? "toolDiffRemoved" : "toolDiffContext";

function diffRows(pen: Pen, lines: string[]): ScreenRow[] {
  return readDiff(lines).map(({ sign, number, parts }) => {
    const color = colorOf(sign);
    const text = parts.map(({ text, changed }) => (changed ? pen.inverse : pen.paint)(color, text)).join("");
    return { gutter: number && pen.paint(color, `${sign}${number} `), text };
  });
}

/** The line numbers show the gaps. */
function tighten(lines: string[]): string[] {
  const near = lines.filter((_, at) => isEssential(lines, at));
  return near.length > 0 ? near : lines;
}

function summarize(pen: Pen, lines: string[], { semanticSummary, files }: Partial<ValueOf<"edit">>): string {
  const { added, removed } = countDiff(lines);
  const symbols = Object.entries(semanticSummary?.symbols ?? {}).filter(([, names]) => names.length > 0);
  const facts = [
    ...(semanticSummary?.classification === "whitespace-only" ? ["whitespace only"] : []),
    ...symbols.map(([fate, names]) => `${fate} ${names.length > 3 ? `${names.length} symbols` : names.join(", ")}`),
  ];
  const counts = `${pen.paint(colorOf("+"), `+${added}`)} ${pen.paint(colorOf("-"), `-${removed}`)}`;
  if (files) facts.unshift(plural(files.length, "file"));
  return facts.length > 0 ? `${counts}  ${pen.paint("muted", facts.join("; "))}` : counts;
}

/** Stock Pi's edits have a diff of the same form, and no value. */
export function drawEdit(value: Partial<ValueOf<"edit">>, { pen, details, text, expanded }: Scene): Drawing {
  const all = linesOf(stringOf(details.diff ?? value.diff));
  // An edit that changed nothing, or too much for a diff, says so in its text.
  const hasChanges = Object.values(countDiff(all)).some(Boolean);
  const summary = hasChanges ? summarize(pen, all, value) : pen.paint("muted", text.split("\n", 1)[0]);
  const patch = details.strict ? linesOf(stringOf(details.patch)) : [];
  const lines = patch.length > 0 ? patch : expanded ? all : tighten(all);
  return {
    summary,
    size: lines.length,
    rows: (limit) =>
      lines === patch
        ? patch.slice(0, limit).map((line) => ({ text: pen.paint(colorOf(line[0]), line) }))
        : diffRows(pen, lines.slice(0, limit)),
    preview: PREVIEW_LINES,
  };
}
