// The structured values of the tools. Programs rely on them and sessions store them: add fields, never change them.
import type { ErrorCode } from "../base/tool-error.ts";
import type { Warning } from "../edit/new-text.ts";
import type { AnchoredLine } from "../text/rows.ts";

export type { AnchoredLine, Warning };

export type ToolName = "read" | "edit" | "write" | "grep" | "ast_search" | "ls" | "find";

export interface LineRange {
  startLine: number;
  endLine: number;
}

export interface SymbolRef extends LineRange {
  name: string;
  kind: string;
  parentName?: string;
}

export interface MapSymbol extends LineRange {
  name: string;
  kind: string;
  signature: string;
  children: MapSymbol[];
}

export type EntryType = "file" | "dir";

interface Success<Name extends ToolName> {
  tool: Name;
  ok: true;
  warnings: Warning[];
}

export interface ImageBlock {
  type: "image";
  data: string;
  mimeType: string;
  note: string;
}

/** For an image, the value is also Pi's image block. With no rows, `range` runs from 0 to 0. */
export interface ReadValue extends Success<"read">, Partial<ImageBlock> {
  path: string;
  range: LineRange & { totalLines: number };
  lines: AnchoredLine[];
  /** Set when our cap, not the caller's `limit`, ended the rows. */
  truncation: { outputLines: number; totalLines: number } | null;
  continuation: { nextOffset: number } | null;
  symbol: SymbolRef | null;
  /** Set if it is not UTF-8. */
  encoding?: string;
  map?: { language: string; partial: boolean; symbols: MapSymbol[]; omitted?: string };
  bundle?: { symbol: SymbolRef; lines: AnchoredLine[] }[];
  /** For a folder. */
  entries?: LsValue["entries"];
}

export interface SemanticSummary {
  classification: "no-op" | "whitespace-only" | "semantic";
  symbols: { added: string[]; removed: string[]; changed: string[] };
}

export interface EditValue extends Success<"edit"> {
  path: string;
  /** The result's first line. */
  summary: string;
  diff: string;
  firstChangedLine: number | null;
  noop?: true;
  semanticSummary: SemanticSummary;
  /** The rows that the result shows. */
  lines: AnchoredLine[];
}

export interface WriteValue extends Success<"write"> {
  path: string;
  lines: AnchoredLine[];
}

export interface GrepRecord {
  path: string;
  line: number;
  anchor: string;
  kind: "match" | "context";
  raw: string;
}

export interface GrepValue extends Success<"grep"> {
  totalMatches: number;
  records: GrepRecord[];
  /** False if matches were left out, or a file could not be searched. */
  complete: boolean;
  /** With `summary`. */
  counts?: { path: string; matches: number }[];
}

export interface AstSearchValue extends Success<"ast_search"> {
  files: { path: string; ranges: LineRange[]; lines: AnchoredLine[] }[];
  totalMatches: number;
  complete: boolean;
}

export interface LsValue extends Success<"ls"> {
  path: string;
  entries: { name: string; type: EntryType }[];
  totalEntries: number;
  truncated: boolean;
}

export interface FindValue extends Success<"find"> {
  entries: { path: string; type: EntryType }[];
  totalEntries: number;
  truncated: boolean;
}

export interface FailureValue {
  tool: ToolName;
  ok: false;
  error: { code: ErrorCode; message: string; hint?: string; details?: Record<string, unknown> };
}

export type SuccessValue = ReadValue | EditValue | WriteValue | GrepValue | AstSearchValue | LsValue | FindValue;
export type ToolValue = SuccessValue | FailureValue;

/** What a tool gives its host. */
export interface ToolResult<Value extends ToolValue = ToolValue> {
  /** For the model. */
  text: string;
  value: Value;
  /** An edit's unified patch, for the person. */
  patch?: string;
}
