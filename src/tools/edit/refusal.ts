import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import type { ErrorCode } from "../../base/tool-error.ts";
import type { Anchor, Question } from "../../ledger/events.ts";
import type { Problem } from "../../ledger/locator.ts";
import { isGone, type Sighting } from "../../ledger/sightings.ts";
import { type Block, Refusal, type RowsBlock, type ShownRow } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { anchoredLine, edgesOf, indexesOf, PAGE } from "../../text/rows.ts";
import type { Draft } from "./draft.ts";

const CONTEXT_LINES = 2;
/** An outside change is shown this far around a stale anchor, and a range this far in from each end. */
const NEARBY_LINES = 12;
const MAX_NOTES = 20;

const isNumbered = ({ context }: Draft) => context.policy.rows === "numbered";

/** The other lines that the anchor of the row at `index` has stood for. */
function rivalsOf(draft: Draft, index: number, byWord: boolean): number[] {
  const { file, locator } = draft;
  const start = byWord ? (/\S+/.exec(file.text(index))?.[0] ?? "") : undefined;
  const anchor: Anchor = isNumbered(draft)
    ? { line: index + 1, ...(start !== undefined && { start }) }
    : { line: index + 1, hash: file.hash(index) };
  const meanings = locator.seen.meanings(anchor, file).filter(({ fate }) => fate !== "replaced");
  return meanings
    .flatMap(({ places }) => places)
    .filter((place) => place !== index)
    .map((place) => Math.min(place, file.lineCount - 1));
}

/** Rows to retry with, the most needed first. With each come the lines that its anchor once meant, so that it is settled. */
export function rowsToShow(draft: Draft, needed: number[], marked: number[], optional: number[] = []): RowsBlock {
  const { file } = draft;
  function* rows(): Generator<ShownRow> {
    const [shown, marks, offered] = [new Set<number>(), new Set(marked), new Set([...needed, ...marked])];
    const isInFile = (index: number) => index >= 0 && index < file.lineCount;
    function* add(indexes: Iterable<number>): Generator<ShownRow> {
      for (const index of indexes) {
        if (shown.has(index) || !isInFile(index)) continue;
        shown.add(index);
        yield { ...anchoredLine(file, index), marked: marks.has(index), offered: offered.has(index) };
      }
    }
    yield* add(offered);
    yield* add(optional);
    const core = [...shown];
    for (const index of offered) if (isInFile(index)) yield* add(rivalsOf(draft, index, false));
    for (const index of core) {
      for (const step of [-1, 1]) {
        for (let at = index + step; Math.abs(at - index) <= CONTEXT_LINES && isInFile(at); at += step) {
          // Mere context must not give a second meaning to an anchor that the retry may use.
          if (!shown.has(at) && rivalsOf(draft, at, true).length > 0) break;
          yield* add([at]);
        }
      }
    }
  }
  return { kind: "rows", source: draft.open, as: "refusal", rows: rows(), gaps: true };
}

function nameOf(draft: Draft, index: number): string {
  return isNumbered(draft) ? `line ${index + 1}` : `${index + 1}:${draft.file.hash(index)}`;
}

function describeMeanings(draft: Draft, line: number, meanings: Sighting[]): string {
  const present = meanings.filter((meaning) => !isGone(meaning));
  const places = [...new Set(present.flatMap((meaning) => meaning.places).map((index) => nameOf(draft, index)))];
  if (places.length === 0)
    return meanings.at(-1)?.fate === "replaced"
      ? "was replaced or deleted by an edit of yours"
      : "was changed or deleted";
  const gone = present.length < meanings.length ? ["a line that is gone"] : [];
  if (places.length + gone.length > 1) return `could mean ${[...places, ...gone].join(" or ")}`;
  if (present.some(({ fate }) => fate === "unsure")) return `may be ${places[0]}, but lines around it changed`;
  if (!present.some(({ fate }) => fate === "moved")) return "may be from before this session's record began";
  return present[0]?.places[0] === line - 1
    ? "is there now, but has shifted since it was shown"
    : `is now ${places[0]}`;
}

function describe(draft: Draft, problem: Problem): string {
  const { lineCount } = draft.file;
  switch (problem.kind) {
    case "stale":
      return `${problem.anchor.label} ${describeMeanings(draft, problem.anchor.line, problem.meanings)}`;
    case "unseen": {
      const { line, label } = problem.anchor;
      const [, twin] = problem.places;
      if (line > lineCount) return `${label} is past the end (${plural(lineCount, "line")})`;
      if (draft.locator.knows(problem.anchor)) return `${label} has not been shown in this session`;
      if (problem.anchor.hash === undefined)
        return `line ${line} does not start like ${label}${twin === undefined ? "" : `; line ${twin + 1} does`}`;
      const other = twin === undefined ? "" : `; ${nameOf(draft, twin)} has that hash`;
      return `${label} does not match: line ${line} is ${line}:${draft.file.hash(line - 1)}${other}`;
    }
    case "inside":
      return `lines between ${problem.span.start + 1} and ${problem.span.end} changed`;
    case "symbol":
      return `${escapeLine(problem.name)} ${problem.unseen ? "has not been shown in this session" : "changed or moved"}`;
  }
}

function codeOf({ locator: { problems, seen }, context }: Draft): ErrorCode {
  const unread = seen.isEmpty || problems.every((one) => one.kind === "symbol" && one.unseen);
  return context.policy.remembers && unread ? "file-not-read" : "hash-mismatch";
}

function questionOf({ locator: { problems, ranges } }: Draft): Question {
  const anchors = problems.flatMap((problem) => ("anchor" in problem ? [problem.anchor] : []));
  return {
    anchors: anchors
      .slice(0, PAGE.maxLines)
      .map(({ line, hash, start }) => ({ line, hash, start: start?.slice(0, 80) })),
    ranges: ranges.slice(0, PAGE.maxLines).map(({ span }) => [span.start, span.end - span.start]),
  };
}

/** Under a strict policy a refusal gives no anchors: only a read does. */
function refuseStrictly(draft: Draft): Refusal {
  const { locator, path, context } = draft;
  const lines = locator.problems.flatMap((problem) =>
    problem.kind === "inside"
      ? `${problem.span.start + 1}-${problem.span.end}`
      : "anchor" in problem
        ? problem.anchor.line
        : [],
  );
  const code = codeOf(draft);
  const cause =
    code === "file-not-read"
      ? `${path.shown} has not been read.`
      : `${path.shown} may not be as you saw it at line ${listSome([...new Set(lines)], MAX_NOTES)}.`;
  const asked: Block = { kind: "rows", source: draft.open, as: "refusal", rows: [], asked: questionOf(draft) };
  return new Refusal(code, cause, [asked], `Call ${context.readTool} on these lines, then retry.`);
}

/** Says what is wrong with each anchor and shows the current rows, so that one retry can succeed. */
export function refuseAnchors(draft: Draft): Refusal {
  if (!draft.context.policy.lenient) return refuseStrictly(draft);
  const { file, path, locator } = draft;
  const { problems, ranges, located, seen } = locator;
  const code = codeOf(draft);
  const ends = ranges.flatMap(({ span }) => [span.start, span.end - 1]);
  const anchored = problems.flatMap((problem) => ("anchor" in problem ? problem.places : []));
  const around = anchored.flatMap((index) =>
    seen.disturbed({ start: Math.max(-1, index - NEARBY_LINES), end: index + NEARBY_LINES }),
  );
  const insides = ranges.flatMap(({ span, whole }) => [
    ...seen.disturbed(span, 0).slice(0, PAGE.maxLines + 1),
    ...(whole
      ? indexesOf({ ...span, end: Math.min(span.end, span.start + PAGE.maxLines + 1) })
      : edgesOf(span, NEARBY_LINES)),
  ]);
  // A good anchor of this call must be restated, since a row shown here may take it over.
  const shifted = [...located].filter(([{ line, pin }, index]) => !pin && line !== index + 1);
  const needed = [...anchored, ...ends, ...shifted.map(([, index]) => index)];
  const rows = {
    ...rowsToShow(
      draft,
      needed,
      problems.flatMap(({ places }) => places),
      [...around, ...insides],
    ),
    asked: questionOf(draft),
  };

  const notes = [
    ...problems.map((problem) => describe(draft, problem)),
    ...shifted.map(([{ label }, index]) => `${label} holds, and is now ${nameOf(draft, index)}`),
  ];
  const cause =
    code === "file-not-read" && problems.every(({ kind }) => kind === "unseen")
      ? `This session has no record of ${path.shown}, so its anchors cannot be checked.`
      : `In ${path.shown}, ${listSome([...new Set(notes)], MAX_NOTES, "; ")}.`;
  const current = file.lineCount === 0 ? 'The file is empty: insert after anchor "0".' : "Current rows:";
  const cut = "[Not all rows fit here. Read the rest of the lines that you mean to change.]";
  const tally: Block = { kind: "tally", about: [rows], tell: (delivery) => (delivery.isCut(rows) ? cut : undefined) };
  return new Refusal(code, `${cause} ${current}`, [rows, tally], "Check these rows, then retry with their anchors.");
}
