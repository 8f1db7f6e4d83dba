// The files that differ since a prompt. The checkpoints and the session's entries say all, so no Pi is needed.
import { isUtf8 } from "node:buffer";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { piAgentFolder } from "../../../base/system.ts";
import { type ChangedFile, changesBetween, countChangedLines, patchOf } from "../../../checkpoint/changes.ts";
import { NoCheckpoint } from "../../../checkpoint/git.ts";
import { Recorder } from "../../../checkpoint/recorder.ts";
import { promptsOf, type StoredEntry } from "../../../checkpoint/runs.ts";
import { Store } from "../../../checkpoint/store.ts";
import type { Requests } from "../../protocol/frames.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { REVIEW_LIMITS, type ReviewedFile, type ReviewReplies } from "../../protocol/review.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { decode, projectOf, wholeLines } from "./files.ts";

const { entries: MAX_ENTRIES, textBytes, promptCharacters } = REVIEW_LIMITS;

/** One that is used again reads only what has changed. */
const recorders = new LRUCache<string, Recorder>({ max: 8, ttl: 600_000, ttlAutopurge: true, updateAgeOnGet: true });

function recorderFor(place: SessionPlace | undefined): Recorder {
  if (!place?.file) throw new NoCheckpoint("this session is not stored");
  const [root, folder] = [projectOf(place), dirname(place.file)];
  const key = `${root}\0${folder}`;
  // As the session's own recorder does, or the session's file would show as a change.
  const except = [join(piAgentFolder(), "sessions"), folder, place.file];
  const recorder = recorders.get(key) ?? new Recorder(new Store(root), { except });
  recorders.set(key, recorder);
  return recorder;
}

function describe({ before, after, ...names }: ChangedFile, lines: ReviewedFile["lines"]): ReviewedFile {
  const hasNewMode = before && after && before.mode !== after.mode && !before.isLink && !after.isLink;
  const modes: ReviewedFile["modes"] = hasNewMode ? [before.mode, after.mode] : undefined;
  return { ...names, before: before?.blob, after: after?.blob, lines, modes, isLink: (after ?? before)?.isLink };
}

async function compare(recorder: Recorder, from: string) {
  const { store } = recorder;
  // Throws if it is gone, before the project is read for nothing.
  store.load(from);
  const now = await recorder.take();
  const [{ files, uncovered }, counts] = await Promise.all([
    changesBetween(store, from, now),
    countChangedLines(store, from, now),
  ]);
  return {
    files: files.slice(0, MAX_ENTRIES).map((file) => describe(file, counts.get(file.path))),
    uncovered: uncovered.slice(0, MAX_ENTRIES),
    more: Math.max(0, files.length - MAX_ENTRIES) + Math.max(0, uncovered.length - MAX_ENTRIES),
  };
}

function explain(error: unknown): string {
  if (error instanceof NoCheckpoint) return `The files cannot be compared, since ${error.message}.`;
  throw error;
}

/** With no `number`, since the last prompt that changed anything. */
export async function listChanges(
  branch: StoredEntry[],
  place: SessionPlace | undefined,
  number?: number,
): Promise<ReviewReplies["changes"]> {
  const all = promptsOf(branch);
  const prompts = all
    .filter(({ checkpoint }) => checkpoint)
    .map(({ number, text, runs, undone }) => ({
      number,
      text: text.slice(0, promptCharacters).toWellFormed(),
      changed: runs.some(({ before, after }) => before !== after),
      undone,
    }));
  const since = number ?? (prompts.findLast(({ changed }) => changed) ?? prompts.at(-1))?.number;
  const nothing = { prompts, since, files: [], uncovered: [], more: 0 };
  // Where checkpoints are turned off, none is taken here either.
  if (since === undefined) return nothing;
  try {
    const from = all[since - 1]?.checkpoint;
    if (!from) throw new NoCheckpoint(`prompt ${since} has no checkpoint`);
    return { ...nothing, ...(await compare(recorderFor(place), from)) };
  } catch (error) {
    return { ...nothing, problem: explain(error) };
  }
}

async function patchBetween(store: Store, blobs: (string | undefined)[]): Promise<string | undefined> {
  const sides: ChangedFile["before"][] = [];
  const contents = await store.readBlobs(blobs.filter((blob) => blob !== undefined));
  for (const given of blobs) {
    const bytes = (given && contents.shift()) || Buffer.alloc(0);
    const text = decode(bytes);
    if (text === undefined) return undefined;
    // Git would take UTF-16 for binary, and pass on a code page's bytes as they are.
    const blob = isUtf8(bytes) ? given : await store.writeBlob(Buffer.from(text));
    sides.push(blob ? { blob, mode: 0, isLink: false } : undefined);
  }
  const patch = await patchOf(store, { path: "", kind: "changed", before: sides[0], after: sides[1] });
  return patch === "" || patch.startsWith("@@") ? patch : undefined;
}

export async function diffOf(place: SessionPlace | undefined, { before, after }: Requests["diff"]["fields"]) {
  const patch = await patchBetween(new Store(projectOf(place)), [before, after]).catch((error) => {
    throw new Rejection("NO_CHECKPOINT", explain(error));
  });
  const cut = Buffer.byteLength(patch ?? "") > textBytes;
  return { patch: patch && cut ? wholeLines(Buffer.from(patch).toString("utf8", 0, textBytes)) : patch, cut };
}
