import type { Control, ServerFrame } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { type Client, encode } from "./client.ts";

/** A writer that is back within this time has only reloaded its page, or lost its connection. */
const RETURN_MS = 60_000;

export type Roster = ReturnType<typeof createRoster>;

/** Who is attached to a session, and which one of them may write. */
export function createRoster(limits: Pick<Limits, "viewers">) {
  const clients = new Map<string, Client>();
  /** By key, as the rest, so that a connection that replaces another has its place. */
  let writer: string | undefined;
  /** Those that lost their turn and stayed to watch, the latest last. */
  let displaced: string[] = [];

  let absent: { key: string; until: number } | undefined;

  const all = () => [...clients.values()];

  function controlFor({ key }: Client): Control {
    const current = clients.get(writer ?? "");
    return { writing: key === writer, writer: current ? (current.hello.clientName ?? "Another client") : null };
  }

  function giveTurn(key: string | undefined): void {
    [writer, absent] = [key, undefined];
    displaced = displaced.filter((other) => other !== key);
    for (const client of all()) {
      if (client.hello.share) client.outbox?.send(encode({ type: "control", ...controlFor(client) }));
    }
  }

  function takeOver({ key }: Client): void {
    if (key === writer) return;
    const rival = clients.get(writer ?? "");
    if (rival?.hello.share) displaced.push(rival.key);
    giveTurn(key);
    if (rival && !rival.hello.share)
      rival.dismiss(new Rejection("TAKEN_OVER", "Another client took over the session."));
  }

  function handBack({ key }: Client): void {
    const watcher = all().findLast((other) => other.key !== key && !other.readOnly);
    if (key === writer) giveTurn(displaced.at(-1) ?? watcher?.key);
  }

  return {
    all,
    get: (key: string) => clients.get(key),
    controlFor,
    takeOver,
    handBack,

    add(client: Client): void {
      const { key, readOnly, hello } = client;
      const own = clients.get(key);
      const returns = absent?.key === key && absent.until > Date.now();
      const writes = !readOnly && (writer === undefined || writer === key || returns || hello.takeover === true);
      if (!readOnly && !writes && !hello.share) {
        throw new Rejection("CLIENT_ALREADY_CONNECTED", "Another client already connected");
      }
      // Those that can write are not counted, so that viewers cannot shut them out.
      if (readOnly && !own && all().filter((other) => other.readOnly).length >= limits.viewers) {
        throw new Rejection("TOO_MANY_CONNECTIONS", `A session takes ${limits.viewers} viewers. Try again later.`);
      }
      clients.set(key, client);
      own?.dismiss(new Rejection("REPLACED", "A newer connection with the same clientId replaced this one."));
      if (writes) takeOver(client);
    },

    /** False if it had left already. */
    remove(client: Client): boolean {
      if (clients.get(client.key) !== client) return false;
      clients.delete(client.key);
      displaced = displaced.filter((key) => key !== client.key);
      if (client.key !== writer) return true;
      giveTurn(displaced.at(-1));
      if (client.hello.share) absent = { key: client.key, until: Date.now() + RETURN_MS };
      return true;
    },

    /** Refuses a client that may not write now. */
    checkWriter({ key, readOnly }: Client): void {
      if (key === writer) return;
      const message = readOnly
        ? "This connection is read-only: it can change nothing."
        : "This client is watching. Take over to change anything.";
      throw new Rejection("READ_ONLY", message);
    },

    /** Passes on what is new in the replay buffer. */
    flush(): void {
      for (const client of clients.values()) client.outbox?.flush();
    },

    /** Sends a frame that is never replayed. Only errors go to the clients that asked for no `updates`. */
    broadcast(frame: ServerFrame): void {
      const audience = all().filter(({ hello }) => hello.updates || frame.type === "error");
      if (audience.length === 0) return;
      const data = encode(frame);
      for (const client of audience) client.outbox?.send(data);
    },
  };
}
