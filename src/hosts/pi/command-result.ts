import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/guards.ts";
import { compactBashResult } from "./bash-result.ts";
import { hygieneOfCommand } from "./hygiene.ts";
import type { SessionState } from "./session-state.ts";

/** The patch for the result of `bash` or `nu`. */
export async function patchCommandResult(event: ToolResultEvent, state: SessionState): Promise<ToolResultEventResult> {
  const patch =
    event.toolName === "bash"
      ? await compactBashResult(event, state.config().settings, state.bashUpdates.get(event.toolCallId))
      : undefined;
  state.figures.bashBytesIn += patch?.details.rtkCompaction.originalBytes ?? 0;
  state.figures.bashBytesOut += patch?.details.rtkCompaction.outputBytes ?? 0;
  const details = patch?.details ?? (isRecord(event.details) ? event.details : {});
  return {
    ...patch,
    details: { ...details, contextHygiene: hygieneOfCommand(event.toolName, String(event.input.command)) },
  };
}
