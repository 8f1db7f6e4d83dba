// Puts the recap into each of Pi's requests. The session itself keeps the real history.
import type { ExtensionAPI, ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import { plural } from "../../../base/plural.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { account } from "../../../recap/account.ts";
import { Archive } from "../../../recap/archive.ts";
import { makesRoom, pays, type Situation } from "../../../recap/decide.ts";
import { recordLeft } from "../session/rows-left.ts";
import type { SessionState } from "../session/state.ts";
import { warn } from "../warn.ts";
import { fitForSummary } from "./compaction.ts";
import { markIn, RECAP_ENTRY, type RecapMark } from "./mark.ts";
import { isWarm, modelOf, pricesOf, promptOf, requestsOf, roomOf } from "./requests.ts";
import { isSentReply, type PiMessage, recapOf, tokensOf } from "./steps.ts";
import { type Recap, type RequestView, viewOfRequest, withRecap } from "./view.ts";

const thousands = (tokens: number) => `${Math.round(tokens / 1000)}k`;

export class Recapper {
  readonly #pi: ExtensionAPI;
  readonly #state: SessionState;
  readonly #isOurs: (name: string) => boolean;
  #archive: Archive | undefined;
  /** The last request's recap. */
  #held: Recap | undefined;
  /** Pi was about to compact, and was told not to. */
  #needsRoom = false;

  constructor(pi: ExtensionAPI, state: SessionState, isOurs: (name: string) => boolean) {
    this.#pi = pi;
    this.#state = state;
    this.#isOurs = isOurs;
  }

  /** The messages to send: with the recap so far, or with a longer one if that pays. */
  shorten(messages: PiMessage[], context: ExtensionContext): PiMessage[] {
    const view = this.#view(messages, context);
    if (!view) return messages;
    const { present, count, situation } = this.#weigh(view, context);
    const isDue = count > view.recapped && (this.#needsRoom || pays(situation));
    this.#needsRoom = false;
    const sent = isDue ? withRecap(view, count, this.#pathIn(context), undefined) : present;
    this.#held = sent.recap;
    if (!this.keepFiles(context)) return messages;
    if (isDue) this.#mark(view, count, situation, context);
    return sent.messages;
  }

  /** False if the files that the recap names cannot be written. */
  keepFiles(context: ExtensionContext): boolean {
    try {
      if (this.#held) this.#archive?.hold(this.#held.name, this.#held.record);
      return true;
    } catch (error) {
      this.#standDown(`its file cannot be written (${messageOf(error)}). XDG_CACHE_HOME chooses the place.`, context);
      return false;
    }
  }

  beforeCompaction({ reason, preparation, branchEntries }: SessionBeforeCompactEvent, context: ExtensionContext) {
    if (reason === "threshold" && this.#state.config(context).settings.recap.enabled) {
      const view = this.#view(context.sessionManager.buildSessionProjection().messages, context);
      const situation = view && this.#weigh(view, context).situation;
      const last = view?.messages.findLast(isSentReply);
      // Where a provider reports no usage, Pi counts the real history, and would ask again at every turn.
      if (situation && last && promptOf(last) > 0 && makesRoom(situation)) {
        // It does that once after a failed request too, though there may be room.
        this.#needsRoom = situation.remaining + situation.leaving > 0.8 * situation.limit;
        return { cancel: true };
      }
    }
    if (branchEntries.some(markIn)) {
      const { limit } = roomOf(this.#pi, context.model);
      preparation.messagesToSummarize = fitForSummary(preparation.messagesToSummarize, limit);
      preparation.turnPrefixMessages = fitForSummary(preparation.turnPrefixMessages, limit);
    }
    return undefined;
  }

  close(): void {
    this.#archive?.remove();
    this.#held = undefined;
  }

  #pathIn({ sessionManager }: ExtensionContext): string {
    this.#archive ??= new Archive(sessionManager.getSessionId());
    return this.#archive.path;
  }

  #standDown(why: string, context: ExtensionContext): void {
    this.#held = undefined;
    this.#state.noRecap = why;
    warn(context, [`the recap is off for this session, since ${why}`]);
  }

  #view(messages: PiMessage[], context: ExtensionContext): RequestView | undefined {
    if (this.#state.noRecap) return undefined;
    const reader = this.#pi.getAllTools().find(({ name }) => name === "read");
    const isLocal = this.#isOurs("read") || reader?.sourceInfo.source === "builtin";
    const view = viewOfRequest(messages, context);
    if (!view) this.#standDown("another extension prunes the context.", context);
    else if (!reader || !isLocal)
      this.#standDown("the model has no `read` of ours or Pi's with which to get back what left.", context);
    return this.#state.noRecap ? undefined : view;
  }

  /** The request as it stands, how many replies a recap may stand for, and what speaks for making it. */
  #weigh(view: RequestView, context: ExtensionContext) {
    const { branch, replies, recapped } = view;
    const path = this.#pathIn(context);
    const count = Math.max(recapped, replies.length - this.#state.config(context).settings.recap.keepReplies);
    const present = withRecap(view, recapped, path, this.#held);
    const span = view.messages.slice(replies[recapped]?.at, replies[count]?.at);
    const sizes = replies
      .slice(recapped, count)
      .map(({ at }, index) => tokensOf(view.messages.slice(at, replies[recapped + index + 1]?.at)));
    const whole = sizes.reduce((sum, size) => sum + size, 0);
    const shortened = count > recapped ? whole - tokensOf([recapOf(span, path).message]) : 0;

    // Pi estimates four characters to a token. The provider's count of the last request says how far off that is.
    const lastAt = present.messages.findLastIndex(isSentReply);
    const last = present.messages.findLast(isSentReply);
    const sinceLast = branch.slice(branch.findLastIndex(({ id }) => id === replies.at(-1)?.id));
    const isCounted = last && !sinceLast.some((entry) => entry.type === "compaction" || markIn(entry));
    const scale = (isCounted && promptOf(last) / tokensOf(present.messages.slice(0, lastAt))) || 1;
    const before = tokensOf(present.messages) * scale;
    const remaining = before - shortened * scale;
    const uncached = tokensOf([...present.messages.slice(lastAt), ...present.messages.slice(0, 1)]) * scale;

    const model = last && context.model?.api === "pi-virtual" ? modelOf(last, context) : context.model;
    const room = roomOf(this.#pi, model);
    const situation: Situation = {
      prices: pricesOf(model, before),
      isWarm: isWarm(branch, model),
      replies: replies.length,
      leaving: before - remaining,
      remaining,
      rewritten: remaining - uncached,
      overdue: sizes.reduce((sum, size, at) => sum + size * (sizes.length - at), 0) / (whole || 1),
      ...room,
      ...account(requestsOf(branch, context), room),
    };
    return { present, count, situation };
  }

  #mark(view: RequestView, count: number, situation: Situation, context: ExtensionContext): void {
    const { leaving, remaining, isWarm: wasWarm } = situation;
    const [before, after] = [Math.round(leaving + remaining), Math.round(remaining)];
    const left = view.replies.slice(view.recapped, count);
    const line = `Recap: ${plural(left.length, "old reply", "old replies")} shortened for the model, ${thousands(before)} → ${thousands(after)} tokens`;
    const mark: RecapMark = { line, firstKept: view.replies[count]?.id ?? "", before, after, wasWarm };
    const ids = left.map(({ id }) => id);
    recordLeft(this.#pi, this.#state, context, ids);
    this.#pi.appendEntry(RECAP_ENTRY, mark);
    // Pi's HTML export and /tree draw no entry of an extension, but do show a label.
    const latest = view.branch.findLast(({ type }) => type === "message");
    if (latest && !context.sessionManager.getLabel(latest.id)) this.#pi.setLabel(latest.id, "recap");
  }
}
