// What an edit would remove or garble without its writer knowing.
import { listSome } from "../../base/quote.ts";
import { ChangeSet } from "../../change/change-set.ts";
import type { Applied, Splice } from "../../change/splice.ts";
import { jsonOfSpan } from "../../ledger/events.ts";
import type { OutlineSymbol } from "../../outline/types.ts";
import { type Objection, objection } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { edgesOf, indexesOf, mergeSpans, withoutSpans } from "../../text/rows.ts";
import type { Span } from "../../text/text-file.ts";
import type { FileChange } from "../../workspace/tool.ts";
import { spanOfSymbol } from "../shared/structure.ts";
import { describeSpans, objectToClipped, withText } from "../shared/unseen.ts";
import type { Draft } from "./draft.ts";
import { rowsToShow } from "./refusal.ts";

type Knowledge = NonNullable<FileChange["knowledge"]>;

const MAX_LISTED = 5;
const EDGE_ROWS = 15;

/** The symbols that lie whole within `range`, and whose own range was listed. */
function listedWithin(range: Span, symbols: OutlineSymbol[], draft: Draft): Span[] {
  return symbols.flatMap((symbol) => {
    const { start, end } = spanOfSymbol(symbol);
    if (end <= range.start || start >= range.end) return [];
    const isKnown = range.start <= start && end <= range.end && draft.locator.seen.hasRangeOf(symbol.name);
    return isKnown ? [{ start, end }] : listedWithin(range, symbol.children ?? [], draft);
  });
}

/** A range may be given by its ends alone, as from two search hits. */
async function objectToUnseen(draft: Draft, ranges: Span[]): Promise<Objection[]> {
  const { file, locator, context } = draft;
  const insides = ranges.flatMap(({ start, end }) => (end - start > 2 ? { start: start + 1, end: end - 1 } : []));
  if (!context.policy.remembers || insides.length === 0) return [];
  let unseen = withText(file, withoutSpans(insides, locator.seen.known));
  const outline = unseen.length > 0 ? await draft.outline() : "";
  if (typeof outline === "object") {
    const listed = ranges.flatMap((range) => listedWithin(range, outline.symbols, draft));
    unseen = withText(file, withoutSpans(unseen, mergeSpans(listed)));
  }
  if (unseen.length === 0) return [];
  const message = `This removes ${describeSpans(unseen)}, which you have not been shown.`;
  const rows = unseen.slice(0, MAX_LISTED).flatMap((span) => edgesOf(span, EDGE_ROWS));
  const shows = context.policy.lenient ? [rowsToShow(draft, [], rows)] : [];
  return [{ ...objection("unseen-lines", message, "Keep what matters of them, or narrow the range."), shows }];
}

function objectToStandIns({ file }: Draft, splices: Splice[]): Objection[] {
  const lines = splices.flatMap((splice) => {
    const typed = splice.lines.decode();
    const isRetyped = (index: number) =>
      [...new Set(file.text(index))].some(
        (char) =>
          (char === "\ufffd" ? !file.content(index).includes(char) : escapeLine(char) !== char) &&
          typed.includes(escapeLine(char)),
      );
    return /\\u[0-9a-f]{4}|\ufffd/.test(typed) ? indexesOf(splice).filter(isRetyped) : [];
  });
  const numbers = listSome(
    lines.map((index) => index + 1),
    MAX_LISTED,
  );
  const message = `Old line ${numbers} holds bytes that were shown as \\uXXXX or \ufffd, and those stand-ins take their place as text.`;
  return lines.length > 0
    ? [objection("escaped-text", message, "Use replace to change another part of the line.")]
    : [];
}

export async function objectToLosses(draft: Draft, { placements }: Applied): Promise<Objection[]> {
  const typed = placements.map(({ splice }) => splice).filter(({ origin }) => origin === "typed");
  return [
    ...objectToClipped(draft.locator.seen, mergeSpans(typed)),
    ...objectToStandIns(draft, typed),
    ...(await objectToUnseen(
      draft,
      typed.filter((splice) => !draft.symbolSplices.has(splice)),
    )),
  ];
}

/** What became of each line, where that is more than the change set says: one at another depth is still the same. */
function followedIn({ reindented }: Draft, { placements, after, changes }: Applied): Knowledge {
  const runs = placements.flatMap(({ splice, placed }) => {
    const from = reindented.get(splice);
    return from === undefined ? [] : { from, to: placed.start, length: placed.end - placed.start };
  });
  if (runs.length === 0) return {};
  return { followed: new ChangeSet(changes.before, after, [...changes.kept, ...runs]).toJSON().kept };
}

/** The model knows the new lines that it typed, and those made from lines that it knew. */
export function knowledgeOf(draft: Draft, applied: Applied): Knowledge {
  const { placements } = applied;
  const followed = followedIn(draft, applied);
  if (draft.context.turn.audience !== "model") return followed;
  const isKnown = (splice: Splice) =>
    splice.origin === "replace" ? draft.hasInContext(splice) : splice.movedFrom === undefined && !splice.isUnseen;
  const spans = placements.filter(({ splice, placed }) => placed.end > placed.start && isKnown(splice));
  const typed = mergeSpans(spans.map(({ placed }) => placed)).map(jsonOfSpan);
  const { basis } = draft.locator;
  return { ...followed, ...(typed.length > 0 && { typed }), ...(basis > 0 && { basis }) };
}
