import { ToolError } from "../base/tool-error.ts";
import { formatSize, MAX_FILE_BYTES } from "../text/disk.ts";
import { encodeText } from "../text/encoding.ts";
import { type Span, TextFile } from "../text/text-file.ts";
import { ChangeSet, type Run } from "./change-set.ts";
import { type Version, versionOf } from "./version.ts";

/** Puts `lines` in place of the old lines `start` to `end`. */
export interface Splice extends Span {
  lines: TextFile;
  /** The operation's position in the call, from 1. */
  item: number;
  origin: "typed" | "replace" | "copied" | "spacing";
  /** For lines moved within the file, where they were: they keep their identity. */
  movedFrom?: number;
  /** It brings lines that the model has not been shown. */
  isUnseen?: boolean;
  /** The old lines that no other operation may change, where these are more than `start` to `end`. */
  claim?: Span;
}

/** A splice, and the lines that it became. */
export interface Placement {
  splice: Splice;
  placed: Span;
}

export interface Applied {
  after: Version;
  changes: ChangeSet;
  placements: Placement[];
}

export class OverlapError extends ToolError {
  readonly items: number[];

  constructor(first: number, second: number, line: number) {
    const who =
      first === second
        ? `Item ${first} overlaps itself`
        : `Items ${Math.min(first, second)} and ${Math.max(first, second)} overlap`;
    super("overlapping-edit", `${who} at line ${line}.`, {
      hint: "Every item refers to the file as it was before the call. Merge the two, or keep them apart.",
    });
    this.items = [first, second];
  }
}

export function assertFits(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new ToolError(
    "file-too-large",
    `The result would be over ${formatSize(MAX_FILE_BYTES)}, the limit for editing.`,
    {
      hint: "Make the change with a streaming program such as sed, or split the file.",
    },
  );
}

const inFileOrder = (a: Span, b: Span) => a.start - b.start || a.end - b.end;

export function assertApart(splices: Splice[]): void {
  let reach = { end: 0, item: 0 };
  for (const claim of splices
    .map(({ start, end, claim, item }) => ({ start, end, ...claim, item }))
    .sort(inFileOrder)) {
    if (claim.start < reach.end)
      throw new OverlapError(reach.item, claim.item, Math.max(1, Math.min(claim.start + 1, claim.end)));
    reach = claim;
  }
}

/** Joins runs of whole lines. Only the last line may lack an ending, and does so if `finalNewline` is false. */
function join(file: TextFile, runs: { source: TextFile; span: Span }[], finalNewline: boolean | undefined): TextFile {
  const parts = [file.bytes.subarray(0, file.encoding.bom)];
  assertFits(runs.reduce((sum, { source, span }) => sum + source.start(span.end) - source.start(span.start), 0));
  const starts = new Uint32Array(runs.reduce((sum, { span }) => sum + span.end - span.start, 1));
  let [size, line] = [file.encoding.bom, 0];
  for (const run of runs) {
    const { source, span } = run;
    const shift = size - source.start(span.start);
    for (let index = span.start; index < span.end; index++) starts[line++] = (source.starts[index] as number) + shift;

    const last = span.end - 1;
    const ended = source.ending(last) !== "";
    const wantsEnding = run === runs.at(-1) ? (finalNewline ?? ended) : true;
    // A blank last line exists only through its ending.
    const keepsEnding = wantsEnding || source.contentEnd(last) === source.start(last);
    const pieces = [
      source.bytes.subarray(source.start(span.start), keepsEnding ? source.start(span.end) : source.contentEnd(last)),
    ];
    if (wantsEnding && !ended) {
      // A bare LF would turn a CR at the end of the content into part of the ending.
      const endsInCr = source.unitAt(source.contentEnd(last) - source.unit) === 13;
      pieces.push(encodeText(endsInCr ? "\r\n" : file.endingNear(file.lineCount), file.encoding));
    }
    for (const piece of pieces) size += piece.length;
    parts.push(...pieces);
  }
  starts[line] = size;
  return new TextFile(Buffer.concat(parts, size), file.encoding, starts);
}

function changesNothing(file: TextFile, { start, end, lines, origin }: Splice): boolean {
  if (file.slice({ start, end }).equals(lines.bytes)) return true;
  // Typed lines always come with an ending, which an unended last line would not get.
  const unendedLast =
    origin === "typed" && end > start && lines.lineCount === end - start && file.ending(end - 1) === "";
  return (
    unendedLast && file.slice({ start, end }).equals(lines.bytes.subarray(0, lines.contentEnd(lines.lineCount - 1)))
  );
}

/** Applies all splices to one version at once. Inserts at one place keep their order. */
export function applySplices(before: Version, given: Splice[]): Applied {
  const { file } = before;
  assertApart(given);
  const splices = given.filter((splice) => !changesNothing(file, splice)).sort(inFileOrder);
  const runs: { source: TextFile; span: Span }[] = [];
  const placements: Placement[] = [];
  const kept: Run[] = [];
  let [from, to] = [0, 0];
  const keepUpTo = (end: number) => {
    if (end <= from) return;
    runs.push({ source: file, span: { start: from, end } });
    kept.push({ from, to, length: end - from });
    [from, to] = [end, to + end - from];
  };
  for (const splice of splices) {
    keepUpTo(splice.start);
    const count = splice.lines.lineCount;
    if (count > 0) runs.push({ source: splice.lines, span: { start: 0, end: count } });
    if (splice.movedFrom !== undefined) kept.push({ from: splice.movedFrom, to, length: count });
    from = Math.max(from, splice.end);
    placements.push({ splice, placed: { start: to, end: to + count } });
    to += count;
  }
  keepUpTo(file.lineCount);

  // A file keeps its final newline, or its lack of one, unless a text replacement says otherwise.
  const last = splices.at(-1);
  const asReplaced = last?.origin === "replace" && last.end === file.lineCount;
  const finalNewline = asReplaced ? undefined : file.lineCount === 0 || file.ending(file.lineCount - 1) !== "";
  const after = versionOf(join(file, runs, finalNewline), before);
  return { after, changes: new ChangeSet(before, after, kept), placements };
}
