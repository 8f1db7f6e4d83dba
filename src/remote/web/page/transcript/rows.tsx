// The body of a tool call: numbered rows, a diff, or a command's output. Lines wrap, and no hash is shown.
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../base/plural.ts";
import { escapeLine } from "../../../../text/escape.ts";
import { stripTerminalCodes } from "../../../../text/terminal.ts";
import type { StoredBlock } from "./temporary.ts";
import { markWords, parseDiffLine, printable } from "./temporary.ts";

/** How many lines show at first, and how many more at each press. */
const [FIRST_LINES, LAST_LINES, MORE_LINES] = [24, 12, 500];

function useLimit(size: number, first: number, noun: string): [number, ComponentChild] {
  const [limit, setLimit] = useState(first);
  const more = size > limit && (
    <button type="button" class="quiet" onClick={() => setLimit(limit + MORE_LINES)}>
      {plural(size - limit, noun)}
    </button>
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
  const isChange = (at: number) => /^[-+]/.test(lines[at] ?? "");
  const isNear = (at: number) => isChange(at - 1) || isChange(at) || isChange(at + 1);
  const kept = lines.flatMap((line, at) => (isNear(at) ? line : isNear(at - 1) ? "" : []));
  return kept.slice(kept[0] === "" ? 1 : 0, kept.at(-1) === "" ? -1 : undefined);
}

/** `lines` are in Pi's display form: a sign, a line number and the text. */
export function Diff({ lines: all }: { lines: string[] }) {
  const [isWhole, setIsWhole] = useState(false);
  const lines = isWhole ? all : nearChanges(all);
  const [limit, more] = useLimit(lines.length, FIRST_LINES, "more line");
  const rows = lines.slice(0, limit).map((line) => parseDiffLine(escapeLine(line)));
  markWords(rows);
  return (
    <div class="listing">
      {rows.map(({ sign, number, text, words }, index) => {
        const Change = sign === "+" ? "ins" : "del";
        const own = words?.filter(({ added, removed }) => (sign === "+" ? !removed : !added));
        const parts = own?.map(({ added, removed, value }, at) =>
          added || removed ? <mark key={at}>{value}</mark> : value,
        );
        return (
          <Row key={index} kind={{ "+": "added", "-": "removed" }[sign] ?? ""} number={`${number.trim()} ${sign}`}>
            {sign === " " ? number ? text : "…" : <Change>{parts ?? text}</Change>}
          </Row>
        );
      })}
      {more ||
        (lines.length < all.length - 1 && (
          <button type="button" class="quiet" onClick={() => setIsWhole(true)}>
            More context
          </button>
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
