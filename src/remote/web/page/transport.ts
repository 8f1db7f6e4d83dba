import type { Socket, SocketEvents, Transport } from "../../client/uplink.ts";
import { LIMITS } from "../../protocol/limits.ts";

const TICK_MS = 1000;
const PING_MS = 5000;
/** A browser tells nothing of a frame until it is whole, so a large one on a slow network looks like silence. */
const PATIENCE_MS = 15_000;
/** After sleep or a change of network, a socket that looks open is likely dead. */
const WAKING_PATIENCE_MS = 3000;
const PING = JSON.stringify({ type: "ping" });

// The page's own path, so that it works under a proxy's prefix.
const url = `${location.origin.replace(/^http/, "ws")}${location.pathname}`;

function onWake(listener: () => void): () => void {
  const listening = new AbortController();
  const ifVisible = () => document.hidden || listener();
  addEventListener("online", listener, listening);
  document.addEventListener("visibilitychange", ifVisible, listening);
  return () => listening.abort();
}

function dial({ onOpen, onText, onClose }: SocketEvents): Socket {
  const socket = new WebSocket(url);
  let heardAt: number | undefined;
  /** When to give up, while an answer is due. Silence alone proves nothing: a hidden tab's timers may not run. */
  let deadline: number | undefined = Date.now() + LIMITS.helloMs;
  let unsent = 0;

  function probe(patienceMs: number): void {
    if (heardAt === undefined) return;
    deadline = Math.min(deadline ?? Infinity, Date.now() + patienceMs);
    socket.send(PING);
  }

  const stopWaking = onWake(() => probe(WAKING_PATIENCE_MS));
  const watchdog = setInterval(() => {
    // The ping may be behind a picture that is still going out.
    if (deadline && socket.bufferedAmount < unsent) deadline = Date.now() + PATIENCE_MS;
    unsent = socket.bufferedAmount;
    if (deadline && Date.now() > deadline) abandon("The server stopped answering.");
    else if (!deadline && heardAt && Date.now() - heardAt > PING_MS) probe(PATIENCE_MS);
  }, TICK_MS);

  // A dead socket takes long to report its close, so that is not waited for.
  function abandon(cause: string): void {
    if (!socket.onclose) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    clearInterval(watchdog);
    stopWaking();
    socket.close();
    onClose(cause);
  }

  socket.onopen = () => {
    deadline = Date.now() + LIMITS.welcomeMs + PATIENCE_MS;
    onOpen();
  };
  socket.onmessage = ({ data }) => {
    [heardAt, deadline] = [Date.now(), undefined];
    onText(String(data));
  };
  socket.onclose = () => abandon("The server is out of reach.");
  return { abandon, send: (text) => socket.send(text), close: () => abandon("Closed.") };
}

export const transport: Transport = { url, dial, onWake };
