// Sessions store these: add fields, never change them.
import type { ChangeSetJson } from "../change/change-set.ts";
import type { Stamp } from "../change/version.ts";
import type { Relocation } from "../text/entries.ts";
import type { Span } from "../text/text-file.ts";

/** Who gets a result. Another extension counts as a script. */
export type Audience = "model" | "script";

/** What a caller wrote to name a line. What it leaves out fits any line. */
export interface Anchor {
  /** From 1. */
  line: number;
  hash?: string;
  /** How the line starts, leading space aside. `""` fits only a blank line. */
  start?: string;
}

/** Lines by index: the first, and how many. */
export type SpanJson = [start: number, length: number];

/** What a refusal was about. */
export interface Asked {
  anchors?: Anchor[];
  /** Ranges whose inside had changed. */
  ranges?: SpanJson[];
  /** The outside changes that a write would have lost. */
  overwritten?: SpanJson[];
  /** See `Changed`. */
  basis?: number;
}

/** These lines of this version were delivered. */
export interface Delivered {
  type: "delivered";
  /** The file's real path. */
  key: string;
  version: Stamp;
  to: Audience;
  /** A read or a refusal is a deliberate look. Search hits and an edit's result are a glimpse. */
  as: "read" | "refusal" | "glimpse";
  /** They were only in the value of a call of the model, which no model is sent. */
  unprinted?: true;
  /** The host cannot tell whether the next call was written before this arrived. */
  blind?: true;
  spans: SpanJson[];
  /** Three digits a line. */
  hashes: string;
  /** The characters that clipped rows showed. With no `to`, they ran to the line's end. */
  parts?: { line: number; from: number; to?: number }[];
  asked?: Asked;
  /** The symbols whose lines were listed, or `"*"` for a whole map. */
  symbols?: string[];
}

/** This change happened. */
export interface Changed {
  type: "changed";
  key: string;
  by: "edit" | "write" | "outside";
  changes: ChangeSetJson;
  /** For anchors, in place of the kept lines: those, and the ones that changed only their depth. */
  followed?: ChangeSetJson["kept"];
  /** Shared by the changes that one call made. */
  transaction?: string;
  /** A file or folder was moved or deleted as a whole, and no line changed. */
  entry?: Relocation;
  /** Shared by the changes that one reply made. */
  reply?: string;
  /** Lines moved between the files of this transaction, so it is undone whole. */
  moves?: true;
  /** The transactions whose changes to this file it takes back, the latest first. */
  undoes?: string[];
  /** It is what the change before it did to a notebook's cells, and is taken back with that one. */
  derived?: true;
  /** The new lines that the model knows without being shown them. */
  typed?: SpanJson[];
  /** The time of the latest delivery that the call's anchors prove to have arrived. */
  basis?: number;
  /** The places where an outside change altered only white space that means nothing. */
  respaced?: [old: SpanJson, fresh: SpanJson][];
}

/** The model has seen rows of this file that no event tells of. */
export interface Untracked {
  type: "untracked";
  key: string;
  /** The file has moved there, and its events with it. */
  heir?: string;
}

/** What happened after the time `from` and up to `to` is no longer in the model's context. */
export interface Left {
  type: "left";
  from: number;
  to: number;
  /** A summary stands in its place, and may quote its anchors. */
  summarised?: true;
}

export type LedgerEvent = Delivered | Changed | Untracked | Left;

export const spanOf = ([start, length]: SpanJson): Span => ({ start, end: start + length });
export const jsonOfSpan = ({ start, end }: Span): SpanJson => [start, end - start];

/**
 * When a call was written, and by whom. The ledger's clock counts events, and this is its one invariant: a call is
 * judged only by deliveries whose time is at most its `asOf`, and by every change, whatever its time.
 */
export interface Turn {
  audience: Audience;
  asOf: number;
}
