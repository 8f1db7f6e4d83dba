// The body of a tool call: numbered rows, a diff, or a command's output. Lines wrap, and no hash is shown.
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../base/plural.ts";
import { isEssential, isFileName, readDiff } from "../../../../render/diff-lines.ts";
import { printable } from "../../../../render/fields.ts";
import type { StoredBlock } from "../../../../report/stored.ts";
import { escapeLine } from "../../../../text/escape.ts";
import { stripTerminalCodes } from "../../../../text/terminal.ts";
import { Button } from "../parts.tsx";

/** How many lines show at first, and how many more at each press. */
const [FIRST_LINES, LAST_LINES, MORE_LINES] = [24, 12, 500];

function useLimit(size: number, first: number, noun: string): [number, ComponentChild] {
  const [limit, setLimit] = useState(first);
  const more = size > limit && (
    <Button look="quiet" onClick={() => setLimit(limit + MORE_LINES)}>
      {plural(size - limit, noun)}
    </Button>
  );
  return [limit, more];
}

function Row({ kind, number, children }: { kind: string; number?: string | number; children: ComponentChild }) {
  return (
    <div class={`row ${kind}`}>
      {number !== undefined && <span class="number">{number}</span>}
      <span class="text">{children}</span>
    </div>
  );
}

export function Blocks({ blocks }: { blocks: StoredBlock[] }) {
  const rows = blocks.flatMap(({ kind, lines, firstLine }) =>
    lines.map((text, at) => ({ kind, text, number: firstLine === undefined ? undefined : firstLine + at })),
  );
  const [limit, more] = useLimit(rows.length, FIRST_LINES, "more line");
  if (rows.length === 0) return null;
  return (
    <div class="listing">
      {rows.slice(0, limit).map(({ kind, text, number }, index) => (
        <Row key={index} kind={`is-${kind}`} number={number}>
          {escapeLine(stripTerminalCodes(text))}
        </Row>
      ))}
      {more}
    </div>
  );
}

/** The changes with one line around each, and an empty line for each gap between them. */
function nearChanges(lines: string[]): string[] {
  const kept = lines.flatMap((line, at) => (isEssential(lines, at) ? line : isEssential(lines, at - 1) ? "" : []));
  const isEdge = (line?: string) => line === undefined || isFileName(line);
  return kept.filter((line, at) => line !== "" || !(isEdge(kept[at - 1]) || isEdge(kept[at + 1])));
}

/** `lines` are in Pi's display form: a sign, a line number and the text. */
export function Diff({ lines: all }: { lines: string[] }) {
  const [isWhole, setIsWhole] = useState(false);
  const lines = isWhole ? all : nearChanges(all);
  const [limit, more] = useLimit(lines.length, FIRST_LINES, "more line");
  return (
    <div class="listing">
      {readDiff(lines.slice(0, more && isFileName(lines[limit - 1] ?? "") ? limit - 1 : limit).map(escapeLine)).map(
        ({ sign, number, parts }, index) => {
          const line = lines[index] ?? "";
          if (isFileName(line))
            return (
              <Row key={index} kind="is-file">
                {escapeLine(line.trim())}
              </Row>
            );
          const Change = sign === "+" ? "ins" : "del";
          const words = parts.map(({ text, changed }, at) => (changed ? <mark key={at}>{text}</mark> : text));
          return (
            <Row key={index} kind={{ "+": "added", "-": "removed" }[sign] ?? ""} number={`${number.trim()} ${sign}`}>
              {sign === " " ? number ? words : "…" : <Change>{words}</Change>}
            </Row>
          );
        },
      )}
      {more ||
        (lines.length < all.length - 1 && (
          <Button look="quiet" onClick={() => setIsWhole(true)}>
            More context
          </Button>
        ))}
    </div>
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
