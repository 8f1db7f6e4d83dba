import { codePointName } from "../../../text/encoding.ts";
import { unescapeLine } from "../../../text/escape.ts";
import type { Span, TextFile } from "../../../text/text-file.ts";

export interface NearMiss {
  span: Span;
  /** Set when only whitespace or look-alike characters differ. */
  difference?: string;
}

const MAX_SEARCHED_BYTES = 8 * 1024 * 1024;

const LOOK_ALIKES = "‘’‚‛′“”„‟‐‑‒–—−аеорсухіјѕАВЕКМНОРСТХΑΒΕΖΗΙΚΜΝΟΡΤΥΧον";
const PLAIN_FORMS = `'''''""""------aeopcyxijsABEKMHOPCTXABEZHIKMNOPTYXov`;
const LOOK_ALIKE = new RegExp(`[${LOOK_ALIKES}]`, "g");
const INVISIBLE = /[^\S\n]|[\p{Cf}\x00-\x08\x0e-\x1f\x7f-\x9f]/gu;

/** Text as the eye takes it: no whitespace but line breaks, nothing invisible, look-alikes made plain. */
function plainForm(text: string): string {
  const plain = text.replace(LOOK_ALIKE, (char) => PLAIN_FORMS[LOOK_ALIKES.indexOf(char)] ?? char);
  return plain.replace(INVISIBLE, "").normalize("NFKD");
}

function nameOf(char: string): string {
  if (char === "\t") return "a tab";
  if (plainForm(char) !== "") return `the look-alike ${codePointName(char)} (${char})`;
  return `${/\s/.test(char) && char !== "\ufeff" ? "the special space" : "the invisible"} ${codePointName(char)}`;
}

function nameDifference(wanted: string, actual: string): string {
  const oddOneOut = (text: string, other: string) =>
    [...new Set(text)].find((char) => char !== " " && plainForm(char) !== char && !other.includes(char));
  const [inFile, inWanted] = [oddOneOut(actual, wanted), oddOneOut(wanted, actual)];
  if (inFile)
    return `the file has ${nameOf(inFile)} where old_text has ${inFile === "\t" ? "spaces or nothing" : "none"}`;
  if (inWanted)
    return `old_text has ${nameOf(inWanted)} where the file has ${inWanted === "\t" ? "spaces or nothing" : "none"}`;
  return "the spaces or tabs differ (indentation, or the end of a line)";
}

const wordsOf = (line: string) =>
  line
    .slice(0, 500)
    .toLowerCase()
    .match(/[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]/gu) ?? [];

/** The first line of the window that shares the most text with `wanted`, if any shares a fair part. */
function likeliestStart(lines: string[], wanted: string[]): number | undefined {
  const probes = wanted
    .map((line, offset) => ({ offset, words: new Set(wordsOf(line)), length: line.trim().length }))
    .sort((a, b) => b.length - a.length)
    .slice(0, 4);
  const weigh = (words: Iterable<string>) => [...words].reduce((sum, word) => sum + word.length, 0);
  const scores = new Map<number, number>();
  lines.forEach((line, index) => {
    const words = [...new Set(wordsOf(line))];
    for (const probe of probes) {
      const shared = weigh(words.filter((word) => probe.words.has(word)));
      if (shared * 3 < weigh(probe.words) || shared === 0) continue;
      const start = Math.max(0, index - probe.offset);
      scores.set(start, (scores.get(start) ?? 0) + shared - words.length / 100);
    }
  });
  return [...scores].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The lines that a failed `old_text` most likely meant. For showing only: nothing is ever replaced by likeness. */
export function findNearMiss(file: TextFile, oldText: string): NearMiss | undefined {
  if (file.bytes.length > MAX_SEARCHED_BYTES) return undefined;
  const text = file.decode();
  const wanted = oldText.replace(/\r?\n$/, "").split(/\r?\n/);
  const spanFrom = (start: number) => ({ start, end: Math.min(start + wanted.length, file.lineCount) });

  const escapedAt = unescapeLine(oldText) === oldText ? -1 : text.indexOf(unescapeLine(oldText));
  if (escapedAt !== -1) {
    const difference = "a row shows a control character as \\uXXXX, and old_text must hold the character itself";
    return { span: spanFrom(text.slice(0, escapedAt).split("\n").length - 1), difference };
  }

  const [haystack, needle] = [plainForm(text), plainForm(wanted.join("\n"))];
  const at = needle.trim() === "" ? -1 : haystack.indexOf(needle);
  if (at !== -1) {
    const span = spanFrom(haystack.slice(0, at).split("\n").length - 1);
    const actual = file.decode(span).replaceAll("\r\n", "\n");
    const onlyBreak = actual.includes(wanted.join("\n"));
    return {
      span,
      difference: onlyBreak ? "no line break follows it there" : nameDifference(wanted.join("\n"), actual),
    };
  }
  const start = likeliestStart(text.split(/\r?\n/), wanted);
  return start === undefined ? undefined : { span: spanFrom(start) };
}
