import type { Version } from "../change/version.ts";
import { type WarningBlock, warning } from "../report/blocks.ts";
import type { Encoding } from "../text/encoding.ts";
import type { FilePath } from "../text/paths.ts";
import type { Span } from "../text/text-file.ts";
import type { FileChange } from "./tool.ts";

export function warnOfGuess({ shown }: FilePath, { name }: Encoding): WarningBlock {
  const example = JSON.stringify({ encodings: { [shown]: name } });
  return warning(
    "guessed-encoding",
    `${name} is only a guess for ${shown}; if it is wrong, so is this non-ASCII text. To name the encoding, put ${example} in .pi/hashline-readmap/settings.json and restart.`,
  );
}

function nonAsciiIn({ file }: Version, spans: Span[]): string[] {
  return spans.flatMap((span) => file.decode(span).match(/[^\x00-\x7f]+/g) ?? []);
}

/** Text that the changed lines held before gets its old bytes back, whatever the encoding really is. */
export function warnOfGuessedWrite({ path, before, after, changes, undoes }: FileChange): WarningBlock[] {
  if (!after.file.encoding.guessed || undoes) return [];
  const hunks = changes.hunks();
  const [old, fresh] = [hunks.map((hunk) => hunk.old), hunks.map((hunk) => hunk.fresh)];
  const known = new Set(nonAsciiIn(before, old));
  return nonAsciiIn(after, fresh).every((run) => known.has(run)) ? [] : [warnOfGuess(path, after.file.encoding)];
}
