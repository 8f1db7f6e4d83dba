import type { Live, Message, ServerFrame } from "../../protocol/frames.ts";
import { accessOf, type Client } from "./client.ts";

/** Something that a session's owner would want to hear of. */
export interface Occasion {
  event: "finished" | "failed" | "stopped" | "waiting";
  /** From the conversation: the answer, the error or the question. */
  text: string;
}

interface AttentionOptions {
  awayMs: number;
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
export function createAttention({ awayMs, live, clients, notify }: AttentionOptions) {
  let answer: Message | undefined;
  /** The end of a run, until someone is known to have seen it. A sleeping phone looks attached for a while. */
  let unseen: { occasion: Occasion; at: number } | undefined;
  let announcedDialog: string | undefined;
  /** Runs while the last who looked may only be reloading. */
  let grace: NodeJS.Timeout | undefined;

  const isLooking = (client: Client) => accessOf(client) === "full" && !client.away;

  function check(): void {
    if (grace || clients().some(isLooking)) return;
    const [dialog] = live().dialogs;
    if (unseen) notify(unseen.occasion);
    if (dialog && dialog.id !== announcedDialog) notify({ event: "waiting", text: dialog.title });
    [unseen, announcedDialog] = [undefined, dialog?.id];
  }

  function onEnd(occasion: Occasion): void {
    [answer, unseen] = [undefined, { occasion, at: Date.now() }];
    check();
  }

  return {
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
      clearTimeout(grace);
      grace = setTimeout(() => {
        grace = undefined;
        check();
      }, awayMs).unref();
    },
  };
}
