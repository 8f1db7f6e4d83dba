// What an anchor means, worked out from delivered text alone.
//
// A view is one result: `{ kind, time, lines, rows }`, with `lines` the true file at that time. A row is
// `{ number, anchor, line, view }`. A use is `{ anchor, row }`: the anchor as written, and the row that it was taken from.

function fits(anchor, { number, anchor: own, line }) {
  if (anchor.includes(":")) return anchor === own;
  if (Number.parseInt(anchor, 10) !== number) return false;
  const [, word] = anchor.split("|");
  return word === undefined || (word === "" ? line.text.trim() === "" : line.text.trimStart().startsWith(word));
}

/**
 * `views` are all results so far, `lines` is the file now, and the call was written at the time `writtenAt`.
 * Over MCP no call tells when it was written, so there a refusal settles at once, and a read never does.
 */
export function meaningsIn({ views, lines, writtenAt, host }) {
  const wasSeen = (view) => view.time <= writtenAt;
  const counts = (view) => wasSeen(view) || (host === "mcp" && view.kind === "refusal");

  function overrules(view, older) {
    if (host !== "mcp" && !wasSeen(view)) return false;
    if (!lines.includes(older) || !view.lines.includes(older)) return true;
    const maySettle = view.kind === "refusal" || (view.kind === "read" && host !== "mcp");
    return maySettle && view.rows.some(({ line }) => line === older);
  }

  /** The row that a use stands for. `blind` tells that a result which the model had not seen decided that. */
  function resolve({ anchor, row: taken }) {
    let [row, blind] = [taken, false];
    for (const view of views) {
      const again = view.time > row.view.time && view.rows.find((other) => fits(anchor, other));
      if (!again) continue;
      const isOther = again.line !== row.line;
      if (isOther ? !overrules(view, row.line) : !counts(view)) continue;
      blind ||= !wasSeen(view) && isOther;
      row = again;
    }
    return { line: row.line, number: row.number, view: row.view, blind, overruled: row.line !== taken.line };
  }

  /** Whether the rules leave the anchor another meaning, for which it has to be refused. */
  function hasRival(use) {
    const { anchor } = use;
    const { line } = resolve(use);
    const delivered = views.flatMap(({ rows }) => rows.filter((row) => fits(anchor, row)));
    if (delivered.some((row) => resolve({ anchor, row }).line !== line)) return true;
    const number = Number.parseInt(anchor, 10);
    const there = lines[number - 1];
    return !anchor.includes(":") && there !== undefined && there !== line && fits(anchor, { number, line: there });
  }

  /** Whether the model has seen `line` since the result `view`. */
  const shownSince = (view, line) =>
    views.some((later) => later.time > view.time && counts(later) && later.rows.some((row) => row.line === line));

  return { resolve, hasRival, shownSince };
}
