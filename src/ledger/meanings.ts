// Each time that an anchor was shown it stood for a line. This follows those lines to the present.
import { keyOf } from "../change/witness.ts";
import { hasLine, indexesOf, mergeSpans, withoutSpans } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import type { Anchor } from "./events.ts";
import { isStep, type Showing, type Step } from "./history.ts";
import type { Seen } from "./seen.ts";

/** What has become of a line. */
interface Fortune {
  /** One of our edits has replaced or deleted it, or it is lost: another change left it no witness. */
  fate: "kept" | "replaced" | "lost";
  /** Where it is now, or about where it stood. */
  index: number;
  /** It is there, or just one other line has taken its place. */
  isInPlace: boolean;
  /** The lines that a lost one may have become. They are for showing, and permit nothing. */
  likes: number[];
  /** The caller has since been shown what became of it. */
  isOutdated: boolean;
}

export interface Meaning extends Fortune {
  /** When it was shown, or 0 for a line that merely bears the number. */
  at: number;
  version: number;
  /** The call cannot have been written without that showing. */
  isSure: boolean;
  /** The caller may edit it. */
  permits: boolean;
}

export function startsLike(text: string, { start }: Anchor): boolean {
  return start === undefined || (start === "" ? text.trim() === "" : text.trimStart().startsWith(start));
}

function hashIn({ spans, event }: Showing, index: number): string | undefined {
  let offset = 0;
  for (const { start, end } of spans) {
    if (start <= index && index < end) return event.hashes.substr(3 * (offset + index - start), 3);
    offset += end - start;
  }
  return undefined;
}

/** For each change, the lines that it did not keep, by their text. */
const newLines = new WeakMap<Step, Map<number, number[]>>();

/** The new lines of a change that read like one which it lost. Undefined if the contents are no longer kept. */
function likesOf(step: Step, index: number, { recall }: Seen): number[] | undefined {
  const { before, after, kept } = step.changes;
  const [old, fresh] = [recall(before.id), recall(after.id)];
  if (!old || !fresh) return undefined;
  if (!newLines.has(step)) {
    const taken = mergeSpans(kept.map(({ to, length }) => ({ start: to, end: to + length })));
    const others = withoutSpans([{ start: 0, end: after.lineCount }], taken).flatMap(indexesOf);
    newLines.set(
      step,
      Map.groupBy(others, (other) => keyOf(fresh, other)),
    );
  }
  return newLines.get(step)?.get(keyOf(old, index)) ?? [];
}

const isSwapped = ({ changes }: Step, index: number) =>
  changes.hunks().some(({ old, fresh }) => hasLine([old], index) && old.end - old.start === fresh.end - fresh.start);

/** What has become of the line that stood at `index` after the entry at `position`. */
export function follow(seen: Seen, position: number, index: number): Fortune {
  let line: Fortune = { fate: "kept", index, isInPlace: true, likes: [], isOutdated: false };
  /** The places that a look has yet to show. */
  let pending = [index];
  let removal: { step: Step; index: number } | undefined;
  for (const entry of seen.entries.slice(position + 1)) {
    if (!isStep(entry)) {
      const { spans, event } = entry;
      if (line.isOutdated || !seen.isSure(entry)) continue;
      const isShown = (place: number) => hasLine(spans, Math.min(place, event.version.lineCount - 1));
      if (event.as !== "glimpse") pending = pending.filter((place) => !isShown(place));
      line.isOutdated = pending.length === 0;
    } else if (removal && entry.restores === removal.step) {
      line = { ...line, fate: "kept", index: removal.index, isInPlace: true, likes: [] };
      [pending, removal] = [[line.index], undefined];
    } else {
      const { changes, event } = entry;
      const [from, { isKept, index }] = [line.index, changes.map(line.index)];
      const onward = (places: number[]) => places.map((place) => changes.map(place).index);
      line = {
        ...line,
        index,
        isInPlace: line.isInPlace && (isKept || isSwapped(entry, from)),
        likes: onward(line.likes),
      };
      pending = onward(pending);
      if (isKept || line.fate !== "kept") continue;
      removal = { step: entry, index: from };
      if (event.by === "edit") [line.fate, pending] = ["replaced", []];
      else {
        const likes = likesOf(entry, from, seen);
        [line.fate, line.likes] = ["lost", likes ?? []];
        pending = [index, ...(likes ?? indexesOf({ start: 0, end: changes.after.lineCount }))];
      }
    }
  }
  return line;
}

/** How much of an anchor's words a refusal stores. */
export const ASKED_CHARS = 80;

/** The lines that were shown under this anchor, the oldest first. One line may stand several times. */
export function meaningsOf(anchor: Anchor, seen: Seen, file: TextFile): Meaning[] {
  const index = anchor.line - 1;
  const isThis = ({ line, hash, start }: Anchor) =>
    line === anchor.line && hash === anchor.hash && start === anchor.start?.slice(0, ASKED_CHARS);
  const [meanings, unprinted]: [Meaning[], Meaning[]] = [[], []];
  let isRefused = false;
  for (const [position, view] of seen.entries.entries()) {
    if (isStep(view)) continue;
    const { at, version, spans, event } = view;
    const reaches = seen.reaches(view);
    isRefused ||= reaches && (event.asked?.anchors?.some(isThis) ?? false);
    const isAnswer = isRefused && reaches && event.as !== "glimpse";
    // Only a refusal with no rows, as in strict mode, leaves its question to the next look.
    if (event.asked && spans.length > 0) isRefused = false;
    const hash = hashIn(view, index);
    if (hash === undefined || (anchor.hash ?? hash) !== hash) continue;
    const line = follow(seen, position, index);
    const shownText = () => (line.fate === "kept" ? file.text(line.index) : seen.recall(event.version.id)?.text(index));
    const text = anchor.start === undefined ? "" : shownText();
    // A line whose text is no longer kept may have fitted. That keeps a meaning open, and must not end one.
    if (text !== undefined && !startsLike(text, anchor)) continue;
    if (isAnswer && text !== undefined) {
      for (const older of meanings) older.isOutdated = true;
      isRefused = false;
    }
    const isSure = text !== undefined && (isAnswer || seen.isSure(view));
    (seen.isAside(view) ? unprinted : meanings).push({
      ...line,
      at,
      version,
      isSure,
      permits: !seen.hasLeft(view),
    });
  }
  return meanings.length > 0 || anchor.hash === undefined ? meanings : unprinted;
}

/** The anchors with this hash that were delivered. */
export function anchorsWith(hash: string, { views }: Seen): Anchor[] {
  const indexes = views.flatMap(({ spans, event: { hashes } }) =>
    hashes.includes(hash) ? spans.flatMap(indexesOf).filter((_, at) => hashes.startsWith(hash, 3 * at)) : [],
  );
  return [...new Set(indexes)].map((index) => ({ line: index + 1, hash }));
}
