import { messageOf } from "../../../base/tool-error.ts";
import type { SessionList, SessionSummary } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import type { Hub } from "../hub.ts";
import type { Log } from "../log.ts";
import { accessOf, type Client, encode } from "../session/client.ts";
import { createReplayBuffer } from "../session/replay.ts";

/** Changes within this time go out as one list. */
const GATHER_MS = 200;
/** A Pi that runs outside the server changes its file without a word. */
const LOOK_AGAIN_MS = 10_000;

/** What a client may know of the sessions. */
export function listFor(client: Client, roots: string[], sessions: SessionSummary[]): SessionList {
  const access = accessOf(client);
  if (access === "full") return { sessions, roots, access };
  return { sessions: sessions.filter(({ id }) => id === client.grant.onlySession), roots: [], access };
}

export type Lobby = ReturnType<typeof createLobby>;

/** The clients that follow the list of sessions. */
export function createLobby(hub: () => Hub, limits: Limits, log: Log) {
  /** With the last list that each was sent. */
  const clients = new Map<Client, Buffer>();
  const feed = { replay: createReplayBuffer(limits), wants: () => false };
  let timer: NodeJS.Timeout | undefined;
  let changed = false;
  let listing = false;

  const frameFor = (client: Client, sessions: SessionSummary[]) =>
    ({ type: "sessions", ...listFor(client, hub().roots, sessions) }) as const;

  function schedule(): void {
    clearTimeout(timer);
    if (clients.size > 0 && !listing) timer = setTimeout(refresh, changed ? GATHER_MS : LOOK_AGAIN_MS).unref();
  }

  async function refresh(): Promise<void> {
    [changed, listing] = [false, true];
    try {
      const sessions = await hub().list();
      for (const [client, last] of clients) {
        const data = encode(frameFor(client, sessions));
        if (data.equals(last)) continue;
        clients.set(client, data);
        client.outbox?.send(data);
      }
    } catch (error) {
      log(`Cannot list the sessions: ${messageOf(error)}`);
    }
    listing = false;
    schedule();
  }

  return {
    leave: (client: Client) => clients.delete(client),

    async enter(client: Client): Promise<void> {
      const frame = frameFor(client, await hub().list());
      if (!client.isConnected()) return;
      clients.set(client, encode(frame));
      client.open([frame], { ...feed, cursor: feed.replay.newest() });
      // Something may have changed while the list was read.
      changed = true;
      schedule();
    },

    onChange(): void {
      if (changed) return;
      changed = true;
      schedule();
    },
  };
}
