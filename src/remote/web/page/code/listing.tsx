// Numbered lines of a file or a diff. They wrap, and no hash is shown.
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../base/plural.ts";
import { isFileName, type MarkedLine, readDiff } from "../../../../render/diff-lines.ts";
import { escapeLine } from "../../../../text/escape.ts";
import { Button } from "../parts.tsx";
import { type CodeLine, languageOf, useColours } from "./colours.tsx";

const MORE_LINES = 500;
const MAX_HANG = 12;
/** Of one line. A tool's rows are clipped a little sooner, and say so themselves. */
const MAX_CHARACTERS = 3000;

export interface Line extends CodeLine, Partial<Pick<MarkedLine, "parts">> {
  kind: string;
  number?: string | number;
}

/** What makes numbered lines buttons. */
export interface Quoting {
  has(line: Line): boolean;
  toggle(line: Line): void;
}

export function useLimit(size: number, first: number, noun: string): [number, ComponentChild] {
  const [limit, setLimit] = useState(first);
  const more = size > limit && (
    <Button look="quiet" onClick={() => setLimit(limit + Math.max(first, MORE_LINES))}>
      {plural(size - limit, noun)}
    </Button>
  );
  return [limit, more];
}

/** A line as it is safe, and quick, to show. */
export function displayed(text: string): string {
  if (text.length <= MAX_CHARACTERS) return escapeLine(text);
  return `${escapeLine(text.slice(0, MAX_CHARACTERS))}… (${plural(text.length - MAX_CHARACTERS, "more character")})`;
}

/** `lines` are in Pi's display form: a sign, a line number and the text. They are of `path`, or name their files. */
export function diffLines(lines: string[], path: string): Line[] {
  let language = languageOf(path);
  return readDiff(lines.map(displayed)).map(({ sign, number, parts }, at) => {
    const text = parts.map((part) => part.text).join("");
    const kind = { "+": "added", "-": "removed" }[sign] ?? "";
    if (number) return { kind, text, sign, number: number.trim(), parts, language };
    if (!isFileName(lines[at] ?? "")) return { kind: "is-gap", text: text.trim().replace("...", "…") || "…" };
    language = languageOf(text.trim());
    return { kind: "is-file", text: text.trim() };
  });
}

/** The rest of a wrapped line stands a little further in than its start, so that the code keeps its shape. */
const hangOf = ({ text }: Line) => Math.min(MAX_HANG, text.search(/[^ ]|$/) + 2);

interface ListingProps {
  lines: Line[];
  /** How many show until more are asked for. */
  first: number;
  quoting?: Quoting;
  /** Follows the last line. */
  children?: ComponentChild;
}

export function Listing({ lines, first, quoting, children }: ListingProps) {
  const [limit, more] = useLimit(lines.length, first, "more line");
  const shown = lines.slice(0, more && lines[limit - 1]?.kind === "is-file" ? limit - 1 : limit);
  const draw = useColours(shown);

  function drawLine({ sign, parts }: Line, at: number): ComponentChild {
    if (!parts || sign === " ") return draw(at);
    const Change = sign === "+" ? "ins" : "del";
    let end = 0;
    const words = parts.map(({ text, changed }) => {
      end += text.length;
      return changed ? <mark key={end}>{text}</mark> : draw(at, end - text.length, end);
    });
    return <Change>{words}</Change>;
  }

  const rows = shown.map((line, at) => {
    const { kind, number, sign } = line;
    const cells = (
      <>
        {number !== undefined && <span class="number">{sign ? `${number} ${sign}` : number}</span>}
        <span class="text" style={{ "--hang": number === undefined ? 0 : hangOf(line) }}>
          {drawLine(line, at)}
        </span>
      </>
    );
    if (!quoting || number === undefined)
      return (
        <div key={at} class={`row ${kind}`}>
          {cells}
        </div>
      );
    return (
      <Button key={at} look={`row ${kind}`} aria-pressed={quoting.has(line)} onClick={() => quoting.toggle(line)}>
        {cells}
      </Button>
    );
  });
  return lines.length === 0 ? null : (
    <div class="listing">
      {rows}
      {more || children}
    </div>
  );
}
