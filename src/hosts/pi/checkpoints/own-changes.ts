// What the ledger knows of our own tools' changes. It serves where there is no checkpoint, or one leaves a file out.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { ChangeSet } from "../../../change/change-set.ts";
import { DIFF_TOO_LARGE, formatDiff, hunksWithin } from "../../../change/diff.ts";
import { ABSENT } from "../../../change/version.ts";
import type { ChangedFile } from "../../../checkpoint/changes.ts";
import { runIn } from "../../../checkpoint/runs.ts";
import type { Changed } from "../../../ledger/events.ts";
import { nextToUndo, openChanges } from "../../../tools/edit/undo/own-changes.ts";
import { undoAll } from "../../../tools/edit/undo/undo.ts";
import { TOOLS } from "../../../tools/index.ts";
import { runTool } from "../../../workspace/run.ts";
import type { ToolContext } from "../../../workspace/tool.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { timedEntries } from "../session/stored-events.ts";

export interface OwnChange {
  event: Changed;
  /** The number of the prompt that it followed. */
  prompt: number;
  /** The run that it belongs to, if that has checkpoints. */
  run: string | undefined;
}

/** Oldest first. */
export function ownChangesOn(branch: SessionEntry[]): OwnChange[] {
  const changes: OwnChange[] = [];
  let [prompt, run]: [number, string | undefined] = [0, undefined];
  for (const { entry, events } of timedEntries(branch)) {
    const mark = runIn(entry);
    if (mark) run = mark.after ? undefined : mark.id;
    if (entry.type === "message" && entry.message.role === "user") [prompt, run] = [prompt + 1, undefined];
    for (const event of events)
      if (event.type === "changed" && event.by !== "outside" && !event.derived) changes.push({ event, prompt, run });
  }
  return changes;
}

/** What the events did, or what taking them back does. Paths are as we show them. */
export function filesIn(events: Changed[], { files }: Workspace, way: "done" | "back"): ChangedFile[] {
  /** By a file's latest name: where it was at first and is at last, if it existed. */
  const spans = new Map<string, (string | undefined)[]>();
  for (const { key, entry, changes } of events) {
    const [from, to] = entry
      ? [entry.from, entry.to]
      : [changes.before, changes.after].map(([id]) => (id === ABSENT.id ? undefined : key));
    const [first] = spans.get(from ?? key) ?? [from];
    spans.delete(from ?? key);
    spans.set(key, [first, to]);
  }
  return [...spans.values()].flatMap((span): ChangedFile[] => {
    const [from, to] = (way === "done" ? span : span.toReversed()).map((path) => path && files.show(path));
    if (from && to && from !== to) return [{ path: to, oldPath: from, kind: "moved" }];
    const path = to ?? from;
    return path ? [{ path, kind: !from ? "added" : to ? "changed" : "deleted" }] : [];
  });
}

/** Takes back `events`, which are among `history`. Both are the oldest first. Gives what each call said. */
export async function takeBack(events: Changed[], history: Changed[], workspace: Workspace) {
  const results: { text: string; ok: boolean; events: Changed[] }[] = [];
  const chosen = new Set(events);
  for (let ownChanges = history; ; ) {
    const batch = nextToUndo(openChanges(ownChanges).filter((event) => chosen.has(event)));
    if (batch.length === 0) return results;
    const run = (_input: unknown, context: ToolContext) => undoAll(batch, { ...context, ownChanges });
    const { text, value } = await runTool({ ...TOOLS.edit, run }, { path: ".", edits: [] }, workspace, {
      turn: { audience: "script", asOf: workspace.ledger.now },
      confirms: true,
    });
    results.push({ text, ok: value.ok, events: batch.toReversed() });
    const done = new Set(batch);
    ownChanges = ownChanges.filter((event) => !done.has(event));
  }
}

/** A patch for each stretch of our changes to a file. What others changed in between is in none. */
export function patchesOf(changed: readonly Changed[], { files }: Workspace): string[] {
  return [
    ...Map.groupBy(
      changed.filter(({ entry }) => !entry),
      ({ key }) => key,
    ),
  ].flatMap(([key, events]) => {
    const stretches: ChangeSet[] = [];
    for (const changes of events.map((event) => ChangeSet.fromJSON(event.changes))) {
      const last = stretches.at(-1);
      if (last?.after.id === changes.before.id) stretches[stretches.length - 1] = last.compose(changes);
      else stretches.push(changes);
    }
    const path = { absolute: key, real: key, shown: files.show(key) };
    return stretches.map((changes) => {
      const [before, after] = [changes.before, changes.after].map(({ id }) => files.recall(path, id)?.file);
      if (!before || !after) return `${path.shown} was changed, but that content is no longer kept.\n`;
      const { patch, diff } = formatDiff(path.shown, before, after, hunksWithin(before, after, changes.hunks()));
      return patch || (diff && `${path.shown}: ${DIFF_TOO_LARGE}\n`);
    });
  });
}
