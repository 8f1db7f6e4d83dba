import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import type { ToolErrorCode } from "../../base/tool-error.ts";
import { type Anchor, type Asked, jsonOfSpan } from "../../ledger/events.ts";
import type { Doubt, Reference } from "../../ledger/locator.ts";
import { ASKED_CHARS, type Meaning, meaningsOf } from "../../ledger/meanings.ts";
import { type Block, Refusal, type RowsBlock, type ShownRow } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { anchoredLine, commonSpans, edgesOf, indexesOf, mergeSpans, PAGE, withoutSpans } from "../../text/rows.ts";
import type { Span } from "../../text/text-file.ts";
import type { Draft } from "./draft.ts";

const CONTEXT_LINES = 2;
/** An outside change is shown this far around a stale anchor, and a range this far in from each end. */
const NEARBY_LINES = 12;
const MAX_NOTES = 20;
const MAX_LIKES = 4;
/** How far to look for the lines to show for an anchor that we have no record of. */
const SEARCH_RADIUS = 200;

const isNumbered = ({ context }: Draft) => context.policy.rows === "numbered";

/** The other lines that the anchor of the row at `index` has stood for. */
function rivalsOf(draft: Draft, index: number, byWord: boolean): number[] {
  const { file, locator } = draft;
  const start = byWord ? (/\S+/.exec(file.text(index))?.[0] ?? "") : undefined;
  const anchor: Anchor = isNumbered(draft)
    ? { line: index + 1, ...(start !== undefined && { start }) }
    : { line: index + 1, hash: file.hash(index) };
  return meaningsOf(anchor, locator.seen, file)
    .filter(({ fate, isOutdated }) => fate !== "replaced" && !isOutdated)
    .flatMap((meaning) => [meaning.index, ...likesOf(meaning)])
    .filter((place) => place !== index)
    .map((place) => Math.min(place, file.lineCount - 1));
}

/** The nearest of the lines that a lost one may have become. */
const likesOf = ({ likes, index }: Meaning) =>
  likes.toSorted((a, b) => Math.abs(a - index) - Math.abs(b - index)).slice(0, MAX_LIKES);

/** The nearest line that fits an anchor which was never shown. */
function lookAlikeOf({ locator }: Draft, anchor: Anchor): number | undefined {
  for (let distance = 0; distance <= SEARCH_RADIUS; distance++) {
    const twin = [anchor.line - 1 + distance, anchor.line - 1 - distance].find((at) => locator.fitsAt(anchor, at));
    if (twin !== undefined) return twin;
  }
  return undefined;
}

const someOf = (spans: Span[]) =>
  spans.flatMap(({ start, end }) => indexesOf({ start, end: Math.min(end, start + PAGE.maxLines + 1) }));

/** The lines that a problem is about. A line that is gone has none, unless just one other stands in its place. */
function marksOf(draft: Draft, problem: Doubt): number[] {
  if (problem.kind !== "anchor") return someOf(problem.changed);
  const { anchor, meanings } = problem;
  if (meanings.length === 0) return [...draft.locator.placesOf(anchor, []), lookAlikeOf(draft, anchor) ?? -1];
  return meanings.flatMap((one) => (one.likes.length > 0 ? likesOf(one) : one.isInPlace ? one.index : []));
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

function describeMeanings(draft: Draft, { line }: Reference, meanings: Meaning[]): string {
  const namesOf = (indexes: number[]) => [...new Set(indexes)].map((index) => nameOf(draft, index));
  const kept = meanings.filter(({ fate }) => fate === "kept");
  const [places, likes] = [namesOf(kept.map(({ index }) => index)), namesOf(meanings.flatMap(likesOf))];
  if (places.length === 0 && meanings.at(-1)?.fate === "replaced") return "was replaced or deleted by an edit of yours";
  if (places.length === 0)
    return likes.length > 0
      ? `may be ${likes.join(" or ")}, but it or its neighbours changed`
      : "was changed or deleted";
  const others = kept.length === meanings.length ? [] : likes.length > 0 ? likes : ["a line that is gone"];
  const all = [...new Set([...places, ...others])];
  if (all.length > 1) return `could mean ${all.join(" or ")}`;
  if (others.length > 0) return `may be ${all[0]}, but it or its neighbours changed`;
  if (!kept.some(({ permits }) => permits))
    return kept.some(({ at }) => at > 0)
      ? "is from rows that have left your context"
      : "has not been shown in this session";
  return kept[0]?.index === line - 1 ? "may be from before this session's record began" : `is now ${places[0]}`;
}

function describeUnshown(draft: Draft, anchor: Reference): string {
  const { line, label } = anchor;
  const { lineCount } = draft.file;
  if (line > lineCount) return `${label} is past the end (${plural(lineCount, "line")})`;
  const twin = lookAlikeOf(draft, anchor);
  if (twin === line - 1) return `${label} has not been shown in this session`;
  if (anchor.hash === undefined)
    return `line ${line} does not start like ${label}${twin === undefined ? "" : `; line ${twin + 1} does`}`;
  const other = twin === undefined ? "" : `; ${nameOf(draft, twin)} has that hash`;
  return `${label} does not match: line ${line} is ${line}:${draft.file.hash(line - 1)}${other}`;
}

function describe(draft: Draft, problem: Doubt): string {
  switch (problem.kind) {
    case "anchor": {
      const { anchor, meanings } = problem;
      return meanings.length > 0
        ? `${anchor.label} ${describeMeanings(draft, anchor, meanings)}`
        : describeUnshown(draft, anchor);
    }
    case "inside":
      return `lines between ${problem.span.start + 1} and ${problem.span.end} changed`;
    case "symbol":
      return `${escapeLine(problem.name)} ${problem.changed.length > 0 ? "has changed" : "has not been shown in this session"}`;
  }
}

function codeOf({ locator: { problems, seen }, context }: Draft): ToolErrorCode {
  const unread = seen.isEmpty || problems.every((one) => one.kind === "symbol" && one.changed.length === 0);
  return context.policy.remembers && unread ? "file-not-read" : "hash-mismatch";
}

function questionOf({ locator: { problems, ranges, basis } }: Draft): Asked {
  const anchors = problems.flatMap((problem) => ("anchor" in problem ? [problem.anchor] : []));
  return {
    anchors: anchors
      .slice(0, PAGE.maxLines)
      .map(({ line, hash, start }) => ({ line, hash, start: start?.slice(0, ASKED_CHARS) })),
    ranges: ranges.slice(0, PAGE.maxLines).map(({ span }) => jsonOfSpan(span)),
    ...(basis > 0 && { basis }),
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
  const marked = problems.flatMap((problem) => marksOf(draft, problem));
  const anchored = problems.flatMap((problem) =>
    problem.kind === "anchor" ? locator.placesOf(problem.anchor, problem.meanings) : [],
  );
  const nearby = mergeSpans(anchored.map((index) => ({ start: index - NEARBY_LINES, end: index + NEARBY_LINES })));
  const around = someOf(commonSpans(nearby, seen.missed));
  const insides = ranges.flatMap(({ span, whole }) =>
    whole ? someOf([span]) : [...someOf(withoutSpans([span], seen.known)), ...edgesOf(span, NEARBY_LINES)],
  );
  // A good anchor of this call must be restated, since a row shown here may take it over.
  const shifted = [...located].filter(([{ line, pin }, index]) => !pin && line !== index + 1);
  const needed = [...anchored, ...ends, ...shifted.map(([, index]) => index)];
  const rows = { ...rowsToShow(draft, needed, marked, [...around, ...insides]), asked: questionOf(draft) };

  const notes = [
    ...problems.map((problem) => describe(draft, problem)),
    ...shifted.map(([{ label }, index]) => `${label} holds, and is now ${nameOf(draft, index)}`),
  ];
  const cause =
    code === "file-not-read" && problems.every(({ kind }) => kind === "anchor")
      ? `This session has no record of ${path.shown}, so its anchors cannot be checked.`
      : `In ${path.shown}, ${listSome([...new Set(notes)], MAX_NOTES, "; ")}.`;
  const current = file.lineCount === 0 ? 'The file is empty: insert after anchor "0".' : "Current rows:";
  const cut = "[Not all rows fit here. Read the rest of the lines that you mean to change.]";
  const tally: Block = { kind: "tally", about: [rows], tell: (delivery) => (delivery.isCut(rows) ? cut : undefined) };
  return new Refusal(code, `${cause} ${current}`, [rows, tally], "Check these rows, then retry with their anchors.");
}
