/** Programs branch on these codes, so a released one never changes. */
export type ToolErrorCode =
  | "aborted"
  | "ambiguous-match"
  | "binary-file"
  | "binary-missing"
  | "blocked"
  | "file-changed"
  | "file-not-found"
  | "file-not-read"
  | "file-too-large"
  | "hash-mismatch"
  | "internal-error"
  | "invalid-anchor"
  | "invalid-argument"
  | "invalid-edit-variant"
  | "invalid-pattern"
  | "io-error"
  | "not-a-directory"
  | "not-a-regular-file"
  | "nothing-to-undo"
  | "offset-past-end"
  | "outside-roots"
  | "overlapping-edit"
  | "partial-write"
  | "path-is-directory"
  | "permission-denied"
  | "symbol-not-found"
  | "target-exists"
  | "text-not-found"
  | "timeout"
  | "unconfirmed"
  | "unencodable-text"
  | "unknown-language";

/** How the failure of an edit or a write begins. */
export const NOTHING_WRITTEN = "Nothing was written.";

export interface ToolErrorExtras {
  /** The next call to make. */
  hint?: string | undefined;
  details?: Record<string, unknown> | undefined;
}

/** The one kind of failure that engines and tools raise. */
export class ToolError extends Error {
  readonly code: ToolErrorCode;
  readonly hint: string | undefined;
  readonly details: Record<string, unknown> | undefined;

  constructor(code: ToolErrorCode, message: string, extras: ToolErrorExtras = {}) {
    super(message);
    this.code = code;
    this.hint = extras.hint;
    this.details = extras.details;
  }
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new ToolError("aborted", "The call was aborted.");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  if (error instanceof ToolError || typeof error !== "object" || error === null) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : undefined;
}
