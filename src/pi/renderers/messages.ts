// Results that are told in words: failures, warnings, and those of other tools by the same names.
import { NOTHING_WRITTEN } from "../../base/tool-error.ts";
import { type Drawing, fieldsOf, type Scene, stringOf } from "./drawing.ts";
import type { Row } from "./layout.ts";
import { linesOf, type Pen } from "./pen.ts";

const ANCHORED_ROW = /^(>>> )?(\d+):[0-9a-f]{3}\|/;
const PREVIEW_LINES = 8;

/** Anchored rows lose their hashes. Those that a refusal points at stand out. */
function textRows(pen: Pen, lines: string[]): Row[] {
  const anchors = lines.map((line) => ANCHORED_ROW.exec(line));
  const width = anchors.findLast(Boolean)?.[2]?.length ?? 0;
  const markWidth = anchors.some((anchor) => anchor?.[1]) ? 2 : 0;
  return lines.map((line, at) => {
    const [prefix = "", marked, number = ""] = anchors[at] ?? [];
    const text = pen.paint(marked ? "warning" : "toolOutput", line.slice(prefix.length));
    if (!prefix) return { text };
    const label = (marked ? ">" : "").padEnd(markWidth) + number.padStart(width);
    return { gutter: pen.gutter(label, 0, marked ? "warning" : "dim"), text };
  });
}

export function drawText({ pen, text }: Scene): Drawing {
  const lines = linesOf(text);
  return { size: lines.length, rows: (limit) => textRows(pen, lines.slice(0, limit)), preview: PREVIEW_LINES };
}

/** Blocked calls and invalid arguments have no value, so the cause is taken from the text, which all failures have. */
export function drawFailure({ pen, text, details }: Scene): Drawing {
  const { code, hint } = fieldsOf(fieldsOf(details.ptcValue).error);
  const refused = text.startsWith(NOTHING_WRITTEN);
  const [cause = "", ...rest] = linesOf(text.slice(refused ? NOTHING_WRITTEN.length : 0).trim());
  const advice = rest.length > 0 && rest.at(-1) === hint ? [{ text: pen.paint("dim", rest.pop()) }] : [];
  return {
    summary:
      pen.bold("error", refused ? "Refused: nothing was written" : "Failed") +
      (code ? pen.paint("muted", ` (${stringOf(code)})`) : ""),
    size: 1 + rest.length + advice.length,
    rows: (limit) => [{ text: pen.paint("error", cause) }, ...textRows(pen, rest.slice(0, limit)), ...advice],
    preview: PREVIEW_LINES,
  };
}

export function warningRows({ pen, details }: Scene): Row[] {
  const { warnings } = fieldsOf(details.ptcValue);
  return (Array.isArray(warnings) ? warnings : []).flatMap((warning) =>
    linesOf(stringOf(fieldsOf(warning).message ?? warning)).map((line, at) => ({
      gutter: pen.bold("warning", at === 0 ? "! " : "  "),
      text: pen.paint("warning", line),
    })),
  );
}
