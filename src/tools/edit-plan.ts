import { ToolError } from "../base/tool-error.ts";
import type { Snapshot } from "../edit/ledger.ts";
import { Locator } from "../edit/locator.ts";
import type { Operation } from "../edit/operations.ts";
import { planSplices } from "../edit/plan.ts";
import { refuseAnchors, refuseStrictly } from "../edit/refusal.ts";
import { applySplices } from "../edit/splice.ts";
import { escapeLine } from "../text/escape.ts";
import type { FilePath } from "../text/paths.ts";
import { assertWritable } from "../text/safe-write.ts";
import type { Span } from "../text/text-file.ts";
import { statExisting } from "./existing-path.ts";
import { describeMissing, describeSymbol, listCandidates, loadLookup, outlineOf, spanOf } from "./structure.ts";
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

async function findSymbols(
  operations: Operation[],
  path: FilePath,
  { file }: Snapshot,
  workspace: Workspace,
  { signal }: Call,
) {
  const spans = new Map<string, Span>();
  const names = operations.flatMap((operation) => (operation.kind === "replace_symbol" ? [operation.symbol] : []));
  if (names.length === 0) return spans;
  const outline = await outlineOf(path, file, workspace, { signal, useDisk: false });
  if (typeof outline === "string") {
    throw new ToolError("symbol-not-found", `${path.shown} has no symbols: ${outline}.`, {
      hint: "Use replace_lines.",
    });
  }
  const { findSymbol } = await loadLookup();
  for (const name of names) {
    const lookup = findSymbol(outline, name);
    if (lookup.kind === "missing") {
      throw new ToolError("symbol-not-found", describeMissing(name, lookup.near, path.shown), {
        hint: "Give the exact name, or use replace_lines.",
      });
    }
    if (lookup.kind === "ambiguous") {
      throw new ToolError(
        "ambiguous-match",
        `"${escapeLine(name)}" is ambiguous:\n${listCandidates(lookup.candidates)}`,
        { hint: "Give one of these as symbol." },
      );
    }
    if (lookup.match.symbol.sharesLines) {
      throw new ToolError(
        "invalid-edit-variant",
        `${describeSymbol(lookup.match)} shares a line with other code, which would be lost.`,
        {
          hint: "Use replace, or replace_lines with all that those lines hold.",
        },
      );
    }
    spans.set(name, spanOf(lookup.match.symbol));
  }
  return spans;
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
  assertWritable(path, await statExisting(path, workspace));
  for (const source of sourcePaths.values()) await statExisting(source, workspace);

  const { stats, snapshot } = loadText(path, workspace);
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
  const { splices, warnings } = planSplices(operations, {
    ...target,
    strict,
    symbols,
    sources: new Map(sources.map(({ name, locator }) => [name, locator])),
  });

  const [refusal, ...others] = [target, ...sources]
    .filter(({ locator }) => locator.problems.length > 0)
    .map((context) =>
      strict
        ? refuseStrictly(context.locator, context.shown, readTool, !trustHashes)
        : refuseAnchors(context, context.locator, !trustHashes),
    );
  if (refusal)
    throw new ToolError(refusal.code, [refusal, ...others].map(({ message }) => message).join("\n"), refusal);
  return { snapshot, stats, warnings, ...applySplices(snapshot.file, splices) };
}
