import { assertFits, OverlapError, type Splice } from "../../../change/splice.ts";
import { decodeText, encodeText, tryEncodeText } from "../../../text/encoding.ts";
import { fragment, type Span, type TextFile } from "../../../text/text-file.ts";

/** Byte offsets. Matching bytes, not decoded text, leaves invalid bytes on the same line as they are. */
export interface TextMatch {
  from: number;
  to: number;
}

export interface TextPatch extends TextMatch {
  text: string;
  item: number;
}

/** Tells if an offset starts a character: in double-byte encodings, half of one can look like ASCII. */
function createBoundaryCheck(file: TextFile): (offset: number) => boolean {
  if (file.encoding.name === "utf-8") return () => true;
  if (file.unit === 2) return (offset) => offset % 2 === 0;
  let known = 0;
  return (offset) => {
    const from = Math.max(known <= offset ? known : 0, file.start(file.lineAt(offset)));
    const decode = (start: number, end: number) => decodeText(file.bytes.subarray(start, end), file.encoding);
    if (decode(from, offset) + decode(offset, offset + 1) !== decode(from, offset + 1)) return false;
    known = offset;
    return true;
  };
}

export interface TextSearch {
  overlapping: boolean;
  limit: number;
  /** A match starts in one of these. */
  lines?: number[] | undefined;
  within?: Span | undefined;
  accepts?: ((match: TextMatch) => boolean) | undefined;
}

/** Every place where `text` stands, LF and CRLF counting as the same. */
export function findText(file: TextFile, text: string, search: TextSearch): TextMatch[] {
  const { overlapping, limit, lines, within = { start: 0, end: file.lineCount }, accepts } = search;
  const segments = text.split(/\r?\n/).map((segment) => tryEncodeText(segment, file.encoding));
  const [first, ...rest] = segments;
  if (!first || !rest.every((segment) => segment !== undefined)) return [];
  const bytes = file.bytes.subarray(0, file.start(within.end));

  /** Where the match ends if its first segment ends at `at`. */
  const matchRest = (start: number): number | undefined => {
    let [at, line] = [start, rest.length > 0 ? file.lineAt(start) : 0];
    for (const segment of rest) {
      if (at !== file.contentEnd(line) || file.ending(line) === "") return undefined;
      at = file.start(++line);
      if (!bytes.subarray(at, at + segment.length).equals(segment)) return undefined;
      at += segment.length;
    }
    return at;
  };
  let candidate = 0;
  const nextStart = (from: number): number => {
    for (; lines && candidate < lines.length; candidate++) {
      const line = lines[candidate] as number;
      const [start, end] = [Math.max(from, file.start(line)), file.contentEnd(line)];
      const at =
        first.length > 0 ? bytes.subarray(0, file.start(line + 1)).indexOf(first, start) : start <= end ? end : -1;
      if (at !== -1) return at;
    }
    if (lines) return -1;
    if (first.length > 0) return bytes.indexOf(first, from);
    const line = file.lineAt(from);
    const next = file.contentEnd(line) >= from ? line : line + 1;
    return next < file.lineCount ? file.contentEnd(next) : -1;
  };

  const startsCharacter = createBoundaryCheck(file);
  const matches: TextMatch[] = [];
  for (let from = nextStart(file.start(within.start)); from !== -1 && from < bytes.length && matches.length < limit; ) {
    const to = matchRest(from + first.length);
    const found = to !== undefined && to <= bytes.length && startsCharacter(from) && (accepts?.({ from, to }) ?? true);
    if (found) matches.push({ from, to });
    from = nextStart(found && !overlapping ? to : from + 1);
  }
  return matches;
}

export const WORD = String.raw`[\p{L}\p{N}_]`;
const [STARTS_WORD, ENDS_WORD] = [new RegExp(`^${WORD}`, "u"), new RegExp(`${WORD}$`, "u")];
export const wordEdgesOf = (text: string) => ({ starts: STARTS_WORD.test(text), ends: ENDS_WORD.test(text) });

/** Tells if `text` stands as a whole word at a place of a UTF-8 file, where no character is over four bytes. */
export function createWordCheck({ bytes }: TextFile, text: string): (match: TextMatch) => boolean {
  const { starts, ends } = wordEdgesOf(text);
  return ({ from, to }) =>
    !(starts && ENDS_WORD.test(bytes.toString("utf8", Math.max(0, from - 4), from))) &&
    !(ends && STARTS_WORD.test(bytes.toString("utf8", to, to + 4)));
}

export function linesOfMatch(file: TextFile, { from, to }: TextMatch): Span {
  return { start: file.lineAt(from), end: file.lineAt(Math.max(from, to - 1)) + 1 };
}

/** Lines that a replacement only quotes as context keep their bytes and their anchors. */
function withoutContext(file: TextFile, claim: Span, lines: TextFile, item: number): Splice {
  const same = (old: number, fresh: number) =>
    file.sameContent(old, lines, fresh) && (file.ending(old) === "") === (lines.ending(fresh) === "");
  let { start, end } = claim;
  const kept = { start: 0, end: lines.lineCount };
  for (; start < end && kept.start < kept.end && same(start, kept.start); start++) kept.start++;
  for (; start < end && kept.start < kept.end && same(end - 1, kept.end - 1); end--) kept.end--;
  const changed = kept.end - kept.start === lines.lineCount ? lines : fragment(lines.slice(kept), file.encoding);
  return { start, end, claim, lines: changed, item, origin: "replace" };
}

/** Turns replacements of text into replacements of whole lines. Several may share a line. */
export function patchesToSplices(file: TextFile, given: TextPatch[]): Splice[] {
  const patches = given.toSorted((a, b) => a.from - b.from);
  const splices: Splice[] = [];
  let size = file.bytes.length;
  for (let next = 0; next < patches.length; ) {
    const opening = patches[next] as TextPatch;
    const claim = linesOfMatch(file, opening);
    const parts: Buffer[] = [];
    let [copied, previous, lineOpen] = [file.start(claim.start), opening, false];
    for (
      let patch: TextPatch | undefined = opening;
      patch && file.lineAt(patch.from) < claim.end;
      patch = patches[++next]
    ) {
      const { start, end } = linesOfMatch(file, patch);
      if (patch.from < copied) throw new OverlapError(previous.item, patch.item, start + 1);
      let line = start;
      const text = patch.text.replace(/\r?\n/g, () => file.endingNear(Math.min(line++, end - 1)));
      const bytes = encodeText(text, file.encoding);
      size += bytes.length - (patch.to - patch.from);
      assertFits(size);
      parts.push(file.bytes.subarray(copied, patch.from), bytes);
      if (text !== "") lineOpen = !text.endsWith("\n");
      else if (patch.from > copied) lineOpen = patch.from > file.start(start);
      // A replacement that takes away a line break joins the next line on.
      claim.end = lineOpen && patch.to === file.start(end) ? Math.min(end + 1, file.lineCount) : end;
      [copied, previous] = [patch.to, patch];
    }
    parts.push(file.bytes.subarray(copied, file.start(claim.end)));
    splices.push(withoutContext(file, claim, fragment(Buffer.concat(parts), file.encoding), opening.item));
  }
  return splices;
}
