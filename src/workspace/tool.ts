// The contract between a tool and the runner. A tool only reads: it returns what to change and what to show.
import type { BigIntStats } from "node:fs";
import type { Schema } from "../base/schema.ts";
import type { ToolErrorCode } from "../base/tool-error.ts";
import type { ChangeSet } from "../change/change-set.ts";
import type { Version } from "../change/version.ts";
import type { Changed, Turn } from "../ledger/events.ts";
import type { Policy } from "../ledger/policy.ts";
import type { Seen } from "../ledger/seen.ts";
import type { Outliner } from "../outline/outliner.ts";
import type { Block, Delivery, Warning } from "../report/blocks.ts";
import type { Budget } from "../report/fit.ts";
import type { Settings } from "../settings/load.ts";
import type { DiskEntry, ListedEntry } from "../text/entries.ts";
import type { FilePath } from "../text/paths.ts";
import type { AnchoredLine } from "../text/rows.ts";
import type { Files } from "./files.ts";

export interface ImageBlock {
  type: "image";
  data: string;
  mimeType: string;
  note: string;
}

export interface ToolContext {
  files: Files;
  settings: Settings;
  policy: Policy;
  turn: Turn;
  /** The ledger's time. */
  now(): number;
  /** What the caller can know of a file. Load it first, so that outside changes count. */
  seen(path: FilePath): Seen;
  /** The changes that these tools have made, the oldest first. */
  ownChanges: readonly Changed[];
  /** How many calls to change files have been turned away before they reached their tool. */
  turnedAway: number;
  signal: AbortSignal | undefined;
  /** Nothing will be written. */
  dryRun: boolean;
  /** What the host calls the read tool. */
  readTool: string;
  outliner(): Promise<Outliner>;
  /** The host's image reader. It gives undefined for a file that is no image, and a note alone if it failed. */
  readImage(path: string): Promise<ImageBlock | { note: string } | undefined>;
  /**
   * Passes a read that the call's own `path` does not name through the host's guards. Throws if they block it, and
   * gives their text if they change that of `blocks`.
   */
  screenRead(input: { path: string }, blocks: Block[]): Promise<string | undefined>;
}

export interface FileChange {
  path: FilePath;
  /** The file's state when it was read, or undefined if there was none. */
  stats: BigIntStats | undefined;
  before: Version;
  after: Version;
  changes: ChangeSet;
  /** For a change to a notebook's cells: the one to its JSON, which is what is saved. The runner adds it if it lacks. */
  stored?: Pick<FileChange, "before" | "after" | "changes">;
  by: "edit" | "write";
  /** The call's `path` is this file, so the host's guards have seen it. */
  named: boolean;
  /** Text that it brings in, and that the call's arguments do not spell out. */
  foreign?: string[];
  moves?: true;
  undoes?: string[];
  /** What the ledger is to learn of the caller. */
  knowledge?: Pick<Changed, "typed" | "basis" | "followed">;
  /** For the person: a unified patch. */
  patch?: string;
  /** For the person: what a `write` replaced, in Pi's display form. */
  diff?(): Promise<string | undefined>;
  /** The value that an edit of this file alone would have. */
  value?: { summary: string; diff: string; firstChangedLine: number | null };
}

/** A file or a folder moves as a whole. With no `to` it is deleted, and with no `from` it is brought back. */
export interface EntryChange {
  from: FilePath | undefined;
  to: FilePath | undefined;
  entries: DiskEntry[];
  /** What was at `from` when this was planned. */
  listed?: ListedEntry[];
  /** By name, the files that a deletion keeps or its undo writes. */
  contents: Map<string, Version>;
  /** The real path of the call's `path`, which the host's guards have seen. */
  named?: string | undefined;
  /** Empty folders at `to`, the innermost first. */
  inTheWay?: string[];
  /** The outermost folder that goes if `from` leaves it empty. */
  vacated?: string | undefined;
  undoes?: string[];
  /** It is so already, and is only recorded. */
  isDone?: boolean;
}

export interface Outcome<Fields> {
  blocks: Block[];
  changes?: FileChange[];
  /** In place of `changes`. */
  entry?: EntryChange;
  /** The tool's own limits, beside the host's. */
  budget?: Budget;
  /** The blocks share the budget evenly. By default the first ones get it. */
  evenly?: boolean;
  /** Rows that the value holds and the text does not. Only a script can know them. */
  unprinted?: { path: FilePath; version: Version; rows: AnchoredLine[]; as: "read" | "glimpse" }[];
  /** Its fields of the structured value. The runner adds `tool`, `ok` and `warnings`. */
  value(delivery: Delivery): Fields;
}

export interface Wording {
  /** Every word here is sent on every turn. */
  description: string;
  /** Standing rules for the system prompt. */
  guidelines?: string[];
}

/** What a tool's folder declares. It loads at start-up, so it imports no engine. */
export interface ToolDeclaration<Name extends string = string, Input = unknown, Fields = unknown> {
  name: Name;
  /** A few words for a list of tools. */
  snippet: string;
  effect: "looks" | "changes";
  /** It costs no prompt until it is asked for. */
  deferred?: true;
  describe(policy: Policy, readTool: string): Wording;
  input(policy: Policy): Schema<Input>;
  output: Schema<Fields>;
  /** Puts arguments whose meaning is plain into the declared shape. */
  repair?(input: Record<string, unknown>): Record<string, unknown>;
  /** For a tool that changes files: the argument that a `retry` need not type again. */
  bulk?: string;
  /** Under a strict policy it takes only the declared names and types. */
  exacting?: true;
}

export interface Tool<Name extends string = string, Input = unknown, Fields = unknown>
  extends ToolDeclaration<Name, Input, Fields> {
  run(input: Input, context: ToolContext): Promise<Outcome<Fields>>;
}

// Programs rely on values, and sessions store them: add fields, never change them.
export type Success<Name extends string, Fields> = { tool: Name; ok: true; warnings: Warning[] } & Fields;

export interface Failure {
  tool: string;
  ok: false;
  error: { code: ToolErrorCode; message: string; hint?: string; details?: Record<string, unknown> };
  warnings: Warning[];
}
