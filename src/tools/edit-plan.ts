import { ToolError } from "../base/tool-error.ts";
import type { Snapshot } from "../edit/ledger.ts";
import { Locator } from "../edit/locator.ts";
import type { Operation } from "../edit/operations.ts";
import { planSplices } from "../edit/plan.ts";
import { refuseAnchors, refuseStrictly } from "../edit/refusal.ts";
import { applySplices } from "../edit/splice.ts";
import { UTF8 } from "../text/encoding.ts";
import { exists, type FilePath } from "../text/paths.ts";
import { assertWritable } from "../text/safe-write.ts";
import { TextFile } from "../text/text-file.ts";
import { findSymbols } from "./edit-symbols.ts";
import { statExisting } from "./existing-path.ts";
import type { Call, Workspace } from "./workspace.ts";

/** Each `from_path` of a call that names another file. */
export type SourcePaths = Map<string, FilePath>;

export type EditPlan = Awaited<ReturnType<typeof planEdit>>;

function loadText(path: FilePath, workspace: Workspace) {
  const { stats, snapshot } = workspace.load(path);
  if (snapshot) return { stats, snapshot };
  throw new ToolError("binary-file", `${path.shown} is a binary file.`, {
    hint: "Change it with a program made for its format.",
  });
}

/** Lines can be moved or copied to the top of a file that does not exist yet. Any other edit of one is a slip. */
function startsNewFile(operations: Operation[], path: FilePath, sourcePaths: SourcePaths): boolean {
  const fillsTop = (operation: Operation) =>
    "fromPath" in operation && sourcePaths.has(operation.fromPath ?? "") && operation.after.line === 0;
  return operations.every(fillsTop) && !exists(path.real);
}

/** Checks every operation against one snapshot and works out the new file. It writes nothing. */
export async function planEdit(
  operations: Operation[],
  path: FilePath,
  sourcePaths: SourcePaths,
  workspace: Workspace,
  call: Call,
) {
  const { ledger, strict, trustHashes, readTool } = workspace;
  const { issuedAt } = call;
  const isNew = startsNewFile(operations, path, sourcePaths);
  if (!isNew) assertWritable(path, await statExisting(path, workspace));
  for (const source of sourcePaths.values()) await statExisting(source, workspace);

  const { stats, snapshot } = isNew
    ? { stats: undefined, snapshot: ledger.restart(path.real, new TextFile(Buffer.alloc(0), UTF8)) }
    : loadText(path, workspace);
  if (snapshot.record.awaitsRead) {
    throw new ToolError("file-not-read", `${path.shown} has not been read since you last changed it.`, {
      hint: `Call ${readTool} on it, then retry.`,
    });
  }
  const symbols = await findSymbols(operations, path, snapshot, workspace, call);
  if (snapshot.record.file !== snapshot.file) {
    throw new ToolError("file-changed", `Another program changed ${path.shown} during this call.`, { hint: "Retry." });
  }

  const locate = (file: FilePath, of: Snapshot) => ({
    ledger,
    issuedAt,
    snapshot: of,
    shown: file.shown,
    locator: new Locator(of, { issuedAt, trustHashes }),
  });
  const target = locate(path, snapshot);
  const sources = [...sourcePaths].map(([name, source]) => {
    const context = locate(source, loadText(source, workspace).snapshot);
    // Path guards have not seen this file, so a refusal must not become a way to read it.
    if (context.snapshot.record.sightings.size > 0 || trustHashes) return { name, ...context };
    throw new ToolError("file-not-read", `This session has no record of ${source.shown}.`, {
      hint: "Read the lines to take from it, then retry.",
    });
  });
  const { splices, warnings, misses } = planSplices(operations, {
    ...target,
    strict,
    symbols,
    sources: new Map(sources.map(({ name, locator }) => [name, locator])),
  });

  const drift = [target, ...sources]
    .filter(({ locator }) => locator.problems.length > 0)
    .map((context) =>
      strict
        ? refuseStrictly(context.locator, context.shown, readTool, !trustHashes)
        : refuseAnchors(context, context.locator, !trustHashes),
    );
  const [refusal, ...others] = [...drift, ...misses];
  if (refusal)
    throw new ToolError(refusal.code, [refusal, ...others].map(({ message }) => message).join("\n"), refusal);
  return { snapshot, stats, warnings, ...applySplices(snapshot.file, splices) };
}
