// What the simulated model notices. It copies anchors from old results without care, with one exception: an anchor that
// it has since been shown on another line, when it has also been told what became of its own. The call would then be,
// word for word, the one for that other line.
//
// A view is one result: `{ kind, time, lines, rows, refused }`, with `lines` the true file at that time. A row is
// `{ number, anchor, line, view }`. A use is `{ anchor, row }`: the anchor as written, and the row that it was taken from.
import { indexOfRun } from "./code.ts";
import { rangeOf, usesOf } from "./operations.ts";

export function fits(anchor, { number, anchor: own, line }) {
  if (anchor.includes(":")) return anchor === own;
  if (Number.parseInt(anchor, 10) !== number) return false;
  const [, word] = anchor.split("|");
  return word === undefined || (word === "" ? line.text.trim() === "" : line.text.trimStart().startsWith(word));
}

const isLook = ({ kind }) => kind === "read" || kind === "refusal";
const shows = (view, line) => view.rows.some((row) => row.line === line);
const rowFor = (view, { anchor }) => view.rows.find((row) => fits(anchor, row));

/** The results since the last one that showed a use's anchor on its line. */
function viewsSince(use, views) {
  const last = views.findLast((view) => rowFor(view, use)?.line === use.row.line) ?? use.row.view;
  return views.filter(({ time }) => time > last.time);
}

function hasPassedOn(use, views) {
  const { line } = use.row;
  const later = viewsSince(use, views);
  const isTold = (view) =>
    view.refused?.includes(use.anchor) ||
    (view.lines.includes(line) ? isLook(view) && shows(view, line) : isLook(view) || line.removedByUs);
  return later.some((view) => rowFor(view, use)) && later.some(isTold);
}

/** It has been shown both anchors together, in a file as it was after it got one of them, for other lines. */
function havePassedOn({ first, last }, views) {
  const isGiven = (use, { lines }) => views.some((view) => view.lines === lines && rowFor(view, use));
  const hasOther = (use, other) => viewsSince(use, views).some((view) => rowFor(view, use) && isGiven(other, view));
  return hasOther(first, last) || hasOther(last, first);
}

/** It has been shown the same two anchors again, and all that has changed between them. */
function hasNewInside(operation, views, lines) {
  const { first, last } = operation;
  const old = rangeOf(operation);
  const range = lines.slice(lines.indexOf(first.row.line), lines.indexOf(last.row.line) + 1);
  if (indexOfRun(lines, old) !== -1 || range[0] !== first.row.line) return false;
  const later = views.filter(({ time }) => time > Math.min(first.row.view.time, last.row.view.time));
  const isSeen = (line, at) =>
    at === 0 ||
    (old.includes(line) && old[old.indexOf(line) - 1] === range[at - 1]) ||
    later.some((view) => isLook(view) && shows(view, line));
  return (
    [first, last].every((use) => later.some((view) => rowFor(view, use)?.line === use.row.line)) && range.every(isSeen)
  );
}

export function isOutdated(operation, { views, lines }) {
  return (
    usesOf(operation).some((use) => hasPassedOn(use, views)) ||
    (operation.first.anchor !== operation.last.anchor &&
      (havePassedOn(operation, views) || hasNewInside(operation, views, lines)))
  );
}
