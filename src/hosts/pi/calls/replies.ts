// What follows from the calls of one reply having been written before the result of any.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { TOOLS } from "../../../tools/index.ts";
import type { SessionState } from "../session/state.ts";
import { storedValue } from "./stored-value.ts";

const SHELLS = new Set(["bash", "powershell", "nu"]);

/** The refused call may have been the one that saves the file's text elsewhere. */
const deletes = (input: object) =>
  "edits" in input && Array.isArray(input.edits) && input.edits.some((item) => isRecord(item) && item.delete_file);

export function followReplies(pi: ExtensionAPI, state: SessionState, isOurs: (name: string) => boolean): void {
  const changesFiles = (name: string) =>
    isOurs(name) && Object.values(TOOLS).some((tool) => tool.name === name && tool.effect === "changes");

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") {
      const callIds = new Set(message.content.flatMap((block) => (block.type === "toolCall" ? [block.id] : [])));
      state.reply = { name: Math.random().toString(36).slice(2, 10), callIds, asOf: state.workspace?.ledger.now };
      state.undelivered.clear();
    } else if (message.role === "toolResult") {
      // By now other extensions have had their say on the text.
      const text = message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
      state.undelivered.get(message.toolCallId)?.(text);
      state.undelivered.delete(message.toolCallId);
      const { details } = message;
      if (isOurs(message.toolName) && isRecord(details) && details.layout) {
        const stored = { ...details, ptcValue: storedValue(details.ptcValue) };
        return { message: { ...message, details: stored as typeof message.details } };
      }
    }
    return undefined;
  });

  pi.on(
    "tool_execution_start",
    ({ toolCallId, args }) => void state.calls.set(toolCallId, { args, asOf: state.workspace?.ledger.now }),
  );
  pi.on("tool_execution_end", ({ toolCallId, toolName, isError, result }) => {
    state.calls.delete(toolCallId);
    state.bashUpdates.delete(toolCallId);
    if (isError && changesFiles(toolName) && !result?.details?.ptcValue && state.workspace)
      state.workspace.turnedAway++;
    if (isError && state.reply.callIds.has(toolCallId) && changesFiles(toolName)) state.reply.refused ??= toolName;
  });

  pi.on("tool_call", ({ toolName, input }) => {
    const { refused, unfinished } = state.reply;
    if (unfinished && !(toolName === "bash" && "job" in input && input.job))
      return {
        block: true,
        reason: `Not run: an earlier command of this reply has not ended. It is job ${unfinished}.`,
      };
    if (!refused || !(SHELLS.has(toolName) || (changesFiles(toolName) && deletes(input)))) return undefined;
    return { block: true, reason: `Not run: an earlier ${refused} of this reply was refused.` };
  });
}
