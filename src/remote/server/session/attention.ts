import type { Live, Message, ServerFrame } from "../../protocol/frames.ts";
import { accessOf, type Client } from "./client.ts";

/** Something that a session's owner would want to hear of. */
export interface Occasion {
  event: "finished" | "failed" | "waiting";
  /** From the conversation: the answer, the error or the question. */
  text: string;
}

interface AttentionOptions {
  live(): Live;
  clients(): Client[];
  notify(occasion: Occasion): void;
}

function outcomeOf(answer: Message | undefined): Occasion {
  if (answer?.role !== "assistant") return { event: "finished", text: "" };
  if (answer.stopReason === "error") return { event: "failed", text: answer.errorMessage ?? "" };
  const text = answer.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { event: "finished", text };
}

/** Decides when a session needs its owner and has nobody there. The holder of a read-only link does not count. */
export function createAttention({ live, clients, notify }: AttentionOptions) {
  let answer: Message | undefined;
  /** The end of a run, until someone is known to have seen it. A sleeping phone looks attached for a while. */
  let unconfirmed: { occasion: Occasion; at: number } | undefined;
  let announcedDialog: string | undefined;

  const isAttended = () => clients().some((client) => accessOf(client) === "full");

  function onEnd(occasion: Occasion): void {
    answer = undefined;
    if (isAttended()) unconfirmed = { occasion, at: Date.now() };
    else notify(occasion);
  }

  function checkDialogs(): void {
    const [dialog] = live().dialogs;
    if (!dialog || dialog.id === announcedDialog || isAttended()) return;
    announcedDialog = dialog.id;
    notify({ event: "waiting", text: dialog.title });
  }

  return {
    onFrame(frame: ServerFrame): void {
      if (frame.type === "extension_ui_request") checkDialogs();
      if (frame.type !== "event") return;
      const { payload } = frame;
      if (payload.type === "agent_start") unconfirmed = undefined;
      if (payload.type === "message_end" && payload.message.role === "assistant") answer = payload.message;
      if (payload.type === "agent_settled") onEnd(outcomeOf(answer));
    },

    onCrash(reason: string): void {
      if (live().running) onEnd({ event: "failed", text: reason });
    },

    onLeave(client: Client): void {
      if (accessOf(client) !== "full") return;
      if (unconfirmed && (client.silentSince ?? Infinity) > unconfirmed.at) unconfirmed = undefined;
      if (unconfirmed && !isAttended()) {
        notify(unconfirmed.occasion);
        unconfirmed = undefined;
      }
      checkDialogs();
    },
  };
}
