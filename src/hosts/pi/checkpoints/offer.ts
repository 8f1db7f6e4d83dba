// Every restore goes this way: plan, ask, record, write, and tell the model.
import { isAbsolute } from "node:path";
import { itemsOf } from "../../../base/git.ts";
import { plural } from "../../../base/plural.ts";
import type { ChangedFile } from "../../../checkpoint/changes.ts";
import { upFrom } from "../../../checkpoint/checkpoint.ts";
import { runGit } from "../../../checkpoint/git.ts";
import { planRestore, type RestorePlan, type RestoreStep, type Winner } from "../../../checkpoint/plan.ts";
import { restore } from "../../../checkpoint/restore.ts";
import type { PromptRun } from "../../../checkpoint/runs.ts";
import { randomName } from "../../../checkpoint/store.ts";
import type { Changed } from "../../../ledger/events.ts";
import { escapeLine, escapeText } from "../../../text/escape.ts";
import { tell } from "../warn.ts";
import { followMoves, summarise } from "./note.ts";
import { filesIn, type OwnChange, takeBack } from "./own-changes.ts";
import type { UndoScene } from "./scene.ts";
import { uncoveredAmong } from "./uncovered.ts";
import { changesOf, describeGaps, describePlan, listPaths, MAX_NAMES, pathsOf } from "./wording.ts";

const NAMES_FOR_THE_MODEL = 30;
const CHOICES: Record<string, Winner | undefined> = {
  "Yes, but keep the later changes there": "later",
  "Yes, and overwrite the later changes there": "step",
  No: undefined,
};

export interface RestoreOffer {
  kind: NonNullable<PromptRun["restore"]>;
  /** The runs to take back, oldest first, and then those to make again. */
  back: PromptRun[];
  forth?: PromptRun[];
  /** Those of the branch that `back` is on. */
  runs: PromptRun[];
  ownChanges: OwnChange[];
  question: string;
  remarks?: string[];
  /** What the person and the model are told first. */
  done: string;
  news: string;
}

/** A restore, from the checkpoint that it starts at. `own` are the changes that the ledger takes back. */
interface Work {
  before: string;
  plan: RestorePlan;
  own: Changed[];
  ownFiles: ChangedFile[];
}

export function tellModel({ pi }: UndoScene, content: string): void {
  // It would otherwise go on as if its changes were there.
  pi.sendMessage({ customType: "hashline-undo", content, display: false }, { triggerTurn: false });
}

function stepsOf({ back, forth = [], runs }: RestoreOffer, now: string): RestoreStep[] {
  const endOf = (run: PromptRun) => run.after ?? runs[runs.indexOf(run) + 1]?.before ?? now;
  return [
    ...back.toReversed().map((run) => ({ from: endOf(run), to: run.before, since: run.at })),
    ...forth.map(({ before, after = before }) => ({ from: before, to: after })),
  ].filter(({ from, to }) => from !== to);
}

const fingerprintOf = ({ files, folders, conflicts }: RestorePlan) =>
  JSON.stringify([[...files], [...folders], conflicts]);

/** What neither the checkpoints nor the ledger cover. */
function gapsOf({ plan, ownFiles }: Work): string[] {
  const ownNames = pathsOf(ownFiles);
  const places = new Set([...ownNames].flatMap((name) => (isAbsolute(name) ? [] : [...upFrom(name)])));
  const rest = plan.uncovered.filter(({ path }) => !ownNames.has(path));
  return describeGaps(rest.map((gap) => (places.has(gap.path) ? { ...gap, path: `the rest of ${gap.path}` } : gap)));
}

async function ask({ context, signal }: UndoScene, question: string, offer: RestoreOffer, work: Work) {
  const { plan, ownFiles } = work;
  const isCutShort = offer.back.some(({ after }) => !after);
  const lines = [
    ...describePlan(plan, ownFiles),
    ...gapsOf(work),
    ...(offer.remarks ?? []),
    ...(isCutShort ? ["Pi stopped before this ended, so the list may hold later changes too."] : []),
  ];
  const { hasUI, ui } = context;
  if (!hasUI)
    return void tell(context, ["Nothing was changed, since there is nobody to ask:", question, ...lines].join("\n"));
  if (plan.conflicts.length === 0)
    return (await ui.confirm(question, lines.join("\n"), { signal })) ? "later" : undefined;
  const clash = `Later changes touch the same lines in: ${listPaths(plan.conflicts)}`;
  return CHOICES[(await ui.select([question, ...lines, clash].join("\n"), Object.keys(CHOICES), { signal })) ?? "No"];
}

/** The index is the user's, so it stays. A commit would then bring back what was just undone. */
async function noteStaged(cwd: string, changes: ChangedFile[]): Promise<string[]> {
  const question = ["diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD", "--"];
  // It fails in a folder that is no repository, or has no commit.
  const answer = await runGit(question, { cwd, asUser: true }).catch(() => undefined);
  const restored = pathsOf(changes);
  const staged = (answer ? itemsOf(answer.output) : []).filter((path) => restored.has(path));
  return staged.length > 0
    ? [`git still has staged changes (git restore --staged drops them): ${listPaths(staged)}`]
    : [];
}

async function carryOut(
  scene: UndoScene,
  { kind, back, done, news }: RestoreOffer,
  work: Work,
  winner: Winner,
): Promise<void> {
  const { state, context, keeper } = scene;
  const { before, plan, own } = work;
  const workspace = await state.openWorkspace(context);
  // Stored first, so that a restore which is cut short can be finished or taken back.
  const run: PromptRun = { id: randomName(), at: Date.now(), before, restore: kind, undoes: back.map(({ id }) => id) };
  keeper.storeRun(run);
  // The ledger goes first, since a folder can be removed only once it is empty.
  const results = await takeBack(own, own, workspace);
  const failures = await restore(keeper.store, plan);
  const after = await keeper.take().catch(() => undefined);
  if (after) keeper.storeRun({ ...run, after });

  const failed = new Set(failures.map(({ path }) => path));
  const refusals = results.filter(({ ok }) => !ok);
  const refused = new Set(refusals.flatMap(({ events }) => events));
  const missed = filesIn([...refused], workspace, "back");
  const taken = filesIn(
    own.filter((event) => !refused.has(event)),
    workspace,
    "back",
  );
  const changes = changesOf(plan, taken).filter(({ path }) => !failed.has(path));
  await followMoves(scene, changes);
  const kept = winner === "later" ? plan.conflicts : [];
  const left = [
    ...(kept.length > 0 ? [`Later changes were kept in: ${listPaths(kept)}`] : []),
    ...gapsOf(work),
    ...failures.slice(0, MAX_NAMES).map(({ path, reason }) => escapeLine(`Not restored: ${path} (${reason})`)),
    ...(failures.length > MAX_NAMES ? [`… and ${failures.length - MAX_NAMES} more`] : []),
    ...(refused.size > 0 ? [`Not restored: ${listPaths(missed.map(({ path }) => path))}`] : []),
  ];
  const summary = changes.length > 0 ? ` Files ${summarise(changes, NAMES_FOR_THE_MODEL)}.` : "";
  tellModel(scene, [news + summary, ...left].join("\n"));
  const way = kind === "redo" ? "" : " /hashline redo takes this back.";
  const report = [
    `${done}: ${plural(changes.length, "file")}.${way}`,
    ...left,
    ...(kind === "redo" ? [] : await noteStaged(keeper.store.root, changes)),
    ...refusals.map(({ text }) => escapeText(text)),
  ];
  tell(context, report.join("\n"), refused.size + failures.length > 0 ? "warning" : "info");
}

/**
 * `now` is a checkpoint that was just taken. Where there is nothing to do, it gives what changed but is not covered.
 * It throws `NoCheckpoint` only while it has changed nothing.
 */
export async function offerRestore(
  scene: UndoScene,
  offer: RestoreOffer,
  now: string,
): Promise<"done" | "declined" | RestorePlan["uncovered"]> {
  const { state, context, keeper, signal } = scene;
  const { store } = keeper;
  const [steps, ids] = [stepsOf(offer, now), new Set(offer.back.map(({ id }) => id))];
  const events = offer.ownChanges.filter(({ run }) => run && ids.has(run)).map(({ event }) => event);
  if (steps.length + events.length === 0) return [];
  const own = uncoveredAmong(events, store, [now, ...steps.flatMap(({ from, to }) => [from, to])]);
  const ownFiles = filesIn(own, await state.openWorkspace(context), "back");
  const workFrom = async (before: string, winner: Winner): Promise<Work> => ({
    before,
    plan: await planRestore(store, before, steps, winner),
    own,
    ownFiles,
  });

  let [shown, question] = [await workFrom(now, "later"), offer.question];
  for (;;) {
    const { files, folders, conflicts, uncovered } = shown.plan;
    if (files.size + folders.size + conflicts.length + own.length === 0) return uncovered;
    const winner = signal.aborted ? undefined : await ask(scene, question, offer, shown);
    if (!winner || signal.aborted) return "declined";
    const changed = await keeper.alone(async () => {
      const before = await keeper.take();
      const work = before === shown.before ? shown : await workFrom(before, "later");
      if (fingerprintOf(work.plan) !== fingerprintOf(shown.plan)) return work;
      return carryOut(scene, offer, winner === "later" ? work : await workFrom(before, winner), winner);
    });
    if (!changed) return "done";
    [shown, question] = [changed, `The files changed while you decided. ${offer.question}`];
  }
}
