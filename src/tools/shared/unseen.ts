// Wording and checks for the loss of text that was not shown.
import { listSome } from "../../base/quote.ts";
import type { Seen } from "../../ledger/seen.ts";
import { type Objection, objection } from "../../report/blocks.ts";
import type { Span, TextFile } from "../../text/text-file.ts";

const MAX_LISTED = 5;

export function describeSpans(spans: Span[]): string {
  const parts = spans.map(({ start, end }) => (end - start > 1 ? `${start + 1}-${end}` : `${end}`));
  return `${parts.length > 1 || parts[0]?.includes("-") ? "lines" : "line"} ${listSome(parts, MAX_LISTED)}`;
}

/** Blank lines are no loss. */
export const withText = (file: TextFile, spans: Span[]) => spans.filter((span) => /\S/.test(file.decode(span)));

export function objectToClipped(seen: Seen, removed: Span[]): Objection[] {
  const lines = seen.clippedAmong(removed).map((index) => index + 1);
  const message = `Old line ${listSome(lines, MAX_LISTED)} was shown only clipped, and its hidden part goes too.`;
  const advice = "Use replace to change a part of a long line, or read it whole through charOffset.";
  return lines.length > 0 ? [objection("clipped-line", message, advice)] : [];
}
