import { WebSocket } from "ws";
import { errnoOf } from "../../base/tool-error.ts";
import type { Socket, SocketEvents, Transport } from "../client/uplink.ts";
import { LIMITS } from "../protocol/limits.ts";

const PING_MS = 5000;
const SILENCE_MS = 20_000;
/** A `welcome` holds the whole history, images included. V8 cannot make a longer string. */
const MAX_FRAME_BYTES = 500 * 2 ** 20;

function describe(error: Error, url: string): string {
  const code = errnoOf(error) ?? "";
  const advice =
    code === "ECONNREFUSED"
      ? 'Is "pi-server serve" running there?'
      : /CERT|UNABLE_TO_VERIFY/.test(code)
        ? "To trust its certificate, name the file in NODE_EXTRA_CA_CERTS."
        : "Check the address, and whether it is ws:// or wss://.";
  return `Cannot connect to ${url} (${code || error.message}). ${advice}`;
}

function dial(url: string, { onOpen, onText, onClose }: SocketEvents): Socket {
  const socket = new WebSocket(url, { handshakeTimeout: LIMITS.helloMs, maxPayload: MAX_FRAME_BYTES });
  let cause: string | undefined;
  // The wall clock, which also runs while a laptop sleeps.
  let heardAt = Date.now();

  function abandon(reason: string): void {
    cause ??= reason;
    socket.terminate();
  }

  const watchdog = setInterval(() => {
    if (Date.now() - heardAt > SILENCE_MS) abandon(`${url} stopped answering.`);
    else if (socket.readyState === socket.OPEN) socket.ping();
  }, PING_MS);

  socket.on("upgrade", ({ socket: stream }) => {
    socket.on("open", () => {
      // Bytes, not frames: a long history may take a while to arrive whole.
      stream.on("data", () => {
        heardAt = Date.now();
      });
      onOpen();
    });
  });
  socket.on("message", (data) => {
    if (!cause) onText(data.toString());
  });
  socket.on("error", (error) => {
    cause ??= describe(error, url);
  });
  socket.on("close", () => {
    clearInterval(watchdog);
    onClose(cause ?? `${url} closed the connection.`);
  });

  return {
    abandon,
    send: (text) => socket.send(text),
    close(): void {
      socket.close();
      // A server that is out of reach never answers the close.
      setTimeout(() => socket.terminate(), 500).unref();
    },
  };
}

export const nodeTransport = (url: string): Transport => ({ url, dial: (events) => dial(url, events) });
