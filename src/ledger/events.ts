// Sessions store these: add fields, never change them.
import type { ChangeSetJson } from "../change/change-set.ts";
import type { Stamp } from "../change/version.ts";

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
export interface Question {
  anchors?: Anchor[];
  /** Ranges whose inside had changed. */
  ranges?: SpanJson[];
  /** A write that would have lost outside changes. */
  overwrite?: true;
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
  /** The host cannot tell whether the next call was written before this arrived. */
  blind?: true;
  spans: SpanJson[];
  /** Three digits a line. */
  hashes: string;
  /** The characters that clipped rows showed. With no `to`, they ran to the line's end. */
  parts?: { line: number; from: number; to?: number }[];
  asked?: Question;
  /** The symbols whose lines were listed, or `"*"` for a whole map. */
  symbols?: string[];
}

/** This change happened. */
export interface Changed {
  type: "changed";
  key: string;
  by: "edit" | "write" | "outside";
  changes: ChangeSetJson;
  /** Shared by the changes that one call made. */
  transaction?: string;
  /** Shared by the changes that one reply made. */
  reply?: string;
  /** Lines moved between the files of this transaction, so it is undone whole. */
  moves?: true;
  /** The transactions whose changes to this file it takes back, the latest first. */
  undoes?: string[];
  /** It is what the change before it did to a notebook's cells, and is taken back with that one. */
  derived?: true;
}

/** The model has seen rows of this file that no event tells of. */
export interface Untracked {
  type: "untracked";
  key: string;
}

export type LedgerEvent = Delivered | Changed | Untracked;

/**
 * When a call was written, and by whom. The ledger's clock counts events, and this is its one invariant: a call is
 * judged only by deliveries whose time is at most its `asOf`, and by every change, whatever its time.
 */
export interface Turn {
  audience: Audience;
  asOf: number;
}
