// One request's messages, matched with the session's entries.
import { getCurrentSystemMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { markIn } from "./mark.ts";
import { isSentReply, type PiMessage, recapOf, tokensOf } from "./steps.ts";

/** An extension that hides a secret takes less than this, and one that prunes soon takes more. */
const PRUNED = { share: 0.05, tokens: 1000 };

export interface RequestView {
  messages: PiMessage[];
  branch: SessionEntry[];
  /** The replies that are sent, each with its entry and its place in `messages`. */
  replies: { id: string; at: number }[];
  /** How many of them earlier recaps stand for. */
  recapped: number;
  /** When the last of those was made. */
  recappedAt: number;
}

const isWork = (message: PiMessage) => isSentReply(message) || message.role === "toolResult";

/** Undefined if something else has pruned the replies or their results. */
export function viewOfRequest(messages: PiMessage[], { sessionManager }: ExtensionContext): RequestView | undefined {
  const { entries } = sessionManager.buildSessionProjection();
  const ids = entries.flatMap((entry) => (entry.messages.some(isSentReply) ? [entry.sourceEntry.id] : []));
  const replies = messages
    .flatMap((message, at) => (isSentReply(message) ? [at] : []))
    .map((at, index) => ({ at, id: ids[index] ?? "" }));
  // Pi itself leaves out a reply that ran out of room, before it tries again.
  const stored = entries.flatMap(({ sourceEntry: entry }) =>
    entry.type === "message" &&
    isWork(entry.message) &&
    !(isSentReply(entry.message) && entry.message.stopReason === "length")
      ? [entry.message]
      : [],
  );
  const whole = tokensOf(stored);
  const missing = whole - tokensOf(messages.filter(isWork));
  if (replies.length !== ids.length || missing > Math.max(PRUNED.tokens, PRUNED.share * whole)) return undefined;

  const branch = sessionManager.getBranch();
  const last = branch.findLast(markIn);
  const recapped = Math.max(0, ids.indexOf((last && markIn(last)?.firstKept) ?? ""));
  return { messages, branch, replies, recapped, recappedAt: Date.parse(last?.timestamp ?? "") };
}

export interface Recap extends ReturnType<typeof recapOf> {
  /** Differs whenever the messages that it stands for do. */
  name: string;
}

/**
 * The request with a recap in the place of its first `count` replies, and of all else before the next one.
 * `last` is used again if it stands for the same messages.
 */
export function withRecap(view: RequestView, count: number, path: string, last: Recap | undefined) {
  const { messages, replies } = view;
  if (count === 0) return { messages, recap: undefined };
  const cut = replies[count]?.at;
  const old = messages.slice(0, cut);
  const name = [replies[0]?.id, replies[count]?.id, cut, tokensOf(old)].join();
  // By this time Pi knows that the usage of the replies after it is out of date, and does not cut the next one short.
  const madeAt = count === view.recapped ? view.recappedAt : Date.now();
  const recap = last?.name === name ? last : { name, ...recapOf(old, path, madeAt) };
  const systems = old.filter(({ role }) => role === "system");
  const head = systems.length > 1 ? getCurrentSystemMessage(systems) : systems[0];
  // A later hook may change its copy.
  return { messages: [...(head ? [head] : []), structuredClone(recap.message), ...messages.slice(cut)], recap };
}
