// From the operations of a call to splices of each file that it touches. Every fault is gathered, so that one retry can mend all.

import { lazy } from "../../base/lazy.ts";
import { ToolError } from "../../base/tool-error.ts";
import { assertApart, OverlapError, type Splice } from "../../change/splice.ts";
import type { Reference } from "../../ledger/locator.ts";
import type { OutlineSymbol } from "../../outline/types.ts";
import { Refusal } from "../../report/blocks.ts";
import { exists, type FilePath, isNotebook } from "../../text/paths.ts";
import { assertWritable } from "../../text/safe-write.ts";
import type { Span } from "../../text/text-file.ts";
import type { NotebookForm } from "../../workspace/notebooks.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { statExisting } from "../shared/existing-path.ts";
import { spanOfSymbol } from "../shared/structure.ts";
import { Draft } from "./draft.ts";
import { typedLines } from "./new-lines.ts";
import { newTextOf } from "./new-text.ts";
import { chooseForm } from "./notebook-form.ts";
import { assertOneRange, hasRange, isTransfer, missing, type Operation } from "./operations.ts";
import { refuseAnchors } from "./refusal.ts";
import { createFinder, textNotFound } from "./replace/replace.ts";
import { patchesToSplices, type TextPatch } from "./replace/replace-text.ts";
import { leave } from "./retry.ts";
import { findOne } from "./symbols.ts";

export interface Plan {
  target: Draft;
  /** The other files that lines are taken from, each with those lines. */
  sources: Map<Draft, Span[]>;
}

const MAX_FAULTS_SHOWN = 5;

const loadSymbolResult = lazy(() => import("./symbol-result.ts"));
const loadIndent = lazy(() => import("./indent/indent.ts"));
const loadTransfer = lazy(() => import("./move/transfer.ts"));

const placeOf = ({ fields }: Operation) => (fields.after_anchor ?? fields.anchor)?.trim().toLowerCase();

/** Lines can be moved or copied to a file that does not exist yet. Any other edit of one is a slip. */
function startsNewFile(operations: Operation[], path: FilePath): boolean {
  const adds = (operation: Operation) =>
    (isTransfer(operation) || operation.kind === "insert_after") && /^(?:0|end)$/.test(placeOf(operation) ?? "");
  return operations.every(adds) && operations.some(({ fields }) => fields.from_path) && !exists(path.real);
}

/** `path` itself or, for a notebook, the form of it that these operations mean. */
function formOf(
  path: FilePath,
  operations: Operation[],
  role: "target" | "source",
  context: ToolContext,
  form?: NotebookForm,
): FilePath {
  if (!isNotebook(path.absolute)) return path;
  const anchors = operations.flatMap(({ fields }) => [
    ...(role === "target" ? [fields.anchor, fields.after_anchor] : []),
    ...(role === "source" || fields.from_path === undefined ? [fields.start_anchor, fields.end_anchor] : []),
  ]);
  const oldTexts = operations.flatMap(({ fields }) => (!fields.match && fields.old_text) || []);
  return chooseForm(path, { form, anchors: anchors.filter((one) => one !== undefined), oldTexts }, context);
}

async function openTarget(
  operations: Operation[],
  path: FilePath,
  context: ToolContext,
  form?: NotebookForm,
): Promise<Draft> {
  const { files, policy, readTool } = context;
  if (!startsNewFile(operations, path)) assertWritable(path, await statExisting(path, files));
  const draft = new Draft(files.loadOrAbsent(formOf(path, operations, "target", context, form)), context);
  if (policy.lenient || !draft.locator.seen.awaitsRead) return draft;
  throw new ToolError("file-not-read", `${path.shown} has not been read since you last changed it.`, {
    hint: `Call ${readTool} on it, then retry.`,
  });
}

/** The draft of each `from_path`, by the name that the call gives it. */
async function openSources(operations: Operation[], target: Draft): Promise<Map<string | undefined, Draft>> {
  const { context } = target;
  const byName = new Map<string | undefined, Draft>([[undefined, target]]);
  for (const { kind, fields } of operations.filter(isTransfer)) {
    const path = context.files.resolve(fields.from_path ?? target.path.absolute);
    if (path.real !== target.path.real) {
      const stats = await statExisting(path, context.files);
      if (kind === "move_lines") assertWritable(path, stats);
    }
    const ofSource = () => operations.filter((one) => one.fields.from_path === fields.from_path);
    const draft =
      [...byName.values()].find((one) => one.path.real === path.real) ??
      new Draft(context.files.load(formOf(path, ofSource(), "source", context)), context);
    byName.set(fields.from_path, draft);
    if (draft === target || !draft.locator.seen.isEmpty || !context.policy.remembers) continue;
    // Path guards have not seen this file, so neither a result nor a refusal must become a way to read it.
    if (fields.symbol !== undefined) await context.screenRead({ path: path.shown }, []);
    else
      throw new ToolError("file-not-read", `This session has no record of ${path.shown}.`, {
        hint: "Read the lines to take from it, then retry.",
      });
  }
  return byName;
}

async function linesToReplace(
  operation: Operation,
  draft: Draft,
): Promise<(Span & { symbol?: OutlineSymbol }) | undefined> {
  const { kind, fields } = operation;
  if (kind === "set_line") return draft.range(operation, "anchor", "anchor");
  if (kind === "replace_lines") return draft.range(operation, "start_anchor", "end_anchor");
  if (kind === "insert_after") {
    const at = draft.after(operation, "anchor");
    return at === undefined ? undefined : { start: at, end: at };
  }
  if (fields.symbol === undefined) throw missing(operation, "symbol", "a string that is not empty");
  const { symbol } = await findOne(fields.symbol, draft);
  const span = draft.locator.symbol(fields.symbol, spanOfSymbol(symbol));
  return span && { ...span, symbol };
}

/** The lines that a `replace` or an `indent_lines` keeps to. Neither loses any, so a symbol need not have been shown. */
async function linesToWorkIn(operation: Operation, draft: Draft): Promise<Span | undefined> {
  const { symbol, anchor } = operation.fields;
  assertOneRange(operation);
  if (symbol !== undefined) return spanOfSymbol((await findOne(symbol, draft)).symbol);
  if (anchor !== undefined) return draft.range(operation, "anchor", "anchor");
  return draft.range(operation, "start_anchor", "end_anchor");
}

export async function planEdit(
  operations: Operation[],
  path: FilePath,
  context: ToolContext,
  form?: NotebookForm,
): Promise<Plan> {
  const target = await openTarget(operations, path, context, form);
  const byName = await openSources(operations, target);
  const drafts = [...new Set(byName.values())];
  const sources = new Map(drafts.slice(1).map((draft): [Draft, Span[]] => [draft, []]));
  const findPatches = createFinder(operations, target);
  const patches: TextPatch[][] = [];
  const [faults, misses, failed] = [[] as ToolError[], [] as ToolError[], new Map<Operation, "place" | "text">()];

  /** Tells if its anchors hold. */
  async function plan(operation: Operation): Promise<boolean> {
    if (operation.kind === "replace") {
      const within = hasRange(operation) ? await linesToWorkIn(operation, target) : undefined;
      if (hasRange(operation) && !within) return false;
      patches.push(await findPatches(operation, within));
      if (patches.at(-1)?.length === 0) throw textNotFound(operation, target, misses.length < MAX_FAULTS_SHOWN, within);
      return true;
    }
    if (operation.kind === "indent_lines") {
      const span = await linesToWorkIn(operation, target);
      if (span) (await loadIndent()).planIndent(operation, target, span);
      return span !== undefined;
    }
    if (isTransfer(operation)) {
      const source = byName.get(operation.fields.from_path) ?? target;
      const taken = await (await loadTransfer()).planTransfer(operation, source, target);
      sources.get(source)?.push(...(taken ?? []));
      return taken !== undefined;
    }
    const span = await linesToReplace(operation, target);
    const text = newTextOf(operation, target, span);
    if (!span) return false;
    const lines = typedLines(target.file, span, text, drafts[1]?.file);
    const splice: Splice = { start: span.start, end: span.end, lines, item: operation.item, origin: "typed" };
    target.splices.push(splice);
    if (span.symbol) target.symbolSplices.set(splice, span.symbol);
    return true;
  }

  // In an empty file the top is the end, and what goes to the top must still come first.
  for (const operation of operations.toSorted((a, b) => Number(placeOf(a) === "end") - Number(placeOf(b) === "end"))) {
    try {
      if (!(await plan(operation))) failed.set(operation, "place");
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === "aborted") throw error;
      (operation.kind === "replace" && error.code !== "invalid-edit-variant" ? misses : faults).push(error);
      failed.set(operation, /^(?:invalid-edit-variant|unencodable-text)$/.test(error.code) ? "text" : "place");
    }
  }

  if (target.symbolSplices.size > 0 && failed.size === 0) {
    const refused = await (await loadSymbolResult()).checkSymbolResults(target, target.symbolSplices);
    const items = new Set(refused.map(({ splice }) => splice.item));
    for (const { error } of refused) faults.push(error);
    for (const operation of operations) if (items.has(operation.item)) failed.set(operation, "text");
  }

  try {
    for (const splice of patchesToSplices(target.file, patches.flat())) target.splices.push(splice);
    for (const draft of drafts) {
      if (draft.departed.length > 0) (await loadTransfer()).closeGaps(draft);
      assertApart(draft.splices);
    }
  } catch (error) {
    if (!(error instanceof OverlapError)) throw error;
    misses.push(error);
    for (const operation of operations) if (error.items.includes(operation.item)) failed.set(operation, "text");
  }

  // One anchor can prove that a result has arrived which settles another.
  const { problems, basis, seen } = target.locator;
  if (problems.length > 0 && basis > seen.writtenAfter) {
    const proven = (file: FilePath) => Object.assign(context.seen(file), { writtenAfter: basis });
    return planEdit(operations, path, { ...context, seen: proven }, form);
  }

  const drift = drafts.filter(({ locator }) => locator.problems.length > 0).map(refuseAnchors);
  const [first, ...others] = [...faults.slice(0, MAX_FAULTS_SHOWN), ...drift, ...misses.slice(0, MAX_FAULTS_SHOWN)];
  if (!first) return { target, sources };
  const unnamed = Math.max(0, faults.length - MAX_FAULTS_SHOWN) + Math.max(0, misses.length - MAX_FAULTS_SHOWN);
  if (unnamed > 0) others.push(new ToolError(first.code, `${unnamed} more items fail too.`));
  const lineOf = (anchor: Reference) =>
    drafts.map(({ locator }) => locator.located.get(anchor)).find((index) => index !== undefined);
  throw Refusal.of([first, ...others], ...leave(path, operations, failed, lineOf, context));
}
