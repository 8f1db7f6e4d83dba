// What a host and its parser processes say to each other.
import type { ToolErrorCode } from "../../base/tool-error.ts";
import type { Comparison } from "../compare.ts";

/** A parser process ends itself past this much resident memory. */
export const MAX_PARSER_BYTES = 1.5 * 1024 ** 3;
/** What it then writes to standard error. V8 uses the same words of a full heap. */
export const OUT_OF_MEMORY = "out of memory";

export type ParserJob =
  | { kind: "load"; path: string; text: string }
  | { kind: "outline"; path: string; text: string }
  | { kind: "compare"; path: string; before: string; text: string };

export interface Results {
  load: undefined;
  /** Packed. */
  outline: Uint8Array;
  compare: Comparison;
}

export type ParserReply =
  /** Around the first use of a parser, whose loading does not count against the job's time. */
  | { kind: "loading" }
  | { kind: "loaded" }
  | { kind: "done"; result: Results[ParserJob["kind"]]; residentBytes: number }
  | { kind: "failed"; code: ToolErrorCode; message: string; hint?: string; residentBytes: number };
