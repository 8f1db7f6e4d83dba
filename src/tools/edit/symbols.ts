import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Lookup } from "../../outline/lookup.ts";
import { fileLevelOf } from "../../outline/places.ts";
import type { Outline, SymbolMatch } from "../../outline/types.ts";
import { Refusal, warning } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { edgesOf } from "../../text/rows.ts";
import {
  describeMissing,
  describeSymbol,
  listCandidates,
  listedSymbols,
  loadLookup,
  spanOfSymbol,
} from "../shared/structure.ts";
import type { Draft } from "./draft.ts";
import { rowsToShow } from "./refusal.ts";

const LINE_SUFFIX = /\s*@\s*\d+(?:-\d+)?\s*$/;
/** Of a symbol whose range is in doubt, the rows this far around each end are shown. */
const DOUBT_LINES = 12;

export async function outlineFor(draft: Draft): Promise<Outline> {
  const outline = await draft.outline();
  if (typeof outline === "object") return outline;
  throw new ToolError("symbol-not-found", `${draft.path.shown} has no symbols: ${outline}.`, { hint: "Use anchors." });
}

/** The symbol that a lookup found, if whole lines can be taken for it. */
async function accept(selector: string, lookup: Lookup, outline: Outline, draft: Draft): Promise<SymbolMatch> {
  const choose = (cause: string, candidates: SymbolMatch[]) => {
    const message = `"${escapeLine(selector)}" ${cause}:\n${listCandidates(candidates)}`;
    return new Refusal(
      "ambiguous-match",
      message,
      [listedSymbols(draft.open, candidates)],
      "Give one of these as symbol.",
    );
  };
  if (lookup.kind === "ambiguous") throw choose("is ambiguous", lookup.candidates);
  // An old `name@line` may by now point into a namesake.
  const namesakes = LINE_SUFFIX.test(selector)
    ? (await loadLookup()).findSymbol(outline, selector.replace(LINE_SUFFIX, ""))
    : undefined;
  if (
    namesakes?.kind === "ambiguous" &&
    !namesakes.candidates.some(({ symbol }) => draft.locator.seen.hasListed(symbol.name))
  )
    throw choose("names a line, but lines have shifted. Now", namesakes.candidates);
  if (lookup.kind === "missing")
    throw new ToolError("symbol-not-found", describeMissing(selector, lookup.near, draft.path.shown), {
      hint: "Give the exact name, or use anchors.",
    });

  const { match } = lookup;
  if (match.symbol.unsure) {
    const { start, end } = spanOfSymbol(match.symbol);
    const rows = rowsToShow(
      draft,
      edgesOf({ start: Math.max(0, start - 3), end: end + DOUBT_LINES }, 2 * DOUBT_LINES),
      [],
    );
    const cause = `The parser is not sure where ${describeSymbol(match)} starts or ends. Rows around it:`;
    throw new Refusal("invalid-edit-variant", cause, [rows], "Give its first and last line by their anchors.");
  }
  if (match.symbol.sharesLines) {
    throw new ToolError(
      "invalid-edit-variant",
      `${describeSymbol(match)} shares a line with other code, which would be lost.`,
      {
        hint: "Use replace, or replace_lines with all that those lines hold.",
      },
    );
  }
  return match;
}

export async function findOne(selector: string, draft: Draft): Promise<SymbolMatch> {
  const outline = await outlineFor(draft);
  return accept(selector, (await loadLookup()).findSymbol(outline, selector), outline, draft);
}

/** The symbols that a list of names and wildcards gives, in file order, less those that lie within another. */
export async function findAll(list: string, draft: Draft): Promise<SymbolMatch[]> {
  const outline = await outlineFor(draft);
  const matches: SymbolMatch[] = [];
  const [fileLevel, members] = [new Set(fileLevelOf(outline.symbols)), [] as string[]];
  for (const { selector, lookup } of (await loadLookup()).findSymbols(outline, list)) {
    // A method that left its class by accident would silently become something else.
    if (lookup.kind === "found" && /^[^.:]*\*[^.:]*$/.test(selector) && !fileLevel.has(lookup.match.symbol))
      members.push(`${lookup.match.parentName}.${lookup.match.symbol.name}`);
    else matches.push(await accept(selector, lookup, outline, draft));
  }
  const left = `A bare wildcard takes only file-level symbols, and not ${escapeLine(listSome(members, 10))}.`;
  if (matches.length === 0)
    throw new ToolError("symbol-not-found", left, { hint: "Name their parent too, as in Class.test_*." });
  if (members.length > 0) draft.warnOnce(warning("symbol-not-found", left));
  const outermost: SymbolMatch[] = [];
  for (const match of matches.sort(
    (a, b) => a.symbol.startLine - b.symbol.startLine || b.symbol.endLine - a.symbol.endLine,
  ))
    if (match.symbol.startLine > (outermost.at(-1)?.symbol.endLine ?? 0)) outermost.push(match);
  return outermost;
}
