// The history that a person sees comes from a session's entries. Pi's `get_messages` is the model's context, from which
// a `context_edit` takes messages away.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/guards.ts";
import type { Message, Writing } from "./frames.ts";

/** The entry that marks where old replies left the model's context. Its `line` is shown as a message of this type. */
export const RECAP = "hashline-recap";

export function messageIn(entry: SessionEntry): Message | undefined {
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "message":
      return entry.message;
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return { role: "custom", customType, content: content ?? [], display, details, timestamp };
    }
    case "custom":
      if (entry.customType !== RECAP || !isRecord(entry.data) || typeof entry.data.line !== "string") return undefined;
      return { role: "custom", customType: RECAP, content: entry.data.line, display: true, timestamp };
    case "branch_summary":
      return { role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp };
    case "compaction":
      return { role: "compactionSummary", summary: entry.summary, tokensBefore: entry.tokensBefore, timestamp };
    default:
      return undefined;
  }
}

/** From the first entry to `leafId`. */
export function branchOf(entries: SessionEntry[], leafId: string | null): SessionEntry[] {
  // The oldest files are plain lists.
  if (entries[0]?.id === undefined) return entries;
  const branch: SessionEntry[] = [];
  let wanted = leafId;
  for (const entry of entries.toReversed()) {
    if (entry.id !== wanted) continue;
    branch.push(entry);
    wanted = entry.parentId;
  }
  return branch.reverse();
}

/** As in Pi, the history of a compacted session starts at its summary. */
export function historyOf(branch: SessionEntry[]): Message[] {
  const summary = branch.findLast((entry) => entry.type === "compaction");
  const kept = branch.findIndex((entry) => !summary || entry === summary || entry.id === summary.firstKeptEntryId);
  const rest = branch.slice(kept).filter(({ type }) => type !== "compaction");
  return [...(summary ? [summary] : []), ...rest].flatMap((entry) => messageIn(entry) ?? []);
}

export function writingOf({ content }: Extract<Message, { role: "user" }>): Writing {
  if (typeof content === "string") return { text: content, images: [] };
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { text, images: content.filter((block) => block.type === "image") };
}
