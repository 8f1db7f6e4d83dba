// One replacement in every file of a glob or a folder.

import { setImmediate as breathe } from "node:timers/promises";
import { plural } from "../../base/plural.ts";
import { ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { applySplices } from "../../change/splice.ts";
import { warning } from "../../report/blocks.ts";
import { listFiles } from "../../search/files.ts";
import { assertWritable } from "../../text/safe-write.ts";
import { inForm, type NotebookForm, usualForm } from "../../workspace/notebooks.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import { statExisting } from "../shared/existing-path.ts";
import { searchWarnings } from "../shared/search-listing.ts";
import { Draft } from "./draft.ts";
import { knowledgeOf } from "./losses.ts";
import type { Operation } from "./operations.ts";
import { createFinder, describeMiss, oldTextOf } from "./replace.ts";
import { patchesToSplices, type TextPatch } from "./replace-text.ts";
import { blocksOf, type EditFields, type FileReport, outcomeOfMany, reportFile } from "./report.ts";
import type { Selection } from "./selection.ts";

const MAX_SEARCHED_FILES = 20_000;
const MAX_CHANGED_FILES = 200;
const MAX_REVIEWED_FILES = 30;

const tooMany = (cause: string) =>
  new ToolError("invalid-argument", cause, {
    hint: "Name a smaller folder or a narrower glob, and go on part by part.",
  });

/** A syntax pattern costs a process a file, so it runs only where the pattern's longest name stands. */
function mayMatch(operation: Operation, { file }: Draft): boolean {
  if (operation.fields.match !== "syntax") return true;
  const names =
    oldTextOf(operation)
      .replace(/\$+[A-Z_\d]*/g, " ")
      .match(/\w+/g) ?? [];
  return file.decode().includes(names.sort((a, b) => b.length - a.length)[0] ?? "");
}

export async function editMany(
  operations: Operation[],
  { root, glob, shown, absolute }: Selection,
  context: ToolContext,
  form: NotebookForm = usualForm(context.turn),
): Promise<Outcome<EditFields>> {
  const { files, signal } = context;
  await statExisting(root, files);
  const { files: paths, problems } = await listFiles({ root: root.absolute, glob, signal });
  if (paths.length > MAX_SEARCHED_FILES)
    throw tooMany(`${shown} holds ${paths.length} files, and a call looks at up to ${MAX_SEARCHED_FILES}.`);

  const drafts = new Map<string, Draft>();
  const unmatched = new Set(operations);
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
    for (const operation of operations.filter((one) => mayMatch(one, draft))) {
      const found = await find(operation).catch((error) => {
        // Among many kinds of file, a syntax pattern is code in only some.
        if (operation.fields.match !== "syntax" || !["unknown-language", "invalid-pattern"].includes(error?.code))
          throw error;
        problems.push(`${draft.path.shown} was left as it is: ${error.message}`);
        return [];
      });
      if (found.length > 0) unmatched.delete(operation);
      patches.push(found);
    }
    if (draft.replacements === 0) continue;
    if (draft.open.stats) assertWritable(draft.path, draft.open.stats);
    for (const splice of patchesToSplices(draft.file, patches.flat())) draft.splices.push(splice);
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
    const edited = { ...applied, open, blocks: blocksOf(applied), warnings, details };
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
  const listed = reports.map(({ fields }, at) => ({
    path: fields.path,
    summary: fields.summary,
    replacements: counts[at] ?? 0,
  }));
  return outcomeOfMany(
    absolute,
    summary,
    reports,
    [{ kind: "list", lines }, ...unchecked, ...searchWarnings(problems)],
    listed,
  );
}
