import { messageOf } from "../base/tool-error.ts";
import { languageFor } from "../languages/index.ts";
import type { Comparison } from "./compare.ts";
import type { Outliner } from "./outliner.ts";

/** An edit waits for its review, and a larger file would make it wait for seconds. */
export const MAX_REVIEWED_BYTES = 1024 * 1024;

export interface Change {
  path: string;
  /** `undefined` for a new file. */
  before: string | undefined;
  after: string;
  signal?: AbortSignal;
}

export interface ChangeReview extends Comparison {
  /** Why the syntax was not checked, in a language where it usually is. A clause, as in "the file is over 1 MiB". */
  unchecked?: string;
}

function skip(path: string, text: string, unchecked?: string): ChangeReview {
  const nothing = { symbols: { added: [], removed: [], changed: [] } };
  return unchecked && languageFor(path, text)?.checksSyntax ? { ...nothing, unchecked } : nothing;
}

export const tooLargeToReview = (path: string, firstLine: string) => skip(path, firstLine, "the file is over 1 MiB");

/** What an edit did to a file's symbols, and the syntax error that it brought in. Never fails. */
export async function reviewChange(
  outliner: Outliner,
  { path, before = "", after, signal }: Change,
): Promise<ChangeReview> {
  if (!languageFor(path, after) || before === after) return skip(path, after);
  if ([before, after].some((text) => Buffer.byteLength(text) > MAX_REVIEWED_BYTES))
    return tooLargeToReview(path, after);
  try {
    return await outliner.compare(path, before, after, signal);
  } catch (error) {
    return skip(path, after, signal?.aborted ? "the call was aborted" : messageOf(error).replace(/\.$/, ""));
  }
}
