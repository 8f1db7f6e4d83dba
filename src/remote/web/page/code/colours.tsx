import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { useLoaded } from "../hooks.ts";
import type { ColouredToken, colour } from "./highlight.ts";

export interface CodeLine {
  text: string;
  language?: string;
  /** In a diff. */
  sign?: string;
}

let highlighter: { colour: typeof colour } | undefined;

export async function loadColours(): Promise<void> {
  highlighter = await import("./highlight.ts");
}

/** The highlighter knows languages by their usual extensions, and a Makefile by its name. */
export const languageOf = (path: string) => /[^./\\]*$/.exec(path)?.[0];

/** Lines that follow each other are read together, each side of a diff by itself, so that a comment can span them. */
function colourAll(lines: CodeLine[]): Map<number, ColouredToken[]> {
  const tokens = new Map<number, ColouredToken[]>();
  const runs: number[][] = [];
  for (const [at, { language }] of lines.entries()) {
    if (language && language !== lines[at - 1]?.language) runs.push([]);
    if (language) runs.at(-1)?.push(at);
  }
  for (const run of runs) {
    for (const otherSide of run.some((at) => lines[at]?.sign === "-") ? "+-" : "-") {
      const side = run.filter((at) => lines[at]?.sign !== otherSide);
      const texts = side.map((at) => lines[at]?.text ?? "");
      const coloured = highlighter?.colour(texts, lines[run[0] ?? 0]?.language ?? "") ?? [];
      for (const [place, own] of coloured.entries()) if (own.length > 0) tokens.set(side[place] ?? -1, own);
    }
  }
  return tokens;
}

/** Gives a function that draws a line, or a stretch of it. Until the highlighter is there, that is plain text. */
export function useColours(lines: CodeLine[]) {
  const isMissing = !highlighter && lines.some(({ language }) => language);
  useLoaded(() => (isMissing ? loadColours() : undefined), [isMissing]);
  const tokens = useMemo(() => colourAll(lines), [highlighter, JSON.stringify(lines)]);
  return (line: number, from = 0, to = Infinity): ComponentChild => {
    let end = 0;
    return (tokens.get(line) ?? [{ text: lines[line]?.text ?? "" }]).map(({ text, scope }) => {
      const start = end;
      end += text.length;
      const shown = text.slice(Math.max(0, from - start), Math.max(0, to - start));
      return shown && scope ? <span class={scope}>{shown}</span> : shown;
    });
  };
}
