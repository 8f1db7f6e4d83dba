import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import type { HelloFrame, ServerFrame } from "../protocol/frames.ts";
import type { Limits } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Outbox } from "./outbox.ts";

export interface Client {
  /** Mode and `clientId`: a viewer that borrows the writer's id must not displace it, or get its responses. */
  key: string;
  readOnly: boolean;
  hello: HelloFrame;
  socket: WebSocket;
  /** The stream under `socket`. */
  stream: Duplex;
  /** Set by `welcome`. */
  outbox?: Outbox;
  /** Sends the error and closes the connection. */
  dismiss(refusal: Refusal): void;
  onWelcome(): void;
}

export const encode = (frame: ServerFrame) => Buffer.from(JSON.stringify(frame));

export type Roster = ReturnType<typeof createRoster>;

/** Who is attached: one writer, and viewers. */
export function createRoster(limits: Pick<Limits, "viewers">) {
  const clients = new Map<string, Client>();

  return {
    all: () => [...clients.values()],
    get: (key: string) => clients.get(key),

    add(client: Client): void {
      const own = clients.get(client.key);
      const rival = client.readOnly || own ? undefined : [...clients.values()].find(({ readOnly }) => !readOnly);
      if (rival && !client.hello.takeover) {
        throw new Refusal("CLIENT_ALREADY_CONNECTED", "Another client already connected");
      }
      // The writer is not counted, so that viewers cannot shut it out.
      if (
        client.readOnly &&
        !own &&
        [...clients.values()].filter(({ readOnly }) => readOnly).length >= limits.viewers
      ) {
        throw new Refusal("TOO_MANY_CONNECTIONS", `This server takes ${limits.viewers} viewers. Try again later.`);
      }
      own?.dismiss(new Refusal("REPLACED", "A newer connection with the same clientId replaced this one."));
      rival?.dismiss(new Refusal("TAKEN_OVER", "Another client took over the session."));
      clients.set(client.key, client);
    },

    remove(client: Client): void {
      if (clients.get(client.key) === client) clients.delete(client.key);
    },

    /** Passes on what is new in the journal. */
    flush(): void {
      for (const client of clients.values()) client.outbox?.flush();
    },

    /** Sends a frame that is never replayed. Only errors go to the clients that asked for no `updates`. */
    broadcast(frame: ServerFrame): void {
      const audience = [...clients.values()].filter(({ hello }) => hello.updates || frame.type === "error");
      if (audience.length === 0) return;
      const data = encode(frame);
      for (const client of audience) client.outbox?.send(data);
    },
  };
}
