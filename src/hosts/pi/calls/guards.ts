// A file that a call touches without naming it as `path` is shown to other extensions' hooks as a nested call of its own.
import { dirname, join } from "node:path";
import type { AgentToolResult, ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { ToolError } from "../../../base/tool-error.ts";
import { below } from "../../../text/entries.ts";
import { type FilePath, showPath } from "../../../text/paths.ts";
import type { Call } from "../../../workspace/run.ts";
import type { EntryChange, FileChange } from "../../../workspace/tool.ts";
import { hygieneOfChange } from "../hygiene/hygiene.ts";

type Result = AgentToolResult<unknown>;

/** Answers a nested call of ours in place of the tool. */
type StandIn = (id: string, input: unknown, context: ExtensionToolContext) => Promise<Result>;

/** For each session, by the id of the call that is making the nested one. */
const standIns = new WeakMap<object, Map<string, StandIn>>();

function standInsOf({ sessionManager }: ExtensionToolContext): Map<string, StandIn> {
  const ofSession = standIns.get(sessionManager) ?? new Map();
  standIns.set(sessionManager, ofSession);
  return ofSession;
}

export const resultText = ({ content }: Result) =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

/** Pi names a nested call "<parent id>/<n>". */
export const standInFor = (id: string, context: ExtensionToolContext) =>
  /\/\d+$/.test(id) ? standInsOf(context).get(id.replace(/\/\d+$/, "")) : undefined;

async function callThrough(id: string, context: ExtensionToolContext, name: string, input: unknown, standIn: StandIn) {
  const waiting = standInsOf(context).set(id, standIn);
  try {
    return await context.executeTool(name, input);
  } finally {
    waiting.delete(id);
  }
}

/** A patch that is much larger than its diff holds long lines, which would weigh the session down. */
export function editDetails({ diff, firstChangedLine }: NonNullable<FileChange["value"]>, patch: string) {
  return {
    diff,
    patch: patch.length <= 2 * diff.length + 32 * 1024 ? patch : "",
    firstChangedLine: firstChangedLine ?? undefined,
  };
}

/** One file's part in a call, as an edit of its own. */
interface Nested {
  path: FilePath;
  edits: { replace?: { old_text: string; new_text: string }; [kind: string]: unknown }[];
  change?: FileChange;
}

function nestedOfChange(change: FileChange): Nested {
  const { path, before, after, changes } = change;
  const edits = changes.hunks().map(({ old, fresh }) => ({
    // A call must hold something to be one.
    replace: { old_text: before.file.decode(old) || "\n", new_text: after.file.decode(fresh) },
  }));
  return { path, edits, change };
}

/** Every file and empty folder, under its old name and its new one. */
function nestedOfEntry({ from, to, entries, named, isDone }: EntryChange, cwd: string): Nested[] {
  const parents = new Set(entries.flatMap(({ name }) => (name ? join(dirname(name), "/") : [])));
  const leaves = isDone ? [] : entries.filter(({ name }) => !parents.has(join(name || ".", "/")));
  return leaves.flatMap(({ name }) => {
    const [source, target] = [from, to].map((top) => top && below(top, name, (path) => showPath(path, cwd)));
    const edits = [!target ? { delete_file: true } : source ? { move_file: target.shown } : { undo: true }];
    return [source, target].flatMap((path) => (path && path.real !== named ? { path, edits } : []));
  });
}

/**
 * Each nested edit is made from within the one before, and the innermost saves. So every guard has had its say
 * before any file changes, and every `tool_result` hook runs after its file has.
 */
export function createApprover(
  id: string,
  context: ExtensionToolContext,
  announced: Set<unknown>,
): NonNullable<Call["approve"]> {
  return async ({ changes = [], entry }, save) => {
    let failure: { error: unknown } | undefined;
    async function proceed([next, ...rest]: Nested[], parent: string, via: ExtensionToolContext): Promise<void> {
      if (!next) return save();
      const { path, edits, change } = next;
      const input = { path: path.shown, edits };
      let isDone = false;
      const { result } = await callThrough(parent, via, "edit", input, async (nestedId, hooked, nested) => {
        const texts = Object(hooked).edits?.map?.((item: { newText?: string }) => item.newText);
        if (JSON.stringify(texts) !== JSON.stringify(edits.map(({ replace }) => replace?.new_text ?? "")))
          throw new Error("A hook changed its text, which only works in a call for that one file.");
        await proceed(rest, nestedId, nested).catch((error) => {
          failure ??= { error };
          throw error;
        });
        isDone = true;
        const { value, patch = "" } = change ?? {};
        const ptcValue = { tool: "edit", ok: true, path: path.absolute, ...value, warnings: [] };
        const details = { ...(value && editDetails(value, patch)), ptcValue, contextHygiene: hygieneOfChange(path) };
        return { content: [{ type: "text", text: value?.summary ?? "" }], details };
      });
      if (failure) throw failure.error;
      if (isDone) return;
      const hint =
        change?.moves && !change.named
          ? "With copy:true, that file stays as it is."
          : "Leave that file out, or ask the user.";
      throw new ToolError("blocked", `The change to ${path.shown} was blocked: ${resultText(result)}`, { hint });
    }
    const unseen = changes.filter(
      ({ named, foreign = [] }) => !named || foreign.some((text) => text !== "" && !announced.has(text)),
    );
    await proceed(entry ? nestedOfEntry(entry, context.cwd) : unseen.map(nestedOfChange), id, context);
  };
}

export function createReadScreen(id: string, context: ExtensionToolContext): NonNullable<Call["screenRead"]> {
  return async (input, text) => {
    const { result, isError } = await callThrough(id, context, "read", input, async () => ({
      content: [{ type: "text", text }],
      details: {},
    }));
    if (!isError) return resultText(result);
    throw new ToolError("blocked", `The read of ${input.path} was blocked: ${resultText(result)}`);
  };
}
