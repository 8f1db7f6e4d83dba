// `/hashline undo` and `/hashline redo`.
import { listSome } from "../../../base/quote.ts";
import { NoCheckpoint } from "../../../checkpoint/git.ts";
import type { RestorePlan } from "../../../checkpoint/plan.ts";
import { promptsOf, runsOf, undoneAmong } from "../../../checkpoint/runs.ts";
import type { Changed } from "../../../ledger/events.ts";
import { escapeText } from "../../../text/escape.ts";
import { openChanges } from "../../../tools/edit/undo/own-changes.ts";
import { tell } from "../warn.ts";
import { nameOfChange } from "./note.ts";
import { offerRestore, type RestoreOffer, tellModel } from "./offer.ts";
import { filesIn, ownChangesOn, takeBack } from "./own-changes.ts";
import type { UndoScene } from "./scene.ts";
import { listUncovered, namePrompt, noSuchPrompt, onlyOurTools, quotePrompt } from "./wording.ts";

const NOTHING_LEFT = "No change of this session is left to take back.";

function historyOf({ context: { sessionManager } }: UndoScene) {
  const [branch, all] = [sessionManager.getBranch(), sessionManager.getEntries()];
  return { prompts: promptsOf(branch, all), runs: runsOf(branch, all), ownChanges: ownChangesOn(branch) };
}

/** With no checkpoint, the ledger takes back our own tools' changes. `events` are the oldest first. */
async function undoOwn(
  scene: UndoScene,
  events: Changed[],
  history: Changed[],
  question: string,
  reason: string,
): Promise<void> {
  const { state, context, signal } = scene;
  const workspace = await state.openWorkspace(context);
  const namesOf = (some: Changed[]) => listSome(filesIn(some, workspace, "back").map(nameOfChange), 20);
  const names = namesOf(events);
  if (!context.hasUI)
    return tell(
      context,
      `Nothing was undone, since there is nobody to ask. It would take back the last changes to ${names}.`,
    );
  if (!(await context.ui.confirm(question, `${names}\n${onlyOurTools(reason)}`, { signal })))
    return reportDeclined(scene, "declined");
  const results = await takeBack(events, history, workspace);
  tell(
    context,
    escapeText(results.map(({ text }) => text).join("\n")),
    results.every(({ ok }) => ok) ? "info" : "warning",
  );
  const taken = results.flatMap(({ ok, events }) => (ok ? events : []));
  if (taken.length > 0) tellModel(scene, `The user took back your last changes to ${namesOf(taken)}.`);
}

function reportDeclined({ context, signal }: UndoScene, outcome: "done" | "declined"): void {
  if (outcome === "declined" && !signal.aborted && context.hasUI) tell(context, "Nothing was changed.");
}

const onlyUncovered = (what: string, uncovered: RestorePlan["uncovered"]) =>
  `${what} changed only what is not covered: ${listUncovered(uncovered)}`;

/** With no number, it is the last prompt of which any change is left. */
export async function undo(scene: UndoScene, number: number | undefined): Promise<void> {
  const { context, keeper } = scene;
  const { prompts, runs, ownChanges } = historyOf(scene);
  const named = prompts[(number ?? 0) - 1];
  if (number !== undefined && !named) return tell(context, noSuchPrompt(number, prompts), "warning");
  const undone = undoneAmong(runs);
  const history = ownChanges.map(({ event }) => event);
  const open = new Set(openChanges(history));
  const remarks: string[] = [];
  let hasSaidWhy = false;
  let now: Promise<string> | undefined;

  for (const prompt of named ? [named] : prompts.toReversed()) {
    // Named, it is tried again: a file may have been passed over the first time.
    const back = named && prompt.undone ? prompt.runs : prompt.runs.filter(({ id }) => !undone.has(id));
    let reason = `prompt ${prompt.number} has no checkpoint`;
    try {
      now ??= keeper.take();
      const offer: RestoreOffer = {
        kind: "undo",
        back,
        runs,
        ownChanges,
        remarks,
        question: `Undo ${namePrompt(prompt)}?`,
        done: `Undid prompt ${prompt.number}`,
        news: `The user took back your changes for the prompt ${quotePrompt(prompt)}.`,
      };
      const outcome = await offerRestore(scene, offer, await now);
      if (typeof outcome === "string") return reportDeclined(scene, outcome);
      if (outcome.length > 0) remarks.push(onlyUncovered(`Prompt ${prompt.number}`, outcome));
      if (
        prompt.checkpoint &&
        ownChanges.every((change) => change.run || change.prompt !== prompt.number || !open.has(change.event))
      )
        continue;
    } catch (error) {
      if (!(error instanceof NoCheckpoint)) throw error;
      reason = error.message;
    }
    const events = ownChanges
      .filter((change) => change.prompt === prompt.number && open.has(change.event) && !undone.has(change.run ?? ""))
      .map(({ event }) => event);
    if (events.length > 0 && named) return undoOwn(scene, events, history, `Undo ${namePrompt(prompt)}?`, reason);
    const ofReply = events.filter(({ reply }) => reply === events.at(-1)?.reply);
    if (events.length > 0) return undoOwn(scene, ofReply, history, "Take back the last reply's changes?", reason);
    if (!hasSaidWhy) remarks.push(onlyOurTools(reason));
    hasSaidWhy = true;
  }
  tell(context, [named ? `No change of prompt ${number} is left to take back.` : NOTHING_LEFT, ...remarks].join("\n"));
}

export async function redo(scene: UndoScene): Promise<void> {
  const { context, keeper } = scene;
  const { runs, ownChanges } = historyOf(scene);
  const undone = undoneAmong(runs);
  for (const run of runs.toReversed()) {
    if (!run.restore || run.restore === "redo" || undone.has(run.id)) continue;
    const offer: RestoreOffer = {
      kind: "redo",
      back: [run],
      runs,
      ownChanges,
      question: "Take back the last undo?",
      done: "Took back the undo",
      news: "The user reversed their undo, so the changes are there again.",
    };
    const outcome = await offerRestore(scene, offer, await keeper.take());
    if (typeof outcome === "string") return reportDeclined(scene, outcome);
  }
  tell(context, "No undo is left to take back.");
}
