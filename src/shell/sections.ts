// Which lines of a chained command's output came from which of its parts. Nothing marks them, so we go by evidence.
import type { CommandLine, CommandPart } from "./command.ts";
import type { Filter, Frame } from "./filter.ts";
import { markLines, type Shape } from "./shapes.ts";

/** A part of a command, and what is known of its output. With no filter and no shape, it may print anything. */
export interface Speaker {
  part: CommandPart;
  filters: Filter[];
  shape?: Shape;
  frames: Frame[];
  /** Its frame is that of a tool which it starts, and more may follow. */
  relays: boolean;
}

/** Lines, and every speaker that may have printed one of them. */
export interface Section {
  speakers: Speaker[];
  lines: string[];
}

const isBlank = (line: string) => line.trim() === "";
const printsAnything = ({ filters, shape, part }: Speaker) =>
  !part.echoed && !shape && (filters.length === 0 || filters.some((filter) => filter.quotesContent));

/** Cuts at what `echo` printed, where its text stands exactly as often as it was echoed. */
function cutAtEchoes({ speakers, lines }: Section): Section[] {
  const markerOf = ({ part }: Speaker) =>
    // If the echo may not have run, a bare rule such as `---` could be anyone's.
    part.marker && (part.certain || /\p{L}/u.test(part.marker)) ? part.marker : undefined;
  const places = new Map<Speaker, number>();
  for (const marker of new Set(speakers.flatMap((speaker) => markerOf(speaker) ?? []))) {
    const echoes = speakers.filter((speaker) => markerOf(speaker) === marker);
    // Output that lacks its last line break runs into the marker.
    const found = lines.flatMap((line, index) => (line.endsWith(marker) ? [index] : []));
    if (found.length !== echoes.length || found.some((index) => lines[index] !== marker)) continue;
    for (const [nth, echo] of echoes.entries()) places.set(echo, found[nth] ?? 0);
  }
  const sections: Section[] = [];
  let [first, start] = [0, 0];
  for (const [index, speaker] of speakers.entries()) {
    const place = places.get(speaker);
    if (place === undefined) continue;
    if (place < start) return [{ speakers, lines }];
    sections.push({ speakers: speakers.slice(first, index), lines: lines.slice(start, place) });
    [first, start] = [index, place];
  }
  return [...sections, { speakers: speakers.slice(first), lines: lines.slice(start) }];
}

/** Where the one run of neighbouring lines that match starts and ends. Undefined if there is none, or several. */
function findOnce(lines: string[], pattern: RegExp): { start: number; end: number } | undefined {
  const start = lines.findIndex((line) => pattern.test(line));
  if (start === -1) return undefined;
  let end = start + 1;
  while (end < lines.length && pattern.test(lines[end] ?? "")) end++;
  return lines.some((line, index) => index >= end && pattern.test(line)) ? undefined : { start, end };
}

const follows = (later: CommandPart | undefined, part: CommandPart): boolean =>
  later !== undefined && (later.follows === part || follows(later.follows, part));

/** The lines of one speaker, by its frame. An end that stays unknown is undefined. */
function locate({ speakers }: Section, index: number, lines: string[]): { start?: number; end?: number } | undefined {
  const speaker = speakers[index];
  if (!speaker?.part.intact || speaker.part.redirected) return undefined;
  const [before, after] = [speakers.slice(0, index), speakers.slice(index + 1)];
  for (const { opens, closes } of speaker.frames) {
    // A frame that opens the output is its own, however many come after, unless another part may have run without it.
    const top = lines.findIndex((line) => !isBlank(line));
    const comesFirst = index === 0 && (speaker.part.certain || after.every(({ part }) => follows(part, speaker.part)));
    const last = comesFirst && opens?.test(lines[top] ?? "") ? lines.findIndex((line) => closes.test(line)) : -1;
    const next = lines.findIndex((line, at) => at > top && opens?.test(line));
    if (last > top && (next === -1 || next > last) && !speaker.relays && after.some(printsAnything))
      return { start: top, end: last + 1 };

    const start = opens && findOnce(lines, opens)?.start;
    if (start === undefined) continue;
    const end = findOnce(lines, closes)?.end;
    if (end !== undefined && end <= start) continue;
    if (![...before, ...after].some(printsAnything)) return { start, end: speaker.relays ? undefined : end };

    // Another part may be printing an old log of this very tool. But a tool that surely ran has printed something,
    // so a whole frame is its own if it lies at an edge of the output that no such part can reach.
    if (end === undefined || !speaker.part.certain) continue;
    const leads = !before.some(printsAnything) && lines.slice(0, start).every(isBlank);
    const trails = !after.some(printsAnything) && lines.slice(end).every(isBlank);
    if (leads || trails) return { start, end };
  }
  return undefined;
}

function cutAtFrames(section: Section, maxLineLength: number): Section[] {
  const { speakers, lines } = section;
  if (speakers.filter(({ part }) => !part.echoed).length < 2) return [section];
  const taken = markLines(lines, speakers);
  const candidates = lines.map((line, index) => (taken[index] || line.length > maxLineLength ? "" : line.trimEnd()));
  for (const index of speakers.keys()) {
    const { start, end } = locate(section, index, candidates) ?? {};
    if (start === undefined || (index === 0 && end === undefined)) continue;
    const last = end === undefined ? speakers.length : index + 1;
    return [
      { speakers: speakers.slice(0, index), lines: lines.slice(0, start) },
      { speakers: speakers.slice(index, last), lines: lines.slice(start, end) },
      { speakers: speakers.slice(last), lines: lines.slice(end ?? lines.length) },
    ].flatMap((piece) => cutAtFrames(piece, maxLineLength));
  }
  return [section];
}

/** Divides the output as finely as the evidence allows. The sections' lines, in order, are the whole of it. */
export function divide(whole: Section, { inOrder }: CommandLine, maxLineLength: number): Section[] {
  if (!inOrder) return [whole];
  return cutAtEchoes(whole)
    .flatMap((section) => cutAtFrames(section, maxLineLength))
    .filter(({ lines }) => lines.length > 0);
}
