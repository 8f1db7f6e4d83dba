// Whether a call, word for word, could also have been written for other lines. No tool can accept such a call and never
// land wrong, so these calls set a floor under the share of safe edits that are refused.
import { fits, isOutdated } from "./attention.ts";
import { rangeOf, usesOf } from "./operations.ts";

const rowFor = (view, { anchor }) => view.rows.find((row) => fits(anchor, row));

/** What a compiler or `grep -n` prints: numbers, with no hashes. */
function shellViewOf(lines) {
  const view = { lines, time: Infinity };
  return Object.assign(view, { rows: lines.map((line, at) => ({ number: at + 1, line, view })) });
}

/** `moment` is what the model had when it wrote the call: its `views`, and the file's `lines`. */
function hasRival(operation, moment) {
  const { first, last, after } = operation;
  const meant = rangeOf(operation);
  const isOther = (lines) => lines.length !== meant.length || lines.some((line, at) => line !== meant[at]);
  return [...moment.views, shellViewOf(moment.lines)].some((view) => {
    const [one, two, three] = [first, last, after].map((use) => use && { ...use, row: rowFor(view, use) });
    const ranged = one.row && two.row && { ...operation, first: one, last: two };
    const aimed = three?.row && { ...operation, after: three };
    return [ranged && isOther(rangeOf(ranged)) && ranged, aimed && three.row.line !== after.row.line && aimed].some(
      (other) => other && !isOutdated(other, moment),
    );
  });
}

/**
 * `earlier` are the calls that, for all that the host can tell, may be of the same reply, the latest first. Each has
 * the `moment` before it, and the anchors that it used.
 */
export function isAmbiguous(operations, moment, earlier) {
  const uses = operations.flatMap(usesOf);
  const needed = [...uses];
  const moments = [moment];
  for (const call of earlier) {
    // A repeat of a refused anchor may be taken for a retry.
    if (call.isRefused && call.uses.some(({ anchor }) => uses.some((use) => use.anchor === anchor))) break;
    needed.push(...call.uses);
    if (needed.every((use) => call.moment.views.some((view) => rowFor(view, use)))) moments.push(call.moment);
  }
  return moments.some((then) => operations.some((operation) => hasRival(operation, then)));
}
