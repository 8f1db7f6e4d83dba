// The body of a tool call: numbered rows, a diff, or a command's output.
import { useState } from "preact/hooks";
import { isEssential, isFileName } from "../../../../render/diff-lines.ts";
import { printable } from "../../../../render/fields.ts";
import type { StoredBlock } from "../../../../report/stored.ts";
import { escapeLine } from "../../../../text/escape.ts";
import { stripTerminalCodes } from "../../../../text/terminal.ts";
import { languageOf } from "../code/colours.tsx";
import { diffLines, Listing, useLimit } from "../code/listing.tsx";
import { Button } from "../parts.tsx";

/** How many lines show at first. */
const [FIRST_LINES, LAST_LINES] = [24, 12];

/** `path` is the file that the rows are of, if there is only one. */
export function Blocks({ blocks, path = "" }: { blocks: StoredBlock[]; path?: string }) {
  const lines = blocks.flatMap(({ kind, lines, firstLine }) =>
    lines.map((text, at) => ({
      kind: `is-${kind}`,
      text: escapeLine(stripTerminalCodes(text)),
      ...(firstLine !== undefined && { number: firstLine + at, language: languageOf(path) }),
    })),
  );
  return <Listing lines={lines} first={FIRST_LINES} />;
}

/** The changes with one line around each, and an empty line for each gap between them. */
function nearChanges(lines: string[]): string[] {
  const kept = lines.flatMap((line, at) => (isEssential(lines, at) ? line : isEssential(lines, at - 1) ? "" : []));
  const isEdge = (line?: string) => line === undefined || isFileName(line);
  return kept.filter((line, at) => line !== "" || !(isEdge(kept[at - 1]) || isEdge(kept[at + 1])));
}

export function Diff({ lines: all, path }: { lines: string[]; path: string }) {
  const [isWhole, setIsWhole] = useState(false);
  const lines = isWhole ? all : nearChanges(all);
  return (
    <Listing lines={diffLines(lines, path)} first={FIRST_LINES}>
      {lines.length < all.length - 1 && (
        <Button look="quiet" onClick={() => setIsWhole(true)}>
          More context
        </Button>
      )}
    </Listing>
  );
}

/** The end of an output, which is where a command says how it went. */
export function Output({ text }: { text: string }) {
  const lines = printable(text).trimEnd().split("\n");
  const [limit, more] = useLimit(lines.length, LAST_LINES, "earlier line");
  return (
    <div class="listing">
      {more}
      <pre>{lines.slice(-limit).join("\n") || "(no output)"}</pre>
    </div>
  );
}
