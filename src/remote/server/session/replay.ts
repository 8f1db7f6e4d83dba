import type { Limits } from "../../protocol/limits.ts";

/** What a frame costs beside its bytes, so that a flood of tiny ones is bounded too. */
export const FRAME_OVERHEAD = 256;

export interface Addressing {
  /** The one client that it is for, by key. */
  to?: string;
  /** It is an `UpdateFrame`. */
  update?: boolean;
  /** The tool call that it reports on. The next report supersedes it. */
  progressOf?: string;
}

export interface KeptFrame extends Addressing {
  seq: number;
  /** Undefined once there is nothing left to send. */
  data: Buffer | undefined;
  superseded?: boolean;
}

export type ReplayBuffer = ReturnType<typeof createReplayBuffer>;

/**
 * The numbered frames of the recent past. Every client reads from this one bounded store at its own pace, so a replay
 * and a live stream are the same thing, and a slow client holds on to nothing.
 */
export function createReplayBuffer(limits: Pick<Limits, "replayBytes" | "replayFrames">) {
  // Numbering starts from the clock, so that the `lastSeq` of an earlier server is too old even without a `serverId`.
  let newest = Date.now() * 1000;
  let oldest = newest + 1;
  let resumableFrom = newest;
  let bytes = 0;
  const entries = new Map<number, KeptFrame>();
  const latestProgress = new Map<string, KeptFrame>();
  const superseded = new Set<KeptFrame>();

  function erase(entry: KeptFrame | undefined): void {
    if (!entry) return;
    bytes -= entry.data?.length ?? 0;
    entry.data = undefined;
    superseded.delete(entry);
    if (entry.progressOf && latestProgress.get(entry.progressOf) === entry) latestProgress.delete(entry.progressOf);
  }

  function dropOldest(): void {
    erase(entries.get(oldest));
    entries.delete(oldest++);
  }

  function trim(): void {
    for (const entry of superseded) {
      if (bytes <= limits.replayBytes) break;
      erase(entry);
    }
    // The newest stays whatever its size: nobody has been sent it yet.
    while (oldest < newest && (bytes > limits.replayBytes || newest - oldest >= limits.replayFrames)) dropOldest();
  }

  return {
    newest: () => newest,
    at: (seq: number) => entries.get(seq),

    /** Stores the frame numbered `newest() + 1`. With no text, the number is spent on a frame that is not kept. */
    append(text?: string, delivery: Addressing = {}): void {
      const entry: KeptFrame = { ...delivery, seq: ++newest, data: text === undefined ? undefined : Buffer.from(text) };
      entries.set(entry.seq, entry);
      bytes += entry.data?.length ?? 0;
      if (entry.progressOf) {
        const previous = latestProgress.get(entry.progressOf);
        if (previous) {
          previous.superseded = true;
          superseded.add(previous);
        }
        latestProgress.set(entry.progressOf, entry);
      }
      trim();
    },

    withdraw: (seq: number) => erase(entries.get(seq)),

    /** Forgets frames up to `seq`, the oldest first, until no more than `room` bytes are in use. */
    shed(seq: number, room: number): void {
      while (oldest <= seq && bytes + entries.size * FRAME_OVERHEAD > room) dropOldest();
    },

    /** Whether every frame after `seq` is still here. */
    reaches: (seq: number) => seq + 1 >= oldest && seq <= newest,

    /** What came before belongs to another conversation: nobody may resume from it. */
    cut(): void {
      this.append();
      resumableFrom = newest;
    },

    canResume(seq: number): boolean {
      return seq >= resumableFrom && this.reaches(seq);
    },
  };
}
