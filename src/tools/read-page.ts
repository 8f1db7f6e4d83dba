import { plural } from "../base/plural.ts";
import { ToolError } from "../base/tool-error.ts";
import type { Encoding } from "../text/encoding.ts";
import type { FilePath } from "../text/paths.ts";
import {
  type AnchoredLine,
  type CharWindow,
  formatRows,
  MAX_LINE_CHARS,
  PAGE,
  takeRows,
  WHOLE_LINE,
} from "../text/rows.ts";
import type { Span } from "../text/text-file.ts";
import type { ReadValue, ToolResult } from "./values.ts";

export interface ReadRequest {
  path: FilePath;
  offset: number | undefined;
  limit: number | undefined;
  charOffset: number;
  symbol: string | undefined;
  bundle: boolean;
  map: boolean;
}

/** Rows of a file, whether it is in memory or was streamed. */
export interface RowSource {
  encoding: Encoding;
  lineCount: number;
  rowAt(index: number): AnchoredLine | undefined;
}

/** Leaves room for the footer within the cap. */
const CUT_PAGE = { ...PAGE, maxBytes: PAGE.maxBytes - 128 };

export function requestedSpan({ offset = 1, limit, charOffset }: ReadRequest): Span {
  return { start: offset - 1, end: offset - 1 + (limit ?? (charOffset > 0 ? 1 : Number.POSITIVE_INFINITY)) };
}

/** `charOffset` goes on within the first line asked for. */
export function windowOf({ offset = 1, charOffset }: ReadRequest, index: number): CharWindow {
  return index === offset - 1 ? { from: charOffset, width: MAX_LINE_CHARS } : WHOLE_LINE;
}

export function resultWithoutRows(
  path: FilePath,
  text: string,
  extras: Partial<ReadValue> = {},
): ToolResult<ReadValue> {
  const range = { startLine: 0, endLine: 0, totalLines: 0 };
  const empty = { range, lines: [], truncation: null, continuation: null, symbol: null, warnings: [] };
  return { text, value: { tool: "read", ok: true, path: path.absolute, ...empty, ...extras } };
}

/** The rows of `span` that fit, and a footer if `extent`, by default the file, goes on past them. */
export function readPage(
  request: ReadRequest,
  source: RowSource,
  span: Span,
  options: { extent?: number; maxBytes?: number } = {},
): ToolResult<ReadValue> {
  const { path, charOffset } = request;
  const { lineCount: totalLines, encoding } = source;
  const named = encoding.name === "utf-8" ? {} : { encoding: encoding.name };
  if (span.start >= Math.max(totalLines, 1)) {
    throw new ToolError(
      "offset-past-end",
      `offset ${span.start + 1} is past the end: ${path.shown} has ${plural(totalLines, "line")}.`,
      {
        hint: `Use an offset from 1 to ${Math.max(totalLines, 1)}.`,
      },
    );
  }
  if (totalLines === 0) return resultWithoutRows(path, '[Empty file. Its only anchor is "0".]', named);

  const wanted = { start: span.start, end: Math.min(span.end, totalLines) };
  let lines = takeRows(wanted, { ...PAGE, maxBytes: options.maxBytes ?? PAGE.maxBytes }, source.rowAt);
  const goesOn = span.start + lines.length < (options.extent ?? totalLines);
  if (goesOn) lines = takeRows(wanted, CUT_PAGE, (index) => lines[index - span.start]);
  if (charOffset > 0 && /^\[…\d+ chars clipped\]$|^$/.test(lines[0]?.display ?? "")) {
    throw new ToolError("offset-past-end", `charOffset ${charOffset} is past the end of line ${span.start + 1}.`, {
      hint: "Give the long line's number as offset, and the charOffset that its marker names.",
    });
  }

  const range = { startLine: span.start + 1, endLine: span.start + lines.length, totalLines };
  const notes = [
    ...(goesOn
      ? [`Lines ${range.startLine}-${range.endLine} of ${totalLines}. Next: offset=${range.endLine + 1}`]
      : []),
    ...(named.encoding ? [`Encoding: ${named.encoding}`] : []),
  ];
  return resultWithoutRows(path, [formatRows(lines), ...notes.map((note) => `[${note}]`)].join("\n"), {
    range,
    lines,
    truncation: range.endLine < wanted.end ? { outputLines: lines.length, totalLines } : null,
    continuation: goesOn ? { nextOffset: range.endLine + 1 } : null,
    ...named,
  });
}
