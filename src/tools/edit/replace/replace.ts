import { lazy } from "../../../base/lazy.ts";
import { quote } from "../../../base/quote.ts";
import { ToolError } from "../../../base/tool-error.ts";
import { isMarker } from "../../../notebook/notebook.ts";
import { Refusal } from "../../../report/blocks.ts";
import { escapeLine } from "../../../text/escape.ts";
import { edgesOf } from "../../../text/rows.ts";
import type { Span, TextFile } from "../../../text/text-file.ts";
import { stripLabels } from "../../shared/typed-text.ts";
import { describeSpans } from "../../shared/unseen.ts";
import type { Draft } from "../draft.ts";
import { newTextOf } from "../new-text.ts";
import { missing, type Operation } from "../operations.ts";
import { rowsToShow } from "../refusal.ts";
import { findNearMiss } from "./near-miss.ts";
import { createWordCheck, findText, linesOfMatch, type TextMatch, type TextPatch } from "./replace-text.ts";
import { candidateLines } from "./text-index.ts";

const MAX_REPLACEMENTS = 200_000;
const MAX_MATCHES_SHOWN = 10;
/** Up to this many texts, a search of the whole file for each is quicker than an index. */
const MAX_PLAIN_SEARCHES = 50;

const loadPatterns = lazy(() => import("./patterns.ts"));

export function oldTextOf(operation: Operation): string {
  const { old_text: oldText } = operation.fields;
  if (oldText === undefined) throw missing(operation, "old_text", "a string that is not empty");
  return oldText;
}

/** A name in a notebook's source is often in an output's note too, and "code" is in every header. */
function isInsideMarker(file: TextFile, { from, to }: TextMatch): boolean {
  const index = file.lineAt(from);
  const isPart = from > file.start(index) || to < file.contentEnd(index);
  return (
    isPart &&
    to <= file.contentEnd(index) &&
    isMarker(file.bytes.toString("latin1", file.start(index), file.start(index) + 20))
  );
}

const placeOf = ({ path }: Draft, within: Span | undefined) =>
  within ? `${describeSpans([within])} of ${path.shown}` : path.shown;

/** Gives a function that finds what one of these `replace` operations changes in the draft's file. */
export function createFinder(operations: Operation[], draft: Draft) {
  const { file, locator, context } = draft;
  const isPlain = ({ fields: { match } }: Operation) => !match || (match === "word" && file.encoding.name === "utf-8");
  const texts = operations.flatMap((one) => (one.kind === "replace" && isPlain(one) && one.fields.old_text) || []);
  const candidates = texts.length > MAX_PLAIN_SEARCHES ? candidateLines(file, texts) : undefined;
  return async (operation: Operation, within?: Span): Promise<TextPatch[]> => {
    const {
      item,
      fields: { all, match = "text" },
    } = operation;
    const oldText = oldTextOf(operation);
    const limit = (all || draft.path.cells ? MAX_REPLACEMENTS : MAX_MATCHES_SHOWN) + 1;
    let patches: Omit<TextPatch, "item">[];
    if (match === "text" || isPlain(operation)) {
      const accepts = match === "word" ? createWordCheck(file, oldText) : undefined;
      const search = { overlapping: !all && !accepts, limit, within, accepts };
      let matches = findText(file, oldText, { ...search, lines: candidates?.get(oldText) });
      const isMissed = matches.length === 0 && !accepts;
      const bare = isMissed ? stripLabels(oldText, locator, context.policy.rows === "numbered") : oldText;
      if (bare !== oldText && bare !== "") matches = findText(file, bare, search);
      const text = newTextOf(operation, draft, matches[0] && linesOfMatch(file, matches[0]));
      patches = matches.map((found) => ({ ...found, text }));
    } else {
      patches = await (await loadPatterns()).findPattern(draft, match, oldText, newTextOf(operation, draft), {
        limit,
        within,
      });
      if (match !== "word") for (const text of new Set(patches.map((patch) => patch.text))) draft.foreign.push(text);
    }
    if (draft.path.cells) patches = patches.filter((patch) => !isInsideMarker(file, patch));
    if (patches.length > MAX_REPLACEMENTS) {
      throw new ToolError("invalid-argument", `Item ${item}: old_text occurs over ${MAX_REPLACEMENTS} times.`, {
        hint: "Use a streaming program such as sed.",
      });
    }
    if (patches.length > 1 && !all) {
      const starts = patches.slice(0, MAX_MATCHES_SHOWN).map((patch) => linesOfMatch(file, patch).start);
      const times = patches.length > MAX_MATCHES_SHOWN ? `over ${MAX_MATCHES_SHOWN}` : patches.length;
      const cause = `Item ${item}: old_text occurs ${times} times in ${placeOf(draft, within)}:`;
      throw new Refusal(
        "ambiguous-match",
        cause,
        [rowsToShow(draft, starts, starts)],
        "Give replace one of these as anchor, or a longer old_text, or all:true, which start_anchor and end_anchor can limit.",
      );
    }
    draft.replacements += patches.length;
    return patches.map((patch) => ({ ...patch, item }));
  };
}

export function describeMiss(operation: Operation, where: string): string {
  const { match = "text" } = operation.fields;
  const how = {
    text: "is not in",
    word: "is no whole word in",
    regex: "matches nothing in",
    syntax: "matches no code in",
  };
  return `Item ${operation.item}: ${escapeLine(quote(oldTextOf(operation)))} ${how[match]} ${where}`;
}

/** With `explain`, it looks for the lines that were most likely meant. */
export function textNotFound(operation: Operation, draft: Draft, explain: boolean, within?: Span): ToolError {
  const { match = "text" } = operation.fields;
  const place = placeOf(draft, within);
  const isCells = draft.path.cells && !within;
  const cause = describeMiss(operation, isCells ? `the cells of ${place} (notebook:"json" edits its JSON)` : place);
  const bare = stripLabels(oldTextOf(operation), draft.locator, draft.context.policy.rows === "numbered");
  const miss = explain && match === "text" ? findNearMiss(draft.file, bare) : undefined;
  if (match === "regex" && oldTextOf(operation).includes("\\r"))
    return new ToolError("text-not-found", `${cause}: it sees every line ending as \\n.`, {
      hint: "An edit keeps a file's line endings. To convert them, use the shell.",
    });
  if (!miss)
    return new ToolError("text-not-found", `${cause}.`, { hint: "Look at the file, then copy its text exactly." });
  const message = `${cause}${miss.difference ? `: ${miss.difference}` : ""}. Closest lines:`;
  return new Refusal(
    "text-not-found",
    message,
    [rowsToShow(draft, edgesOf(miss.span, 15), [])],
    "Use these anchors, or copy the text exactly.",
  );
}
