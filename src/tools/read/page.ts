import { plural } from "../../base/plural.ts";
import { ToolError } from "../../base/tool-error.ts";
import { type Block, type Delivery, note, type RowsBlock, type Source } from "../../report/blocks.ts";
import type { Encoding } from "../../text/encoding.ts";
import type { FilePath } from "../../text/paths.ts";
import { type CharWindow, lineOf, MAX_LINE_CHARS, PAGE, type Row, takeRows, WHOLE_LINE } from "../../text/rows.ts";
import type { Span } from "../../text/text-file.ts";
import type { FieldsOf } from "../define.ts";
import type { read } from "./declaration.ts";
import type { ReadRequest } from "./request.ts";

export type PlaceValue = Omit<FieldsOf<typeof read>, "also">;

/** What a read gives of one place. */
export interface PagePart {
  path: FilePath;
  /** A note that stands once before all the parts in a row that have it. */
  preface?: string | undefined;
  blocks: Block[];
  value(delivery: Delivery): PlaceValue;
}

/** Rows of a file, whether it is in memory or was streamed. */
export interface RowSource extends Source {
  encoding: Encoding;
  lineCount: number;
  rowAt(index: number, window: CharWindow): Row | undefined;
}

/** Leaves room for the footer within the cap. */
const CUT_PAGE = { ...PAGE, maxBytes: PAGE.maxBytes - 128 };

export function requestedSpan({ offset = 1, limit, charOffset }: ReadRequest, end: number): Span {
  const start = offset < 0 ? Math.max(0, end + offset) : offset - 1;
  return { start, end: start + (limit ?? (charOffset ? 1 : Number.POSITIVE_INFINITY)) };
}

/** `charOffset` goes on within the first line asked for. */
export function windowOf({ charOffset = 0 }: ReadRequest, span: Span, index: number): CharWindow {
  return index === span.start ? { from: charOffset, width: MAX_LINE_CHARS } : WHOLE_LINE;
}

export function withoutRows(path: FilePath, blocks: Block[], extras: Partial<PlaceValue> = {}): PagePart {
  const range = { startLine: 0, endLine: 0, totalLines: 0 };
  const value = {
    path: path.absolute,
    range,
    lines: [],
    truncation: null,
    continuation: null,
    symbol: null,
    ...extras,
  };
  return { path, blocks, value: () => value };
}

/** Says which of these arguments were given, since they mean nothing for this kind of path. */
export function ignoredIn(request: ReadRequest, kind: string, ...names: (keyof ReadRequest)[]): Block[] {
  const given = names.filter((name) => request[name] && !(name === "offset" && request.offset === 1));
  return given.length > 0 ? [note(`[Ignored for ${kind}: ${given.join(", ")}]`)] : [];
}

/** A part with more blocks after it, and more in its value. */
export function extend(
  part: PagePart,
  blocks: Block[],
  extras: (delivery: Delivery) => Partial<PlaceValue> = () => ({}),
): PagePart {
  return {
    ...part,
    blocks: [...part.blocks, ...blocks],
    value: (delivery) => ({ ...part.value(delivery), ...extras(delivery) }),
  };
}

/** A page of `span`, and a footer if `extent`, by default the file, goes on past it. */
export function readPage(
  request: ReadRequest,
  source: RowSource,
  span: Span,
  options: { extent?: number; maxBytes?: number; heading?: string; symbols?: string[] } = {},
): PagePart & { isCapped: boolean } {
  const { path, charOffset } = request;
  const { lineCount: totalLines, encoding } = source;
  const { extent = totalLines, maxBytes = PAGE.maxBytes, heading, symbols } = options;
  const named = encoding.name === "utf-8" ? {} : { encoding: encoding.name };
  if (span.start >= Math.max(totalLines, 1)) {
    const cause = `offset ${span.start + 1} is past the end: ${path.shown} has ${plural(totalLines, "line")}.`;
    throw new ToolError("offset-past-end", cause, { hint: `Use an offset from 1 to ${Math.max(totalLines, 1)}.` });
  }
  const wanted = { start: span.start, end: Math.min(span.end, totalLines) };
  let rows = takeRows(wanted, { ...PAGE, maxBytes }, (index) => source.rowAt(index, windowOf(request, span, index)));
  if (span.start + rows.length < extent) rows = takeRows(wanted, CUT_PAGE, (index) => rows[index - span.start]);
  const [first] = rows;
  const block: RowsBlock = {
    kind: "rows",
    source,
    as: "read",
    symbols,
    rows: first && heading ? [{ ...first, heading }, ...rows.slice(1)] : rows,
  };
  if (!first)
    return { ...withoutRows(path, [block, note('[Empty file. Its only anchor is "0".]')], named), isCapped: false };
  if (charOffset && (first.part?.from ?? 0) >= (first.part?.length ?? 0)) {
    throw new ToolError("offset-past-end", `charOffset ${charOffset} is past the end of line ${span.start + 1}.`, {
      hint: "Give the long line's number as offset, and the charOffset that its marker names.",
    });
  }

  const endOf = (delivery: Delivery) => span.start + delivery.countOf(block);
  function tell(delivery: Delivery): string | undefined {
    const end = endOf(delivery);
    if (end === span.start) return `[No room for ${heading ?? "these lines"}: read offset=${end + 1} by itself]`;
    return end < extent ? `[Lines ${span.start + 1}-${end} of ${totalLines}. Next: offset=${end + 1}]` : undefined;
  }
  return {
    path,
    isCapped: span.start + rows.length < wanted.end,
    blocks: [
      block,
      { kind: "tally", about: [block], tell },
      ...(named.encoding ? [note(`[Encoding: ${named.encoding}]`)] : []),
    ],
    value(delivery) {
      const end = endOf(delivery);
      return {
        path: path.absolute,
        range: { startLine: span.start + 1, endLine: end, totalLines },
        lines: delivery.rowsOf(block).map(lineOf),
        truncation: end < wanted.end ? { outputLines: end - span.start, totalLines } : null,
        continuation: end < extent ? { nextOffset: end + 1 } : null,
        symbol: null,
        ...named,
      };
    },
  };
}
