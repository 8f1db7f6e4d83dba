import { createArgumentReader } from "../base/arguments.ts";
import { messageOf, ToolError, throwIfAborted } from "../base/tool-error.ts";
import { reviewPlacements, warnOfUnseenLines } from "../edit/new-text.ts";
import { type Operation, parseOperations } from "../edit/operations.ts";
import { repairEditArguments } from "../edit/slips.ts";
import type { FilePath } from "../text/paths.ts";
import { safeWrite } from "../text/safe-write.ts";
import { reviewFile } from "./change-review.ts";
import { planEdit, type SourcePaths } from "./edit-plan.ts";
import { reportEdit } from "./edit-report.ts";
import type { EditValue, ToolResult } from "./values.ts";
import { formatWarnings, joinLines } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

/** The edit that takes moved lines out of another file. */
interface Removal {
  path: string;
  edits: unknown[];
}

function sourcePathsOf(operations: Operation[], target: FilePath, workspace: Workspace): SourcePaths {
  const names = new Set(operations.flatMap((operation) => ("fromPath" in operation && operation.fromPath) || []));
  const paths = [...names].map((name) => [name, workspace.resolve(name, "write")] as const);
  return new Map(paths.filter(([, path]) => path.real !== target.real));
}

function removalsOf(operations: Operation[], sources: SourcePaths): Removal[] {
  const byFile = new Map<string, Removal>();
  for (const operation of operations) {
    const source = operation.kind === "move_lines" ? sources.get(operation.fromPath ?? "") : undefined;
    if (!source || operation.kind !== "move_lines") continue;
    const removal = byFile.get(source.real) ?? { path: source.shown, edits: [] };
    const { start, end } = operation.range;
    removal.edits.push({ replace_lines: { start_anchor: start.text, end_anchor: end.text, new_text: "" } });
    byFile.set(source.real, removal);
  }
  return [...byFile.values()];
}

/**
 * Each removal is an edit of its own, so that the host's guards see it. The target is written from within the
 * innermost one: after every check has passed, and before any source loses a line.
 */
async function writeAcrossFiles(
  removals: Removal[],
  writeTarget: () => void,
  target: FilePath,
  workspace: Workspace,
  call: Call,
): Promise<string[]> {
  const editSource =
    call.editThroughHost ??
    (async (input, beforeWrite) => (await run(input, workspace, { ...call, beforeWrite })).text);
  const reports: string[] = [];
  let written = false;
  async function proceed([removal, ...rest]: Removal[]): Promise<void> {
    if (removal) {
      reports.unshift(await editSource(removal, () => proceed(rest)));
      return;
    }
    writeTarget();
    written = true;
  }
  try {
    await proceed(removals);
  } catch (error) {
    if (!written) throw error;
    const left = removals.slice(0, removals.length - reports.length).map(({ path }) => path);
    throw new ToolError(
      "partial-write",
      `${target.shown} was edited, but the moved lines are also still in ${left.join(", ")}: ${messageOf(error)}`,
      {
        hint: "Delete them there. Do not repeat the move.",
      },
    );
  }
  return reports;
}

async function edit(
  operations: Operation[],
  path: FilePath,
  sources: SourcePaths,
  workspace: Workspace,
  call: Call,
): Promise<ToolResult<EditValue>> {
  const { ledger, strict } = workspace;
  throwIfAborted(call.signal);
  const plan = await planEdit(operations, path, sources, workspace, call);
  const { snapshot, next } = plan;
  const { text, value, patch } = reportEdit(path, snapshot.file, plan, {
    rows: !strict && !call.dryRun,
    verb: call.dryRun ? "Would edit" : plan.stats ? "Edited" : "Created",
  });
  value.warnings.push(...plan.warnings, ...reviewPlacements(snapshot.record, plan));
  // A move loses no line, and with no ledger none counts as shown.
  if (!call.beforeWrite && !workspace.trustHashes) value.warnings.push(...warnOfUnseenLines(snapshot.record, plan));

  const write = () => {
    if (value.noop || call.dryRun) return;
    safeWrite(path, next.bytes, plan.stats);
    if (strict) ledger.restart(path.real, next).record.awaitsRead = true;
    else ledger.show(ledger.recordEdit(snapshot, next, plan.destinations), value.lines, "glimpse", call.issuedAt);
  };
  throwIfAborted(call.signal);
  await call.beforeWrite?.();
  const removals = await writeAcrossFiles(removalsOf(operations, sources), write, path, workspace, call);

  if (!value.noop) {
    const review = await reviewFile(path, snapshot.file, next, workspace, call.signal);
    value.semanticSummary.symbols = review.symbols;
    value.warnings.push(...review.warnings);
  }
  return { text: joinLines(text, ...formatWarnings(value.warnings), ...removals), value, patch };
}

export async function run(input: unknown, workspace: Workspace, call: Call): Promise<ToolResult<EditValue>> {
  const args = createArgumentReader(workspace.strict ? input : repairEditArguments(input));
  const path = workspace.resolve(args.required("path"), "write");
  const operations = parseOperations(args.raw("edits"), workspace.strict);
  const sources = sourcePathsOf(operations, path, workspace);
  const inQueue = () => workspace.queue(path.real, () => edit(operations, path, sources, workspace, call));
  return sources.size > 0 ? workspace.crossFileQueue("", inQueue) : inQueue();
}
