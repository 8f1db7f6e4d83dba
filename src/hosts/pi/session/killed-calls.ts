// Pi stores a call before it runs and its result after, so a call with no result is one that a kill cut off.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { selectionOf } from "../../../tools/edit/selection.ts";
import type { Files } from "../../../workspace/files.ts";

const messageIn = (entry: SessionEntry) => (entry.type === "message" ? entry.message : undefined);

function targetOf(path: unknown, files: Files): string[] {
  try {
    return typeof path === "string" ? [(selectionOf(path, files)?.root ?? files.resolve(path)).real] : [];
  } catch {
    // The call would have been refused.
    return [];
  }
}

/** The files and folders of the edits and writes that were cut off, and that no change of ours has followed. */
export function targetsOfKilledCalls(
  context: ExtensionContext,
  isOwnChange: (entry: SessionEntry) => boolean,
  files: Files,
): string[] {
  const { sessionManager } = context;
  const branch = sessionManager.getBranch();
  // On any branch: after /tree, a result may lie beyond the present leaf.
  const results = sessionManager.getEntries().map(messageIn);
  const answered = new Set(results.map((message) => message?.role === "toolResult" && message.toolCallId));
  const running = context.isIdle() ? undefined : branch.findLast((entry) => messageIn(entry)?.role === "assistant");
  let waiting: { id: string; path: unknown }[] = [];
  /** The first of them got as far as recording its changes. */
  let hasChanged = false;
  for (const entry of branch) {
    const message = messageIn(entry);
    if (isOwnChange(entry)) hasChanged = true;
    else if (message?.role === "toolResult" && waiting.some(({ id }) => id === message.toolCallId)) hasChanged = false;
    if (message?.role !== "assistant" || entry === running || ["error", "aborted"].includes(message.stopReason))
      continue;
    const calls = message.content.flatMap((block) =>
      block.type === "toolCall" && ["edit", "write"].includes(block.name)
        ? { id: block.id, path: block.arguments.path }
        : [],
    );
    if (calls.length > 0) [waiting, hasChanged] = [calls, false];
  }
  return hasChanged ? [] : waiting.flatMap(({ id, path }) => (answered.has(id) ? [] : targetOf(path, files)));
}
