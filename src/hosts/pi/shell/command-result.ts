import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { hygieneOfCommand } from "../hygiene/hygiene.ts";
import type { SessionState } from "../session/state.ts";
import { compactBashResult } from "./bash-result.ts";

/** The patch for the result of `bash` or `nu`. */
export async function patchCommandResult(event: ToolResultEvent, state: SessionState): Promise<ToolResultEventResult> {
  const given = isRecord(event.details) ? event.details : {};
  // Our own bash has already dealt with an output that Pi cut.
  const patch =
    event.toolName === "bash" && !given.rtkCompaction
      ? await compactBashResult(event, state.config().settings, state.bashUpdates.get(event.toolCallId))
      : undefined;
  const details = patch?.details ?? given;
  if (isRecord(details.rtkCompaction)) {
    state.figures.bashBytesIn += Number(details.rtkCompaction.originalBytes);
    state.figures.bashBytesOut += Number(details.rtkCompaction.outputBytes);
  }
  return {
    ...patch,
    details: { ...details, contextHygiene: hygieneOfCommand(event.toolName, String(event.input.command)) },
  };
}
