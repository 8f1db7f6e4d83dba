import { lazy } from "../base/lazy.ts";
import { escapeLine } from "../text/escape.ts";
import type { FilePath } from "../text/paths.ts";
import type { TextFile } from "../text/text-file.ts";
import type { SemanticSummary, Warning } from "./values.ts";
import type { Workspace } from "./workspace.ts";

const MAX_REVIEWED_BYTES = 1024 * 1024;

const loadReview = lazy(() => import("../outline/review.ts"));

export interface Review {
  symbols: SemanticSummary["symbols"];
  warnings: Warning[];
}

export function emptyReview(): Review {
  return { symbols: { added: [], removed: [], changed: [] }, warnings: [] };
}

/** Which symbols a change touched, and whether it broke the syntax. The file is written by now, so this cannot fail. */
export async function reviewFile(
  path: FilePath,
  before: TextFile | undefined,
  after: TextFile,
  workspace: Workspace,
  signal: AbortSignal | undefined,
): Promise<Review> {
  if (Math.max(before?.bytes.length ?? 0, after.bytes.length) > MAX_REVIEWED_BYTES) return emptyReview();
  try {
    const [outliner, { reviewChange }] = await Promise.all([workspace.outliner(), loadReview()]);
    const change = { path: path.absolute, before: before?.decode(), after: after.decode(), signal };
    const { symbols, syntaxError } = await reviewChange(outliner, change);
    const message = syntaxError && `New syntax error at line ${syntaxError.line}: ${escapeLine(syntaxError.message)}`;
    return { symbols, warnings: message ? [{ code: "syntax-error", message }] : [] };
  } catch {
    return emptyReview();
  }
}
