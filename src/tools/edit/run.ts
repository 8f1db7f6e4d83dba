import { lazy } from "../../base/lazy.ts";
import { ToolError } from "../../base/tool-error.ts";
import { applySplices } from "../../change/splice.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { InputOf } from "../define.ts";
import type { edit } from "./declaration.ts";
import type { Draft } from "./draft.ts";
import { knowledgeOf, objectToLosses } from "./losses.ts";
import { reviewPlacements } from "./new-text.ts";
import { type Operation, parseOperations, shapeError } from "./operations.ts";
import { type Plan, planEdit } from "./plan.ts";
import { type Edited, type EditFields, type FileReport, outcomeOf, placedHunks, reportFile } from "./report.ts";
import { forgetLeftovers, withLeftovers } from "./retry.ts";
import { selectionOf } from "./selection.ts";

const loadUndo = lazy(() => import("./undo/undo.ts"));
const loadManyFiles = lazy(() => import("./replace/many-files.ts"));
const loadEntries = lazy(() => import("./move/entries.ts"));
const loadNeeds = lazy(() => import("./move/needs.ts"));

const replacesAll = ({ kind, fields }: Operation) => kind === "replace" && fields.all === true;

async function apply(draft: Draft, named: boolean, moves: boolean): Promise<Edited> {
  const { open, splices, warnings, foreign } = draft;
  const applied = applySplices({ ...open.version, file: draft.file }, splices);
  const details = { named, foreign, knowledge: knowledgeOf(draft, applied), ...(moves && { moves }) };
  return {
    ...applied,
    open,
    blocks: placedHunks(applied),
    shown: applied.placements.filter(({ splice }) => splice.origin !== "spacing").map(({ placed }) => placed),
    warnings: [...warnings, ...(await objectToLosses(draft, applied)), ...reviewPlacements(draft, applied)],
    details,
  };
}

async function report({ target, sources }: Plan, context: ToolContext): Promise<Outcome<EditFields>> {
  const moves = [...sources.keys()].some(({ splices }) => splices.length > 0);
  const edited = await apply(target, true, moves);
  const others: FileReport[] = [];
  for (const [source, spans] of sources) {
    const left = await apply(source, false, moves);
    if (source.splices.length > 0) others.push(await reportFile(left, context));
    else edited.warnings.push(...left.warnings);
    edited.warnings.push(...(await (await loadNeeds()).warnOfNeeds(source, left.after, target, edited.after, spans)));
  }
  return outcomeOf(edited, await reportFile(edited, context), others, context);
}

export async function run(input: InputOf<typeof edit>, context: ToolContext): Promise<Outcome<EditFields>> {
  const { files, policy } = context;
  const path = files.resolve(input.path);
  if (!input.retry) forgetLeftovers(path, context);
  const given = parseOperations(input.edits, policy);
  const { operations, warnings } = input.retry
    ? withLeftovers(given, path, context)
    : { operations: given, warnings: [] };
  if (operations.length === 0) throw shapeError("edits holds no operation.", policy.lenient);

  const selection = selectionOf(input.path, files);
  const whole = operations.find(({ kind }) => kind === "undo" || kind === "move_file" || kind === "delete_file");
  if (whole && operations.length > 1)
    throw new ToolError("invalid-edit-variant", `${whole.kind} stands beside other operations.`, {
      hint: `Send it in a call of its own.${whole.kind === "undo" ? " Repeat that call to go further back." : ""}`,
    });
  if (whole?.kind === "undo") return (await loadUndo()).undoLast(path, selection, context);
  if (whole) return (await loadEntries()).planEntry(whole, path, context);
  if (selection && operations.every(replacesAll))
    return (await loadManyFiles()).editMany(operations, selection, context, input.notebook);
  if (selection && policy.lenient && (!selection.glob || input.path.includes("*"))) {
    const [code, what] = selection.glob
      ? (["file-not-found", "a glob"] as const)
      : (["path-is-directory", "a folder"] as const);
    throw new ToolError(code, `${selection.shown} is ${what}.`, {
      hint: "Name a file. Only replace with all:true goes through many.",
    });
  }
  const plan = await planEdit(operations, path, context, input.notebook);
  plan.target.warnings.push(...warnings);
  return report(plan, context);
}
