import type { Duplex } from "node:stream";
import { type RawData, WebSocket } from "ws";
import { messageOf } from "../../base/tool-error.ts";
import { LIMITS, type Limits } from "../protocol/limits.ts";
import { parseFrame, parseHello } from "../protocol/parse.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Gate } from "./gate.ts";
import type { Peer } from "./peer.ts";
import { type Client, encode } from "./roster.ts";
import type { Session } from "./session.ts";

const POLICY_VIOLATION = 1008;
const TOO_BIG = 1009;

/** `ws` closes on an oversized frame before it tells anyone, so the coded error has to be sent from here. */
export class ExplainingSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    if (code === TOO_BIG && this.readyState === this.OPEN) {
      const refusal = new Refusal("FRAME_TOO_LARGE", `A frame may hold at most ${LIMITS.frameBytes / 2 ** 20} MiB.`);
      this.send(JSON.stringify(refusal.frame));
    }
    super.close(code, reason);
  }
}

export interface ConnectionOptions {
  socket: WebSocket;
  /** The stream under `socket`. */
  stream: Duplex;
  peer: Peer;
  gate: Gate;
  session: Session;
  limits: Limits;
  log(line: string): void;
  onAdmitted(): void;
}

/** Serves one socket, from its `hello` to its end. */
export function serveConnection({ socket, stream, peer, gate, session, limits, log, onAdmitted }: ConnectionOptions) {
  let client: Client | undefined;
  /** Frames that followed `hello` before `welcome` went out. */
  const early: (() => void)[] = [];
  let received = 0;
  let heard = true;

  const dismissIn = (ms: number, refusal: Refusal) => setTimeout(() => dismiss(refusal), ms);
  let deadline = dismissIn(
    limits.helloMs,
    new Refusal("HELLO_TIMEOUT", `Send hello within ${limits.helloMs / 1000} s.`),
  );

  const heartbeat = setInterval(() => {
    if (heard) socket.ping();
    else socket.terminate();
    heard = false;
  }, limits.heartbeatMs);

  function leave(): void {
    clearTimeout(deadline);
    clearInterval(heartbeat);
    if (client) session.detach(client);
  }

  function dismiss(refusal: Refusal): void {
    leave();
    if (socket.readyState !== socket.OPEN) return;
    log(`Closed a connection from ${peer.address}: ${refusal.code}`);
    socket.send(JSON.stringify(refusal.frame));
    socket.close(POLICY_VIOLATION, refusal.code);
  }

  function admit(text: string): void {
    const { auth, ...hello } = parseHello(text);
    gate.checkToken(peer, auth?.token);
    const readOnly = hello.mode === "ro";
    clearTimeout(deadline);
    deadline = dismissIn(
      limits.welcomeMs,
      new Refusal("PI_PROCESS_ERROR", "Pi does not answer. See the server's log."),
    );
    const onWelcome = () => {
      clearTimeout(deadline);
      for (const handle of early.splice(0)) handle();
    };
    client = {
      key: `${readOnly ? "ro" : "rw"} ${hello.clientId}`,
      readOnly,
      hello,
      socket,
      stream,
      dismiss,
      onWelcome,
    };
    session.attach(client);
    onAdmitted();
  }

  function obey(from: Client, text: string): void {
    const frame = parseFrame(text);
    if (frame.type === "ping") from.outbox?.send(encode({ type: "pong" }));
    else if (frame.type === "command") session.command(from, frame.payload);
    else session.answer(from, frame);
  }

  function onMessage(data: RawData, isBinary: boolean): void {
    // A dismissed client may still have frames on their way.
    if (socket.readyState !== socket.OPEN) return;
    try {
      if (client && !client.outbox) {
        early.push(() => onMessage(data, isBinary));
        if (early.length > limits.openCommands || received > 2 * limits.frameBytes) {
          throw new Refusal("TOO_MANY_COMMANDS", "Wait for welcome before sending more.");
        }
      } else if (isBinary) throw new Refusal(client ? "INVALID_FRAME" : "INVALID_HELLO", "Send JSON in text frames.");
      else if (client) obey(client, data.toString());
      else admit(data.toString());
    } catch (error) {
      if (!(error instanceof Refusal))
        log(`Internal error: ${error instanceof Error ? error.stack : messageOf(error)}`);
      const refusal = error instanceof Refusal ? error : new Refusal("INTERNAL_ERROR", "See the server's log.");
      if (client?.outbox) client.outbox.send(encode(refusal.frame));
      else dismiss(refusal);
    }
  }

  socket.on("message", onMessage);
  socket.on("close", leave);
  // `ws` has begun to close the socket with the fitting code.
  socket.on("error", leave);
  socket.on("ping", (data) => {
    // Pongs to a peer that does not read would pile up.
    if (socket.bufferedAmount < limits.socketBytes) socket.pong(data);
  });
  stream.on("data", (chunk: Buffer) => {
    heard = true;
    received += chunk.length;
    if (client || received <= limits.helloBytes) return;
    dismiss(new Refusal("FRAME_TOO_LARGE", `hello may hold at most ${limits.helloBytes / 1024} KiB.`));
    // Stop reading, or `ws` would go on collecting the frame until the socket is closed.
    socket.pause();
  });
}
