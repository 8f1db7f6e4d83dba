// From its first key to the history, a prompt is in one place: the draft, or `sent`. It leaves `sent` only on the
// server's word, so that no lost connection, reload or restart can drop it or double it.
import type { ImageContent } from "@earendil-works/pi-ai";
import type { Command, Fate, Writing } from "../protocol/frames.ts";
import type { AskPi, AskServer } from "./requests.ts";
import { newId } from "./uplink.ts";
import type { View } from "./view.ts";

export interface Prompt extends Writing {
  /** For an answer, that of its dialog. */
  id: string;
  session: string;
  state: "sending" | "held" | "queued" | "answering" | "answered";
}

export interface Unsettled extends Writing {
  sent: Prompt[];
}

/** Where a client keeps the draft of a session, and what it has sent. Several clients may share one. */
export interface Shelf {
  read(session: string): Unsettled;
  write(session: string, change: Partial<Unsettled>): void;
  /** The whole picture, where `read` gives only what stands for it. */
  unpack?(picture: ImageContent): Promise<ImageContent>;
}

/** One draft for all sessions, as a terminal has one editor. */
export function shelfInMemory(): Shelf {
  const kept: Unsettled = { text: "", images: [], sent: [] };
  return { read: () => kept, write: (_session, change) => void Object.assign(kept, change) };
}

interface PromptsOptions {
  shelf: Shelf;
  view(): View;
  askPi: AskPi;
  askServer: AskServer;
  onChange(): void;
}

export type Prompts = ReturnType<typeof createPrompts>;

export function createPrompts({ shelf, view, askPi, askServer, onChange }: PromptsOptions) {
  const endings = new Map<string, Fate>();
  /** The start of the draft that came back, so that more comes back behind it, in order. */
  let restored = "";

  const here = () => view().sessionState.sessionId;
  const read = () => shelf.read(here());
  const joined = (...texts: string[]) => texts.filter(Boolean).join("\n\n");
  const find = (id: string) => read().sent.find((prompt) => prompt.id === id);

  function change(fields: Partial<Unsettled>): void {
    shelf.write(here(), fields);
    onChange();
  }

  function withRestored({ text, images }: Writing): Writing {
    const draft = read();
    const before = draft.text === restored || draft.text.startsWith(`${restored}\n\n`) ? restored : "";
    restored = joined(before, text);
    const rest = before ? draft.text.slice(before.length + 2) : draft.text;
    return { text: joined(restored, rest), images: [...draft.images, ...images] };
  }

  function put(prompt: Prompt, fields?: Partial<Writing>): Prompt {
    const { sent } = read();
    change({
      ...fields,
      sent: find(prompt.id) ? sent.map((one) => (one.id === prompt.id ? prompt : one)) : [...sent, prompt],
    });
    return prompt;
  }

  function settle(id: string, fate: Fate): void {
    const prompt = find(id);
    if (!prompt) return;
    if (fate === "held" || fate === "queued") return void put({ ...prompt, state: fate });
    endings.set(id, fate);
    change({ sent: read().sent.filter((other) => other.id !== id), ...(fate === "returned" && withRestored(prompt)) });
  }

  async function inquire({ id, session }: Prompt): Promise<void> {
    settle(id, (await askServer("fate", { session, promptId: id })).fate);
  }

  return {
    read,
    settle,
    edit: (fields: Partial<Writing>) => change(fields),
    restore: (writing: Writing) => change(withRestored(writing)),
    picturesOf: ({ images }: Prompt) => Promise.all(images.map((picture) => shelf.unpack?.(picture) ?? picture)),
    /** Known once it has left `sent`. */
    endingOf: ({ id }: Prompt) => endings.get(id),

    /** Empties the draft into a prompt, which `deliver` or `settle` must then be given. */
    take: (text: string) =>
      put({ id: newId(), session: here(), state: "sending", text, images: read().images }, { text: "", images: [] }),

    /** Rejects only if the prompt is back in the draft, or the attachment has ended. */
    async deliver<Sent extends Command>(prompt: Prompt, command: Sent) {
      try {
        return await askPi({ ...command, promptId: prompt.id });
      } catch (error) {
        if (!endings.has(prompt.id)) await inquire(prompt).catch(() => Promise.reject(error));
        if (endings.get(prompt.id) === "returned") throw error;
        return undefined;
      }
    },

    /** Empties the queue. This client's own prompts come back by their fates. */
    async takeBack(): Promise<void> {
      const cleared = await askPi({ type: "clear_queue", own: read().sent.map(({ id }) => id) });
      for (const writing of (cleared as { others?: Writing[] } | undefined)?.others ?? [])
        change(withRestored(writing));
    },

    /** The text in a dialog's field. If the dialog closes without it, it goes to the draft. */
    noteAnswer(id: string, text: string, state: "answering" | "answered"): void {
      put({ id, session: here(), state, text, images: [] });
    },

    /** Asks about the answers whose dialogs have closed and, after a gap in the frames, about all else too. */
    review(afterGap: boolean): void {
      for (const prompt of read().sent) {
        if (view().live.dialogs.some(({ id }) => id === prompt.id)) continue;
        if (prompt.state === "answering") settle(prompt.id, "returned");
        // One that gets no reply stays, and is asked about again.
        else if (afterGap || prompt.state === "answered") inquire(prompt).catch(() => {});
      }
    },
  };
}
