import type { Extent } from "../findings.ts";

/** A line together with those that continue it, joined by spaces. */
export interface LogicalLine extends Extent {
  code: string;
}

export interface Continuation {
  /** The line without its mark, if it has one that says that it goes on. */
  unfinished(line: string): string | undefined;
  /** A line that is passed over in the midst of a continued one. */
  isTransparent?(line: string): boolean;
}

/** Joins the next of `lines` with those that continue it. */
export function nextLogicalLine(
  lines: Iterator<{ line: string; start: number }>,
  { unfinished, isTransparent }: Continuation,
): LogicalLine | undefined {
  let logical: LogicalLine | undefined;
  for (let next = lines.next(); !next.done; next = lines.next()) {
    const { line, start } = next.value;
    if (logical && isTransparent?.(line)) continue;
    const head = unfinished(line);
    const code = logical ? `${logical.code} ${head ?? line}` : (head ?? line);
    logical = { code, start: logical?.start ?? start, end: start + line.length };
    if (head === undefined) break;
  }
  return logical;
}
