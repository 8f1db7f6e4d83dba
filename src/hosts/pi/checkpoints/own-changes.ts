// What the ledger knows of our own tools' changes. It serves where there is no checkpoint, or one leaves a file out.
import { relative, sep } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { ChangeSet } from "../../../change/change-set.ts";
import { DIFF_TOO_LARGE, formatDiff, hunksWithin } from "../../../change/diff.ts";
import { gapAt } from "../../../checkpoint/checkpoint.ts";
import { runIn } from "../../../checkpoint/runs.ts";
import type { Store } from "../../../checkpoint/store.ts";
import type { Changed } from "../../../ledger/events.ts";
import { isWithin } from "../../../text/paths.ts";
import { openChanges, undoAll } from "../../../tools/edit/undo.ts";
import { TOOLS } from "../../../tools/index.ts";
import { runTool } from "../../../workspace/run.ts";
import type { ToolContext } from "../../../workspace/tool.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { timedEntries } from "../journal.ts";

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

/** The changes to the files that lie outside the project, or that one of the checkpoints leaves out. */
export function uncoveredAmong(events: Changed[], store: Store, ids: string[]): Changed[] {
  if (events.length === 0) return [];
  const checkpoints = [...new Set(ids)].map((id) => store.load(id));
  const isUncovered = (key: string) =>
    !isWithin(store.root, key) ||
    checkpoints.some((checkpoint) => gapAt(checkpoint, relative(store.root, key).replaceAll(sep, "/")));
  const keys = [...Map.groupBy(events, ({ key }) => key)]
    .filter(([key, ofFile]) => ofFile[0]?.changes.before[0] !== ofFile.at(-1)?.changes.after[0] && isUncovered(key))
    .map(([key]) => key);
  const chosen = new Set(keys);
  return events.filter(({ key }) => chosen.has(key));
}

export const namesOf = (events: Changed[], { files }: Workspace) =>
  [...new Set(events.map(({ key }) => key))].map((key) => files.show(key));

/** `events` are the latest first, and are chosen from `among`. */
export async function takeBack(events: Changed[], workspace: Workspace, among = workspace.ledger.ownChanges) {
  const run = (_input: unknown, context: ToolContext) => undoAll(events, { ...context, ownChanges: among });
  const { text, value } = await runTool({ ...TOOLS.edit, run }, { path: ".", edits: [] }, workspace, {
    turn: { audience: "script", asOf: workspace.ledger.now },
    confirms: true,
  });
  return { text, ok: value.ok };
}

/** Takes back every one of `events`, an earlier undo like any other change. Gives the refusal, if there is one. */
export async function takeBackAll(events: Changed[], workspace: Workspace): Promise<string | undefined> {
  for (let rest: Changed[] = events.map((event) => ({ ...event, undoes: undefined })); rest.length > 0; ) {
    // One call goes only so far back in a file.
    const latest = new Set(openChanges(rest));
    const { text, ok } = await takeBack([...latest], workspace, rest);
    if (!ok) return text;
    rest = rest.filter((event) => !latest.has(event));
  }
  return undefined;
}

/** A patch for each stretch of our changes to a file. What others changed in between is in none. */
export function patchesOf(changed: readonly Changed[], { files }: Workspace): string[] {
  return [...Map.groupBy(changed, ({ key }) => key)].flatMap(([key, events]) => {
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
