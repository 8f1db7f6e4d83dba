import type { Live, Message, ServerFrame } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { accessOf, type Client } from "./client.ts";

/** Something that a session's owner would want to hear of. */
export interface Occasion {
  event: "finished" | "failed" | "stopped" | "waiting";
  /** From the conversation: the answer, the error or the question. */
  text: string;
}

interface AttentionOptions {
  limits: Pick<Limits, "awayMs" | "deskMs">;
  live(): Live;
  clients(): Client[];
  notify(occasion: Occasion): void;
}

function outcomeOf(answer: Message | undefined, aborted: boolean): Occasion {
  if (aborted || answer?.role !== "assistant") return { event: aborted ? "stopped" : "finished", text: "" };
  if (answer.stopReason === "error") return { event: "failed", text: answer.errorMessage ?? "" };
  const text = answer.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { event: "finished", text };
}

/** Decides when a session needs its owner and nobody is looking. The holder of a read-only link does not count. */
export function createAttention({ limits, live, clients, notify }: AttentionOptions) {
  let answer: Message | undefined;
  /** The end of a run, until someone is known to have seen it. A sleeping phone looks attached for a while. */
  let unseen: { occasion: Occasion; at: number } | undefined;
  let announcedDialog: string | undefined;
  /** Runs while the last who looked may only be reloading, or be reading at the terminal. */
  let grace: NodeJS.Timeout | undefined;
  let deskUntil = 0;

  const isLooking = (client: Client) => accessOf(client) === "full" && !client.away;

  function check(): void {
    if (grace || clients().some(isLooking)) return;
    const { question } = live().terminal ?? {};
    const dialog = live().dialogs[0] ?? (question ? { id: question, title: question } : undefined);
    if (unseen) notify(unseen.occasion);
    if (dialog && dialog.id !== announcedDialog) notify({ event: "waiting", text: dialog.title });
    [unseen, announcedDialog] = [undefined, dialog?.id];
  }

  function holdFor(ms: number): void {
    clearTimeout(grace);
    grace = setTimeout(
      () => {
        grace = undefined;
        check();
      },
      Math.max(ms, deskUntil - Date.now()),
    ).unref();
  }

  function onEnd(occasion: Occasion): void {
    const isOwnDoing = occasion.event === "stopped" && Date.now() < deskUntil;
    [answer, unseen] = [undefined, isOwnDoing ? undefined : { occasion, at: Date.now() }];
    check();
  }

  return {
    check,

    /** A key was pressed at the session's terminal. */
    onKey(): void {
      [unseen, deskUntil] = [undefined, Date.now() + limits.deskMs];
      holdFor(0);
    },

    onFrame(frame: ServerFrame): void {
      if (frame.type === "extension_ui_request") check();
      if (frame.type !== "event") return;
      const { payload } = frame;
      if (payload.type === "agent_start") unseen = undefined;
      if (payload.type === "message_end" && payload.message.role === "assistant") answer = payload.message;
      if (payload.type === "agent_settled") onEnd(outcomeOf(answer, payload.aborted));
    },

    onCrash(reason: string): void {
      if (live().running) onEnd({ event: "failed", text: reason });
    },

    /** Call before a client is marked as away, and when it has left. */
    onLookAway(client: Client): void {
      if (!isLooking(client)) return;
      if (unseen && (client.silentSince ?? Infinity) > unseen.at) unseen = undefined;
      holdFor(limits.awayMs);
    },
  };
}
