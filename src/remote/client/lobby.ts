import { PROTOCOL_VERSION, type SessionList } from "../protocol/frames.ts";
import { type LinkOptions, newClientId, openLink } from "./link.ts";
import { type AskServer, createRequests } from "./requests.ts";

export interface LobbyState {
  /** The last one heard, if any was. */
  list?: SessionList;
  connection: "connecting" | "connected" | "reconnecting";
  /** Why no more will come. */
  error?: Error;
}

export interface Lobby {
  askServer: AskServer;
  close(): void;
}

/** Follows the server's list of sessions, attached to none of them. */
export function watchSessions(options: LinkOptions & { token: string }, onChange: (state: LobbyState) => void): Lobby {
  const clientId = newClientId();
  const auth = { type: "token", token: options.token } as const;
  const requests = createRequests((frame) => link.send(frame));
  let state: LobbyState = { connection: "connecting" };

  function change(fields: Partial<LobbyState>): void {
    state = { ...state, ...fields };
    onChange(state);
  }

  const link = openLink(options, {
    hello: () => ({ type: "hello", protocolVersion: PROTOCOL_VERSION, clientId, auth, lobby: true }),
    onFrame(frame) {
      requests.settle(frame);
      if (frame.type !== "sessions") return;
      if (state.connection !== "connected") requests.reconcile();
      change({ list: frame, connection: "connected" });
    },
    onLost: () => change({ connection: "reconnecting" }),
    onEnd(error) {
      if (!error) return;
      requests.failAll(error);
      change({ list: undefined, error });
    },
  });
  return { askServer: requests.askServer, close: link.close };
}
