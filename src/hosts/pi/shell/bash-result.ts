import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { splitStatus, splitTruncation } from "../../../base/pi-text.ts";
import type { Settings } from "../../../settings/load.ts";
import { type Compaction, compactOutput, type GuardReport } from "../../../shell/compact.ts";
import { readOriginal } from "../../../shell/output-files.ts";

export type { Compaction, GuardReport };

export interface BashResultPatch extends ToolResultEventResult {
  details: Record<string, unknown> & { rtkCompaction: Compaction; bashContextGuard: GuardReport };
}

type BashResult = Pick<ToolResultEvent, "content" | "structuredContent" | "parentToolCallId"> & {
  input: { command?: unknown };
  details: unknown;
  isError?: boolean;
};

/** The patch for Pi's `tool_result` hook that filters and guards the result of a `bash` call. */
export async function compactBashResult(
  event: BashResult,
  settings: Settings,
  lastUpdate?: unknown,
): Promise<BashResultPatch | undefined> {
  const [block, ...otherBlocks] = event.content;
  const { command } = event.input;
  // A nested call answers a script, which gets the output as it is.
  if (event.parentToolCallId || block?.type !== "text" || typeof command !== "string") return undefined;

  const details = isRecord(event.details) ? event.details : {};
  // After a timeout or an abort the result has no details, but its last update had them.
  const { truncation, fullOutputPath } =
    !details.truncation && event.isError && isRecord(lastUpdate) ? lastUpdate : details;
  const ended = event.isError ? splitStatus(block.text) : { output: block.text, status: "" };
  const status = block.text.slice(ended.output.length);
  const { output: shown, notice } = truncation || status ? splitTruncation(ended.output) : { ...ended, notice: "" };
  const isCutShort = status !== "" && ended.exitCode === undefined;

  // If an earlier hook changed the text, perhaps to hide a secret, restoring would undo its work.
  const mayRestore = settings.bashContextGuard.enabled && isRecord(truncation) && truncation.content === shown;
  const originalPath = mayRestore && typeof fullOutputPath === "string" ? fullOutputPath : undefined;
  const original = originalPath ? await readOriginal(originalPath) : undefined;
  const source = original
    ? { output: original, originalPath, footer: status }
    : { output: { text: shown, skippedBytes: 0 }, partial: notice !== "", footer: notice + status };

  const bypassed = process.env.PI_RTK_BYPASS === "1";
  const { text, compaction, guard } = await compactOutput(
    { ...source, command, bypassed, isPiece: "job" in details || isCutShort },
    settings.bashContextGuard,
  );
  return {
    content: [{ ...block, text: text || "(no output)" }, ...otherBlocks],
    details: { ...details, rtkCompaction: compaction, bashContextGuard: guard },
    // Pi drops this when the content is replaced without it.
    structuredContent: event.structuredContent,
  };
}
