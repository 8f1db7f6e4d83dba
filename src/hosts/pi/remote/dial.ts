// The connection from a terminal's Pi to the user's server, made again for as long as that server runs.
import { request } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { RELAY_UPGRADE } from "../../../remote/relay.ts";
import { findRunningServer } from "../../../remote/running-server.ts";

const RETRY_MS = 500;
const FORBIDDEN = 403;

/** Undefined if there is no server, or it will not have this folder. Rejects if another attempt may do better. */
async function dial(place: Record<string, string>): Promise<Socket | undefined> {
  // It has proved that it knows the token, before it is told the token or anything else.
  const server = await findRunningServer();
  if (!server) return undefined;
  const headers = { connection: "Upgrade", upgrade: RELAY_UPGRADE, authorization: `Bearer ${server.token}` };
  return new Promise((resolve, reject) => {
    request(`${server.url.replace("ws", "http")}/?${new URLSearchParams(place)}`, { headers, agent: false })
      .on("upgrade", (_response, socket, head) => {
        socket.unshift(head);
        resolve(socket.setNoDelay().on("error", () => {}));
      })
      .on("response", (response) => (response.resume().statusCode === FORBIDDEN ? resolve(undefined) : reject()))
      .on("error", reject)
      .end();
  });
}

/** `serve` resolves when its socket has closed. `connect` is for when a server may have started. */
export function keepDialling(place: () => Record<string, string>, serve: (socket: Socket) => Promise<unknown>) {
  let [isWanted, isTrying, isClosed] = [false, false, false];

  async function connect(): Promise<void> {
    isWanted = true;
    if (isTrying) return;
    for (isTrying = true; isWanted && !isClosed; await sleep(RETRY_MS, undefined, { ref: false })) {
      isWanted = false;
      const socket = await dial(place()).catch(() => "failed" as const);
      isWanted ||= socket !== undefined;
      if (typeof socket === "object") await (isClosed ? socket.destroy() : serve(socket));
    }
    isTrying = false;
  }

  return {
    connect,
    close(): void {
      isClosed = true;
    },
  };
}
