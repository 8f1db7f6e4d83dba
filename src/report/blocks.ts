import { ToolError, type ToolErrorCode } from "../base/tool-error.ts";
import type { Version } from "../change/version.ts";
import type { Asked, Delivered } from "../ledger/events.ts";
import type { FilePath } from "../text/paths.ts";
import type { Row } from "../text/rows.ts";

/** Where rows come from. A file that is too large to hold has no version, and its rows cannot be edited. */
export interface Source {
  path: FilePath;
  version: Version | undefined;
  /** They are those of a git commit. They have no version either, and are printed with no anchors. */
  isPast?: true;
}

export interface ShownRow extends Row {
  /** A refusal points at it. */
  marked?: boolean;
  /** A refusal gives it to scripts among the anchors to retry with. */
  offered?: boolean;
  /** How many matches start on this line. */
  matches?: number;
  /** A line to print above it. */
  heading?: string | undefined;
}

export interface RowsBlock {
  kind: "rows";
  source: Source;
  as: Delivered["as"];
  /** The most needed first; they are printed in file order. Those past the budget are never asked for. */
  rows: Iterable<ShownRow>;
  /** Prints the path above them. */
  named?: boolean;
  /** Prints `…` where lines are skipped. */
  gaps?: boolean;
  /** The symbols whose lines they give. */
  symbols?: string[];
  asked?: Asked;
}

/** Lines that can be cut from the end: a map, or a listing. */
export interface ListBlock {
  kind: "map" | "list";
  lines: string[];
  /** The symbols whose lines it gives, or `"*"` for all. */
  of?: { source: Source; symbols: string[] };
}

/** Names the file that the next blocks are about. */
export interface FileBlock {
  kind: "file";
  path: FilePath;
}

export interface NoteBlock {
  kind: "note";
  text: string;
}

export interface Warning {
  code: string;
  message: string;
}

export interface WarningBlock extends Warning {
  kind: "warning";
}

/** A warning that refuses a change, until a retry overrules it. */
export interface Objection extends WarningBlock {
  /** Scripts and the command line compute their text, so most objections only warn them. */
  stops: "model" | "all";
  /** What to do instead. */
  advice: string;
  error?: ToolErrorCode;
  shows?: Block[];
  /** Once overruled, it only warns. */
  once?: true;
}

/** A note that depends on what fitted. It must name whatever was cut from the blocks that it is `about`. */
export interface TallyBlock {
  kind: "tally";
  about: Block[];
  tell(delivery: Delivery): string | undefined;
}

export type Block = RowsBlock | ListBlock | FileBlock | NoteBlock | WarningBlock | TallyBlock;

/** What fitted the budget. */
export interface Delivery {
  /** In file order. */
  rowsOf(block: RowsBlock): ShownRow[];
  /** How many rows or lines. */
  countOf(block: Block): number;
  isCut(block: Block): boolean;
}

export const note = (text: string): NoteBlock => ({ kind: "note", text });
export const warning = (code: string, message: string): WarningBlock => ({ kind: "warning", code, message });
export const objection = (code: string, message: string, advice: string): Objection => ({
  ...warning(code, message),
  stops: "model",
  advice,
});

/** A failure that shows more than its cause. */
export class Refusal extends ToolError {
  readonly blocks: Block[];

  constructor(code: ToolErrorCode, cause: string, blocks: Block[], hint?: string, details?: ToolError["details"]) {
    super(code, cause, { hint, details });
    this.blocks = blocks;
  }

  says(text: string): boolean {
    return this.message === text || this.blocks.some((block) => block.kind === "note" && block.text === text);
  }

  /** One refusal for several reasons. The first gives the code and the hint. */
  static of([first, ...others]: [ToolError, ...ToolError[]], ...closing: Block[]): Refusal {
    const blocksOf = (error: ToolError) => (error instanceof Refusal ? error.blocks : []);
    const rest = others.flatMap((error) => [note(error.message), ...blocksOf(error)]);
    return new Refusal(first.code, first.message, [...blocksOf(first), ...rest, ...closing], first.hint);
  }
}
