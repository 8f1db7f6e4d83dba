// One replacement in every file of a glob or a folder.

import { setImmediate as breathe } from "node:timers/promises";
import { plural } from "../../../base/plural.ts";
import { ToolError, throwIfAborted } from "../../../base/tool-error.ts";
import { applySplices } from "../../../change/splice.ts";
import { type Block, warning } from "../../../report/blocks.ts";
import { listFiles } from "../../../search/files/list.ts";
import { assertWritable } from "../../../text/safe-write.ts";
import { inForm, type NotebookForm, usualForm } from "../../../workspace/notebooks.ts";
import type { Outcome, ToolContext } from "../../../workspace/tool.ts";
import { statExisting } from "../../shared/existing-path.ts";
import { searchWarnings } from "../../shared/search-listing.ts";
import { Draft } from "../draft.ts";
import { knowledgeOf } from "../losses.ts";
import { hasRange, type Operation } from "../operations.ts";
import { type EditFields, type FileReport, outcomeOfMany, placedHunks, reportFile } from "../report.ts";
import { type Selection, withoutWorktrees } from "../selection.ts";
import { createFinder, describeMiss } from "./replace.ts";
import { patchesToSplices, type TextPatch } from "./replace-text.ts";
import { Rewrites } from "./rewrites.ts";
import { SyntaxSieve } from "./syntax-sieve.ts";

const MAX_SEARCHED_FILES = 20_000;
const MAX_CHANGED_FILES = 200;
const MAX_REVIEWED_FILES = 30;

const tooMany = (cause: string) =>
  new ToolError("invalid-argument", cause, {
    hint: "Name a smaller folder or a narrower glob, and go on part by part.",
  });

export async function editMany(
  operations: Operation[],
  selection: Selection,
  context: ToolContext,
  form: NotebookForm = usualForm(context.turn),
): Promise<Outcome<EditFields>> {
  const { files, signal } = context;
  const { root, glob, shown, absolute } = selection;
  const ranged = operations.find(hasRange);
  if (ranged)
    throw new ToolError(
      "invalid-edit-variant",
      `Item ${ranged.item} keeps to some lines, but ${shown} is no one file.`,
      {
        hint: "Name the file, or leave out the symbol and the anchors.",
      },
    );
  await statExisting(root, files);
  const { files: listed, problems } = await listFiles({ root: root.absolute, glob, signal });
  const { paths, worktrees } = withoutWorktrees(listed, root.absolute);
  const skipped = worktrees.map((folder) => `${files.show(folder)} is another git worktree, and was left out.`);
  problems.unshift(...skipped);
  if (paths.length > MAX_SEARCHED_FILES)
    throw tooMany(`${shown} holds ${paths.length} files, and a call looks at up to ${MAX_SEARCHED_FILES}.`);

  const drafts = new Map<string, Draft>();
  const unmatched = new Set(operations);
  const rewrites = new Rewrites();
  const bySyntax = operations.filter(({ fields }) => fields.match === "syntax");
  const sieves = new Map(bySyntax.map((operation) => [operation, new SyntaxSieve(operation, selection)]));
  for (const [at, name] of paths.entries()) {
    if (at % 50 === 0) await breathe();
    throwIfAborted(signal);
    let draft: Draft;
    try {
      const open = files.load(inForm(files.locate(name), form, files));
      if (open.isBinary || drafts.has(open.path.real)) continue;
      draft = new Draft(open, context);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      problems.push(error.message);
      continue;
    }
    const [find, patches] = [createFinder(operations, draft), [] as TextPatch[][]];
    for (const operation of operations) {
      const sieve = sieves.get(operation);
      if (sieve && !(await sieve.mayMatch(draft))) continue;
      try {
        patches.push(await find(operation));
        sieve?.ranIn(draft);
        if (patches.at(-1)?.length) unmatched.delete(operation);
      } catch (error) {
        // Among many kinds of file, a syntax pattern is code in only some.
        if (!sieve || !(error instanceof ToolError) || !["unknown-language", "invalid-pattern"].includes(error.code))
          throw error;
        problems.push(`${draft.path.shown} was left as it is: ${error.message}`);
      }
    }
    if (draft.replacements === 0) continue;
    if (draft.open.stats) assertWritable(draft.path, draft.open.stats);
    for (const splice of patchesToSplices(draft.file, patches.flat())) draft.splices.push(splice);
    rewrites.add(draft, patches.flat());
    if (drafts.set(draft.path.real, draft).size > MAX_CHANGED_FILES)
      throw tooMany(`This would change over ${MAX_CHANGED_FILES} files, the limit for one call.`);
  }
  if (unmatched.size > 0) {
    const misses = [...unmatched]
      .slice(0, 5)
      .map((operation) => `${describeMiss(operation, `the ${plural(paths.length, "file")} of ${shown}`)}.`);
    throw new ToolError("text-not-found", [...misses, ...problems.slice(0, 3)].join("\n"), {
      hint: "Ignored and binary files are left out. Check the text and the path.",
    });
  }

  const reports: FileReport[] = [];
  const counts = [...drafts.values()].map(({ replacements }) => replacements);
  for (const draft of drafts.values()) {
    const { open, splices, warnings, foreign } = draft;
    const applied = applySplices(open.version, splices);
    const details = { named: false, foreign, knowledge: knowledgeOf(draft, applied) };
    const edited = { ...applied, open, blocks: placedHunks(applied), warnings, details };
    reports.push(await reportFile(edited, context, { review: reports.length < MAX_REVIEWED_FILES }));
  }
  const total = plural(
    counts.reduce((sum, count) => sum + count, 0),
    "replacement",
  );
  const summary = `${context.dryRun ? "Would make" : "Made"} ${total} in ${plural(drafts.size, "file")}:`;
  const lines = [...drafts.values()].map(({ path, replacements }) => `${path.shown}: ${replacements}`);
  const unchecked =
    drafts.size > MAX_REVIEWED_FILES
      ? [warning("syntax-unchecked", `The syntax was checked in only the first ${MAX_REVIEWED_FILES} files.`)]
      : [];
  const each = reports.map(({ fields }, at) => ({
    path: fields.path,
    summary: fields.summary,
    replacements: counts[at] ?? 0,
  }));
  const distinct = rewrites.report();
  const blocks: Block[] = [...distinct.blocks, { kind: "list", lines }, ...unchecked, ...searchWarnings(problems)];
  return outcomeOfMany(absolute, summary, reports, blocks, { files: each, rewrites: distinct.rewrites });
}
