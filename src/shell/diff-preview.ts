// A diff past the guard's limits. It is no log: no line of it matters more than another, and its files matter most.
import { plural } from "../base/plural.ts";
import { bytesOf, exceeds, type GuardLimits, preview } from "./guard.ts";

/** Lines by index. */
interface Span {
  start: number;
  end: number;
}

interface FileDiff extends Span {
  name: string;
  added: number;
  removed: number;
  /** Where each hunk ends. */
  hunkEnds: number[];
  /** Where the part that is shown ends. */
  shownEnd: number;
}

const HEADER =
  /^(?:index |--- |\+\+\+ |(?:old|new|deleted) (?:file )?mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files )/;
const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** With more stretches of other text than this, as in `git log -p`, the output is not one diff. */
const MAX_OTHER_PARTS = 4;
/** Of the limits: for what other commands printed, and for the list of files. */
const SHARES = { other: 0.35, list: 0.5 };
const MAX_TITLE_CHARS = 600;

/** A hunk is followed by its counts, so that the next command's output is not taken for more of it. */
function fileAt(lines: string[], start: number): FileDiff {
  const title = (lines[start] ?? "").slice(0, MAX_TITLE_CHARS);
  const name = /^diff --git \w\/(.*) \w\/\1$/.exec(title)?.[1] ?? title.replace(/^diff (?:-\S+ )+/, "");
  const file: FileDiff = { name, start, end: start + 1, shownEnd: start, added: 0, removed: 0, hunkEnds: [] };
  const next = () => lines[file.end] ?? "";
  while (HEADER.test(next())) file.end++;
  for (let hunk = HUNK.exec(next()); hunk; hunk = HUNK.exec(next())) {
    let [old, fresh] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
    for (file.end++; next().startsWith("\\") || (old + fresh > 0 && /^[-+ ]/.test(next())); file.end++) {
      const [sign] = next();
      if (sign === "-" || sign === " ") old--;
      if (sign === "+" || sign === " ") fresh--;
      if (sign === "-") file.removed++;
      if (sign === "+") file.added++;
    }
    file.hunkEnds.push(file.end);
  }
  return file;
}

function partsOf(lines: string[]): (FileDiff | Span)[] {
  const parts: (FileDiff | Span)[] = [];
  for (let at = 0; at < lines.length; at = parts.at(-1)?.end ?? lines.length) {
    const last = parts.at(-1);
    if (/^diff -(?!-cc|-combined)/.test(lines[at] ?? "")) parts.push(fileAt(lines, at));
    else if (last && !("name" in last)) last.end++;
    else parts.push({ start: at, end: at + 1 });
  }
  return parts;
}

function entryOf({ name, added, removed, start, end, shownEnd }: FileDiff): string {
  const cut = shownEnd === end ? "" : `, ${shownEnd === start ? "at" : "the rest at"} lines ${shownEnd + 1}-${end}`;
  return `${name} +${added} -${removed}${cut}`;
}

/** The list of files, then whole hunks while there is room. Undefined if no diff is much of `text`. */
export function previewDiff(text: string, limits: GuardLimits): string | undefined {
  if (!/^diff -/m.test(text)) return undefined;
  const lines = text.replace(/\n$/, "").split("\n");
  const parts = partsOf(lines);
  const files = parts.filter((part) => "name" in part);
  const others = parts.filter((part) => !("name" in part));
  const linesIn = (spans: Span[]) => spans.reduce((sum, { start, end }) => sum + end - start, 0);
  if (others.length > MAX_OTHER_PARTS || linesIn(files) < Math.min(linesIn(others), limits.maxLines / 2))
    return undefined;

  const room = { lines: limits.maxLines, bytes: limits.maxBytes };
  const take = (some: string[], floor = 0) => {
    const bytes = bytesOf(some.join("\n")) + 1;
    const fits = room.lines - some.length >= floor * limits.maxLines && room.bytes - bytes >= floor * limits.maxBytes;
    if (fits) [room.lines, room.bytes] = [room.lines - some.length, room.bytes - bytes];
    return fits;
  };
  const total = (field: "added" | "removed") => files.reduce((sum, file) => sum + file[field], 0);
  const title = `[Diff of ${plural(files.length, "file")}, +${total("added")} -${total("removed")}. What has line numbers is not shown below:]`;
  const unlisted = (count: number) =>
    `[${plural(count, "more file")}, from line ${(files.at(-count)?.start ?? 0) + 1}]`;
  if (!take([title, unlisted(files.length).padEnd(60)], SHARES.list)) return undefined;

  // Room is kept for the longer form of each entry.
  const firstOver = files.findIndex((file) => !take([entryOf({ ...file, shownEnd: file.end + 1 })], 1 - SHARES.list));
  const listed = firstOver === -1 ? files : files.slice(0, firstOver);
  const share = SHARES.other / others.length;
  const small = {
    ...limits,
    maxLines: Math.floor(limits.maxLines * share),
    maxBytes: Math.floor(limits.maxBytes * share),
  };
  const previews = new Map(
    others.map((span) => {
      const whole = lines.slice(span.start, span.end).join("\n");
      return [span, exceeds(whole, small) ? preview(whole, small, span.start, lines.length) : whole];
    }),
  );
  for (const shown of previews.values()) if (!take(shown.split("\n"))) return undefined;

  // Small files first, so that a generated one cannot crowd out the rest.
  for (const file of listed.toSorted((a, b) => a.end - a.start - (b.end - b.start)))
    for (const end of file.hunkEnds.length > 0 ? file.hunkEnds : [file.end]) {
      if (!take(lines.slice(file.shownEnd, end))) break;
      file.shownEnd = end;
    }

  const list = [title, ...listed.map(entryOf), ...(firstOver === -1 ? [] : [unlisted(files.length - firstOver)])];
  return parts
    .flatMap((part) =>
      "name" in part
        ? [...(part === files[0] ? list : []), ...lines.slice(part.start, part.shownEnd)]
        : (previews.get(part) ?? []),
    )
    .join("\n");
}
