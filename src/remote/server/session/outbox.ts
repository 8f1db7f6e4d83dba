import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import type { Limits } from "../../protocol/limits.ts";
import { FRAME_OVERHEAD, type KeptFrame, type ReplayBuffer } from "./replay.ts";

interface OutboxOptions {
  socket: WebSocket;
  stream: Duplex;
  replay: ReplayBuffer;
  limits: Pick<Limits, "socketBytes" | "backlogBytes">;
  /** The last frame of the replay buffer that the client has. */
  cursor: number;
  wants(entry: KeptFrame): boolean;
  onOverrun(): void;
}

export type Outbox = ReturnType<typeof createOutbox>;

/** Feeds one socket from the replay buffer, no faster than it drains. */
export function createOutbox({ socket, stream, replay, limits, cursor, wants, onOverrun }: OutboxOptions) {
  const backlog: { after: number; data: Buffer }[] = [];
  let backlogBytes = 0;
  let lagging = false;

  function write(data: Buffer): void {
    // One system call for all the frames of a tick, which counts with many viewers.
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    socket.send(data, { binary: false }, flush);
  }

  /** Passes on what is new in the replay buffer. */
  function flush(): void {
    while (socket.readyState === socket.OPEN) {
      if (!replay.reaches(cursor)) {
        onOverrun();
        return;
      }
      if (socket.bufferedAmount >= limits.socketBytes) {
        lagging = true;
        return;
      }
      const own = backlog[0];
      if (own && own.after <= cursor) {
        backlog.shift();
        backlogBytes -= own.data.length + FRAME_OVERHEAD;
        write(own.data);
      } else if (cursor < replay.newest()) {
        const entry = replay.at(++cursor);
        if (entry?.data && wants(entry) && !(lagging && entry.superseded)) write(entry.data);
      } else {
        lagging = false;
        return;
      }
    }
  }

  return {
    flush,
    cursor: () => cursor,

    /** Sends a frame that is not in the replay buffer, in order with those that are. */
    send(data: Buffer): void {
      if (backlogBytes > limits.backlogBytes) {
        onOverrun();
        return;
      }
      backlog.push({ after: replay.newest(), data });
      backlogBytes += data.length + FRAME_OVERHEAD;
      flush();
    },
  };
}
