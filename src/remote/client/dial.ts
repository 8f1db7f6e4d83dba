import { WebSocket } from "ws";
import { isRecord } from "../../base/guards.ts";
import { errnoOf } from "../../base/tool-error.ts";
import type { ClientFrame, HelloFrame, ServerFrame } from "../protocol/frames.ts";
import { LIMITS } from "../protocol/limits.ts";

const PING_MS = 5000;
const SILENCE_MS = 20_000;
/** A `welcome` holds the whole history, images included. V8 cannot make a longer string. */
const MAX_FRAME_BYTES = 500 * 2 ** 20;

export interface DialOptions {
  url: string;
  hello: HelloFrame;
  onFrame(frame: ServerFrame): void;
  /** Called once, with the cause as a sentence. */
  onClose(cause: string): void;
}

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

function parse(text: string): ServerFrame | undefined {
  try {
    const frame: unknown = JSON.parse(text);
    return isRecord(frame) && typeof frame.type === "string" ? (frame as ServerFrame) : undefined;
  } catch {
    return undefined;
  }
}

/** One socket to a server, given up when it goes silent. */
export function dial({ url, hello, onFrame, onClose }: DialOptions) {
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
      socket.send(JSON.stringify(hello));
    });
  });
  socket.on("message", (data) => {
    if (cause) return;
    const frame = parse(data.toString());
    try {
      if (frame) onFrame(frame);
      else abandon(`${url} does not speak the pi-server protocol.`);
    } catch (error) {
      abandon(`${url} sent a frame that this client cannot read (${error}).`);
    }
  });
  socket.on("error", (error) => {
    cause ??= describe(error, url);
  });
  socket.on("close", () => {
    clearInterval(watchdog);
    onClose(cause ?? `${url} closed the connection.`);
  });

  return {
    send: (frame: ClientFrame) => socket.send(JSON.stringify(frame)),
    close(): void {
      socket.close();
      // A server that is out of reach never answers the close.
      setTimeout(() => socket.terminate(), 500).unref();
    },
  };
}
