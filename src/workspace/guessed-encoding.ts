import type { Version } from "../change/version.ts";
import { type Objection, objection } from "../report/blocks.ts";
import type { Encoding } from "../text/encoding.ts";
import type { FilePath } from "../text/paths.ts";
import type { Span } from "../text/text-file.ts";
import type { FileChange } from "./tool.ts";

export function objectToGuess({ shown }: FilePath, { name }: Encoding): Objection {
  const example = JSON.stringify({ encodings: { [shown]: name } });
  const message = `${name} is only a guess for ${shown}; if it is wrong, so is this non-ASCII text. To name the encoding, put ${example} in .pi/hashline-readmap/settings.json and restart.`;
  return { ...objection("guessed-encoding", message, "Check that its non-ASCII text read right."), once: true };
}

const nonAsciiIn = ({ file }: Version, span?: Span) => file.decode(span).match(/[^\x00-\x7f]+/g) ?? [];

/** Text that the file held before gets its old bytes back, whatever the encoding really is. */
export function objectToGuessedWrite({ path, before, after, changes, undoes }: FileChange): Objection[] {
  if (!after.file.encoding.guessed || undoes) return [];
  const fresh = changes.hunks().flatMap((hunk) => nonAsciiIn(after, hunk.fresh));
  const known = new Set(fresh.length > 0 ? nonAsciiIn(before) : []);
  return fresh.every((run) => known.has(run)) ? [] : [objectToGuess(path, after.file.encoding)];
}
