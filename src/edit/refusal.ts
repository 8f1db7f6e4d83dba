import { plural } from "../base/plural.ts";
import { type ErrorCode, ToolError } from "../base/tool-error.ts";
import { escapeLine } from "../text/escape.ts";
import { type AnchoredLine, anchoredLine, edgesOf, formatRow, indexesOf, PAGE, rowBytes } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import type { Ledger, Snapshot } from "./ledger.ts";
import type { Locator, Problem } from "./locator.ts";
import type { Sighting } from "./sightings.ts";

/** The file that a refusal is about, and where to note the rows that it shows. */
export interface RefusalContext {
  snapshot: Snapshot;
  shown: string;
  ledger: Ledger;
  issuedAt: number;
}

const CONTEXT_LINES = 2;
/** An outside change is shown this far around a stale anchor, and a range this far in from each end. */
const NEARBY_LINES = 12;
const MAX_NOTES = 20;

/** Shows rows, the most needed first, as far as a page holds them. Their anchors are then good for a retry. */
export function showRows(context: RefusalContext, needed: number[], marked: number[], optional: number[] = []) {
  const { snapshot, ledger, issuedAt } = context;
  const { file, record } = snapshot;
  const rows = new Map<number, AnchoredLine>();
  let bytes = 0;
  const add = (index: number, spare = false): boolean => {
    if (rows.has(index) || index < 0 || index >= file.lineCount) return true;
    if (bytes > PAGE.maxBytes || rows.size >= PAGE.maxLines) return false;
    const row = anchoredLine(file, index);
    // Showing a row settles its anchor, which mere context must not do to one that still means another line.
    if (spare && record.sightings.meanings(row.anchor, issuedAt).some((meant) => meant.index !== index)) return false;
    bytes += rowBytes(row);
    rows.set(index, row);
    return true;
  };
  const complete = [...needed, ...marked, ...optional].every((index) => add(index));
  for (const index of [...rows.keys()]) {
    for (const step of [-1, 1]) for (let far = 1; far <= CONTEXT_LINES && add(index + step * far, true); far++);
  }

  const lines = [...rows.values()].sort((a, b) => a.line - b.line);
  ledger.show(snapshot, lines, "refusal", issuedAt);
  const marks = new Set(marked);
  const text = lines.map((row, at) => {
    const gap = at > 0 && lines[at - 1]?.line !== row.line - 1 ? "…\n" : "";
    return `${gap}${marks.has(row.line - 1) ? ">>> " : ""}${formatRow(row)}`;
  });
  const wanted = new Set([...needed, ...marked]);
  return { text: text.join("\n"), complete, updatedAnchors: lines.filter(({ line }) => wanted.has(line - 1)) };
}

function anchorAt(file: TextFile, index: number): string {
  return `${index + 1}:${file.hash(index)}`;
}

function describeSightings(file: TextFile, sightings: Sighting[]): string {
  const present = sightings.filter(({ fate }) => fate !== "changed" && fate !== "replaced");
  const places = [...new Set(present.map(({ index }) => anchorAt(file, index)))];
  if (places.length === 0) {
    return sightings.at(-1)?.fate === "replaced"
      ? "was replaced or deleted by an edit of yours"
      : "was changed or deleted";
  }
  const gone = present.length < sightings.length ? ["a line that is gone"] : [];
  if (places.length + gone.length > 1) return `could mean ${[...places, ...gone].join(" or ")}`;
  return present.some(({ fate }) => fate === "unsure")
    ? `may be ${places[0]}, but lines around it changed`
    : `is now ${places[0]}`;
}

function describe(file: TextFile, problem: Problem): string {
  switch (problem.kind) {
    case "stale":
      return `${problem.anchor.text} ${describeSightings(file, problem.sightings)}`;
    case "unseen": {
      const { anchor, places } = problem;
      if (anchor.line > file.lineCount) return `${anchor.text} is past the end (${plural(file.lineCount, "line")})`;
      const current = anchorAt(file, anchor.line - 1);
      if (current === anchor.text) return `${anchor.text} has not been shown in this session`;
      const twin = places[1] === undefined ? "" : `; ${anchorAt(file, places[1])} has that hash`;
      return `${anchor.text} does not match: line ${anchor.line} is ${current}${twin}`;
    }
    case "inside":
      return `lines between ${problem.span.start + 1} and ${problem.span.end} changed`;
    case "symbol":
      return `${escapeLine(problem.name)} ${problem.unseen ? "has not been shown in this session" : "changed or moved"}`;
  }
}

function codeOf({ problems, snapshot }: Locator, hasLedger: boolean): ErrorCode {
  const unread = snapshot.record.sightings.size === 0 || problems.every((one) => one.kind === "symbol" && one.unseen);
  return hasLedger && unread ? "file-not-read" : "hash-mismatch";
}

/** Says what is wrong with each anchor and shows the current rows, so that one retry can succeed. */
export function refuseAnchors(context: RefusalContext, locator: Locator, hasLedger: boolean): ToolError {
  const { file, record } = context.snapshot;
  const { problems, ranges, located } = locator;
  const code = codeOf(locator, hasLedger);
  const ends = ranges.flatMap(({ span }) => [span.start, span.end - 1]);
  const anchored = problems.flatMap((problem) => ("anchor" in problem ? problem.places : []));
  const around = anchored.flatMap((index) =>
    record.seams.disturbedSince(
      { start: Math.max(-1, index - NEARBY_LINES), end: index + NEARBY_LINES },
      Number.POSITIVE_INFINITY,
    ),
  );
  const insides = ranges.flatMap(({ span, whole }) =>
    whole
      ? indexesOf({ ...span, end: Math.min(span.end, span.start + PAGE.maxLines + 1) })
      : edgesOf(span, NEARBY_LINES),
  );
  // A good anchor of this call must be restated if a row shown here takes over its string.
  const shifted = [...located].filter(([text, index]) => text !== anchorAt(file, index));
  const rows = showRows(
    context,
    [...anchored, ...ends, ...shifted.map(([, index]) => index)],
    problems.flatMap(({ places }) => places),
    [...around, ...insides],
  );
  if (rows.complete)
    record.acknowledge(ranges.flatMap(({ span }) => record.seams.disturbedSince(span, Number.POSITIVE_INFINITY)));

  const notes = [
    ...new Set(problems.map((problem) => describe(file, problem))),
    ...shifted.map(([text, index]) => `${text} holds, and is now ${anchorAt(file, index)}`),
  ];
  const listed =
    notes.length > MAX_NOTES ? [...notes.slice(0, MAX_NOTES), `and ${notes.length - MAX_NOTES} more`] : notes;
  const cause =
    code === "file-not-read" && problems.every(({ kind }) => kind === "unseen")
      ? `This session has no record of ${context.shown}, so its anchors cannot be checked.`
      : `In ${context.shown}, ${listed.join("; ")}.`;
  const current = file.lineCount === 0 ? 'The file is empty: insert after anchor "0".' : `Current rows:\n${rows.text}`;
  return new ToolError(code, `${cause} ${current}`, {
    hint: rows.complete
      ? "Check these rows, then retry with their anchors."
      : "Not all rows fit here. Read the rest of the lines that you mean to change, then retry.",
    details: { updatedAnchors: rows.updatedAnchors },
  });
}

/** Strict mode's refusal, which gives no anchors: only a read does. */
export function refuseStrictly(locator: Locator, shown: string, readTool: string, hasLedger: boolean): ToolError {
  const lines = locator.problems.map((problem) =>
    problem.kind === "inside"
      ? `${problem.span.start + 1}-${problem.span.end}`
      : "anchor" in problem
        ? problem.anchor.line
        : "",
  );
  const code = codeOf(locator, hasLedger);
  const listed = [...new Set(lines)].slice(0, MAX_NOTES).join(", ");
  const cause =
    code === "file-not-read" ? `${shown} has not been read.` : `${shown} is not as you saw it at line ${listed}.`;
  return new ToolError(code, cause, { hint: `Call ${readTool} on these lines, then retry.` });
}
