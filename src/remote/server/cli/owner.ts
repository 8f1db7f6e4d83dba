import { on, once } from "node:events";
import { WebSocket } from "ws";
import { PROTOCOL_VERSION, type ServerFrame, type SessionList } from "../../protocol/frames.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { OwnerAsk } from "../../protocol/parse.ts";
import { findRunningServer, NO_SERVER, type RunningServer } from "../../running-server.ts";

export async function requireServer(): Promise<RunningServer> {
  const server = await findRunningServer();
  if (!server) throw new Error(NO_SERVER);
  return server;
}

/** Gets the list of sessions, as the server's owner, and waits until it has done `ask`, if one is given. */
export async function visit({ url, token }: RunningServer, ask?: OwnerAsk): Promise<SessionList> {
  const socket = new WebSocket(url, { handshakeTimeout: LIMITS.helloMs });
  try {
    await once(socket, "open");
    const hello = { protocolVersion: PROTOCOL_VERSION, clientId: "pi-server", auth: { type: "token", token } };
    socket.send(JSON.stringify({ type: "hello", ...hello, lobby: true }));
    if (ask) socket.send(JSON.stringify({ type: "request", id: ask.method, ...ask }));
    let list: SessionList | undefined;
    for await (const [data] of on(socket, "message", { close: ["close"] })) {
      const frame: ServerFrame = JSON.parse(String(data));
      if (frame.type === "error") throw new Error(frame.message);
      if (frame.type === "sessions") list = frame;
      if (list && (!ask || frame.type === "reply")) return list;
    }
    throw new Error('The server closed the connection. See "pi-server logs".');
  } finally {
    socket.on("error", () => {}).terminate();
  }
}
