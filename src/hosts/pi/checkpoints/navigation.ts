// When the conversation goes to another point, the files can go with it.
import { setTimeout as sleep } from "node:timers/promises";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { type PromptRun, promptsOf, runIn, runsOf } from "../../../checkpoint/runs.ts";
import { escapeLine } from "../../../text/escape.ts";
import { tell } from "../warn.ts";
import { offerRestore, type RestoreOffer } from "./offer.ts";
import { ownChangesOn } from "./own-changes.ts";
import type { UndoScene } from "./scene.ts";
import { describeGaps } from "./wording.ts";

/** The point that the conversation has left. */
export interface Departure {
  branch: SessionEntry[];
  /** All of its session's. */
  entries: SessionEntry[];
}

const REDRAW_MS = 50;

/** A `return` only brought the files in line with its branch, and is no part of it. */
function onlyIn(these: PromptRun[], those: PromptRun[]): PromptRun[] {
  const ids = new Set(those.map(({ id }) => id));
  return these.filter(({ id, restore }) => !ids.has(id) && restore !== "return");
}

/** There are checkpoints only before and after a run, so one that the move cuts in two stays whole. */
function remarksOnCut(from: SessionEntry[], to: SessionEntry[], all: SessionEntry[]): string[] {
  const kept = new Set(to.map(({ id }) => id));
  const left = from.filter(({ id }) => !kept.has(id));
  const end = left.findIndex(runIn);
  const run = left[end] && runIn(left[end]);
  const isCut = left.slice(0, end).some((entry) => entry.type === "message" && entry.message.role === "toolResult");
  const prompt = promptsOf(to, all).find(({ runs }) => runs.some(({ id }) => id === run?.id));
  if (!prompt || !isCut || run?.before === run?.after) return [];
  return [`The files keep all changes of prompt ${prompt.number}. /hashline undo takes them back.`];
}

/** Never throws, since nothing waits for it. */
export async function offerToFollow(scene: UndoScene, { branch: from, entries }: Departure): Promise<void> {
  const { context, keeper, signal } = scene;
  try {
    // Pi first draws the conversation anew, which would wipe out what we say.
    await sleep(REDRAW_MS, undefined, { signal });
    const to = context.sessionManager.getBranch();
    const [runs, others] = [runsOf(from, entries), runsOf(to, entries)];
    const [back, forth, remarks] = [onlyIn(runs, others), onlyIn(others, runs), remarksOnCut(from, to, entries)];
    const offer: RestoreOffer = {
      kind: "return",
      back,
      forth,
      runs,
      remarks,
      ownChanges: ownChangesOn(from),
      question: "Put the files back to that point too?",
      done: "Put the files back",
      news: "The user went to this point of the conversation, and put the files back to it.",
    };
    const gaps = back.length + forth.length > 0 ? await offerRestore(scene, offer, await keeper.take()) : [];
    if (typeof gaps === "string") return;
    const lines = [...describeGaps(gaps), ...remarks];
    if (lines.length > 0 && !signal.aborted) tell(context, lines.join("\n"));
  } catch (error) {
    if (!signal.aborted) tell(context, escapeLine(`The files stay as they are, since ${messageOf(error)}.`), "warning");
  }
}
