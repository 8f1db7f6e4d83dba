// A prompt with an id has one owner at a time: its sender, this server, or the history. This follows it between them.
// A terminal's Pi outlasts the server, so it runs this itself.
import type { RpcResponse } from "@earendil-works/pi-coding-agent";
import { writingOf } from "../../protocol/entries.ts";
import type { Command, Fate, Live, PiEvent, Writing } from "../../protocol/frames.ts";

/** What has become of the prompts of all sessions. */
export interface Fates {
  get(promptId: string): Fate | undefined;
  set(promptId: string, fate: Fate): void;
  forget(promptId: string): void;
  /** For one that may have been stored unseen. What is not known by other means, the session's file decides. */
  settle(session: string, promptId: string): Promise<Fate>;
}

interface Held extends Writing {
  id: string;
  /** As Pi queued it, with skills and templates expanded. */
  queued: string;
  /** In the order in which Pi would give out two with the same text. `cleared` may have left the queue just before. */
  stage: (typeof STAGES)[number];
  /** Another client took it from the queue. */
  adopted?: boolean;
}

const STAGES = ["started", "cleared", "steering", "followUp", "sent", "labelled"] as const;

interface PromptsOptions {
  live(): Live;
  announce(promptId: string, fate: Fate): void;
}

export function trackPrompts({ live, announce }: PromptsOptions) {
  const held = new Map<string, Held>();
  const at = (...stages: Held["stage"][]) =>
    stages.flatMap((stage) => [...held.values()].filter((prompt) => prompt.stage === stage));

  function settle(id: string, fate: "taken" | "returned"): void {
    held.delete(id);
    announce(id, fate);
  }

  function giveBack(...stages: Held["stage"][]): void {
    for (const { id, adopted } of at(...stages)) settle(id, adopted ? "taken" : "returned");
  }

  function ownerOf(text: string): Held | undefined {
    const candidates = at(...STAGES.slice(0, -1));
    return (
      candidates.find(({ stage, queued }) => stage === "started" || queued === text) ??
      // Pi adds notes on the pictures that it has resized.
      candidates.find(({ images, queued }) => images.length > 0 && text.startsWith(`${queued}\n\n`))
    );
  }

  /** Between two turns Pi has taken messages from its queue that it still lists, and a clearing does not stop them. */
  function releaseCleared(): void {
    const { running, message, tools, retry } = live();
    if (!running || retry || tools.length > 0 || message?.role === "assistant") giveBack("cleared");
  }

  return {
    /** A command is on its way to Pi. */
    onCommand(command: Command): void {
      const id = command.promptId;
      if (id === undefined) return;
      if (command.type === "prompt") {
        const { message: text, images = [] } = command;
        held.set(id, { id, text, images, queued: text, stage: "sent" });
      } else announce(id, "taken");
    },

    onResponse(command: Command, response: RpcResponse): void {
      const prompt = held.get(command.promptId ?? "");
      if (prompt?.stage !== "sent" || command.type !== "prompt") return;
      const disposition = response.success && response.command === "prompt" && response.data?.disposition;
      if (disposition === "started") prompt.stage = "started";
      else if (disposition === "queued") {
        const stage = command.streamingBehavior === "followUp" ? "followUp" : "steering";
        const queue = live().queue[stage];
        Object.assign(prompt, { stage, queued: queue.includes(prompt.text) ? prompt.text : queue.at(-1) });
        announce(prompt.id, "queued");
      } else settle(prompt.id, response.success ? "taken" : "returned");
    },

    /** Gives what the client that cleared the queue has no copy of. With no `own`, all go back to their senders. */
    onCleared({ steering, followUp }: Live["queue"], own?: string[]): Writing[] {
      const others = [...steering, ...followUp].flatMap((text) => {
        const prompt = at("steering", "followUp").find(({ queued }) => queued === text);
        if (!prompt) return { text, images: [] };
        Object.assign(prompt, { stage: "cleared", adopted: own && !own.includes(prompt.id) });
        return prompt.adopted ? { text: prompt.text, images: prompt.images } : [];
      });
      releaseCleared();
      return others;
    },

    /** `label` hears which prompt, if any, a user's message is, at its start. */
    onEvent(event: PiEvent, label: (promptId?: string) => void): void {
      if (event.type === "message_start" && event.message.role === "user") {
        const prompt = ownerOf(writingOf(event.message).text);
        if (prompt) prompt.stage = "labelled";
        label(prompt?.id);
      }
      if (event.type === "message_end" && event.message.role === "user") {
        for (const { id } of at("labelled")) settle(id, "taken");
      }
      if (event.type === "agent_settled") giveBack("started");
      if (held.size > 0) releaseCleared();
    },

    /** What has left the queue unasked has gone to the terminal's editor, which takes no pictures. */
    onDequeued(queue: Live["queue"]): void {
      for (const stage of ["steering", "followUp"] as const) {
        const listed = [...queue[stage]];
        for (const prompt of at(stage).reverse()) {
          const index = listed.indexOf(prompt.queued);
          if (index >= 0) listed.splice(index, 1);
          else Object.assign(prompt, { stage: "cleared", adopted: prompt.images.length === 0 });
        }
      }
    },

    /** Whether the queue holds prompts, and only such as can go back to their senders. */
    ownsQueue(): boolean {
      const { steering, followUp } = live().queue;
      const count = at("steering", "followUp").length;
      return count > 0 && count === steering.length + followUp.length;
    },

    /** Pi has left the session. An extension's command that made it do so is still to be answered. */
    onLeft: () => giveBack("cleared", "steering", "followUp"),

    /** Pi has ended. Gives the ids of those that it may have stored without saying so. */
    onExit(): string[] {
      giveBack(...STAGES.slice(0, -1));
      const unsure = [...held.keys()];
      held.clear();
      return unsure;
    },
  };
}

export type PromptTracker = ReturnType<typeof trackPrompts>;
