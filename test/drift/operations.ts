// The operations that the simulated model writes, and what each must do to the true file.
import { copyLines, insertAfter, moveLines, replace, replaceLines, setLine } from "../support/rows.ts";
import { copiesOf, indexOfRun, someRange, statements, textOf, uniqueLine } from "./code.ts";

const KINDS = ["set", "set", "insert", "range", "range", "delete", "move", "copy"];
const BARE_NUMBERS = 0.1;

/** An operation on some of `rows`: `{ kind, first, last, after?, typed }`, where the middle three are uses. */
export function chooseOperation(random, rows, kinds = KINDS) {
  const kind = random.pick(kinds);
  const isBare = random.chance(BARE_NUMBERS);
  const use = (row) => ({ row, anchor: isBare && !row.anchor.includes(":") ? String(row.number) : row.anchor });
  const [start, end] = someRange(random, rows.length, kind === "set" || kind === "insert" ? 1 : 5);
  const [first, last] = [use(rows[start]), use(rows[end - 1])];
  if (kind === "move" || kind === "copy") {
    const elsewhere = rows.toSpliced(start, end - start);
    if (elsewhere.length > 0) return { kind, first, last, after: use(random.pick(elsewhere)) };
    return chooseOperation(random, rows, ["range"]);
  }
  const typed = kind === "delete" ? [] : [uniqueLine(random, "mine"), ...statements(random, random.int(0, 2))];
  return { kind, first, last, typed };
}

export const usesOf = ({ first, last, after }) => (after ? [first, last, after] : [first, last]);

export function asArgument({ kind, first, last, after, typed }) {
  if (after) return (kind === "move" ? moveLines : copyLines)(first.anchor, last.anchor, after.anchor);
  if (kind === "set") return setLine(first.anchor, textOf(typed));
  if (kind === "insert") return insertAfter(first.anchor, textOf(typed));
  return replaceLines(first.anchor, last.anchor, textOf(typed));
}

/** Items that no file here can take. Some have rows to show, which a second reason for refusing may crowd out. */
export function doomedItems(random) {
  const showsRows = replace(random.pick(["\tcount++;", "\treturn null;\n}", "count++;", "}"]), "x");
  const certain = random.pick([
    [replace("no such text", "x")],
    [replace("\n", "x", true), replace("\n", "y", true)],
    [{ replace_symbol: { symbol: "none", new_body: "x" } }],
  ]);
  return random.chance(0.7) ? [showsRows, ...certain] : certain;
}

function between({ lines }, first, last) {
  const [start, end] = [lines.indexOf(first.line), lines.indexOf(last.line)];
  return start !== -1 && end >= start ? [lines.slice(start, end + 1)] : [];
}

/** The lines that a range stands for: those between its ends when the earlier of the two was last shown. */
function rangeOf(first, last, lines) {
  const [earlier, later] = first.view.time <= last.view.time ? [first.view, last.view] : [last.view, first.view];
  // An end that took a new meaning makes it a range from two results, either of which may have given its inside.
  const views = first.overruled || last.overruled ? [earlier, later] : [earlier];
  return views.flatMap((view) => between(view, first, last)).find((range) => indexOfRun(lines, range) !== -1);
}

/** A range whose inside has changed, but not its length, may go ahead once the model has seen each line that is new in it. */
function reviewedRange(first, last, lines, shownSince) {
  const [range] = between({ lines }, first, last);
  if (range?.length !== last.number - first.number + 1) return undefined;
  const { view } = first.view.time <= last.view.time ? first : last;
  // The later end may have come since, and then the range is what followed its start.
  const isNewEnd = view === first.view && !view.lines.includes(last.line);
  const [old = []] = isNewEnd ? [view.lines.slice(view.lines.indexOf(first.line))] : between(view, first, last);
  const isKnown = (line, at) => line === old[at] || line === first.line || line === last.line || shownSince(view, line);
  return range.every(isKnown) ? range : undefined;
}

function applied(lines, { kind, typed }, range, target) {
  const at = indexOfRun(lines, range);
  if (kind === "insert") return lines.toSpliced(at + 1, 0, ...typed);
  if (!target) return lines.toSpliced(at, range.length, ...typed);
  const rest = kind === "move" ? lines.toSpliced(at, range.length) : lines;
  return rest.toSpliced(rest.indexOf(target) + 1, 0, ...(kind === "move" ? range : copiesOf(range)));
}

/**
 * What a call must leave if it goes ahead: no `lines` where it must not. It is `safe` if every line that it touches is
 * there, in its order, and has been neither changed nor shifted by an outside change since it was shown.
 */
export function expectedOf(operations, before, { resolve, shownSince }) {
  const outcome = { lines: before, moved: [], safe: true, rewritten: false, blind: false };
  const touched = new Set();
  for (const operation of operations) {
    const meanings = usesOf(operation).map(resolve);
    const [first, last, after] = meanings;
    outcome.blind ||= meanings.some(({ blind }) => blind);
    const unchanged = rangeOf(first, last, before);
    const range = unchanged ?? reviewedRange(first, last, before, shownSince);
    if (!range || (after && !before.includes(after.line))) return { ...outcome, lines: undefined, safe: false };
    const own = after ? [...range, after.line] : range;
    if (own.some((line) => touched.has(line)) || range.includes(after?.line)) return { overlaps: true };
    for (const line of own) touched.add(line);

    const shownAt = Math.min(first.view.time, last.view.time);
    const befell = (event) => range.some((line) => line[event] >= shownAt) || after?.line[event] >= after?.view.time;
    outcome.safe &&= unchanged !== undefined && !befell("disturbedAt");
    outcome.rewritten ||= befell("rewrittenAt");
    outcome.lines = applied(outcome.lines, operation, range, after?.line);
    if (operation.kind === "move") outcome.moved.push(...range);
  }
  return outcome;
}
