// A connection that is made again until it is closed or refused. The terminal and the page each bring their own socket.
import { isRecord } from "../../base/guards.ts";
import type { ClientFrame, ErrorCode, ErrorFrame, HelloFrame, ServerFrame } from "../protocol/frames.ts";
import { Rejection } from "../protocol/rejection.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** A connection that lasted this long resets the backoff. */
const STEADY_MS = 1000;

/** The server closes after these, and the next attempt sets things right. */
const PASSING = new Set<ErrorCode>(["SESSION_MOVED", "SLOW_CLIENT"]);

/** Errors that another attempt would only repeat. */
const FINAL = new Set<ErrorCode>([
  "CLIENT_ALREADY_CONNECTED",
  "FORBIDDEN_FOLDER",
  "INCOMPATIBLE_PROTOCOL",
  "INVALID_HELLO",
  "REPLACED",
  "SESSION_NOT_FOUND",
  "SESSION_STOPPED",
  "TAKEN_OVER",
  "UNAUTHORIZED",
]);

export interface SocketEvents {
  onOpen(): void;
  onText(text: string): void;
  /** Called once, with the cause as a sentence. */
  onClose(cause: string): void;
}

/** One socket, which gives itself up when the server goes silent. */
export interface Socket {
  send(text: string): void;
  close(): void;
  /** Ends it at once, and passes on no more text. */
  abandon(cause: string): void;
}

export interface Transport {
  url: string;
  dial(events: SocketEvents): Socket;
  /** Calls back when the network may have returned. Returns a function that ends the calls. */
  onWake?(listener: () => void): () => void;
}

export interface UplinkOptions {
  transport: Transport;
  /** How long to go on reconnecting. For ever, by default. */
  patienceMs?: number;
  /** Also try again if the server is out of reach at the first attempt. */
  insistent?: boolean;
  /** Stay with a session that is stopped, as it is stored. */
  loyal?: boolean;
}

export interface UplinkEvents {
  hello(): HelloFrame;
  /** The server's greeting, and each frame after it. */
  onFrame(frame: ServerFrame): void;
  /** An attempt has ended, and another will follow. */
  onLost(refusal?: ErrorFrame): void;
  /** No attempt will follow: after `close`, or else with the cause, which is a `Rejection` if the server gave one. */
  onEnd(error?: Error): void;
}

export interface Uplink {
  /** Drops the frame while there is no connection. */
  send(frame: ClientFrame): void;
  close(): void;
}

/** A UUID. `randomUUID` is missing from a page that came over plain HTTP. */
export const newId = () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    ((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) % 16).toString(16),
  );

function parse(text: string): ServerFrame | undefined {
  try {
    const frame: unknown = JSON.parse(text);
    return isRecord(frame) && typeof frame.type === "string" ? (frame as ServerFrame) : undefined;
  } catch {
    return undefined;
  }
}

export function openUplink(
  { transport, patienceMs = Infinity, insistent, loyal }: UplinkOptions,
  events: UplinkEvents,
): Uplink {
  let socket: Socket;
  let online = false;
  let wasOnline = false;
  let closing = false;
  /** The last frame, if it was an error about the connection: the reason for a close that follows. */
  let refusal: ErrorFrame | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let retryMs = FIRST_RETRY_MS;
  let changedAt = Date.now();
  const stopWaking = transport.onWake?.(() => retry && connect());

  const isFinal = (code: ErrorCode) => FINAL.has(code) && !(loyal && code === "SESSION_STOPPED");

  function end(error?: Error): void {
    clearTimeout(retry);
    [closing, retry] = [true, undefined];
    stopWaking?.();
    events.onEnd(error);
  }

  function receive(frame: ServerFrame): void {
    refusal = frame.type === "error" && frame.id === undefined ? frame : undefined;
    if (!online && (frame.type === "welcome" || frame.type === "sessions")) {
      [online, wasOnline, changedAt] = [true, true, Date.now()];
    }
    const isParting = refusal && (FINAL.has(refusal.code) || PASSING.has(refusal.code));
    if (online && !closing && !isParting && frame.type !== "pong") events.onFrame(frame);
  }

  function onText(text: string): void {
    const frame = parse(text);
    try {
      if (frame) receive(frame);
      else socket.abandon(`${transport.url} does not speak the pi-server protocol.`);
    } catch (error) {
      socket.abandon(`${transport.url} sent a frame that this client cannot read (${error}).`);
    }
  }

  function onClose(cause: string): void {
    if (online) {
      if (Date.now() - changedAt >= STEADY_MS) retryMs = FIRST_RETRY_MS;
      [online, changedAt] = [false, Date.now()];
    }
    const isRefused = refusal && (wasOnline ? isFinal(refusal.code) : !PASSING.has(refusal.code));
    const isHopeless = isRefused || (!refusal && !wasOnline && !insistent);
    if (closing) end();
    else if (isHopeless || Date.now() - changedAt > patienceMs) {
      end(refusal ? new Rejection(refusal.code, refusal.message) : new Error(cause));
    } else {
      // Jitter keeps a crowd of viewers from returning at once.
      retry = setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      events.onLost(refusal);
    }
  }

  function connect(): void {
    clearTimeout(retry);
    [retry, refusal] = [undefined, undefined];
    socket = transport.dial({ onOpen: () => socket.send(JSON.stringify(events.hello())), onText, onClose });
  }

  connect();
  return {
    send(frame) {
      if (online) socket.send(JSON.stringify(frame));
    },
    close() {
      if (closing) return;
      closing = true;
      if (retry) end();
      else socket.close();
    },
  };
}
