import { messageOf } from "../base/tool-error.ts";
import { languageFor } from "../languages/index.ts";
import type { Comparison } from "./compare.ts";
import type { Outliner } from "./outliner.ts";

/** An edit waits for its review, and a larger file would make it wait for seconds. */
const MAX_BYTES = 1024 * 1024;

export interface Change {
  path: string;
  /** `undefined` for a new file. */
  before: string | undefined;
  after: string;
  signal?: AbortSignal;
}

export interface Review extends Comparison {
  /** Why the syntax was not checked, in a language where it usually is. A clause, as in "the file is over 1 MiB". */
  unchecked?: string;
}

/** What an edit did to a file's symbols, and the syntax error that it brought in. Never fails. */
export async function reviewChange(outliner: Outliner, { path, before = "", after, signal }: Change): Promise<Review> {
  const nothing = { symbols: { added: [], removed: [], changed: [] } };
  const language = languageFor(path, after);
  if (!language || before === after) return nothing;
  const skip = (unchecked: string) => (language.checksSyntax ? { ...nothing, unchecked } : nothing);
  if ([before, after].some((text) => text.length > MAX_BYTES || Buffer.byteLength(text) > MAX_BYTES)) {
    return skip("the file is over 1 MiB");
  }
  try {
    return await outliner.compare(path, before, after, signal);
  } catch (error) {
    return skip(signal?.aborted ? "the call was aborted" : messageOf(error).replace(/\.$/, ""));
  }
}
