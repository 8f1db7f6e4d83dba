// The operations that the simulated model writes, and what each must do to the true file.
import { copyLines, insertAfter, moveLines, replace, replaceLines, setLine } from "../../support/rows.ts";
import { copiesOf, indexOfRun, someRange, statements, textOf, uniqueLine } from "./code.ts";

const KINDS = ["set", "set", "insert", "range", "range", "delete", "move", "copy"];
const BARE_NUMBERS = 0.1;
const MIXED_RANGES = 0.1;

/**
 * An operation on some of `rows`: `{ kind, first, last, after?, typed }`, where the middle three are uses.
 * Now and then one end of a range is from `otherRows`.
 */
export function chooseOperation(random, rows, kinds = KINDS, otherRows = []) {
  const kind = random.pick(kinds);
  const isBare = random.chance(BARE_NUMBERS);
  const use = (row) => ({ row, anchor: isBare && !row.anchor.includes(":") ? String(row.number) : row.anchor });
  const [start, end] = someRange(random, rows.length, kind === "set" || kind === "insert" ? 1 : 5);
  const ends = [rows[start], rows[end - 1]];
  const side = end - start > 1 && random.chance(MIXED_RANGES) ? random.int(0, 1) : undefined;
  const mixed = ends.map((row, at) => (at === side && otherRows.find(({ line }) => line === row.line)) || row);
  const [first, last] = (rangeOf({ first: { row: mixed[0] }, last: { row: mixed[1] } }).length > 0 ? mixed : ends).map(
    use,
  );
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

/** The lines that a range stands for: those between its ends, in the later of the results that they are from. */
export function rangeOf({ first: { row: first }, last: { row: last } }) {
  const { lines } = first.view.time > last.view.time ? first.view : last.view;
  return lines.includes(first.line) ? lines.slice(lines.indexOf(first.line), lines.indexOf(last.line) + 1) : [];
}

export function applied(lines, { kind, typed }, range, target) {
  const at = indexOfRun(lines, range);
  if (kind === "insert") return lines.toSpliced(at + 1, 0, ...typed);
  if (!target) return lines.toSpliced(at, range.length, ...typed);
  const rest = kind === "move" ? lines.toSpliced(at, range.length) : lines;
  return rest.toSpliced(rest.indexOf(target) + 1, 0, ...(kind === "move" ? range : copiesOf(range)));
}

/** What a call must leave if it goes ahead: no `lines` where it must not. */
export function expectedOf(operations, before, known) {
  const outcome = { lines: before, moved: [], safe: true, shifted: false };
  const touched = new Set();
  for (const operation of operations) {
    const [range, after] = [rangeOf(operation), operation.after?.row];
    if (indexOfRun(before, range) === -1 || (after && !before.includes(after.line))) return { safe: false };
    const own = after ? [...range, after.line] : range;
    if (own.some((line) => touched.has(line)) || range.includes(after?.line)) return { overlaps: true };
    for (const line of own) touched.add(line);

    const shownAt = Math.min(operation.first.row.view.time, operation.last.row.view.time);
    outcome.safe &&= range.every((line) => known.has(line));
    outcome.shifted ||= range.some((line) => line.shiftedAt >= shownAt) || after?.line.shiftedAt >= after?.view.time;
    outcome.lines = applied(outcome.lines, operation, range, after?.line);
    if (operation.kind === "move") outcome.moved.push(...range);
  }
  return outcome;
}
