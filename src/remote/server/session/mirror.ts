import { isDeepStrictEqual } from "node:util";
import type { SessionStats } from "@earendil-works/pi-coding-agent";
import type { Live, Message, ServerFrame, Snapshot } from "../../protocol/frames.ts";
import { advanceLive, idleLive } from "../../protocol/live.ts";
import type { PiProcess } from "../pi/process.ts";

export type Status = Pick<Snapshot, "sessionState" | "stats">;
export type Picture = Omit<Snapshot, "currentSeq">;

/** Asks Pi for its state. A Pi that dies first never calls back. */
export function fetchStatus(pi: PiProcess, onStatus: (status: Status) => void): void {
  let stats: SessionStats | undefined;
  pi.request({ type: "get_session_stats" }, (response) => {
    if (response.success && response.command === "get_session_stats") stats = response.data;
  });
  pi.request({ type: "get_state" }, (response) => {
    if (response.success && response.command === "get_state") onStatus({ sessionState: response.data, stats });
  });
}

/** What the server must remember for clients that come later. The history is not part of it: Pi has that. */
export function createMirror() {
  let live: Live = idleLive();
  let lastEnded: Message | undefined;

  /** Pi stores a message, then runs extensions, and only then announces its end. In between it is in both places. */
  function isAlsoInFlight(stored: Message | undefined): boolean {
    if (!stored || stored.role !== live.message?.role) return false;
    return stored.timestamp >= live.message.timestamp && !isDeepStrictEqual(stored, lastEnded);
  }

  return {
    live: () => live,

    advance(frame: ServerFrame): void {
      live = advanceLive(live, frame);
      if (frame.type === "event" && frame.payload.type === "message_end") lastEnded = frame.payload.message;
    },

    reset(): void {
      live = idleLive();
    },

    /** Statuses and widgets belong to one conversation. */
    clearDecorations(): void {
      live = { ...live, decorations: [] };
    },

    /** Calls back at the point of Pi's stream that the picture shows, so that no event is missed or doubled. */
    fetchPicture(pi: PiProcess, onPicture: (picture: Picture) => void, onFailure: (error: string) => void): void {
      let status: Status | undefined;
      fetchStatus(pi, (fetched) => {
        status = fetched;
      });
      pi.request({ type: "get_messages" }, (response) => {
        if (!response.success || response.command !== "get_messages" || !status) {
          onFailure(response.success ? "Pi did not report its state." : response.error);
          return;
        }
        const { messages } = response.data;
        onPicture({ ...status, messages: isAlsoInFlight(messages.at(-1)) ? messages.slice(0, -1) : messages, live });
      });
    },
  };
}
