import { PROTOCOL_VERSION, type SessionList } from "../protocol/frames.ts";
import { type AskServer, createRequests } from "./requests.ts";
import { newId, openUplink, type UplinkOptions } from "./uplink.ts";

export interface LobbyState {
  /** The last one heard, if any was. */
  list?: SessionList;
  connection: "connecting" | "connected" | "reconnecting";
  /** Why no more will come. */
  error?: Error;
}

export interface LobbyClient {
  askServer: AskServer;
  close(): void;
}

/** Follows the server's list of sessions, attached to none of them. */
export function watchSessions(
  options: UplinkOptions & { token: string },
  onChange: (state: LobbyState) => void,
): LobbyClient {
  const clientId = newId();
  const auth = { type: "token", token: options.token } as const;
  const requests = createRequests((frame) => link.send(frame));
  let state: LobbyState = { connection: "connecting" };

  function change(fields: Partial<LobbyState>): void {
    state = { ...state, ...fields };
    onChange(state);
  }

  const link = openUplink(options, {
    hello: () => ({ type: "hello", protocolVersion: PROTOCOL_VERSION, clientId, auth, lobby: true }),
    onFrame(frame) {
      requests.settle(frame);
      if (frame.type === "sessions") change({ list: frame, connection: "connected" });
    },
    onLost() {
      requests.failAll(new Error("The connection was lost, so this may not have been done."));
      change({ connection: "reconnecting" });
    },
    onEnd(error) {
      if (!error) return;
      requests.failAll(error);
      change({ list: undefined, error });
    },
  });
  // What the user asks for now must not happen later, unseen.
  const askServer: AskServer = (method, fields) =>
    state.connection === "connected"
      ? requests.askServer(method, fields)
      : Promise.reject(new Error("The server is out of reach. Try again when it is back."));
  return { askServer, close: link.close };
}
