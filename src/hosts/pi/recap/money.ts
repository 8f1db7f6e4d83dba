// What `/hashline` says of the bill.
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { plural } from "../../../base/plural.ts";
import { account } from "../../../recap/account.ts";
import { textIn } from "../../../recap/history.ts";
import { blocksOf } from "../../../render/stored-blocks.ts";
import { markIn } from "./mark.ts";
import { requestsOf, roomOf } from "./requests.ts";
import type { PiMessage } from "./steps.ts";

/** Tokens beyond stock Pi's, as `npm run bench -- headline` measures them. */
const OURS = { prompt: 235, hashedRow: 5.7, numberedRow: 2 };
/** Stock Pi shows no more of a command's output. */
const PI_OUTPUT_BYTES = 51_200;
const BYTES_PER_TOKEN = 4;

/** Maps and shorter edits save more, but by how much cannot be told from a session. */
function sparedBy(message: PiMessage): number {
  if (message.role !== "toolResult" || !isRecord(message.details)) return 0;
  const { rtkCompaction, layout } = message.details;
  const bytes = Buffer.byteLength(textIn(message.content));
  if (isRecord(rtkCompaction) && rtkCompaction.filter !== "none")
    return (Math.min(Number(rtkCompaction.originalBytes), PI_OUTPUT_BYTES) - bytes) / BYTES_PER_TOKEN;
  // Stock Pi's search labels its rows too, and its edit shows none.
  if (!isRecord(layout) || (message.toolName !== "read" && message.toolName !== "edit")) return 0;
  const rows = blocksOf(message).flatMap(({ lines, firstLine }) => (firstLine ? lines : []));
  const labels = rows.length * (layout.rows === "numbered" ? OURS.numberedRow : OURS.hashedRow);
  return -labels - (message.toolName === "edit" ? rows.join("\n").length / BYTES_PER_TOKEN : 0);
}

/** Replies, summaries, cache warming, and tools that call a model all have a usage. */
function costOf(entry: SessionEntry): number {
  const holder = entry.type === "message" ? entry.message : entry;
  return ("usage" in holder && holder.usage?.cost?.total) || 0;
}

const dollars = (amount: number) => `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;

export function describeMoney(pi: ExtensionAPI, context: ExtensionContext): string[] {
  const branch = context.sessionManager.getBranch();
  const requests = requestsOf(branch, context, sparedBy);
  const [first] = requests;
  if (!first) return ["Cost: nothing yet"];
  first.spared -= OURS.prompt;
  const { spent, spentWithout } = account(requests, roomOf(pi, context.model));
  const cost = context.sessionManager.getEntries().reduce((sum, entry) => sum + costOf(entry), 0);
  const [saved, basis] = [spentWithout - spent, cost || spent];
  const share = `${Math.round((100 * Math.abs(saved)) / (basis + saved))}%`;
  const verdict = saved >= 0 ? `pi-hashline saved ${share}` : `pi-hashline cost ${share} more`;
  const counts = `${plural(requests.length, "request")} and ${plural(branch.filter(markIn).length, "recap")} on this branch`;
  return [
    cost ? `Cost: ${dollars(cost)} by the provider's usage; ${counts}` : `Cost: the model has no prices; ${counts}`,
    `With no recap and no filters, net of our longer prompt and rows: ${cost ? `about ${dollars(cost + saved)}` : "at the usual price ratios"}, ${cost ? "so " : ""}${verdict} (an estimate)`,
  ];
}
